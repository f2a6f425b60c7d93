/** A greedy matching of positives' weight with negatives', under a capacity for each literal. */
import { has, lowest, noBits, weighWord, type Bits } from "../bits.ts";
import type { Budget } from "../budget.ts";
import type { Neighbours } from "./neighbours.ts";

/** The weight of a pair is a load on every literal that separates its two rows. */
export class Matching {
  /** Each row's unmatched weight. */
  readonly left: Float64Array;
  /** The literals that have a capacity. */
  readonly limited: Bits;
  /** What each can still bear, and those that can bear no more. */
  private readonly room: Float64Array;
  private readonly full: Bits;
  private readonly neighbours: Neighbours;
  private readonly budget: Budget;

  constructor(neighbours: Neighbours, budget: Budget) {
    this.left = new Float64Array(neighbours.nearest.length);
    this.room = new Float64Array(32 * neighbours.words);
    this.limited = noBits(this.room.length);
    this.full = noBits(this.room.length);
    this.neighbours = neighbours;
    this.budget = budget;
  }

  /** Starts again with nothing matched. Only these literals are held to their capacities. */
  reset(weights: Float64Array, literals: readonly number[], capacities: Float64Array): void {
    this.left.set(weights);
    this.room.set(capacities);
    this.full.fill(0);
    this.limited.fill(0);
    for (const l of literals) this.limited[l >> 5] |= 1 << l;
    this.budget.spend((weights.length >> 2) + 2 * literals.length);
  }

  /** Matches positives with their neighbours in `cover` until `wanted` is met. Returns the shortfall. */
  fill(positives: readonly number[], cover: Bits, wanted: number): number {
    const { left } = this;
    for (let p = 0; p < positives.length && wanted > 0; p++) {
      const i = positives[p];
      const nearest = this.neighbours.nearest[i];
      let k = 0;
      for (; k < nearest.length && left[i] > 0; k++) {
        const j = nearest[k];
        if (has(cover, j) && left[j] > 0 && !this.isBlocked(i, j)) wanted -= this.match(i, j);
      }
      this.budget.spend(10 + 7 * k);
    }
    return wanted;
  }

  /** Matches as much of two rows as their literals can bear, and returns how much that is. */
  match(i: number, j: number): number {
    const { left, room, limited, full } = this;
    let amount = Math.min(left[i], left[j]);
    let count = 0;
    for (let w = 0; w < limited.length; w++) {
      for (let word = this.between(i, j, w) & limited[w]; word !== 0; word &= word - 1, count++) {
        amount = Math.min(amount, room[32 * w + lowest(word)]);
      }
    }
    for (let w = 0; w < limited.length; w++) {
      for (let word = this.between(i, j, w) & limited[w]; word !== 0; word &= word - 1) {
        if ((room[32 * w + lowest(word)] -= amount) === 0) full[w] |= 1 << lowest(word);
      }
    }
    left[i] -= amount;
    left[j] -= amount;
    this.budget.spend(20 + 4 * (limited.length + count));
    return amount;
  }

  /** The sum of the values of the full literals that separate two rows. */
  weighBlockers(i: number, j: number, values: Float64Array): number {
    const { full } = this;
    let total = 0;
    for (let w = 0; w < full.length; w++) {
      total += weighWord(this.between(i, j, w) & full[w], w, values);
    }
    this.budget.spend(10 + 3 * full.length);
    return total;
  }

  /** Lifts the capacities of those literals. */
  release(i: number, j: number): void {
    const { limited, full } = this;
    for (let w = 0; w < full.length; w++) {
      const blockers = this.between(i, j, w) & full[w];
      full[w] &= ~blockers;
      limited[w] &= ~blockers;
    }
  }

  private isBlocked(i: number, j: number): boolean {
    const { full } = this;
    for (let w = 0; w < full.length; w++) if ((this.between(i, j, w) & full[w]) !== 0) return true;
    return false;
  }

  /** Word w of the set of literals that separate positive i from negative j. */
  private between(i: number, j: number, w: number): number {
    const { words, holding } = this.neighbours;
    return holding[i * words + w] & ~holding[j * words + w];
  }
}
