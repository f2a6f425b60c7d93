/** B.2: finds the range of each criterion, by explaining under random weights. */
import { part, type Trajectory, type Work } from "../lib/contracts.ts";
import { mean, range } from "../lib/numbers.ts";
import { Random } from "../lib/random.ts";
import { type Bounds, byCriterion, CRITERIA } from "./criteria.ts";
import { dac } from "./dac.ts";
import { explain } from "./explain.ts";
import { mcto } from "./mcto.ts";
import { memoised, type Subject } from "./subject.ts";

const EXPLANATIONS_A_ROUND = 20;
/** A search starts from every step, so of episodes longer than this, fewer serve. */
const USUAL_STEPS = 100;

/** How to calibrate. `maxSteps` should be what the explanations will have. */
export interface CalibrateOptions {
  readonly maxSteps?: number;
  readonly seed?: number;
  /** The paper goes on until no bound moves, which may be never. */
  readonly maxRounds?: number;
}

/** Bounds that hold every explanation which DaC and MCTO chose on the way. */
export function* calibrate<S>(
  subject: Subject<S>,
  episodes: readonly Trajectory<S>[],
  { maxSteps, seed = 0, maxRounds = 8 }: CalibrateOptions = {},
): Work<Bounds> {
  const cached = memoised(subject);
  const share = Math.min(1, USUAL_STEPS / mean(episodes.map(({ length }) => length)));
  const fewer = (count: number) => Math.max(3, Math.ceil(share * count));
  const used = episodes.slice(0, fewer(episodes.length));
  // Step 1 starts every range at [0, 1]. A reward's unit is arbitrary, though, so the two criteria
  // in that unit start with no range, and scaling a reward changes none of its explanations.
  let bounds: Bounds = { ...byCriterion(() => [0, 1]), validity: [0, 0], realisticness: [0, 0] };

  for (let round = 0; round < maxRounds && episodes.length > 0; round++) {
    const random = new Random(seed).fork("calibrate").fork(round);
    const weights = byCriterion(() => random.uniform());
    const before = bounds;
    for (const [half, method] of [dac(), mcto()].entries()) {
      const some = range(fewer(EXPLANATIONS_A_ROUND / 2)).map(() => random.pick(used));
      const options = {
        bounds: before,
        method,
        maxSteps,
        weights,
        seed: random.bits(),
        replays: 0,
      };
      const found = yield* part(2 * round + half, 2 * maxRounds, explain(cached, some, options));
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
    if (settled && bounds.validity[1] > 0) break;
  }
  return bounds;
}
