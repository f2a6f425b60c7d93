/** A tabular model of a world: where each action has led from each cell, how often, and what it paid. */

/** Stands for the next cell after termination, and for the end of a list. */
export const NONE = -1;

/** Flat lists, since a model may hold millions of outcomes. Pair `cell * actions + action` has a linked list of them. */
export class TabularModel {
  readonly actions: number;
  /** For each pair. */
  readonly tries: number[] = [];
  readonly first: number[] = [];
  /** For each outcome. `discounts` and `rewards` are sums over its `counts` samples. */
  readonly following: number[] = [];
  readonly next: number[] = [];
  readonly counts: number[] = [];
  readonly discounts: number[] = [];
  readonly rewards: number[][] = [];
  /** Whether some pair has led to two cells, and whether some outcome has paid two amounts. */
  readonly varies = { next: false, reward: false };

  constructor(actions: number) {
    this.actions = actions;
  }

  get cells(): number {
    return this.tries.length / this.actions;
  }

  /** The index of a new cell. */
  addCell(): number {
    for (let action = 0; action < this.actions; action++) {
      this.tries.push(0);
      this.first.push(NONE);
    }
    return this.cells - 1;
  }

  /** Counts one sample. It may span several steps, and so has its own discount. */
  add(pair: number, next: number, discount: number, rewards: readonly number[]): void {
    let outcome = this.first[pair];
    while (outcome !== NONE && this.next[outcome] !== next) outcome = this.following[outcome];
    if (outcome === NONE) {
      this.varies.next ||= this.tries[pair] > 0;
      outcome = this.following.push(this.first[pair]) - 1;
      this.first[pair] = outcome;
      this.next.push(next);
      this.counts.push(0);
      this.discounts.push(0);
      rewards.forEach((_, k) => (this.rewards[k] ??= []).push(0));
    }
    const count = this.counts[outcome]++;
    this.tries[pair]++;
    this.discounts[outcome] += discount;
    rewards.forEach((reward, k) => {
      const total = this.rewards[k][outcome];
      this.varies.reward ||= Math.abs(total - count * reward) > 1e-6 * Math.abs(total);
      this.rewards[k][outcome] += reward;
    });
  }
}
