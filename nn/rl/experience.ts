/** Experience for the learners, from parallel environments that reset themselves. */
import { sameAction } from "../../lib/actions.ts";
import type { Encoder, Environment, Guard, Policy } from "../../lib/contracts.ts";
import type { Transition, World } from "../../lib/contracts.ts";
import { distributionOf } from "../../lib/distributions.ts";
import type { Backend } from "../../lib/kernels/backend.ts";
import { countOf, mean, range } from "../../lib/numbers.ts";
import { guarded } from "../../lib/policies.ts";
import { Random } from "../../lib/random.ts";
import { act } from "../../lib/rollout.ts";

/** What a learner needs: an environment, the encoder of its observations, and a back end. */
export interface Task<S, A = number> {
  readonly environment: Environment<S, A>;
  readonly encoder: Encoder<S>;
  readonly backend?: Backend;
  /** An action mask. Forbidden actions are never taken, and never enter a target. */
  readonly guard?: Guard<S>;
  /** If given, reports count the steps at which a guardrail was dropped to leave some action. */
  readonly overrules?: (state: S) => boolean;
  /** If given, the reports count the episodes that fail, by kind. */
  readonly failure?: World<S, A>["failure"];
}

/** Each environment's current state and return so far, with statistics of the whole run. */
export interface ParallelEnvironments<S> {
  readonly episodes: { state: S; earned: number }[];
  /** The true returns of the last episodes to end, oldest first. */
  readonly returns: number[];
  failures: Readonly<Record<string, number>>;
  /** Steps at which the guard changed the action. */
  interventions: number;
  overruled: number;
}

/** What every learner reports of its episodes. The counts are of the whole run. */
export interface EpisodeStatistics {
  /** The mean true return of the last 100 episodes, once one has ended. */
  readonly meanReturn?: number;
  readonly failures: Readonly<Record<string, number>>;
  readonly interventions: number;
  readonly overruled: number;
}

/** A transition, with the policy's draw before it was clipped, and that draw's log-probability. */
export interface RolloutStep<S, A = number> extends Transition<S, A> {
  readonly drawn: A;
  readonly logPi: number;
}

const RETURNS_KEPT = 100;

/** The actions that both the guard and the environment allow; if there is none, the environment's. */
export function maskOf<S, A>({ guard, environment }: Task<S, A>): Guard<S> | undefined {
  const { actionMask } = environment;
  if (!guard || !actionMask) return guard ?? actionMask;
  return (state) => {
    const possible = actionMask(state);
    const both = guard(state).map((may, action) => may && possible[action]);
    return both.includes(true) ? both : possible;
  };
}

/** `count` environments, each just reset. */
export const startEnvironments = <S, A>(
  environment: Environment<S, A>,
  count: number,
  random: Random,
): ParallelEnvironments<S> => ({
  episodes: range(count).map(() => ({ state: environment.reset(random), earned: 0 })),
  returns: [],
  failures: {},
  interventions: 0,
  overruled: 0,
});

/** The statistics of the episodes so far. */
export function episodeStatistics<S>(envs: ParallelEnvironments<S>): EpisodeStatistics {
  const { returns, failures, interventions, overruled } = envs;
  const meanReturn = returns.length > 0 ? mean(returns) : undefined;
  return { meanReturn, failures: { ...failures }, interventions, overruled };
}

/** Steps one of the environments, and resets it if its episode ends. */
export function stepEnvironment<S, A>(
  { environment, failure, overrules }: Task<S, A>,
  envs: ParallelEnvironments<S>,
  choice: { index: number; action: A },
  random: Random,
): Transition<S, A> {
  const { episodes, returns, failures } = envs;
  const episode = episodes[choice.index];
  if (overrules?.(episode.state)) envs.overruled++;
  const transition = act(environment, episode.state, choice.action);
  episode.state = transition.next;
  episode.earned += transition.reward;
  if (transition.status !== "running") {
    if (returns.push(episode.earned) > RETURNS_KEPT) returns.shift();
    const kind = failure?.(transition);
    // A new object, since to assign to a key such as "__proto__" would store nothing.
    if (kind !== undefined) envs.failures = { ...failures, [kind]: countOf(failures, kind) + 1 };
    episodes[choice.index] = { state: environment.reset(random), earned: 0 };
  }
  return transition;
}

/** A rollout of `steps` steps in each environment, under the task's guard. */
export function collectRollout<S, A>(
  task: Task<S, A>,
  envs: ParallelEnvironments<S>,
  { policy, steps }: { policy: Policy<S, A>; steps: number },
  random: Random,
): RolloutStep<S, A>[][] {
  const { space, prefetch } = task.environment;
  const rollouts = envs.episodes.map((): RolloutStep<S, A>[] => []);
  for (let t = 0; t < steps; t++) {
    const states = envs.episodes.map(({ state }) => state);
    const unguarded = policy(states);
    const outputs = guarded<S, A>(() => unguarded, task.guard && maskOf(task))(states);
    const choose = (index: number) => {
      const given = distributionOf<A>(outputs[index]);
      const distribution = given.unclipped ?? given;
      // The guard has intervened if the same random number would have drawn another action.
      const sameDraw = outputs[index] === unguarded[index] ? undefined : new Random(random.state);
      const drawn = distribution.sample(random);
      const wanted = sameDraw && distributionOf<A>(unguarded[index]).sample(sameDraw);
      if (sameDraw && !sameAction(wanted, drawn)) envs.interventions++;
      const action = space ? space.clip(drawn) : drawn;
      return { index, action, drawn, logPi: distribution.logProbability(drawn) };
    };
    // Drawing all actions first lets a remote simulator step in one batch. Discrete draws alternate
    // with resets on one stream, and the shipped models' bits depend on that order.
    const ahead = space && range(states.length).map(choose);
    if (ahead)
      prefetch?.(
        states,
        ahead.map(({ action }) => action),
      );
    for (let index = 0; index < states.length; index++) {
      const choice = ahead?.[index] ?? choose(index);
      const { state, action, next, reward, status } = stepEnvironment(task, envs, choice, random);
      // Spelt out, since spreading an object costs more than the world's step.
      const { drawn, logPi } = choice;
      rollouts[index].push({ state, action, next, reward, status, drawn, logPi });
    }
  }
  return rollouts;
}
