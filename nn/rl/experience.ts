/** Experience for on-policy learners: several copies of a world, stepped side by side. */
import type {
  Encoder,
  Environment,
  Guard,
  Policy,
  Transition,
  World,
} from "../../lib/contracts.ts";
import type { Backend } from "../../lib/kernels/backend.ts";
import { log } from "../../lib/maths.ts";
import { countOf, mean, range } from "../../lib/numbers.ts";
import { guarded } from "../../lib/policies.ts";
import { Random } from "../../lib/random.ts";
import { act } from "../../lib/rollout.ts";

/** Where a learner learns, what it sees there, and what it computes on. */
export interface Task<S> {
  readonly environment: Environment<S>;
  readonly encoder: Encoder<S>;
  readonly backend?: Backend;
  /** Actions that it forbids are never taken, and never enter a target. */
  readonly guard?: Guard<S>;
  /** If given, the reports count the steps at which a guardrail had to give way. */
  readonly overrules?: (state: S) => boolean;
  /** If given, the reports count the episodes that fail, by kind. */
  readonly failure?: World<S>["failure"];
}

/** Episodes under way, as plain data. */
export interface Players<S> {
  readonly episodes: { state: S; earned: number }[];
  /** The true returns of the last episodes to end, oldest first. */
  readonly returns: number[];
  failures: Readonly<Record<string, number>>;
  /** Steps at which the guard changed the action. */
  interventions: number;
  overruled: number;
}

/** What every learner reports of its episodes. The counts are of the whole run. */
export interface PlayersReport {
  /** The mean true return of the last 100 episodes, once one has ended. */
  readonly meanReturn?: number;
  readonly failures: Readonly<Record<string, number>>;
  readonly interventions: number;
  readonly overruled: number;
}

/** A transition, with ln pi of its action at the time. */
export interface Sample<S> extends Transition<S> {
  readonly logPi: number;
}

const RETURNS_KEPT = 100;

/** `count` episodes at their start. */
export const startPlayers = <S>(
  environment: Environment<S>,
  count: number,
  random: Random,
): Players<S> => ({
  episodes: range(count).map(() => ({ state: environment.reset(random), earned: 0 })),
  returns: [],
  failures: {},
  interventions: 0,
  overruled: 0,
});

/** How the episodes have gone. */
export const playersReport = <S>({
  returns,
  failures,
  interventions,
  overruled,
}: Players<S>): PlayersReport => ({
  meanReturn: returns.length > 0 ? mean(returns) : undefined,
  failures: { ...failures },
  interventions,
  overruled,
});

/** Takes an action for one player. An episode that ends makes way for a new one. */
export function move<S>(
  { environment, failure, overrules }: Task<S>,
  players: Players<S>,
  choice: { player: number; action: number },
  random: Random,
): Transition<S> {
  const { episodes, returns, failures } = players;
  const episode = episodes[choice.player];
  if (overrules?.(episode.state)) players.overruled++;
  const transition = act(environment, episode.state, choice.action);
  episode.state = transition.next;
  episode.earned += transition.reward;
  if (transition.status !== "running") {
    if (returns.push(episode.earned) > RETURNS_KEPT) returns.shift();
    const kind = failure?.(transition);
    // A new object, since to assign to a key such as "__proto__" would store nothing.
    if (kind !== undefined) players.failures = { ...failures, [kind]: countOf(failures, kind) + 1 };
    episodes[choice.player] = { state: environment.reset(random), earned: 0 };
  }
  return transition;
}

/** `steps` steps of each player, as one list for each. The policy is put under the task's guard. */
export function collect<S>(
  task: Task<S>,
  players: Players<S>,
  { policy, steps }: { policy: Policy<S>; steps: number },
  random: Random,
): Sample<S>[][] {
  const samples = players.episodes.map((): Sample<S>[] => []);
  for (let t = 0; t < steps; t++) {
    const states = players.episodes.map(({ state }) => state);
    const wishes = policy(states);
    guarded(
      () => wishes,
      task.guard,
    )(states).forEach((probabilities, player) => {
      const sameDraw = probabilities === wishes[player] ? undefined : new Random(random.state);
      const action = random.weighted(probabilities);
      if (sameDraw && sameDraw.weighted(wishes[player]) !== action) players.interventions++;
      const { state, next, reward, status } = move(task, players, { player, action }, random);
      // Spelt out, since spreading an object costs more than the world's step.
      const logPi = log(probabilities[action]);
      samples[player].push({ state, action, next, reward, status, logPi });
    });
  }
  return samples;
}
