/** `comparePolicies` against differences that were planted, and so are known. */
import fc from "fast-check";
import { trusted } from "../../env/custom/trusted.ts";
import { cartPole, defineWorld, lava, pendulum } from "../../env/index.ts";
import { comparePolicies } from "../../eval/policy-diff/compare-policies.ts";
import { episodesOf, evaluate } from "../../eval/returns.ts";
import { finish } from "../../lib/contracts.ts";
import { clippedGaussian, deterministic, multiCategorical } from "../../lib/distributions.ts";
import { mean, range } from "../../lib/numbers.ts";
import { guarded } from "../../lib/policies.ts";
import { returnOf } from "../../lib/rollout.ts";
import { guardOf, parseGuardrails } from "../../rules/guardrails.ts";
import { fires } from "../../rules/rule-set.ts";
import { assert, test } from "../support/harness.ts";

const each = (answer) => (states) => states.map(answer);
const only = (action, count = 3) => range(count).map((i) => Number(i === action));
const compare = (world, a, b, options) => finish(comparePolicies({ world, a, b }, options));

/** A point that jumps about the unit square, whatever is done. `pay` gives the reward. */
const square = (actions, pay = () => 0, more = {}) =>
  trusted(
    defineWorld({
      actions,
      horizon: 20,
      reset: (random) => ({ x: random.uniform(), y: random.uniform(), t: 0 }),
      step: (state, action) => ({
        next: { x: (state.x + 0.618034) % 1, y: (state.y + 0.414214) % 1, t: state.t + 1 },
        reward: pay(state, action),
        status: state.t < 19 ? "running" : "truncated",
      }),
      observe: ({ x, y }) => [x, y],
      names: ["x", "y"],
      ...more,
    }),
  );
const THREE = ["stay", "left", "right"];
/** Stripes, which no short rule describes. It never goes right. */
const striped = ({ x, y }) => only(Math.floor(7 * x + 11 * y) % 2);

/** Intersection over union of where the rules fire and the planted region, on fresh states where A and B could differ. */
function overlap(world, policy, rules, isPlanted, couldDiffer = () => true, count = 300) {
  const states = episodesOf(world, policy, range(count), 999)
    .flat()
    .map(({ state }) => state)
    .filter(couldDiffer);
  const isFound = (state) =>
    rules.some(({ conditions }) => fires("dnf", conditions, world.features.of(state)));
  const both = states.filter((state) => isFound(state) && isPlanted(state));
  return both.length / states.filter((state) => isFound(state) || isPlanted(state)).length;
}

test("a planted box comes back as one rule, whatever A does inside it", () => {
  const world = square(THREE);
  const [corner, side] = [fc.integer({ min: 0, max: 60 }), fc.integer({ min: 20, max: 40 })];
  const property = fc.property(corner, corner, side, side, fc.nat(99), (x0, y0, w, h, seed) => {
    const inside = ({ x, y }) =>
      100 * x > x0 && 100 * x < x0 + w && 100 * y > y0 && 100 * y < y0 + h;
    const b = each((state) => (inside(state) ? only(2) : striped(state)));
    const { rules, coverage } = compare(world, each(striped), b, { count: 150, seed });
    assert.equal(rules.length, 1);
    assert.match(rules[0].sentence, /^Where `.*`, B takes right when A would take stay or left\.$/);
    assert.ok(overlap(world, b, rules, inside, undefined, 100) > 0.96);
    assert.ok(coverage > 0.85 && rules[0].agreement > 0.85);
  });
  fc.assert(property, { seed: 1, numRuns: 4 });
});

test("a difference in one state of 500 is found beside a common one, and is seen to matter most", () => {
  const [isCommon, isRare] = [({ x }) => x < 0.3, ({ x, y }) => x > 0.96 && y > 0.95];
  const world = square(THREE, (state, action) => (action === 2 && isRare(state) ? -100 : 0));
  const b = each((state) => (isRare(state) ? only(2) : isCommon(state) ? only(0) : striped(state)));
  const { rules, conclusion, difference } = compare(world, each(striped), b, { count: 700 });
  assert.equal(rules.length, 2);
  assert.ok(overlap(world, b, [rules[0]], isCommon) > 0.99);
  assert.ok(overlap(world, b, [rules[1]], isRare, undefined, 1000) > 0.7);
  assert.equal(rules[0].effect.value, 0);
  assert.ok(rules[1].effect.value < 0.7 * difference.meanReturn.value);
  assert.match(conclusion.at(-2), /^Rule 2 matters most/);
});

test("play goes on while a difference is rare, and one that is too rare for a rule is still reported", () => {
  const world = square(THREE);
  const planted = (edge) => each((s) => (s.x > edge && s.y > edge ? only(2) : striped(s)));
  const rare = compare(world, each(striped), planted(0.965));
  assert.ok(rare.starts.played > 1000 && rare.rules.length === 1);
  const [[{ state: first }]] = episodesOf(world, each(striped), [4], 0);
  const once = each((state) => (state.x === first.x ? only(2) : striped(state)));
  const { verdict, rules, episodes, notices } = compare(world, each(striped), once, { count: 20 });
  assert.deepEqual([verdict, rules, episodes.length], ["different", [], 1]);
  assert.deepEqual(
    [episodes[0].episode, episodes[0].partsAt, episodes[0].b.action],
    [4, 0, "right"],
  );
  assert.match(notices.join(), /Only 1 start of 20/);
});

