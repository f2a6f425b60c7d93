/** The rows that each condition of a stage alone decides, on which it can be improved by itself. */
import { range, sum } from "../../lib/numbers.ts";
import { firing } from "../../rules/firing.ts";
import type { Formula } from "../../rules/condition.ts";
import type { Table } from "../../rules/table.ts";

/** The rows of a stage. A row's gain is how much less regret its positive side has than its negative one. */
export interface Gains {
  readonly table: Table;
  readonly gains: Float64Array;
}

/** For each rule's conditions, the rows where its other conditions pass and no other rule fires. */
export function decidedBy({ form, clauses }: Formula, table: Table) {
  const rows = range(table.rows);
  const passes = clauses.map((clause) => clause.map((one) => firing(table, form, [one])));
  const fired = passes.map((own) => rows.map((i) => Number(own.every((bits) => bits[i]))));
  const firings = rows.map((i) => sum(fired.map((bits) => bits[i])));
  const decided = passes.map((own, k) =>
    own.map((free) =>
      rows.filter(
        (i) => firings[i] === fired[k][i] && own.every((bits) => bits === free || bits[i]),
      ),
    ),
  );
  return { decided, uncovered: rows.filter((i) => firings[i] === 0) };
}
