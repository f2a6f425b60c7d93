/** Samples of the rows, for heuristic searches, which need not see them all. */
import { sum } from "../../lib/numbers.ts";
import { Dataset, weightsOf, type RowWeights } from "./dataset.ts";
import { roundDown, type FitProblem } from "./problem.ts";

/** Systematic sampling in proportion to weight, so a rare class or a heavy row is not missed. */
export function thin(weights: RowWeights, size: number, grain: number): RowWeights {
  const { of } = weights;
  if (of.length <= 2 * size) return weights;
  const stride = roundDown(sum(of) / size, grain);
  const kept = new Float64Array(of.length);
  for (let i = 0, owed = 0, phase = 0.5; i < of.length; i++) {
    if (of[i] >= stride) kept[i] = of[i];
    else if ((owed += of[i]) > phase * stride) {
      kept[i] = stride;
      owed -= stride;
      // The golden ratio keeps the sample out of step with any period in the rows.
      phase = (phase + 0.6180339887498949) % 1;
    }
  }
  return weightsOf(kept);
}

/** About this many positives and as many negatives, weighted to stand for all. */
export function sampleOf({ data, grain }: FitProblem, size: number): Dataset {
  const [positive, negative] = [data.positive, data.negative].map(
    (all) => thin(all, size, grain).of,
  );
  const kept: number[] = [];
  for (let i = 0; i < data.rows; i++) if (positive[i] + negative[i] > 0) kept.push(i);
  const width = data.sizes.length;
  const bins = new Uint16Array(kept.length * width);
  kept.forEach((i, k) => bins.set(data.bins.subarray(i * width, (i + 1) * width), k * width));
  const ofKept = (weights: Float64Array) => Float64Array.from(kept, (i) => weights[i]);
  return new Dataset(data, bins, ofKept(positive), ofKept(negative));
}
