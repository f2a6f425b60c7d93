/** What an environment says in `info`: success, its reward's parts, other rewards, and features. */
import type { Simulated } from "../../env/custom/simulator.ts";
import { trusted } from "../../env/custom/trusted.ts";
import type { Action, Features, RewardModel, Transition, World } from "../../lib/contracts.ts";
import { InputError } from "../../lib/errors.ts";
import type { Server } from "./protocol.ts";

/** What only a world from Gymnasium has. Ask for these before playing the steps that need them. */
export interface Readings<S = unknown> {
  /** The reward `info:KEY` or `py:MODULE:NAME`. One name always gives the same object. */
  readonly rewardNamed: (name: string) => RewardModel<S, Action>;
  /** Some features, and those of these names, each of which is `info.KEY`. */
  readonly featuresWith: (features: Features<S>, names: readonly string[]) => Features<S>;
}

/** As in info.py. */
const TERM = "term:";

const failure = ({ next, status }: Transition<Simulated, Action>) =>
  Number(next.info?.is_success) > 0
    ? undefined
    : status === "terminated"
      ? "failure"
      : "out of time";

/** Python works it out as the step is taken, so a step that EPIC imagines has none. */
function rewardIn(name: string): RewardModel<Simulated, Action> {
  const paid = ({ next, reward }: Transition<Simulated, Action>) => {
    const value = next.info?.[name];
    if (typeof value === "number" && !Number.isNaN(reward)) return value;
    throw new InputError(`${name} is known only for steps that were taken since it was named`);
  };
  return { about: name, of: "transitions", score: (batch) => batch.map(paid) };
}

/** The parts to add to a world. `hasSuccess` says whether `is_success` is known to be there. */
export function infoParts(
  { environment, key }: World<Simulated, Action>,
  read: Server["read"],
  hasSuccess: boolean,
) {
  const rewards = new Map<string, RewardModel<Simulated, Action>>();
  let isRevealed = false;
  // Only steps that are taken count: what is fetched on a guess depends on the machine's speed.
  const step = (state: Simulated, action: Action) => {
    const taken = environment.step(state, action);
    isRevealed ||= taken.next.info?.is_success !== undefined;
    return taken;
  };
  return {
    ...(hasSuccess
      ? { failure, environment }
      : {
          lateTest: { failure, isRevealed: () => isRevealed },
          environment: { ...environment, step },
        }),
    terms: (_, __, { info = {} }) =>
      Object.fromEntries(
        Object.entries(info)
          .filter(([name]) => name.startsWith(TERM))
          .map(([name, value]) => [name.slice(TERM.length), Number(value)]),
      ),
    // Such a reward can see what the observation hides.
    memoKey: (state) =>
      rewards.size === 0 ? key(state) : `${key(state)} ${JSON.stringify(state.info)}`,
    rewardNamed(given) {
      const name = given.replace(/^(py:.*)\.py:/, "$1:");
      read(name);
      return rewards.get(name) ?? rewards.set(name, rewardIn(name)).get(name)!;
    },
    featuresWith: (features, names) => ({
      kinds: { ...features.kinds, ...Object.fromEntries(names.map((name) => [name, read(name)])) },
      of: (state) => ({
        ...features.of(state),
        ...Object.fromEntries(names.map((name) => [name, state.info?.[name] ?? null])),
      }),
    }),
  } satisfies Partial<World<Simulated, Action>> & Readings<Simulated>;
}

/** Whether an option's value names such a reward, and so no file. */
export const isNamedReward = (name: string): boolean => /^(info|py):/.test(name);

/** The reward that an option names, if it is `info:KEY` or `py:MODULE:NAME`. */
export function namedReward(world: World<unknown, Action> & Partial<Readings>, name = "") {
  if (!isNamedReward(name)) return undefined;
  if (world.rewardNamed) return world.rewardNamed(name);
  throw new InputError(
    `${name} needs a Gymnasium environment, and ${world.name} is none; name one with --env gym:ID`,
  );
}

/** A name in quotes, a bare one, other text in quotes, or a comment. */
const INFO_OR_COMMENT =
  /["'“‘](?:next\.|change\.)?(info\.[^"'”’]+)["'”’]|(?<![\w.])(?:next\.|change\.)?(info\.[^\s"'#=!<>(),]+)|"[^"]*"|#.*/g;

/** The world, with a feature for each `info.KEY` in some rule text. */
export function withInfoIn<W extends World<unknown, Action> & Partial<Readings>>(
  world: W,
  text = "",
): W {
  const names = [...text.matchAll(INFO_OR_COMMENT)]
    .flatMap(([, inQuotes, bare]) => inQuotes ?? bare ?? [])
    .filter((name) => !Object.hasOwn(world.features.kinds, name));
  if (!world.featuresWith || names.length === 0) return world;
  return trusted({ ...world, features: world.featuresWith(world.features, names) });
}
