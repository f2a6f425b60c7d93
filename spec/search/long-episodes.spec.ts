import { finish } from "../../lib/contracts.ts";
import { range } from "../../lib/numbers.ts";
import { uniformPolicy } from "../../lib/policies.ts";
import { replay, trueReward } from "../../lib/rollout.ts";
import { calibrate } from "../../search/calibrate.ts";
import { explain } from "../../search/explain.ts";
import { assert, test } from "../support/harness.ts";

/** The episodes, of 8 with so many steps, that calibration searches. */
function searched(horizon) {
  const met = new Set();
  const step = ({ id, t }, action) => {
    met.add(id);
    const status = t + 1 < horizon ? "running" : "truncated";
    return { next: { id, t: t + 1, action }, reward: action, status };
  };
  const environment = { actions: ["a", "b"], horizon, step };
  const episodes = range(8).map((id) => replay(environment, { id, t: 0 }, Array(horizon).fill(0)));
  met.clear();
  const [key, distance] = [({ action }) => `${action}`, (a, b) => Number(a.action !== b.action)];
  const subject = {
    environment,
    key,
    distance,
    policy: uniformPolicy(environment),
    reward: trueReward(),
  };
  finish(calibrate(subject, episodes, { maxSteps: 1, maxRounds: 2 }));
  return range(8).filter((id) => met.has(id));
}

test("calibration searches fewer episodes only if they are long", () => {
  assert.deepEqual(searched(100), range(8));
  assert.deepEqual(searched(200), range(4));
});

/** A simulator that replays: any step but one from its last state costs all the steps before it. */
function replayed(length) {
  const work = { steps: 0, last: undefined };
  const step = (state, action) => {
    work.steps += state === work.last ? 1 : state.t + 1;
    const status = state.t + 1 < length ? "running" : "truncated";
    work.last = { t: state.t + 1, action };
    // Action 2 matters only in a stretch two thirds of the way through.
    const reward = action === 2 && Math.abs(state.t / length - 0.67) < 0.05 ? 1 : action / 100;
    return { next: work.last, reward, status };
  };
  const environment = { actions: ["a", "b", "c"], horizon: length, step, branchesByReplay: true };
  const subject = {
    environment,
    key: ({ action }) => `${action}`,
    distance: (a, b) => Number(a.action !== b.action),
    withLuck: (state) => ({ ...state }),
    policy: uniformPolicy(environment),
    reward: trueReward(),
  };
  return { work, subject, episodes: [replay(environment, { t: 0 }, Array(length).fill(0))] };
}

test("where a branch replays its episode, work does not grow with length, and covers it all", () => {
  for (const length of [100, 1000]) {
    for (const question of [{}, { only: "better" }, { at: Math.round(0.67 * length) }]) {
      const { work, subject, episodes } = replayed(length);
      const bounds = finish(calibrate(subject, episodes));
      const [{ criteria }] = finish(explain(subject, episodes, { bounds, question })).explanations;
      assert.equal(criteria.validity, 1);
      assert.ok(work.steps < 600_000, `${work.steps} steps`);
    }
  }
});
