/** What a policy gives for a state: a distribution over actions, for each kind of action space. */
import type { ActionSpace, Distribution, PolicyOutput } from "./contracts.ts";
import { exp, log, negativeEntropy, tanh } from "./maths.ts";
import { argmax, clamp, offsetsOf, sum } from "./numbers.ts";

type List = readonly number[];
type Bounds = NonNullable<ActionSpace<List>["bounds"]>;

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
  return {
    mode: parts.map(({ mode }) => mode),
    sample: (random) => parts.map((part) => part.sample(random)),
    logProbability: (action) => sum(parts.map((part, i) => part.logProbability(action[i]))),
    entropy: () => sum(parts.map((part) => part.entropy())),
    mapHeads: (change) => multiCategorical(offsetsOf(heads).map((at, i) => change(heads[i], at))),
  };
}

const logNormalPdf = (z: number): number => -(z * z) / 2 - LOG_ROOT_TWO_PI;

/** ln Phi(z), the standard normal's log-probability of less than z. */
export function logNormalCdf(z: number): number {
  if (z > 0) return log(1 - exp(logNormalCdf(-z)));
  let tail = 0;
  if (z < -2) {
    // Laplace's continued fraction: Phi(z) = pdf(z) / (x + 1 / (x + 2 / (x + ...))), with x = -z.
    for (let k = 60; k > 0; k--) tail = k / (tail - z);
    return logNormalPdf(z) - log(tail - z);
  }
  // Near the centre, Phi(z) = 1/2 + pdf(z) (z + z^3 / 3 + z^5 / (3 * 5) + ...).
  for (let k = 49; k > 1; k -= 2) tail = ((1 + tail) * z * z) / k;
  return log(0.5 + exp(logNormalPdf(z)) * z * (1 + tail));
}

/** A Gaussian with independent dimensions. With z = (a - mean) / std, each has density pdf(z) / std. */
export const gaussian = (mean: List, std: List): Distribution<List> => ({
  mode: mean,
  sample: (random) => mean.map((m, i) => m + std[i] * random.normal()),
  logProbability: (action) =>
    sum(action.map((a, i) => logNormalPdf((a - mean[i]) / std[i]) - log(std[i]))),
  entropy: () => sum(std.map((s) => 0.5 + LOG_ROOT_TWO_PI + log(s))),
});

/**
 * A Gaussian whose draws are clipped to a box (Fujita and Maeda, 2018). A bound has the probability
 * of the whole tail beyond it. The entropy has no closed form, so it is that before clipping.
 */
export function clippedGaussian(mean: List, std: List, low: List, high: List): Distribution<List> {
  const unclipped = gaussian(mean, std);
  const clip = (action: List) => action.map((a, i) => clamp(a, low[i], high[i]));
  const logProbabilityOf = (a: number, i: number) => {
    const z = (a - mean[i]) / std[i];
    if (a <= low[i]) return logNormalCdf(z);
    return a >= high[i] ? logNormalCdf(-z) : logNormalPdf(z) - log(std[i]);
  };
  return {
    unclipped,
    mode: clip(mean),
    sample: (random) => clip(unclipped.sample(random)),
    logProbability: (action) => sum(action.map(logProbabilityOf)),
    entropy: unclipped.entropy,
  };
}

/** Always the same real-valued action. Its density is unbounded there, and 0 elsewhere. */
export const deterministic = (action: List): Distribution<List> => ({
  mode: action,
  sample: () => action,
  logProbability: (other) => (other.every((x, i) => x === action[i]) ? Infinity : -Infinity),
  entropy: () => -Infinity,
});

/** Numbers from -1 to 1, stretched to a box. */
export const unscaled = (scaled: ArrayLike<number>, { low, high }: Bounds): List =>
  low.map((_, i) => clamp(low[i] + ((scaled[i] + 1) / 2) * (high[i] - low[i]), low[i], high[i]));

/**
 * A Gaussian's draw u, squashed by tanh and stretched to a box, as in SAC (Haarnoja et al., 2018,
 * appendix C): ln p(a) = ln N(u) - sum ln(da/du), where da/du = (1 - tanh^2 u) (high - low) / 2.
 */
export function squashedGaussian(mean: List, std: List, bounds: Bounds): Distribution<List> {
  const inner = gaussian(mean, std);
  const squash = (draw: List) => unscaled(draw.map(tanh), bounds);
  const halves = bounds.low.map((low, i) => (bounds.high[i] - low) / 2);
  return {
    mode: squash(mean),
    sample: (random) => squash(inner.sample(random)),
    logProbability(action) {
      // Stable-Baselines3's two margins keep it finite at a bound.
      const y = action.map((a, i) => (a - bounds.low[i]) / halves[i] - 1);
      const u = y
        .map((x) => clamp(x, -BELOW_ONE, BELOW_ONE))
        .map((x) => log((1 + x) / (1 - x)) / 2);
      return inner.logProbability(u) - sum(y.map((x, i) => log((1 - x * x + 1e-6) * halves[i])));
    },
    entropy: () =>
      inner.entropy() + sum(mean.map((m, i) => meanLogSlope(m, std[i]) + log(halves[i]))),
  };
}

/** 1, less float32's epsilon. */
const BELOW_ONE = 0.9999998807907104;

/** The mean of ln(1 - tanh^2 u) under a Gaussian. It has no closed form, so this sums over a grid. */
function meanLogSlope(mean: number, std: number): number {
  const step = 0.25;
  let total = 0;
  for (let z = -5; z <= 5; z += step) {
    const u = Math.abs(mean + std * z);
    total += exp(-(z * z) / 2 - LOG_ROOT_TWO_PI) * 2 * (log(2 / (1 + exp(-2 * u))) - u);
  }
  return total * step;
}