const balancing = ({ angle, spin }) => only(Number(angle + 0.5 * spin > 0), 2);

test("in CartPole the region comes back, with the returns of `evaluate` and their paired difference", () => {
  const inside = ({ position }) => position > 0.1;
  const [a, b] = [each(balancing), each((state) => (inside(state) ? [0, 1] : balancing(state)))];
  const options = { count: 20, seed: 2 };
  const diff = compare(cartPole, a, b, options);
  assert.deepEqual(
    diff.rules.map(({ text }) => text),
    ['if position > 0.1, then "push right"'],
  );
  const goesLeft = (state) => balancing(state)[0] === 1;
  assert.ok(overlap(cartPole, a, diff.rules, inside, goesLeft, 10) > 0.97);
  assert.deepEqual(
    [diff.a, diff.b],
    [a, b].map((one) => finish(evaluate(cartPole, one, options))),
  );
  const { value, low, high } = diff.difference.meanReturn;
  assert.ok(
    Math.abs(value - (diff.b.meanReturn - diff.a.meanReturn)) < 1e-9 && low < value && high < 0,
  );
  diff.episodes.forEach(({ partsAt, b: ofB }, k) => {
    const [first, second] = [diff.artifacts.a[k], diff.artifacts.b[k]];
    assert.deepEqual(first.slice(0, partsAt), second.slice(0, partsAt));
    assert.notEqual(first[partsAt].action, second[partsAt].action);
    assert.equal(ofB.return, returnOf(second));
  });
});

test("a sloping edge comes back as one linear condition", () => {
  const [world, inside] = [square(THREE), ({ x, y }) => x + 0.5 * y > 1];
  const b = each((state) => (inside(state) ? only(2) : striped(state)));
  const { rules } = compare(world, each(striped), b, { count: 100 });
  assert.deepEqual(
    rules.map(({ conditions }) => conditions.length),
    [1],
  );
  assert.ok(overlap(world, b, rules, inside, undefined, 100) > 0.97);
});

test("a guardrail comes back as it was written, and costs what it costs", () => {
  const text = "if forward == lava, never forward";
  const a = each(({ agent }) => (agent % 2 ? [0.04, 0.001, 0.959] : [0.001, 0.04, 0.959]));
  const b = guarded(a, guardOf(parseGuardrails(text, lava), lava));
  const { rules, coverage } = compare(lava, a, b, { count: 60 });
  assert.deepEqual([rules.map((rule) => rule.text), rules[0].agreement, coverage], [[text], 1, 1]);
  const { starts, value } = rules[0].effect;
  const [before, after] = [a, b].map((one) =>
    mean(episodesOf(lava, one, range(starts), 0).map(returnOf)),
  );
  assert.ok(Math.abs(value - (after - before)) < 1e-9);
});

test("B turns earlier only if A follows", () => {
  const road = defineWorld({
    actions: ["drive", "turn"],
    horizon: 12,
    reset: (random) => ({ wall: 8 + random.integer(4) }),
    step: ({ wall }) => ({ next: { wall: wall - 1 }, status: wall > 1 ? "running" : "terminated" }),
    observe: ({ wall }) => [wall],
    names: ["wall"],
  });
  const turningAt = (limit) => each(({ wall }) => only(Number(wall <= limit), 2));
  const said = (limit) =>
    compare(road, turningAt(limit), turningAt(5), { count: 20 }).rules[0].sentence;
  assert.equal(said(2), "Where `wall <= 5`, B takes turn about 3 steps earlier than A.");
  assert.equal(said(0), "Where `wall <= 5`, B takes turn when A would take drive.");
});

test("equal policies have no difference: not by their draws, by rounding, or under a mask", () => {
  const masked = square(THREE, undefined, { actionMask: ({ x }) => [true, true, x < 0.5] });
  const noisy = each(({ angle }) => clippedGaussian([-angle], [1], [-2], [2]));
  for (const [world, a, b = a] of [
    [lava, each(() => [0.3, 0.3, 0.4]), each(() => [0.3 + 1e-7, 0.3, 0.4 - 1e-7])],
    [pendulum, noisy],
    [
      masked,
      each(() => [0.5, 0.5, 0]),
      each(({ x }) => (x < 0.5 ? [0.5, 0.5, 0] : [0.1, 0.1, 0.8])),
    ],
  ]) {
    const { verdict, rules, episodes, conclusion, difference } = compare(world, a, b, {
      count: 10,
    });
    assert.deepEqual([verdict, rules, episodes], ["no-difference-found", [], []]);
    assert.deepEqual(difference.meanReturn, { value: 0, low: 0, high: 0 });
    assert.match(conclusion[0], /^No difference found/);
  }
});

