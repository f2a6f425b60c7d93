/** A policy's play: as whole episodes to explain, or as the rows that rules are learned from. */
import { spaceOf } from "../lib/actions.ts";
import type { Environment, Policy, Trajectory, Work, World } from "../lib/contracts.ts";
import { distributionOf } from "../lib/distributions.ts";
import { InputError } from "../lib/errors.ts";
import type { Random } from "../lib/random.ts";
import { playMany } from "../lib/rollout.ts";
import type { Decisions } from "../rules/stages.ts";
import { columnOf, type Row, tableOf } from "../rules/table.ts";
import { type Outcome, playTrial, type Trial } from "./returns.ts";

/** Episodes are kept whole, at about 200 bytes a step. */
export const MOST_STEPS = 5_000_000;

/** New episodes of a policy. */
export function playEpisodes<S, A>(
  environment: Environment<S, A>,
  policy: Policy<S, A>,
  count: number,
  random: Random,
): Work<Trajectory<S, A>[]> {
  if (count * environment.horizon > MOST_STEPS) {
    throw new InputError(
      `${count} episodes could have more than ${MOST_STEPS / 1e6} million steps; lower the count`,
    );
  }
  return playMany(environment, policy, { count, random }, (episode) => episode);
}

/** What the policy saw and did at one step. */
export interface PlayedStep<A = number> {
  readonly episode: number;
  readonly step: number;
  readonly features: Row;
  /** The action in words, and as it was taken. */
  readonly action: string;
  readonly taken: A;
  /** In a box: the policy's likeliest action, around which `taken` was drawn. */
  readonly mode?: A;
  /**
   * Whether this state and action have occurred earlier in the episode. A stuck agent repeats a
   * few steps many times, and would otherwise get a rule for that one episode.
   */
  readonly repeats: boolean;
}

/** Plays some episodes, and records every step. */
export function* playSteps<S, A = number>(
  world: Pick<World<S, A>, "environment" | "failure" | "features" | "key">,
  policy: Policy<S, A>,
  { first, count, seed }: Trial<S, A>,
): Work<{ steps: PlayedStep<A>[]; outcomes: Outcome[] }> {
  const { kind, show } = spaceOf(world.environment);
  const steps: PlayedStep<A>[] = [];
  const watch = (trajectory: Trajectory<S, A>, episode: number) => {
    const outputs = kind === "box" ? policy(trajectory.map(({ state }) => state)) : undefined;
    const met = new Set<string>();
    trajectory.forEach(({ state, action: taken }, step) => {
      const decision = `${String(taken)} ${world.key(state)}`;
      const [features, repeats] = [world.features.of(state), met.has(decision)];
      const mode = outputs && { mode: distributionOf<A>(outputs[step]).mode };
      steps.push({ episode, step, features, action: show(taken), taken, ...mode, repeats });
      met.add(decision);
    });
  };
  const outcomes = yield* playTrial(world, policy, { first, count, seed, watch });
  return { steps, outcomes };
}

/** Steps as a table of features and a column of actions. */
export const decisionsOf = (steps: readonly PlayedStep[]): Decisions => ({
  features: tableOf(steps.map(({ features }) => features)),
  actions: columnOf(
    "action",
    steps.map(({ action }) => action),
  ),
});
