/** An allowance of work, in steps: one step reads a cell, a word of a bitset or a matrix entry. */
export class Budget {
  spent = 0;
  total: number;
  private readonly whole?: Budget;

  constructor(total: number, whole?: Budget) {
    this.total = total;
    this.whole = whole;
  }

  /** Work that has begun is finished, so a budget can be overdrawn by one small piece of it. */
  get exhausted(): boolean {
    return this.spent >= this.total;
  }

  spend(steps: number): void {
    this.spent += steps;
    this.whole?.spend(steps);
  }

  /** Caps the budget at twice what has been spent. */
  wrapUp(): void {
    this.total = Math.min(this.total, 2 * this.spent);
  }

  /** A share of what is left. What the part does not spend stays with the whole. */
  part(share: number): Budget {
    return new Budget(share * (this.total - this.spent), this);
  }
}
