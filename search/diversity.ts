/** B.1.3: how unlike the earlier explanations a new one is, in length, start and direction. */

import type { Criteria } from "./criteria.ts";

const NEIGHBOURS = 3;

/** Whole numbers, kept as counts, so that a query's cost does not grow with their number. */
class Histogram {
  private readonly counts: number[] = [];
  private size = 0;

  add(value: number): void {
    while (this.counts.length <= value) this.counts.push(0);
    this.counts[value]++;
    this.size++;
  }

  private count(value: number): number {
    return value >= 0 && value < this.counts.length ? this.counts[value] : 0;
  }

  /** The mean gap from `value` to the three nearest numbers, or to all if there are fewer. */
  meanGap(value: number): number {
    const wanted = Math.min(NEIGHBOURS, this.size);
    let total = 0;
    for (let gap = 0, left = wanted; left > 0; gap++) {
      const found = this.count(value - gap) + (gap > 0 ? this.count(value + gap) : 0);
      total += gap * Math.min(found, left);
      left -= found;
    }
    return total / wanted;
  }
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
  private readonly lengths = new Histogram();
  private readonly starts = new Histogram();
  private upward = 0;
  private downward = 0;

  add({ start, steps, upward }: Outline): void {
    this.lengths.add(steps);
    this.starts.add(start);
    if (upward) this.upward++;
    else this.downward++;
  }

  /** The diversity of a new explanation. The first has none. */
  diversity({ start, steps, upward }: Outline): number {
    const shown = this.upward + this.downward;
    if (shown === 0) return 0;
    const opposite = (upward ? this.downward : this.upward) / shown;
    return this.lengths.meanGap(steps) + this.starts.meanGap(start) + opposite;
  }
}
