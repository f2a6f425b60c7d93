/** The behaviours that a repair has met, each as its value and its feature expectations. */
import { cached } from "../../lib/cached.ts";
import type { Trajectory, Work } from "../../lib/contracts.ts";
import { mean, standardDeviation } from "../../lib/numbers.ts";
import { returnsOf, returnsToGo, totalOf } from "../../search/optimisers/returns.ts";
import { AS_GOOD, type Measured, measure, scoresOf, valuesOf } from "../audit/behaviours.ts";
import { type Contest, type HackSearch, prepare, pursueIntent } from "../audit/contest.ts";
import type { Intent } from "../audit/intent.ts";
import { type Candidate, nameOf } from "./candidates.ts";
import { columnsOfTargets, type Target } from "./patched.ts";
import type { Valued } from "./smallest-change.ts";

/** A behaviour, with how well it serves the intent and that figure's standard error. */
interface Known extends Omit<Valued, "loss"> {
  readonly score: number;
  readonly error: number;
}

/** What the search for a patch has learned so far. It serves every margin. */
export interface Generation<S, A> {
  readonly candidates: readonly Candidate[];
  /** The candidates' targets, each once. Weights and features are in this order. */
  readonly targets: readonly Target[];
  readonly intent: Intent;
  readonly contest: Contest<S, A>;
  readonly know: (behaviour: Measured<S, A>) => Known;
  /** Random play comes first, and then an intended behaviour. */
  readonly known: Known[];
  /** The reward's usual size over an episode, in which margins are measured. */
  readonly size: number;
  rounds: number;
}

/**
 * The discounted sum of the absolute rewards, in the intended behaviour if it is paid at all. Without
 * a complete table the best exploit may earn well over the one that was found, so that counts twice.
 */
function sizeOf<S, A>(
  shown: readonly Measured<S, A>[],
  gamma: number,
  isComplete: boolean,
): number {
  const [intended, exploit] = shown.map(({ rewards }) =>
    mean(rewards.map((paid) => returnsToGo(paid.map(Math.abs), gamma)[0])),
  );
  return (isComplete ? intended || exploit : Math.max(intended, 2 * exploit)) || 1;
}

/** Prepares the optimisers for the reward plus any mixture of the candidates. `shown` begins with an intended behaviour. */
export function* startGeneration<S, A>(
  search: HackSearch<S, A>,
  candidates: readonly Candidate[],
  intent: Intent,
  shown: readonly (readonly Trajectory<S, A>[])[],
): Work<Generation<S, A>> {
  const targets = [...new Map(candidates.map(({ target }) => [nameOf(target), target])).values()];
  const columnsOf = columnsOfTargets(search.world, targets);
  const { task, contest } = yield* prepare(search, columnsOf);
  const { judge } = contest.trials;
  const know = (behaviour: Measured<S, A>): Known => {
    const [columns, scores] = [behaviour.episodes.map(columnsOf), scoresOf(behaviour, intent)];
    const key = cached(judge.key);
    const returnsOfTarget = (k: number) =>
      returnsOf(
        { ...judge, key },
        behaviour.episodes,
        columns.map((all) => all[k]),
      );
    return {
      value: mean(valuesOf(behaviour)),
      features: targets.map((_, k) => mean(returnsOfTarget(k).map(totalOf))),
      score: mean(scores),
      error: standardDeviation(scores) / Math.sqrt(scores.length),
    };
  };
  yield* pursueIntent(task, contest, [intent]);
  const measured = shown.map((episodes) => measure(judge, episodes));
  const known = [contest.random, ...measured, ...contest.candidates.splice(0)].map(know);
  return {
    candidates,
    targets,
    intent,
    contest,
    know,
    known,
    size: sizeOf(measured, judge.gamma, contest.plan.states !== undefined),
    rounds: 0,
  };
}

/** The known behaviours with their losses. A loss that is small, or could be chance, is none. */
export function withLosses<S, A>({ known, intent }: Generation<S, A>): Valued[] {
  const best = known.reduce((a, b) => (b.score > a.score ? b : a));
  const gain = best.score - (intent === "success" ? 0 : known[0].score);
  return known.map(({ value, features, score, error }) => {
    const chance = 2 * Math.sqrt(error * error + best.error * best.error);
    const loss = best.score - score > Math.max(chance, AS_GOOD * gain) ? best.score - score : 0;
    return { value, features, loss: loss && Math.min(loss / gain, 1) };
  });
}