test("a shift of odds that leaves the mode alone is a difference, however small, unless both are greedy", () => {
  const [world, a] = [square(THREE), each(() => [0.6, 0.2, 0.2])];
  for (const shift of [0.15, 0.02]) {
    const b = each(({ y }) => (y > 0.5 ? [0.6, 0.2 - shift, 0.2 + shift] : [0.6, 0.2, 0.2]));
    const { rules, conclusion } = compare(world, a, b, { count: 30 });
    assert.deepEqual([rules.length, rules[0].name], [1, "right"]);
    assert.ok(Math.abs(rules[0].b - rules[0].a - shift) < 1e-9);
    assert.ok(overlap(world, a, rules, ({ y }) => y > 0.5, undefined, 50) > 0.97);
    assert.match(conclusion.join(), /likeliest actions agree in every state/);
    assert.equal(compare(world, a, b, { count: 10, greedy: true }).verdict, "no-difference-found");
  }
});

test("in a box, a planted push is found under a general change of noise", () => {
  const inside = ({ spin }) => spin > 2;
  const policy = (push, std) =>
    each((state) => clippedGaussian([inside(state) ? push : 0], [std], [-2], [2]));
  const a = policy(0, 0.05);
  const { rules } = compare(pendulum, a, policy(1, 0.5), { count: 15 });
  const [spread, mode] = ["spread", "mode"].map((kind) =>
    rules.find((rule) => rule.quantity === kind),
  );
  assert.deepEqual([rules.length, spread.conditions, mode.a, mode.b], [2, [], 0, 1]);
  assert.ok(Math.abs(spread.a - 0.05) + Math.abs(spread.b - 0.5) < 1e-9);
  assert.ok(overlap(pendulum, a, [mode], inside, undefined, 15) > 0.97);
});

test("a sentence says so if A is often at the bound already", () => {
  const a = each(({ spin }) => deterministic([spin > 0 ? 2 : 0]));
  const [{ sentence }] = compare(
    pendulum,
    a,
    each(() => deterministic([2])),
    { count: 10 },
  ).rules;
  assert.match(
    sentence,
    /^In general, B's torque is higher than A's, unless that is near its bound: 2 against 0/,
  );
});

test("noise that shows only in a tail beyond a bound is still a difference", () => {
  const [a, b] = [clippedGaussian([3], [0.5], [-2], [2]), deterministic([2])].map((one) =>
    each(() => one),
  );
  assert.equal(
    compare(pendulum, a, b, { count: 10 }).rules[0].text,
    'if true, then "torque varies less"',
  );
});

test("each dimension or head that differs gets its own rule, also in one region", () => {
  const inside = ({ x }) => x > 0.7;
  const box = square({ names: ["u", "v", "w"], low: [0, 0, 0], high: [1, 1, 1] });
  const heads = square({ names: ["u", "v", "w"], heads: [THREE, THREE, THREE] });
  const chosen = (action) => multiCategorical(action.map((x) => only(2 * x)));
  for (const [world, output, expected] of [
    [box, deterministic, ["u", "w"]],
    [heads, chosen, ["u=right", "w=stay"]],
  ]) {
    const a = each(() => output([0, 0.5, 1]));
    const b = each((state) => output(inside(state) ? [1, 0.5, 0] : [0, 0.5, 1]));
    const { rules, coverage } = compare(world, a, b, { count: 30 });
    assert.deepEqual(
      rules.map(({ name }) => name),
      expected,
    );
    assert.ok(coverage > 0.95 && overlap(world, a, rules, inside, undefined, 50) > 0.97);
  }
});

test("a difference that the features cannot show gets no confident rule", () => {
  const b = each((state) => (Math.floor(state.x * 1e6) % 10 === 0 ? only(2) : striped(state)));
  const { verdict, rules, notices } = compare(square(THREE), each(striped), b, { count: 100 });
  assert.deepEqual([verdict, rules], ["different", []]);
  assert.match(notices.join(), /no short rule/);
});

test("a world with no features still gets its returns and episodes", () => {
  const blind = {
    ...square(THREE, (_, action) => action),
    features: { kinds: {}, of: () => ({}) },
  };
  const b = each((state) => (state.x > 0.7 ? only(2) : striped(state)));
  const { rules, difference, episodes, notices } = compare(trusted(blind), each(striped), b, {
    count: 10,
  });
  assert.ok(rules.length === 0 && difference.meanReturn.low > 0 && episodes.length === 10);
  assert.match(notices.join(), /has no features/);
});

test("bad input gets one line", () => {
  const a = each(balancing);
  assert.throws(() => compare(cartPole, a, undefined), /give two policies/);
  assert.throws(
    () =>
      compare(
        cartPole,
        a,
        each(() => [1, NaN]),
      ),
    /^InputError: B: the policy must/,
  );
  assert.throws(() => compare(cartPole, a, a, { count: 2 }), /^InputError: count/);
  const plain = each(striped);
  assert.throws(() => compare(square(THREE), plain, plain, { count: 1e5 }), /count below 50,000$/);
});
