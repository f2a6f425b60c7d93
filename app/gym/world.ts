/** An environment of Gymnasium as a world. */
import * as v from "valibot";
import { defineWorld, MOST, type WorldParts } from "../../env/custom/define.ts";
import { edited, type Simulated } from "../../env/custom/simulator.ts";
import type { Transition, World } from "../../lib/contracts.ts";
import { blame } from "../../lib/errors.ts";
import { check, wholeNumber } from "../../lib/schema.ts";
import { sizeOf } from "../../lib/tensor.ts";
import { connect } from "./bridge.ts";
import { discreteParts, lakeParts } from "./discrete.ts";
import { remoteParts } from "./remote.ts";

/** What whyrl.py says of an environment, once that has passed its trial. */
const description = v.object({
  actions: v.pipe(v.array(v.string()), v.maxLength(MOST.actions)),
  horizon: wholeNumber(1, MOST.steps),
  shape: v.array(wholeNumber(1)),
  names: v.nullish(v.array(v.string())),
  /** Whether luck plays a part after the reset. */
  lucky: v.boolean(),
  /** The class's name, if it is one of Gymnasium's own. */
  classic: v.string(),
  /** For a Discrete observation, the features of each index. */
  states: v.nullish(v.record(v.string(), v.record(v.string(), v.union([v.number(), v.string()])))),
  map: v.nullish(v.array(v.string())),
});

type Failure = (last: Transition<Simulated>) => string | undefined;
const mustEnd: Failure = ({ status }) => (status === "terminated" ? undefined : "out of time");

/** What success is, in the classic environments that have a plain one. */
const FAILURES = new Map<string, Failure>([
  ["CartPoleEnv", ({ status }) => (status === "terminated" ? "fell or left the track" : undefined)],
  ...["AcrobotEnv", "MountainCarEnv", "CliffWalkingEnv", "TaxiEnv"].map(
    (name) => [name, mustEnd] as const,
  ),
]);

/** Starts Python, which lives as long as this thread. `source` is `gym:ID`, with any arguments. */
export function gymWorld(source: string): World<unknown> & { readonly source: string } {
  const ask = blame(source, () => connect(source));
  const { actions, horizon, shape, names, lucky, classic, states, map } = blame(source, () =>
    check(description, ask()),
  );
  const { foresee, ...dynamics } = remoteParts(ask, source, horizon, sizeOf(shape));
  const parts: WorldParts<Simulated> = {
    ...dynamics,
    name: source,
    actions,
    shape,
    names: names ?? undefined,
    failure: FAILURES.get(classic),
    withLuck: lucky ? (state, random) => edited(state, "luck", random.bits()) : undefined,
    ...(states && discreteParts(states, actions)),
    ...(map && lakeParts(map, actions)),
  };
  const { environment, ...world } = defineWorld(parts);
  // These steps were checked as they came, so `defineWorld`'s check of each is passed by.
  const step = dynamics.step;
  return { ...world, source, environment: { ...environment, step, foresee } } as never;
}
