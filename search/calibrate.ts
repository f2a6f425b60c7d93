/** B.2: finds the range of each criterion, by explaining under random weights. */
import { part, type Trajectory, type Work } from "../lib/contracts.ts";
import { mean, range } from "../lib/numbers.ts";
import { Random } from "../lib/random.ts";
import { BUDGET } from "./budget.ts";
import { type Bounds, byCriterion, CRITERIA } from "./criteria.ts";
import { dac } from "./dac.ts";
import { explain } from "./explain.ts";
import { mcto } from "./mcto.ts";
import { forSearch, type Subject } from "./subject.ts";

const EXPLANATIONS_A_ROUND = 20;
/** A search costs more on a long episode, so past this mean length, fewer episodes are used. */
const USUAL_STEPS = 100;

/** How to calibrate. `maxSteps` should be what the explanations will have. */
export interface CalibrateOptions {
  readonly maxSteps?: number;
  readonly seed?: number;
  /** The paper goes on until no bound moves, which may be never. */
  readonly maxRounds?: number;
}

/** Finds each criterion's range, over the explanations that DaC and MCTO give under random weights. */
export function* calibrate<S, A = number>(
  subject: Subject<S, A>,
  episodes: readonly Trajectory<S, A>[],
  { maxSteps, seed = 0, maxRounds = 8 }: CalibrateOptions = {},
): Work<Bounds> {
  const cached = forSearch(subject);
  const share = Math.min(1, USUAL_STEPS / mean(episodes.map(({ length }) => length)));
  const fewer = (count: number) => Math.max(3, Math.ceil(share * count));
  const used = episodes.slice(0, fewer(episodes.length));
  const count = fewer(EXPLANATIONS_A_ROUND / 2);
  // Where searches have a budget, all of these together get that of two episodes.
  const budget = Math.ceil(BUDGET / (maxRounds * count));
  // The paper starts every range at [0, 1]. The two criteria in the reward's unit start empty here,
  // so that scaling a reward changes none of its explanations.
  let bounds: Bounds = { ...byCriterion(() => [0, 1]), validity: [0, 0], realisticness: [0, 0] };

  for (let round = 0; round < maxRounds && episodes.length > 0; round++) {
    const random = new Random(seed).fork("calibrate").fork(round);
    const weights = byCriterion(() => random.uniform());
    const before = bounds;
    for (const [half, method] of [dac<A>(), mcto<A>()].entries()) {
      const some = range(count).map(() => random.pick(used));
      const options = { bounds: before, method, maxSteps, weights, budget, replays: 0 };
      const work = explain(cached, some, { ...options, seed: random.bits() });
      const found = yield* part(2 * round + half, 2 * maxRounds, work);
      for (const { criteria } of found.explanations) {
        bounds = byCriterion((name) => [
          Math.min(bounds[name][0], criteria[name]),
          Math.max(bounds[name][1], criteria[name]),
        ]);
      }
    }
    const settled = CRITERIA.every((name) =>
      bounds[name].every((end, i) => end === before[name][i]),
    );
    // Until a first explanation is found, validity has no range, and nothing has been measured.
    // In a box, a round with little weight on validity moves no bound, however narrow they are.
    if (settled && bounds.validity[1] > 0 && !subject.environment.space) break;
  }
  return bounds;
}
