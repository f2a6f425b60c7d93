/** How much explanations teach (first paper, 4.2): how well a proxy fitted to some predicts others. */
import type { Work } from "../lib/contracts.ts";
import type { Backend } from "../lib/kernels/backend.ts";
import { mean } from "../lib/numbers.ts";
import type { Tensor } from "../lib/tensor.ts";
import {
  proxyForward,
  createProxy,
  differencesOf,
  type ProxyData,
  type ProxySettings,
  trainProxy,
} from "../nn/proxy.ts";
import { Tape } from "../nn/tape.ts";
import { pearson } from "./estimates.ts";

/** The paper's two tasks. */
export const TASKS = ["single", "contrastive"] as const;

/** Pearson's correlation of a proxy's predictions with the reward, on each task. */
export type Informativeness = Readonly<Record<(typeof TASKS)[number], number>>;

/** One training run of a proxy, and the data that it is tested on. */
export interface ProxyRun {
  readonly train: ProxyData;
  readonly test: ProxyData;
  readonly settings: ProxySettings;
  readonly seed: number;
  /** Earlier epochs after which it is also tested, so that one training serves several settings. */
  readonly alsoAfter?: readonly number[];
  /** Other rows on which it is tested at the end. */
  readonly alsoOn?: ProxyData;
}

/**
 * Both columns, each less its own mean. Originals often have higher rewards than counterfactuals, and a
 * proxy that knew only which side is which would otherwise score for it.
 */
function centredBySide({ data }: Tensor): number[] {
  const centres = [0, 1].map((side) => mean(data.filter((_, i) => i % 2 === side)));
  return Array.from(data, (value, i) => value - centres[i % 2]);
}

/** Trains a proxy, and gives its score at each test. The score on `alsoOn` comes last. */
export function* informativeness(
  { train, test, settings, seed, alsoAfter = [], alsoOn }: ProxyRun,
  backend?: Backend,
): Work<Informativeness[]> {
  const proxy = createProxy(train.features.shape[1], settings, seed);
  const scoreOn = ({ features, rewards }: ProxyData): Informativeness => {
    const predicted = proxyForward(proxy, features, new Tape(backend));
    // Constant predictions have no correlation, and score 0.
    return {
      single: pearson(centredBySide(predicted.single), centredBySide(rewards)) || 0,
      contrastive: pearson(predicted.contrastive.data, differencesOf(rewards)) || 0,
    };
  };
  const scores: Informativeness[] = [];
  for (const progress of trainProxy(proxy, train, settings, backend)) {
    if (progress.done === settings.epochs || alsoAfter.includes(progress.done))
      scores.push(scoreOn(test));
    yield progress;
  }
  return alsoOn ? [...scores, scoreOn(alsoOn)] : scores;
}
