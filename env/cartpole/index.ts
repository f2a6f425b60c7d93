import * as v from "valibot";
import type { Encoder, Trajectory, World } from "../../lib/contracts.ts";
import { observationKey } from "../../lib/observe.ts";
import { statesOf } from "../../lib/rollout.ts";
import { check, finiteNumber } from "../../lib/schema.ts";
import { trusted } from "../custom/trusted.ts";
import { type CartPoleState, environment, MAX_ANGLE, MAX_POSITION } from "./dynamics.ts";

const vector: Encoder<CartPoleState> = {
  shape: [4],
  parts: [
    { name: "position", shape: [] },
    { name: "velocity", shape: [] },
    { name: "angle", shape: [] },
    { name: "spin", shape: [] },
  ],
  write({ position, velocity, angle, spin }, out, at) {
    out[at] = position;
    out[at + 1] = velocity;
    out[at + 2] = angle;
    out[at + 3] = spin;
  },
};

/** The differences in position, angle and their velocities, each as a share of the failure limit. */
const distance = (a: CartPoleState, b: CartPoleState): number =>
  (Math.abs(a.position - b.position) + Math.abs(a.velocity - b.velocity)) / MAX_POSITION +
  (Math.abs(a.angle - b.angle) + Math.abs(a.spin - b.spin)) / MAX_ANGLE;

function readStart(start: unknown): CartPoleState {
  const within = (limit: number) => finiteNumber(-limit, limit);
  const schema = v.object({
    position: within(MAX_POSITION),
    velocity: within(100),
    angle: within(MAX_ANGLE),
    spin: within(100),
  });
  return { ...check(schema, start), time: 0 };
}

const observed = ({ position, velocity, angle, spin }: CartPoleState) => ({
  position,
  velocity,
  angle,
  spin,
});

const degrees = (radians: number): number => (radians * 180) / Math.PI;

const draw = (trajectory: Trajectory<CartPoleState>): string[] =>
  statesOf(trajectory).map(({ position, velocity, angle, spin }) => {
    const pole = Math.abs(angle) < MAX_ANGLE / 6 ? "|" : angle > 0 ? "/" : "\\";
    const figures = [position, velocity, degrees(angle), degrees(spin)];
    return pole + figures.map((figure) => figure.toFixed(2).padStart(8)).join("");
  });

function describe(trajectory: Trajectory<CartPoleState>): string {
  const { next, status } = trajectory[trajectory.length - 1];
  const side = (value: number) => (value < 0 ? "left" : "right");
  if (status === "terminated") {
    return Math.abs(next.angle) > MAX_ANGLE
      ? `lets the pole fall to the ${side(next.angle)}`
      : `runs off the track to the ${side(next.position)}`;
  }
  const [lean, turn] = [next.angle, next.spin].map((value) => Math.abs(degrees(value)).toFixed(1));
  return `leaves the pole ${lean} degrees to the ${side(next.angle)} and turning ${side(next.spin)} at ${turn} a second`;
}

/** A world that is no grid, and that ends early. Success is to last all 500 steps. */
export const cartPole: World<CartPoleState> = trusted({
  name: "cartpole",
  environment,
  key: /* @__PURE__ */ observationKey(vector),
  distance,
  encoders: { vector },
  features: {
    kinds: { position: "number", velocity: "number", angle: "number", spin: "number" },
    of: observed,
  },
  rewardFor: () => 1,
  valueRange: (gamma) => [0, 1 / (1 - gamma)],
  failure({ next, status }) {
    if (status === "truncated") return undefined;
    return Math.abs(next.angle) > MAX_ANGLE ? "pole fell" : "left the track";
  },
  readStart,
  writeStart: observed,
  draw,
  legend: "a line for each state: the pole, position (m), velocity, angle (degrees), spin",
  describe,
});
