import * as v from "valibot";
import type { Encoder, Trajectory, World } from "../../lib/contracts.ts";
import { cos, sin } from "../../lib/maths.ts";
import { observationKey } from "../../lib/observe.ts";
import { statesOf } from "../../lib/rollout.ts";
import { check, finiteNumber } from "../../lib/schema.ts";
import { trusted } from "../custom/trusted.ts";
import { environment, MAX_SPIN, type PendulumState } from "./dynamics.ts";
import { rewardFor, termsOf, wrapped } from "./dynamics.ts";

type Swing = Trajectory<PendulumState, readonly number[]>;

/** Within so many radians of the top, the pendulum counts as up. */
const UPRIGHT = 0.5;
/** The reward at the bottom, at full spin and torque, rounded down. */
const LOWEST_REWARD = -16.3;

const vector: Encoder<PendulumState> = {
  shape: [3],
  parts: [
    { name: "cos", shape: [] },
    { name: "sin", shape: [] },
    { name: "spin", shape: [] },
  ],
  write({ angle, spin }, out, at) {
    out[at] = cos(angle);
    out[at + 1] = sin(angle);
    out[at + 2] = spin;
  },
};

function readStart(start: unknown): PendulumState {
  const schema = v.object({
    angle: finiteNumber(-Math.PI, Math.PI),
    spin: finiteNumber(-MAX_SPIN, MAX_SPIN),
  });
  return { ...check(schema, start), time: 0 };
}

const observed = ({ angle, spin }: PendulumState) => ({ angle, spin });

const draw = (trajectory: Swing): string[] =>
  statesOf(trajectory).map(({ angle, spin }) =>
    [angle, spin].map((figure) => figure.toFixed(2).padStart(8)).join(""),
  );

function describe(trajectory: Swing): string {
  const { angle, spin } = trajectory[trajectory.length - 1].next;
  const way = angle * spin < 0 ? "rising" : "falling";
  return `leaves the pendulum ${Math.abs(angle).toFixed(2)} radians from upright, ${way} at ${Math.abs(spin).toFixed(2)} a second`;
}

/** A world with a real-valued action. Success is to be upright, and nearly still, at the end. */
export const pendulum: World<PendulumState, readonly number[]> = /* @__PURE__ */ trusted({
  name: "pendulum",
  environment,
  key: /* @__PURE__ */ observationKey(vector),
  distance: (a, b) => Math.abs(wrapped(a.angle - b.angle)) + Math.abs(a.spin - b.spin),
  encoders: { vector },
  features: { kinds: { angle: "number", spin: "number" }, of: observed },
  rewardFor,
  terms: termsOf,
  valueRange: (gamma) => [LOWEST_REWARD / (1 - gamma), 0],
  failure: ({ next }) =>
    Math.abs(next.angle) < UPRIGHT && Math.abs(next.spin) < 1 ? undefined : "not upright",
  readStart,
  writeStart: observed,
  draw,
  legend: "a line for each state: the angle from upright (radians), and the spin",
  describe,
});
