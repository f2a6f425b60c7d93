import { lava } from "../../env/index.ts";
import { playGuarded } from "../../eval/guarding.ts";
import { episodeOf, sumUp } from "../../eval/returns.ts";
import { finish } from "../../lib/contracts.ts";
import { greedy, guarded, ranked } from "../../lib/policies.ts";
import { startAirl, trainAirl } from "../../nn/rl/airl.ts";
import { collectRollout, startEnvironments } from "../../nn/rl/experience.ts";
import { startPpo, trainPpo } from "../../nn/rl/ppo.ts";
import { startRainbow, trainRainbow } from "../../nn/rl/rainbow.ts";
import { Random } from "../../lib/random.ts";
import { play } from "../../lib/rollout.ts";
import { applyGuardrails, guardOf, parseGuardrails } from "../../rules/guardrails.ts";
import {
  assert,
  assertClose,
  assertRefuses,
  fc,
  property,
  seeds,
  test,
} from "../support/harness.ts";
import { streams, tinyAirl, tinyPpo, tinyRainbow, uniformPolicy } from "../support/samples.ts";

const NO_LAVA = "if forward == lava, never forward";
const guardBy = (text) => guardOf(parseGuardrails(text, lava), lava);
const facingLava = lava.readStart([">L..G", ".....", ".....", ".....", "....."]);

test("never forbids what it names, and then forbids the rest", () => {
  const texts = [
    NO_LAVA,
    "if forward == lava, then left or right",
    "unless forward == empty or forward == goal, never forward",
    "never forward",
  ];
  for (const text of texts) assert.deepEqual(guardBy(text)(facingLava), [true, true, false]);
  assert.deepEqual(guardBy("if forward == lava and left == empty, never forward")(facingLava), [
    true,
    true,
    true,
  ]);
});

test("if everything would be forbidden, the earlier lines win", () => {
  const guardrails = parseGuardrails(
    `${NO_LAVA}\nif left == wall, never left\nif right == empty, never right`,
    lava,
  );
  const { forbiddenBy, overruled } = applyGuardrails(guardrails, lava, facingLava);
  assert.deepEqual(
    [forbiddenBy, overruled],
    [[guardrails[1], undefined, guardrails[0]], [guardrails[2]]],
  );
});

test("a guardrail that could not work is refused", () => {
  assertRefuses(
    () => guardBy("\nif forward == larva, never forward"),
    /^line 2: larva is not a value/,
  );
  assertRefuses(() => guardBy("never left or right or forward"), /line 1: it forbids every action/);
  assertRefuses(() => guardBy(`${NO_LAVA}\notherwise forward`), /line 2: .* not "otherwise"/);
  assertRefuses(() => guardBy("# nothing"), /holds no rule/);
});

test("a guarded policy keeps its odds, takes its next best action, or else takes any", () => {
  const under = (policy) => guarded(policy, guardBy(NO_LAVA))([facingLava])[0];
  assertClose(
    under(() => [[0.1, 0.3, 0.6]]),
    [0.25, 0.75, 0],
    1e-12,
  );
  assertClose(
    under(() => [ranked([-5, 3, 9])]),
    [0, 1, 0],
    1e-12,
  );
  assertClose(under(greedy(() => [[0.3, 0.1, 0.6]])), [1, 0, 0], 1e-12);
  assert.deepEqual(
    under(() => [[0, 0, 1]]),
    [0.5, 0.5, 0],
  );
});

test("before and after meet the same initial states, and each intervention is logged", () => {
  const headlong = (states) => states.map(() => ranked([0, 1, 2]));
  const { interventions, ...trial } = finish(
    playGuarded(lava, headlong, parseGuardrails(NO_LAVA, lava), { count: 200, seed: 0 }),
  );
  const [before, after] = [trial.before, trial.after].map(sumUp);
  assert.ok(before.failures.lava > 10 && after.failures.lava === undefined);
  assert.equal(new Set(interventions.map(({ episode }) => episode)).size, before.failures.lava);
  assert.ok(
    interventions.every(
      ({ rule, wanted, taken }) => rule === NO_LAVA && wanted === "forward" && taken === "right",
    ),
  );
});

const timid = (states) => states.map(() => [0.4, 0.3, 0.3]);

