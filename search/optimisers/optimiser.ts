/** The contract of an optimiser: it finds a policy for a reward, and needs only the simulator. */
import type {
  Distance,
  Encoder,
  Environment,
  Key,
  Policy,
  Trajectory,
  Transition,
  Work,
} from "../../lib/contracts.ts";
import { sum } from "../../lib/numbers.ts";
import type { Random } from "../../lib/random.ts";
import { act } from "../../lib/rollout.ts";

/** A world, and the rewards that an objective may mix. */
export interface ControlTask<S, A> {
  readonly environment: Environment<S, A>;
  readonly key: Key<S>;
  readonly distance: Distance<S>;
  readonly encoder: Encoder<S>;
  readonly gamma: number;
  /** For each reward, what it pays for each of the steps. */
  readonly rewards: (steps: Trajectory<S, A>) => number[][];
  /** Episodes of random play, which show the observation's scales. */
  readonly randomPlay: readonly Trajectory<S, A>[];
  /** The user's episodes, to start from. There may be none. */
  readonly demonstrations: readonly Trajectory<S, A>[];
}

/** A weight for each of the task's rewards. */
export type Objective = readonly number[];

/** One way to optimise. What it learns for one objective, it may use for the next. */
export interface Optimiser<S, A> {
  readonly name: string;
  /**
   * Its best policies for the discounted return, after about `budget` steps in the world. They are
   * functions of the observation, so they see neither a hidden clock nor a random generator.
   */
  readonly maximise: (objective: Objective, budget: number, random: Random) => Work<Policy<S, A>[]>;
}

/** What an objective pays for each of the steps. */
export function payments<S, A>(
  { rewards }: ControlTask<S, A>,
  objective: Objective,
  steps: Trajectory<S, A>,
): number[] {
  const paid = rewards(steps);
  return steps.map((_, t) => sum(objective.map((weight, k) => weight * paid[k][t])));
}

/**
 * Steps from each start until its episode ends, or `choose` gives no action. They are taken side by
 * side, since a remote simulator is far quicker in batches.
 */
export function rollOut<S, A>(
  environment: Environment<S, A>,
  starts: readonly S[],
  choose: (index: number, state: S, earlier: Trajectory<S, A>) => A | undefined,
): Trajectory<S, A>[] {
  const paths = starts.map((): Transition<S, A>[] => []);
  let live = starts.map((state, index) => ({ state, index, action: undefined as A | undefined }));
  while (live.length > 0) {
    live = live.filter(
      (one) => (one.action = choose(one.index, one.state, paths[one.index])) !== undefined,
    );
    if (live.length === 0) break;
    environment.prefetch?.(
      live.map(({ state }) => state),
      live.map(({ action }) => action!),
    );
    live = live.filter((one) => {
      const step = act(environment, one.state, one.action!);
      one.state = step.next;
      return paths[one.index].push(step) < environment.horizon && step.status === "running";
    });
  }
  return paths;
}
