/** What a policy gives for a state: a distribution over actions, for each kind of action space. */
import type { Distribution, PolicyOutput } from "./contracts.ts";
import { log, negativeEntropy } from "./maths.ts";
import { argmax, sum } from "./numbers.ts";

type List = readonly number[];

/** ln sqrt(2 pi). */
export const LOG_ROOT_TWO_PI = 0.9189385332046728;

/** One of some discrete actions, by its probability. */
export const categorical = (probabilities: List): Distribution<number> => ({
  mode: argmax(probabilities),
  sample: (random) => random.weighted(probabilities),
  logProbability: (action) => log(probabilities[action]),
  entropy: () => -negativeEntropy(probabilities),
});

/** A discrete policy gives bare probabilities. This makes any policy's output a distribution. */
export const distributionOf = <A>(output: PolicyOutput<A>): Distribution<A> =>
  (Array.isArray(output) ? categorical(output) : output) as Distribution<A>;

/** One choice for each head, made independently, so log-probabilities and entropies add up. */
export function multiCategorical(heads: readonly List[]): Distribution<List> {
  const parts = heads.map(categorical);
  const firstOf = (head: number) => heads.slice(0, head).flat().length;
  return {
    mode: parts.map(({ mode }) => mode),
    sample: (random) => parts.map((part) => part.sample(random)),
    logProbability: (action) => sum(parts.map((part, i) => part.logProbability(action[i]))),
    entropy: () => sum(parts.map((part) => part.entropy())),
    mapHeads: (change) => multiCategorical(heads.map((head, i) => change(head, firstOf(i)))),
  };
}

/** A diagonal Gaussian: ln p = -sum(z^2 / 2 + ln std + ln sqrt(2 pi)), with z = (a - mean) / std. */
export function gaussian(mean: List, std: List): Distribution<List> {
  const normaliser = () => sum(std.map((s) => log(s) + LOG_ROOT_TWO_PI));
  return {
    mode: mean,
    sample: (random) => mean.map((m, i) => m + std[i] * random.normal()),
    logProbability(action) {
      const z = mean.map((m, i) => (action[i] - m) / std[i]);
      return -sum(z.map((x) => (x * x) / 2)) - normaliser();
    },
    entropy: () => mean.length / 2 + normaliser(),
  };
}

/**
 * The same draws, clipped as the environment receives them. As in Stable-Baselines3, the
 * log-probability and the entropy stay those of the draw before it is clipped.
 */
export const clipped = <A>(inner: Distribution<A>, clip: (action: A) => A): Distribution<A> => ({
  ...inner,
  unclipped: inner,
  mode: clip(inner.mode),
  sample: (random) => clip(inner.sample(random)),
});

/** Always the same real-valued action. Its density is unbounded there, and 0 elsewhere. */
export const deterministic = (action: List): Distribution<List> => ({
  mode: action,
  sample: () => action,
  logProbability: (other) => (other.every((x, i) => x === action[i]) ? Infinity : -Infinity),
  entropy: () => -Infinity,
});
