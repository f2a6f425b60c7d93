/**
 * What an actor's outputs mean, for each kind of action space: the log-probability of the actions
 * that were drawn, and the entropy, with their gradients. lib/distributions.ts draws the actions.
 */
import type { ActionSpace } from "../../lib/contracts.ts";
import { LOG_ROOT_TWO_PI } from "../../lib/distributions.ts";
import { log } from "../../lib/maths.ts";
import { range } from "../../lib/numbers.ts";
import { type Tensor, tensor } from "../../lib/tensor.ts";
import { constantLike, meanEntropy } from "../losses.ts";
import type { Network } from "../network.ts";
import { add, exp, gather, logSoftmax, mean, multiply, pick } from "../operations.ts";
import { repeatRows, scale, shift, square, subtract, sum } from "../operations.ts";
import type { Variable } from "../tape.ts";

type List = readonly number[];

/** For a batch: each action's log-probability, and the mean entropy. */
export interface Scores {
  readonly logPi: Variable;
  readonly entropy: Variable;
}

/** A softmax over the logits. */
export function categoricalScores(logits: Variable, actions: List): Scores {
  const logProbabilities = logSoftmax(logits);
  return { logPi: pick(logProbabilities, actions), entropy: meanEntropy(logProbabilities) };
}

/** A softmax for each head, over its own columns. Heads are independent, so their scores add up. */
export function multiCategoricalScores(logits: Variable, widths: List, actions: readonly List[]) {
  let first = 0;
  const heads = widths.map((width, head) => {
    const places = actions.flatMap((_, i) =>
      range(width).map((j) => i * logits.shape[1] + first + j),
    );
    first += width;
    const chosen = actions.map((action) => action[head]);
    return categoricalScores(gather(logits, places, [actions.length, width]), chosen);
  });
  return heads.reduce((a, b) => ({
    logPi: add(a.logPi, b.logPi),
    entropy: add(a.entropy, b.entropy),
  }));
}

/**
 * A diagonal Gaussian (Schulman et al., 2017, section 6.1), from a row of means and of log stds for
 * each action. With z = (a - mean) / std, ln pi = -sum(z^2 / 2 + ln std + ln sqrt(2 pi)). The entropy
 * is -ln pi on average, where z^2 is 1.
 */
export function gaussianScores(means: Variable, logStds: Variable, actions: readonly List[]) {
  const gaps = subtract(constantLike(means, actions.flat()), means);
  const z = multiply(gaps, exp(scale(logStds, -1)));
  const normaliser = shift(logStds, LOG_ROOT_TWO_PI);
  return {
    logPi: scale(sum(add(scale(square(z), 0.5), normaliser)), -1),
    entropy: mean(sum(shift(normaliser, 0.5))),
  };
}

/**
 * The rest of a Gaussian policy. The actor's -1 and 1 stand for the box's bounds, so that one
 * learning rate suits any units. The std is learned, and is the same in every state.
 */
export interface GaussianHead {
  readonly centre: List;
  readonly radius: List;
  readonly logStd: Tensor;
}

/** The first std is half of the box's range. */
export function startGaussian({
  low,
  high,
}: NonNullable<ActionSpace<List>["bounds"]>): GaussianHead {
  const radius = low.map((_, i) => (high[i] - low[i]) / 2);
  return { centre: low.map((x, i) => x + radius[i]), radius, logStd: tensor(radius.map(log)) };
}

/** The scores of an actor's outputs, in any space. */
export function scoresOf<A>(
  outputs: Variable,
  actions: readonly A[],
  space: ActionSpace<A> | undefined,
  gaussian: GaussianHead | undefined,
): Scores {
  if (gaussian) {
    const inRows = (row: Tensor) => repeatRows(outputs.tape.of(row), actions.length);
    const [centre, radius] = [gaussian.centre, gaussian.radius].map((row) => inRows(tensor(row)));
    const means = add(centre, multiply(radius, outputs));
    return gaussianScores(means, inRows(gaussian.logStd), actions as readonly List[]);
  }
  if (space?.kind !== "multi-discrete") return categoricalScores(outputs, actions as List);
  const widths = space.heads!.map(({ length }) => length);
  return multiCategoricalScores(outputs, widths, actions as readonly List[]);
}

/** A last layer that gives the means in the box's units, and then the log stds, as model files do. */
export function gaussianLayer({ centre, radius, logStd }: GaussianHead): Network {
  const size = centre.length;
  const diagonal = range(2 * size).flatMap((i) => radius.map((r, j) => (i === j ? r : 0)));
  const weight = tensor(diagonal, [2 * size, size]);
  return [{ type: "linear", weight, bias: tensor([...centre, ...logStd.data]) }];
}
