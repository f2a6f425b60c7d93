/** A Q-network's heads: the duelling combination, and the mean of a categorical distribution. */
import { InputError } from "../lib/errors.ts";
import { showShape, zeros } from "../lib/tensor.ts";
import { exp, logSoftmax, multiply, reshape, sum } from "./operations.ts";
import type { Variable } from "./tape.ts";

/** The returns that a distribution can take: `atoms` of them, evenly from `low` to `high`. */
export interface Support {
  readonly atoms: number;
  readonly low: number;
  readonly high: number;
}

/** How many groups of `atoms` numbers a row holds. */
function groupsOf(x: Variable, atoms: number, least: number): number {
  const groups = x.shape[1] / atoms;
  if (x.shape.length === 2 && Number.isInteger(groups) && groups >= least) return groups;
  throw new InputError(
    `an input of shape ${showShape(x.shape.slice(1))} is not ${least} or more groups of ${atoms}`,
  );
}

/**
 * Wang et al. (2016), eq. 9: Q(a) = V + A(a) - mean A, atom by atom. A row holds V, then each
 * action's A. So V's gradient is the sum of the Qs', and each A's is its own less their mean.
 */
export function duelling(x: Variable, atoms: number): Variable {
  const actions = groupsOf(x, atoms, 2) - 1;
  const q = zeros([x.shape[0], actions * atoms]);
  /** Calls `visit` for each atom of each row, with the places of its V and of its first Q. */
  const eachAtom = (visit: (v: number, first: number) => void) => {
    for (let row = 0; row < x.shape[0]; row++) {
      for (let j = 0; j < atoms; j++) visit(row * x.shape[1] + j, row * q.shape[1] + j);
    }
  };
  const overActions = (data: Float32Array, first: number) => {
    let total = 0;
    for (let a = 0; a < actions; a++) total += data[first + a * atoms];
    return total;
  };
  eachAtom((v, first) => {
    const shift = x.data[v] - overActions(x.data, v + atoms) / actions;
    for (let a = 0; a < actions; a++)
      q.data[first + a * atoms] = shift + x.data[v + (a + 1) * atoms];
  });
  const pullBack = (gradient: Float32Array) => {
    const result = new Float32Array(x.data.length);
    eachAtom((v, first) => {
      const total = (result[v] = overActions(gradient, first));
      for (let a = 0; a < actions; a++)
        result[v + (a + 1) * atoms] = gradient[first + a * atoms] - total / actions;
    });
    return result;
  };
  return x.tape.record("duelling", q, [x, pullBack]);
}

/** The mean of each action's distribution, from a row of logits with `atoms` for each action. */
export function expectation(x: Variable, { atoms, low, high }: Support): Variable {
  const logits = reshape(x, [x.shape[0], groupsOf(x, atoms, 1), atoms]);
  const returns = zeros(logits.shape);
  for (let i = 0; i < x.data.length; i++)
    returns.data[i] = low + ((high - low) * (i % atoms)) / (atoms - 1);
  return sum(multiply(exp(logSoftmax(logits)), x.tape.of(returns)));
}
