/** Generated logs whose truth is known. Each call draws new rows, and for planted rules new thresholds. */
import type { Random } from "../lib/random.ts";
import { range } from "../lib/numbers.ts";

/** A decision: its features, and then `action`. */
export type Sample = Record<string, number | string>;

/** A kind of table. `conditions` is the size of the truth, if that is a rule set. */
export interface Kind {
  readonly rows: number;
  readonly conditions?: number;
  /** Draws a truth, which then draws rows. */
  readonly truth: (random: Random) => () => Sample;
}

const rounded = (x: number) => Math.round(1000 * x) / 1000;
const sampleOf = (cells: readonly (number | string)[], action: number | string): Sample => ({
  ...Object.fromEntries(cells.map((cell, j) => [`x${j}`, cell])),
  action,
});

/** Eight uniform features. With the chance `noise`, the action is another than `actionFor`'s. */
const planted =
  (noise: number, actions: number, actionFor: (passes: boolean[]) => boolean | number) =>
  (random: Random) => {
    const cuts = range(8).map(() => random.uniform(0.35, 0.65));
    return () => {
      const x = cuts.map(() => rounded(random.uniform()));
      const slip = random.uniform() < noise ? 1 + random.integer(actions - 1) : 0;
      return sampleOf(x, (Number(actionFor(x.map((cell, j) => cell > cuts[j]))) + slip) % actions);
    };
  };

const twoRules = ([a, b, c, d]: boolean[]) => (a && !b) || (c && d);
const threeRules = ([a, b, c, d, e, f, g]: boolean[]) =>
  (a && b) || (!c && d && e) || (f && !g && !a);

/** Correlated normal features, and a logistic action: no small rule set is the truth, as in most real tables. */
function smooth(random: Random) {
  const weights = range(8).map((j) => random.uniform(0.7, 1.3) / (1 + j));
  return () => {
    const common = random.normal();
    const x = weights.map(() => rounded(0.4 * common + random.normal()));
    const logit = x.reduce((total, cell, j) => total + weights[j] * cell, -0.8);
    return sampleOf(x, Number(random.uniform() < 1 / (1 + Math.exp(-logit))));
  };
}

const categories = (random: Random) => () => {
  const x = range(8).map(() => random.pick(["a", "b", "c"]));
  const holds = (x[0] === "a" && x[1] !== "b") || (x[2] === "c" && x[3] === "a");
  return sampleOf(x, Number(holds !== random.uniform() < 0.15));
};

/** The action is rare, and even where it is likeliest it is taken less than half the time. */
function rare(random: Random) {
  const [high, low] = [random.uniform(0.75, 0.85), random.uniform(0.08, 0.12)];
  const rate = random.uniform(0.3, 0.5);
  return () => {
    const x = range(4).map(() => rounded(random.uniform()));
    return sampleOf(x, Number(random.uniform() < (x[0] > high && x[1] < low ? rate : 0.003)));
  };
}

export const KINDS: Record<string, Kind> = {
  "one rule": { rows: 1000, conditions: 1, truth: planted(0.1, 2, ([a]) => a) },
  "two rules": { rows: 600, conditions: 4, truth: planted(0.1, 2, twoRules) },
  "two, noisier": { rows: 600, conditions: 4, truth: planted(0.2, 2, twoRules) },
  "three rules": { rows: 3000, conditions: 8, truth: planted(0.15, 2, threeRules) },
  "three actions": {
    rows: 1500,
    conditions: 3,
    truth: planted(0.15, 3, ([a, b, c]) => (a && b ? 2 : c)),
  },
  categories: { rows: 800, conditions: 4, truth: categories },
  rare: { rows: 6000, conditions: 2, truth: rare },
  logistic: { rows: 600, truth: smooth },
  "pure noise": { rows: 600, conditions: 0, truth: planted(0.4, 2, () => false) },
};
