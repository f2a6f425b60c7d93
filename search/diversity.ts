/** B.1.3: how unlike the earlier explanations a new one is, in length, start and direction. */

import type { Criteria } from "./criteria.ts";

const NEIGHBOURS = 3;

/** The mean gap from `value` to the three nearest of some sorted numbers, or to all if fewer. */
function meanGap(sorted: readonly number[], value: number): number {
  const count = Math.min(NEIGHBOURS, sorted.length);
  // The nearest stand side by side, so a binary search finds the first of them.
  let first = 0;
  for (let last = sorted.length - count; first < last;) {
    const middle = (first + last) >> 1;
    if (value - sorted[middle] > sorted[middle + count] - value) first = middle + 1;
    else last = middle;
  }
  let total = 0;
  for (let i = 0; i < count; i++) total += Math.abs(sorted[first + i] - value);
  return total / count;
}

/** Adds a number to a sorted list, unless it is there three times: a fourth would change no gap. */
function insert(sorted: number[], value: number): void {
  if (sorted.length >= NEIGHBOURS && meanGap(sorted, value) === 0) return;
  sorted.push(value);
  sorted.sort((a, b) => a - b);
}

/** What diversity measures of an explanation. `upward`: the counterfactual has the higher reward. */
export interface Outline {
  readonly start: number;
  readonly steps: number;
  readonly upward: boolean;
}

/** An explanation's outline. */
export const outlineOf = (explanation: {
  counterfactual: Omit<Outline, "upward">;
  criteria: Criteria;
}): Outline => ({
  start: explanation.counterfactual.start,
  steps: explanation.counterfactual.steps,
  upward: explanation.criteria.realisticness > 0,
});

/** The explanations that have been shown so far. */
export class History {
  private readonly lengths: number[] = [];
  private readonly starts: number[] = [];
  private upward = 0;
  private downward = 0;

  add({ start, steps, upward }: Outline): void {
    insert(this.lengths, steps);
    insert(this.starts, start);
    if (upward) this.upward++;
    else this.downward++;
  }

  /** The diversity of a new explanation. The first has none. */
  diversity({ start, steps, upward }: Outline): number {
    const shown = this.upward + this.downward;
    if (shown === 0) return 0;
    const opposite = (upward ? this.downward : this.upward) / shown;
    return meanGap(this.lengths, steps) + meanGap(this.starts, start) + opposite;
  }
}
