/** Small random worlds, and every counterfactual in them, by code that shares nothing with search/. */
import { softmax } from "../../lib/maths.ts";
import { range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { play } from "../../lib/rollout.ts";
import { tableWorld } from "../support/samples.ts";

const NAMES = "validity proximity diversity stateImportance realisticness sparsity".split(" ");
const average = (list) => list.reduce((a, b) => a + b, 0) / list.length;

/** Ways to make the dynamics depend on what the key leaves out. */
const TWISTS = [
  (step) => step,
  (step, count) => (state, action) => step(state, (action + state.time) % count),
  // A generator that some actions draw from more often than others.
  (step, count) => (state, action) => {
    const random = new Random(state.luck ?? 1);
    const { next, ...rest } = step(state, action === 0 ? random.integer(count) : action);
    return { ...rest, next: { ...next, luck: random.state } };
  },
  // A count of earlier actions, where comparing fields would not see it.
  (step, count) => (state, action) => {
    const total = state.hidden?.get("total") ?? 0;
    const { next, ...rest } = step(state, (action + total) % count);
    return { ...rest, next: { ...next, hidden: new Map([["total", total + action]]) } };
  },
];

/** A subject, three of its episodes, and options with any weights and bounds. */
export function randomCase(seed) {
  const random = new Random(seed);
  const [size, count] = [2 + random.integer(5), 2 + random.integer(3)];
  const table = (draw) => range(size).map(() => range(count).map(draw));
  const scale = random.pick([1, 1, 1e-6, 1e6]);
  // Whole rewards make ties, and gaps of exactly 0.
  const pay = random.pick([() => scale * random.normal(), () => scale * (random.integer(3) - 1)]);
  const world = tableWorld({
    next: table(() => random.integer(size)),
    rewards: table(pay),
    terminal: random.pick([[], [size - 1]]),
    horizon: 2 + random.integer(4),
  });
  const step = random.pick(TWISTS)((state, action) => world.environment.step(state, action), count);
  const [logits, paid] = [table(() => 4 * random.normal()), table(pay)];
  const subject = {
    ...world,
    environment: { ...world.environment, step },
    distance: random.pick([world.distance, (a, b) => world.distance(a, b) * (a.time + b.time)]),
    policy: (states) => states.map(({ at }) => softmax(logits[at])),
    reward: random.pick([
      { of: "states", score: (batch) => batch.map(({ at }) => paid[at][0]) },
      { of: "transitions", score: (batch) => batch.map((t) => paid[t.state.at][t.action]) },
      { of: "transitions", score: (batch) => batch.map((t) => t.reward) },
    ]),
  };
  const streams = range(3).map((i) => random.fork(i));
  const episodes = play(subject.environment, subject.policy, streams).map((episode) =>
    episode.slice(0, random.pick([2, 9, 9])),
  );
  const each = (draw) => Object.fromEntries(NAMES.map((name) => [name, draw(name)]));
  const options = {
    maxSteps: random.pick([1, 2, 3, 4, Infinity]),
    weights: each(() => random.pick([0, 1, 1, 10]) * random.uniform()),
    bounds: each((name) => {
      const unit = name === "validity" || name === "realisticness" ? scale : 1;
      const low = unit * random.normal();
      return [low, low + unit * random.pick([0, 0.3, 3, 3, 30])];
    }),
  };
  const maybe = (value) => (random.uniform() < 0.4 ? value : undefined);
  const [asked, ...others] = random.shuffled(range(count));
  const question = {
    whyNot: maybe(asked),
    at: maybe(random.integer(world.environment.horizon)),
    only: maybe(random.pick(["better", "worse"])),
    leastDifference: maybe(scale * random.uniform()),
    forbid: maybe(others.slice(random.integer(2))),
  };
  return { subject, episodes, options, question };
}

/** Every list of steps that leaves the episode, as `{ start, steps, side }`. */
function departures({ environment }, episode, maxSteps) {
  const all = [];
  const grow = (start, state, side) => {
    environment.actions.forEach((_, action) => {
      if (environment.actionMask?.(state)[action] === false) return;
      if (side.length === 0 && action === episode[start].action) return;
      const step = { state, action, ...environment.step(state, action) };
      const [longer, steps] = [[...side, step], side.length + 1];
      all.push({ start, steps, side: longer });
      const most = Math.min(maxSteps, episode.length - start);
      if (step.status === "terminated")
        for (let k = steps + 1; k <= most; k++) all.push({ start, steps: k, side: longer });
      const room = episode.at(-1).status === "terminated" ? maxSteps : most;
      if (step.status === "running" && steps < room) grow(start, step.next, longer);
    });
  };
  episode.forEach(({ state }, start) => grow(start, state, []));
  return all;
}

/** Every answer to the question, with its quality after the `earlier` explanations. */
export function allAnswers(subject, episode, { maxSteps, weights, bounds, question }, earlier) {
  const { whyNot, at, only, leastDifference = 0, forbid = [] } = question ?? {};
  const { reward, distance, policy } = subject;
  const apart = (a, b) => distance(a.next, b.next) + (a.action === b.action ? 0 : 0.5);
  const oneWay = (from, to) => average(from.map((a) => Math.min(...to.map((b) => apart(a, b)))));
  const nearestThree = (gaps) => average(gaps.toSorted((a, b) => a - b).slice(0, 3));

  return departures(subject, episode, maxSteps).flatMap(({ start, steps, side }) => {
    const original = episode.slice(start, start + steps);
    const [was, would] = [original, side].map((list) => {
      const items = reward.of === "states" ? [list[0].state, ...list.map((t) => t.next)] : list;
      return [...reward.score(items), ...range(steps - list.length).map(() => 0)];
    });
    const gap = average(would) - average(was);
    const actions = side.map(({ action }) => action);
    if (Math.abs(gap) <= 1e-12 * Math.max(...was.map(Math.abs))) return [];
    if (Math.abs(gap) < leastDifference || only === (gap > 0 ? "worse" : "better")) return [];
    if ((at ?? start) !== start || (whyNot ?? actions[0]) !== actions[0]) return [];
    if (actions.some((action) => forbid.includes(action))) return [];
    const diversity = () =>
      nearestThree(earlier.map(({ original: o }) => Math.abs(o.steps - steps))) +
      nearestThree(earlier.map(({ original: o }) => Math.abs(o.start - start))) +
      average(earlier.map(({ criteria }) => Number(criteria.realisticness * gap < 0)));
    const values = [
      Math.abs(gap),
      -Math.max(oneWay(original, side), oneWay(side, original)),
      earlier.length > 0 ? diversity() : 0,
      policy([side[0].state])[0].reduce((total, p) => total + (p && p * Math.log(p)), 0),
      gap,
      -2 * (steps + 1),
    ];
    const quality = NAMES.reduce((total, name, i) => {
      const [low, high] = bounds[name];
      return high > low ? total + (weights[name] * (values[i] - low)) / (high - low) : total;
    }, 0);
    return [{ start, steps, actions, quality }];
  });
}

/** For each episode: what a method found, or why not, and all that it could have found. */
export const besideAllAnswers = ({ explanations, noneFound }, subject, episodes, options) =>
  episodes.map((episode, i) => ({
    found: explanations.find((explanation) => explanation.episode === i),
    none: noneFound.find((none) => none.episode === i),
    answers: allAnswers(
      subject,
      episode,
      options,
      explanations.filter((explanation) => explanation.episode < i),
    ),
  }));
