/** What a search has seen little of, and so where it should look next. */
import { argmax, range } from "../../../lib/numbers.ts";
import type { Random } from "../../../lib/random.ts";
import { SILENT } from "../literals.ts";
import type { Described } from "../step-features.ts";
import type { Episode, ScoredStep } from "./pairs.ts";

const DRAWS = 32;

/** How often each literal has been met in each place, or where there is no grid, with each discrete action. */
export class VisitCounts<S, A> {
  private readonly counts: number[][] = [];
  private readonly grid: Described<S, A>["grid"];

  constructor({ grid }: Described<S, A>) {
    this.grid = grid;
  }

  private countsAt({ transition: { next, action } }: ScoredStep<S, A>): number[] {
    const [row, column] = this.grid?.placeOf(next) ?? [0, typeof action === "number" ? action : 0];
    return (this.counts[row * (this.grid?.columns ?? 0) + column] ??= []);
  }

  meet(step: ScoredStep<S, A>): void {
    const counts = this.countsAt(step);
    for (const literal of step.literals) {
      while (counts.length <= literal) counts.push(0);
      if (literal !== SILENT) counts[literal]++;
    }
  }

  /** The step, of a few that are drawn, whose literals have been met least. */
  rareStep(
    family: readonly Episode<S, A>[],
    random: Random,
  ): { parent: Episode<S, A>; at: number } {
    const drawn = range(DRAWS).map(() => {
      const parent = random.pick(family);
      return { parent, at: random.integer(parent.length) };
    });
    const rarities = drawn.map(({ parent, at }) => {
      const counts = this.countsAt(parent[at]);
      let rarity = 0;
      for (const literal of parent[at].literals)
        if (literal !== SILENT) rarity += 1 / counts[literal];
      return rarity;
    });
    return drawn[argmax(rarities)];
  }
}