test("an episode's first intervention is where it parts from the unguarded one", () => {
  const [trial, safer] = [{ count: 100, seed: 3 }, guarded(timid, guardBy(NO_LAVA))];
  const { interventions } = finish(playGuarded(lava, timid, parseGuardrails(NO_LAVA, lava), trial));
  const names = lava.environment.actions;
  assert.ok(interventions.length > 100);
  for (let episode = 0; episode < trial.count; episode++) {
    const [free, safe] = [timid, safer].map((one) => episodeOf(lava, one, episode, trial.seed));
    const step = free.findIndex(({ action }, t) => action !== safe[t].action);
    const [wanted, taken] = [free, safe].map((steps) => names[steps[step]?.action]);
    assert.deepEqual(
      interventions.find((one) => one.episode === episode),
      step < 0 ? undefined : { episode, step, rule: NO_LAVA, wanted, taken },
    );
  }
});

const ACTIONS = lava.environment.actions;
const someActions = fc.subarray([...ACTIONS], { minLength: 1, maxLength: 2 });

property(
  "under a mask, guardrails leave an allowed action, and only they count as interventions",
  [someActions, fc.array(someActions, { minLength: 1, maxLength: 3 }), seeds],
  (unmasked, lines, seed) => {
    const actionMask = () => ACTIONS.map((name) => unmasked.includes(name));
    const world = { ...lava, environment: { ...lava.environment, actionMask } };
    const text = lines.map((names) => `never ${names.join(" or ")}`).join("\n");
    const left = lines.reduce((open, names) => {
      const rest = open.filter((name) => !names.includes(name));
      return rest.length > 0 ? rest : open;
    }, unmasked);
    const guardrails = parseGuardrails(text, world);
    const allowed = guardOf(guardrails, world)(facingLava);
    assert.deepEqual(
      ACTIONS.filter((_, i) => allowed[i]),
      left,
    );
    const { interventions } = finish(playGuarded(world, timid, guardrails, { count: 2, seed }));
    assert.ok(
      interventions.every((one) => unmasked.includes(one.wanted) && left.includes(one.taken)),
    );
    if (left.length === unmasked.length) assert.deepEqual(interventions, []);
  },
  40,
);

test("a learner counts the steps whose action the guard changed", () => {
  const environment = { ...lava.environment, reset: () => facingLava };
  const [free, safe] = [undefined, guardBy(NO_LAVA)].map((guard) => {
    const players = startEnvironments(environment, 200, new Random(0));
    const steps = collectRollout(
      { environment, guard },
      players,
      { policy: timid, steps: 1 },
      new Random(1),
    );
    return { counted: players.interventions, actions: steps.map(([{ action }]) => action) };
  });
  const changed = free.actions.filter((action, i) => action !== safe.actions[i]).length;
  assert.deepEqual([free.counted, safe.counted, changed > 50], [0, changed, true]);
});

const demonstrations = play(
  lava.environment,
  uniformPolicy(lava.environment),
  streams(new Random(0), 5),
);
const LEARNERS = {
  ppo: (task) => trainPpo(task, startPpo(task, { ...tinyPpo, steps: 3000 }, 0)),
  airl: (task) =>
    trainAirl(
      task,
      startAirl(task, { ...tinyAirl, ppo: { ...tinyPpo, steps: 3000 } }, 0),
      demonstrations,
    ),
  rainbow: (task) => trainRainbow(task, startRainbow(task, { ...tinyRainbow, steps: 1500 }, 0)),
};

for (const [name, train] of Object.entries(LEARNERS)) {
  test(`${name}: a guarded run never steps into lava`, () => {
    const [free, safe] = [undefined, guardBy(NO_LAVA)].map((guard) => {
      let falls = 0;
      const step = (state, action) => {
        const result = lava.environment.step(state, action);
        falls += Number(result.reward < 0);
        return result;
      };
      const task = {
        environment: { ...lava.trainingEnvironment, step },
        encoder: lava.encoders.compact,
        failure: lava.failure,
        guard,
      };
      return { ...[...train(task)].at(-1), falls };
    });
    assert.ok(free.failures.lava > 5 && free.interventions === 0);
    assert.ok(safe.falls === 0 && safe.failures.lava === undefined && safe.interventions > 5);
    // PPO's update must see the same masked policy that played, or the ratios would be far from 1.
    assert.ok((safe.divergence ?? 0) < 0.002, String(safe.divergence));
  });
}
