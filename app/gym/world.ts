/** An environment of Gymnasium as a world. */
import * as v from "valibot";
import { actionParts, type ListActions } from "../../env/custom/action-parts.ts";
import { defineWorld } from "../../env/custom/define.ts";
import type { Simulated } from "../../env/custom/simulator.ts";
import { spaceOf } from "../../lib/actions.ts";
import type { Action, Encoder, World } from "../../lib/contracts.ts";
import { blame, InputError } from "../../lib/errors.ts";
import { range } from "../../lib/numbers.ts";
import { discreteParts, lakeParts } from "./discrete.ts";
import { infoParts, type Readings } from "./info.ts";
import { serve, type Server } from "./protocol.ts";
import { remoteParts } from "./remote.ts";
import { renderer } from "./render.ts";

type Failure = World<Simulated, Action>["failure"];
const mustEnd: Failure = ({ status }) => (status === "terminated" ? undefined : "out of time");

/** What success is, in the classic environments that have a plain one. */
const FAILURES = new Map<string, Failure>([
  ["CartPoleEnv", ({ status }) => (status === "terminated" ? "fell or left the track" : undefined)],
  ["AcrobotEnv", mustEnd],
  ["MountainCarEnv", mustEnd],
  ["CliffWalkingEnv", mustEnd],
  ["Continuous_MountainCarEnv", mustEnd],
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

function actionsIn({ kind, actions: names, low, high, counts }: Server["about"]) {
  if (kind === "discrete") return names;
  if (kind === "box") return { names, low, high };
  return { names, heads: counts.map((count) => range(count).map(String)) };
}

/** What it takes to export a patch as a wrapper of the environment. */
export interface Wrappable {
  readonly server: Pick<Server, "about" | "expressions">;
}

/** `source` is `gym:ID`, with any arguments. It stays the world's name even if masks are ignored. */
export function gymWorld(
  source: string,
  { ignoresMasks = false } = {},
): World<unknown, Action> & Readings & Wrappable & { readonly source: string } {
  const isUnmasked = ignoresMasks && !source.includes("action_mask=");
  const server = serve(isUnmasked ? `${source},action_mask=false` : source);
  const { horizon, shape, names, parts, masked, lucky, classic, states, map } = server.about;
  const actions = actionsIn(server.about);
  const named = blame(source, () => actionParts<Simulated, Action>(actions));
  const space = spaceOf(named);
  const open = range(space.size).map(() => true);
  const { prefetch, prefetchStarts, read, ...dynamics } = remoteParts(source, server, space);
  const world = defineWorld<Simulated, Action>({
    ...dynamics,
    ...startParts(source, dynamics.readStart),
    name: source,
    actions: actions as ListActions,
    actionMask: masked ? ({ mask }) => mask ?? open : undefined,
    horizon,
    shape,
    names: names ?? undefined,
    failure: FAILURES.get(classic),
    withLuck: lucky ? dynamics.withLuck : undefined,
    render: server.about.renders ? renderer(source) : undefined,
    ...(states && discreteParts(states, named)),
    ...(map && !masked && lakeParts(map, named)),
  });
  const environment = {
    ...world.environment,
    // Each step was checked as it came, and need not be again whenever it is recalled.
    step: dynamics.step,
    prefetch,
    prefetchStarts,
    branchesByReplay: server.about.branching !== "copy",
  };
  const observation: Encoder<Simulated> = {
    ...world.encoders.observation,
    ...(parts.length > 0 && { parts }),
    write: (state, out, at) => out.set(state.observation, at),
  };
  const encoders = { observation };
  const informed = infoParts({ ...world, environment }, read, server.about.hasSuccess);
  return {
    ...({ ...world, encoders, ...informed } as World<unknown, Action> & Readings),
    source,
    server,
  };
}
