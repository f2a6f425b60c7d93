/** Small continuous problems, and their optimum on a fine grid, by code that shares nothing with search/. */
import { defineWorld } from "../../env/index.ts";
import { range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { play, trueReward } from "../../lib/rollout.ts";

const average = (list) => list.reduce((a, b) => a + b, 0) / list.length;
const bump = (x, at, width) => Math.exp(-(((x - at) / width) ** 2));

/** Each has the state x and v. `points` is the grid's, for each dimension. */
export const PROBLEMS = {
  "a mass that is pushed to 0": {
    actions: { low: [-1], high: [1] },
    move: ({ x, v }, [a]) => ({ x: x + 0.5 * (v + 0.5 * a), v: v + 0.5 * a }),
    pay: ({ x }, [a]) => -x * x - 0.1 * a * a,
    policy: ({ x, v }) => [-x - v],
    maxSteps: 3,
    points: 25,
  },
  "a narrow peak and a pit, away from the bounds": {
    actions: { low: [10], high: [14] },
    move: ({ x }, [a]) => ({ x: 0.5 * x + 0.5 * (a - 12), v: 0 }),
    pay: ({ x }) => bump(x, 0.6, 0.08) - 0.7 * bump(x, -0.5, 0.15),
    policy: ({ x }) => [12 - 0.3 * x],
    maxSteps: 2,
    points: 121,
  },
  "two forces, of which only a blend pays": {
    actions: { low: [-1, 0], high: [1, 5] },
    move: ({ x, v }, [a, b]) => ({ x: 0.7 * x + 0.3 * a, v: 0.7 * v + 0.06 * b }),
    pay: ({ x, v }, [a, b]) => (1 + x * v) * bump(a, 0.4, 0.4) * bump(b, 3.5, 1),
    policy: ({ x, v }) => [-x, 1 + v],
    maxSteps: 2,
    points: 11,
  },
};

/** A problem as a subject, with an episode of 6 steps for each seed. */
export function subjectFor({ actions, move, pay, policy }, seeds) {
  const world = defineWorld({
    actions,
    policy,
    horizon: 6,
    reset: (random) => ({ x: random.uniform(-1, 1), v: random.uniform(-0.5, 0.5), time: 0 }),
    step(state, action) {
      const next = { ...move(state, action), time: state.time + 1 };
      return { next, reward: pay(next, action), status: next.time < 6 ? "running" : "truncated" };
    },
    observe: ({ x, v }) => [x, v],
    key: ({ x, v }) => `${x} ${v}`,
    distance: (a, b) => Math.abs(a.x - b.x) + Math.abs(a.v - b.v),
  });
  const streams = seeds.map((seed) => new Random(seed));
  const episodes = play(world.environment, world.policy, streams);
  return { subject: { ...world, reward: trueReward() }, episodes };
}

/** A function for the quality of any counterfactual of an episode, by docs/manual/criteria.md. */
export function qualityIn({ actions: { low, high } }, episode, { weights, bounds }) {
  const apart = (a, b) => Math.max(...a.map((x, i) => Math.abs(x - b[i]) / (high[i] - low[i])));
  const steps = (a, b) =>
    Math.abs(a.next.x - b.next.x) + Math.abs(a.next.v - b.next.v) + apart(a.action, b.action) / 2;
  const oneWay = (from, to) => average(from.map((a) => Math.min(...to.map((b) => steps(a, b)))));
  const paid = (side) => average(side.map(({ reward }) => reward));
  const usual = low.map((_, i) => average(episode.map(({ action }) => action[i])));
  const spread = Math.sqrt(average(episode.map(({ reward }) => (reward - paid(episode)) ** 2)));
  return (start, side) => {
    const original = episode.slice(start, start + side.length);
    const gap = paid(side) - paid(original);
    if (apart(side[0].action, original[0].action) <= 0.1) return -Infinity;
    if (Math.abs(gap) < 0.05 * Math.min(spread, bounds.validity[1])) return -Infinity;
    const part = (name, value) =>
      (weights[name] * (value - bounds[name][0])) / (bounds[name][1] - bounds[name][0]);
    return (
      part("validity", Math.abs(gap)) +
      part("proximity", -Math.max(oneWay(original, side), oneWay(side, original))) +
      part("diversity", 0) +
      part("stateImportance", apart(original[0].action, usual)) +
      part("realisticness", gap) +
      part("sparsity", -2 * side.length - 2)
    );
  };
}

/** The best quality of all counterfactuals whose actions lie on the grid. */
export function gridOptimum(problem, episode, objective) {
  const { actions, move, pay, maxSteps, points } = problem;
  const grid = actions.low.reduce(
    (lists, low, i) =>
      lists.flatMap((list) =>
        range(points).map((k) => [...list, low + ((actions.high[i] - low) * k) / (points - 1)]),
      ),
    [[]],
  );
  const qualityOf = qualityIn(problem, episode, objective);
  let best = -Infinity;
  const grow = (start, state, side) => {
    if (side.length === maxSteps || start + side.length === episode.length) return;
    for (const action of grid) {
      const next = move(state, action);
      const longer = [...side, { action, next, reward: pay(next, action) }];
      best = Math.max(best, qualityOf(start, longer));
      grow(start, next, longer);
    }
  };
  episode.forEach(({ state }, start) => grow(start, state, []));
  return best;
}
