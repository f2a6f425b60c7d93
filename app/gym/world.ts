/** An environment of Gymnasium as a world. */
import * as v from "valibot";
import { defineWorld } from "../../env/custom/define.ts";
import { edited, type Simulated } from "../../env/custom/simulator.ts";
import type { World } from "../../lib/contracts.ts";
import { InputError } from "../../lib/errors.ts";
import { discreteParts, lakeParts } from "./discrete.ts";
import { infoParts, type Readings } from "./info.ts";
import { serve } from "./protocol.ts";
import { remoteParts } from "./remote.ts";

type Failure = World<Simulated>["failure"];
const mustEnd: Failure = ({ status }) => (status === "terminated" ? undefined : "out of time");

/** What success is, in the classic environments that have a plain one. */
const FAILURES = new Map<string, Failure>([
  ["CartPoleEnv", ({ status }) => (status === "terminated" ? "fell or left the track" : undefined)],
  ["AcrobotEnv", mustEnd],
  ["MountainCarEnv", mustEnd],
  ["CliffWalkingEnv", mustEnd],
  ["TaxiEnv", mustEnd],
]);

/** The argument that sends actions from 0, as Stable-Baselines3 does whatever a space's start. */
export const FROM_ZERO = ",first_action=0";

/** Episode files say how their actions were sent, since the other way would play other episodes. */
function startParts(source: string, readStart: (start: unknown) => Simulated) {
  const fromZero = source.includes(FROM_ZERO);
  return {
    writeStart: ({ seed }: Simulated) => (fromZero ? { seed, firstAction: 0 } : { seed }),
    readStart(start: unknown) {
      if (fromZero || !v.is(v.object({ firstAction: v.literal(0) }), start))
        return readStart(start);
      throw new InputError(`its actions were sent from 0; add ${FROM_ZERO} to --env`);
    },
  };
}

/** `source` is `gym:ID`, with any arguments. */
export function gymWorld(source: string): World<unknown> & Readings & { readonly source: string } {
  const server = serve(source);
  const { actions, horizon, shape, names, lucky, classic, states, map } = server.about;
  const { prefetch, read, ...dynamics } = remoteParts(server);
  const world = defineWorld<Simulated>({
    ...dynamics,
    ...startParts(source, dynamics.readStart),
    name: source,
    actions,
    horizon,
    shape,
    names: names ?? undefined,
    failure: FAILURES.get(classic),
    withLuck: lucky ? (state, random) => edited(state, "luck", random.bits()) : undefined,
    ...(states && discreteParts(states, actions)),
    ...(map && lakeParts(map, actions)),
  });
  // Each step was checked as it came, and need not be again whenever it is recalled.
  const environment = { ...world.environment, step: dynamics.step, prefetch };
  const parts = infoParts({ ...world, environment }, read, server.about.hasSuccess);
  return { ...({ ...world, ...parts } as World<unknown> & Readings), source };
}
