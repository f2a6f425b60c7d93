/** The cart and pole of Barto, Sutton and Anderson (1983), with the numbers of CartPole-v1. */
import type { Environment } from "../../lib/contracts.ts";
import { cos, sin } from "../../lib/maths.ts";

/** In metres, radians and seconds. Positive is to the right. */
export interface CartPoleState {
  readonly position: number;
  readonly velocity: number;
  readonly angle: number;
  readonly spin: number;
  readonly time: number;
}

const GRAVITY = 9.8;
const POLE_MASS = 0.1;
const TOTAL_MASS = 1.1;
const HALF_POLE = 0.5;
const FORCE = 10;
const TICK = 0.02;
const HORIZON = 500;
export const MAX_POSITION = 2.4;
export const MAX_ANGLE = (12 * Math.PI) / 180;

const hasFailed = ({ position, angle }: CartPoleState): boolean =>
  Math.abs(position) > MAX_POSITION || Math.abs(angle) > MAX_ANGLE;

export const environment: Environment<CartPoleState> = {
  actions: ["push left", "push right"],
  horizon: HORIZON,

  reset(random) {
    const small = () => random.uniform(-0.05, 0.05);
    return { position: small(), velocity: small(), angle: small(), spin: small(), time: 0 };
  },

  step({ position, velocity, angle, spin, time }, action) {
    const [sine, cosine] = [sin(angle), cos(angle)];
    const force = action === 1 ? FORCE : -FORCE;
    const push = (force + POLE_MASS * HALF_POLE * spin * spin * sine) / TOTAL_MASS;
    const inertia = HALF_POLE * (4 / 3 - (POLE_MASS * cosine * cosine) / TOTAL_MASS);
    const turning = (GRAVITY * sine - cosine * push) / inertia;
    const acceleration = push - (POLE_MASS * HALF_POLE * turning * cosine) / TOTAL_MASS;
    // Euler's method.
    const next = {
      position: position + TICK * velocity,
      velocity: velocity + TICK * acceleration,
      angle: angle + TICK * spin,
      spin: spin + TICK * turning,
      time: time + 1,
    };
    if (hasFailed(next)) return { next, reward: 1, status: "terminated" };
    return { next, reward: 1, status: next.time >= HORIZON ? "truncated" : "running" };
  },
};
