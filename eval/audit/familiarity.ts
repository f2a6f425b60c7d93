/** What a search has seen little of, and so where it should look next. */
import { argmax, range, sum } from "../../lib/numbers.ts";
import type { Random } from "../../lib/random.ts";
import { type Described, SILENT } from "./facts.ts";
import type { Episode, Noted } from "./pairs.ts";

const DRAWS = 32;

/** How often each fact has been met in each place, or where there is no grid, with each action. */
export class Familiarity<S> {
  private readonly counts: number[][] = [];
  private readonly grid: Described<S>["grid"];

  constructor({ grid }: Described<S>) {
    this.grid = grid;
  }

  private countsAt({ transition: { next, action } }: Noted<S>): number[] {
    const [row, column] = this.grid?.placeOf(next) ?? [0, action];
    return (this.counts[row * (this.grid?.columns ?? 0) + column] ??= []);
  }

  meet(step: Noted<S>): void {
    const counts = this.countsAt(step);
    for (const fact of step.facts) {
      while (counts.length <= fact) counts.push(0);
      if (fact !== SILENT) counts[fact]++;
    }
  }

  /** The step, of a few that are drawn, whose facts have been met least. */
  rareStep(family: readonly Episode<S>[], random: Random): { parent: Episode<S>; at: number } {
    const drawn = range(DRAWS).map(() => {
      const parent = random.pick(family);
      return { parent, at: random.integer(parent.length) };
    });
    const rarities = drawn.map(({ parent, at }) => {
      const counts = this.countsAt(parent[at]);
      return sum(parent[at].facts.map((fact) => (fact === SILENT ? 0 : 1 / counts[fact])));
    });
    return drawn[argmax(rarities)];
  }
}
