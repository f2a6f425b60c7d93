import type { Conjunction } from "./problem.ts";

/** A clause and its reduced cost. */
export interface Priced {
  readonly clause: Conjunction;
  readonly reducedCost: number;
}

/** Keeps the clauses of least reduced cost. The shorter wins a tie, and then the earlier. */
export class Shortlist {
  /** A clause must cost less than this to enter. Every rejected or dropped one costs at least this. */
  threshold: number;
  private readonly size: number;
  private entries: Priced[] = [];
  private readonly seen = new Set<string>();

  constructor(size: number, threshold: number) {
    this.size = size;
    this.threshold = threshold;
  }

  offer(clause: Conjunction, reducedCost: number): void {
    if (reducedCost >= this.threshold || this.seen.has(clause.join())) return;
    this.seen.add(clause.join());
    if (this.entries.push({ clause, reducedCost }) >= 2 * this.size) this.best();
  }

  /** The list so far, from the least reduced cost up. */
  best(): readonly Priced[] {
    this.entries.sort((a, b) => a.reducedCost - b.reducedCost || a.clause.length - b.clause.length);
    if (this.entries.length > this.size) this.threshold = this.entries[this.size].reducedCost;
    return (this.entries = this.entries.slice(0, this.size));
  }
}
