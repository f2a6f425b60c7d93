/** The swing-up task, with the numbers of Gymnasium's Pendulum-v1. */
import { box } from "../../lib/actions.ts";
import type { Environment } from "../../lib/contracts.ts";
import { sin } from "../../lib/maths.ts";
import { clamp, sum } from "../../lib/numbers.ts";

/** In radians and seconds. The angle is 0 upright, and lies in [-pi, pi). Positive is anticlockwise. */
export interface PendulumState {
  readonly angle: number;
  readonly spin: number;
  readonly time: number;
}

const GRAVITY = 10;
const TICK = 0.05;
const HORIZON = 200;
const MAX_TORQUE = 2;
export const MAX_SPIN = 8;

/** The same direction, in [-pi, pi). */
export const wrapped = (angle: number): number =>
  angle - 2 * Math.PI * Math.floor((angle + Math.PI) / (2 * Math.PI));

/** The reward's three costs. They are of the state before the step. */
export const termsOf = ({ angle, spin }: PendulumState, [torque]: readonly number[]) => ({
  angle: -angle * angle,
  spin: -0.1 * spin * spin,
  torque: -0.001 * torque * torque,
});

/** The sum of those costs. */
export const rewardFor = (state: PendulumState, action: readonly number[]): number =>
  sum(Object.values(termsOf(state, action)));

export const environment: Environment<PendulumState, readonly number[]> = {
  actions: ["torque"],
  space: /* @__PURE__ */ box(["torque"], [-MAX_TORQUE], [MAX_TORQUE]),
  horizon: HORIZON,

  reset: (random) => ({
    angle: random.uniform(-Math.PI, Math.PI),
    spin: random.uniform(-1, 1),
    time: 0,
  }),

  step(state, action) {
    // A uniform rod of 1 kg and 1 m has an inertia of 1/3. Semi-implicit Euler: the new spin moves it.
    const turning = 3 * ((GRAVITY / 2) * sin(state.angle) + action[0]);
    const spin = clamp(state.spin + TICK * turning, -MAX_SPIN, MAX_SPIN);
    const next = { angle: wrapped(state.angle + TICK * spin), spin, time: state.time + 1 };
    const status = next.time >= HORIZON ? "truncated" : "running";
    return { next, reward: rewardFor(state, action), status };
  },
};
