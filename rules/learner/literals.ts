/** Conditions as sets of bins. A CNF is learned as the DNF of its negation, by De Morgan's laws. */
import { namesIn, satisfies, type Condition, type Formula } from "../condition.ts";
import type { Candidates } from "./candidates.ts";

/** A condition, or in a CNF its negation. */
export interface Literal {
  readonly condition: Condition;
  readonly column: number;
  /** What it pays for: 1, or the terms of its sum. */
  readonly size: number;
  /** It holds on its column's bins in [a, b) and [c, d). No literal needs a third run. */
  readonly runs: readonly [a: number, b: number, c: number, d: number];
  /** A chain is a run of nested literals, such as `x <= 1`, `x <= 2`: each implies the next. */
  readonly chain: number;
}

/** Whether a literal holds on a bin of its column. */
export const holds = ({ runs }: Literal, bin: number): boolean =>
  (runs[0] <= bin && bin < runs[1]) || (runs[2] <= bin && bin < runs[3]);

/** A column's literals, without the constant ones. Of equal ones, the first stays. */
export function literalsOf(
  { conditions, cells }: Candidates,
  column: number,
  form: Formula["form"],
): Literal[] {
  const literals: Literal[] = [];
  const seen = new Set(["", `0,${cells.length}`]);
  for (const condition of conditions) {
    const edges: number[] = [];
    cells.forEach((cell, bin) => {
      const inside = satisfies(cell, condition) === (form === "dnf");
      if (inside !== (edges.length % 2 === 1)) edges.push(bin);
    });
    if (edges.length % 2 === 1) edges.push(cells.length);
    if (seen.has(edges.join())) continue;
    seen.add(edges.join());
    const [a, b, c = 0, d = 0] = edges;
    const [subject, operator] = condition;
    const chain = operator === "<=" ? -2 : operator === ">" ? -1 : literals.length;
    literals.push({ condition, column, size: namesIn(subject).length, runs: [a, b, c, d], chain });
  }
  const bins = ({ runs: [a, b, c, d] }: Literal) => b - a + d - c;
  return literals.sort((a, b) => a.chain - b.chain || bins(a) - bins(b));
}

/** Whether two literals are of one chain. */
export const chained = (a: Literal, b: Literal): boolean =>
  a.column === b.column && a.chain === b.chain;
