/** Losses, as means over a batch. */
import { bradleyTerry } from "../lib/comparisons.ts";
import { InputError } from "../lib/errors.ts";
import { showShape } from "../lib/tensor.ts";
import { exp, logSoftmax, mean, multiply, pick } from "./operations.ts";
import { scale, softplus, square, subtract, sum } from "./operations.ts";
import { checkVariable, type Variable } from "./tape.ts";

/** A constant with these values, in the shape of `x` and on its tape. */
export const constantLike = (x: Variable, values: ArrayLike<number>): Variable => {
  checkVariable("a loss", x);
  if (values.length !== x.data.length)
    throw new InputError(`${values.length} numbers do not fill the shape ${showShape(x.shape)}`);
  const data = x.tape.array(values.length);
  for (let i = 0; i < data.length; i++) data[i] = values[i];
  return x.tape.of({ shape: x.shape, data });
};

/** The mean of (prediction - target)^2. */
export const meanSquaredError = (predictions: Variable, targets: ArrayLike<number>): Variable =>
  mean(square(subtract(predictions, constantLike(predictions, targets))));

/** The mean of -ln softmax(logits)[label]. */
export const crossEntropy = (logits: Variable, labels: readonly number[]): Variable =>
  scale(mean(pick(logSoftmax(logits), labels)), -1);

/** The mean of -ln P(label), for labels 0 or 1, where P(1) is the logistic of the logit. */
export const binaryCrossEntropy = (logits: Variable, labels: ArrayLike<number>): Variable =>
  mean(subtract(softplus(logits), multiply(logits, constantLike(logits, labels))));

/** The mean cross-entropy of `bradleyTerry`, given each pair's lead in return and its label. */
export function bradleyTerryLoss(
  leads: Variable,
  labels: readonly number[],
  mistakes: number,
): Variable {
  const { tape, shape, data } = leads;
  const terms = labels.map((label, i) => bradleyTerry(data[i], label, mistakes));
  const losses = { shape, data: tape.tabulate(data.length, (i) => terms[i].loss) };
  const pullBack = (gradient: Float32Array) =>
    tape.tabulate(data.length, (i) => gradient[i] * terms[i].slope);
  return mean(tape.record("bradleyTerry", losses, [leads, pullBack]));
}

/** The mean entropy, -sum(p ln p), of rows of log-probabilities. */
export const meanEntropy = (logProbabilities: Variable): Variable =>
  scale(mean(sum(multiply(exp(logProbabilities), logProbabilities))), -1);
