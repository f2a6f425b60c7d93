/** Samples of the rows, for heuristic searches, which need not see them all. */
import { sum } from "../../lib/numbers.ts";
import { indicesWhere, selectNumbers } from "../table.ts";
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

/** The rows that have either of these weights, in order, as a dataset of their own. */
export function gathered(data: Dataset, positive: Float64Array, negative: Float64Array): Dataset {
  const kept = indicesWhere(data.rows, (i) => positive[i] + negative[i] > 0);
  const width = data.sizes.length;
  const bins = new Uint16Array(kept.length * width);
  for (let k = 0; k < kept.length; k++)
    for (let c = 0; c < width; c++) bins[k * width + c] = data.bins[kept[k] * width + c];
  return new Dataset(data, bins, selectNumbers(positive, kept), selectNumbers(negative, kept));
}

/** About this many positives and as many negatives, weighted to stand for all. */
export const sampleOf = ({ data, grain }: FitProblem, size: number): Dataset =>
  gathered(data, thin(data.positive, size, grain).of, thin(data.negative, size, grain).of);
