/** The job of the Column generation view. */
import type { Work } from "../../../lib/contracts.ts";
import { range } from "../../../lib/numbers.ts";
import type { Clause } from "../../../rules/condition.ts";
import { fitRules, type FitRound } from "../../../rules/learner/fit.ts";
import { printClause } from "../../../rules/print.ts";
import { fires } from "../../../rules/rule-set.ts";
import { type Row, tableOf } from "../../../rules/table.ts";

/** A clause in words, with the rows that it covers and a figure. */
export interface ShownClause {
  readonly text: string;
  readonly covers: readonly number[];
  readonly figure?: number;
}

/** A round, with its costs measured in misclassified rows, as the duals are. */
export interface ShownRound extends Pick<
  FitRound,
  "phase" | "lpValue" | "objective" | "lowerBound"
> {
  /** For each row of the table. Only those labelled 1 have a dual. */
  readonly duals: readonly number[];
  readonly used: readonly ShownClause[];
  readonly added: readonly ShownClause[];
  readonly best: readonly ShownClause[];
}

/** A table to learn from. */
export interface Labelled {
  /** No two may be alike, or they would share one dual. */
  readonly rows: readonly Row[];
  readonly labels: readonly number[];
  /** The complexity penalty of a clause, and of each condition, in misclassified rows. */
  readonly price: number;
}

/** Learns one formula, and keeps every round. */
export function* generationRounds({ rows, labels, price }: Labelled): Work<ShownRound[]> {
  const lambda = price / rows.length;
  const work = fitRules(tableOf(rows), Uint8Array.from(labels), {
    lambda0: lambda,
    lambda1: lambda,
  });
  const rounds: FitRound[] = [];
  let step = work.next();
  for (; !step.done; step = work.next()) {
    rounds.push(step.value);
    yield { done: step.value.done, total: step.value.total };
  }
  const { mergedRow, scale } = step.value.certificate;
  const shown = (clause: Clause, figure?: number): ShownClause => ({
    text: printClause("dnf", clause),
    covers: range(rows.length).filter((i) => fires("dnf", clause, rows[i])),
    figure,
  });
  return rounds.map((round) => ({
    phase: round.phase,
    lpValue: scale * round.lpValue,
    objective: scale * round.objective,
    lowerBound: scale * round.lowerBound,
    duals: Array.from(mergedRow, (merged) => round.duals.mu[merged]),
    used: round.lpClauses.map(({ clause, weight }) => shown(clause, weight)),
    added: round.added.map(({ clause, reducedCost }) => shown(clause, scale * reducedCost)),
    best: round.best.map((clause) => shown(clause)),
  }));
}
