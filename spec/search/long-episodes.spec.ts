import { finish } from "../../lib/contracts.ts";
import { range } from "../../lib/numbers.ts";
import { uniformPolicy } from "../../lib/policies.ts";
import { replay, trueReward } from "../../lib/rollout.ts";
import { calibrate } from "../../search/calibrate.ts";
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
