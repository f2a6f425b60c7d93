/**
 * Rechecks a fit in exact fractions, with none of the learner's code (docs/manual/column-generation.md).
 * mathjs is slow to import, so load this module only when needed.
 */
import { type Fraction, fraction } from "mathjs";
import { FailedCheck } from "../lib/errors.ts";
import { type Clause, namesIn, satisfies, type Subject } from "../rules/condition.ts";
import type { Fit, FitOptions } from "../rules/learner/fit.ts";
import { printSubject } from "../rules/print.ts";
import { subjectColumn } from "../rules/subject-column.ts";
import { cellOf, MISSING, type Table } from "../rules/table.ts";

/** The fraction that a finite float is. `fraction(0.1)` would round it to 1/10. */
export function exactly(x: number): Fraction {
  const bits = new BigUint64Array(Float64Array.of(x).buffer)[0];
  const [exponent, digits] = [(bits >> 52n) & 0x7ffn, BigInt.asUintN(52, bits)];
  const whole = (exponent === 0n ? digits : digits + (1n << 52n)) * (x < 0 ? -1n : 1n);
  const shift = (exponent === 0n ? 1n : exponent) - 1075n;
  return shift < 0n ? fraction(whole, 1n << -shift) : fraction(whole << shift, 1n);
}

const times = (x: number, y: number) => exactly(x).mul(exactly(y));

function demand(holds: boolean, complaint: string): void {
  if (!holds) throw new FailedCheck(complaint);
}

/** What is claimed of a formula. */
export type Claim = Omit<Fit, "lpValue" | "whyEmpty">;

/** The learning problem that a claim is about. Any row weights are whole and positive, so their sums are exact. */
export interface RuleProblem extends FitOptions {
  readonly table: Table;
  readonly labels: Uint8Array;
}

function columnIn(table: Table, subject: Subject) {
  for (const name of namesIn(subject))
    demand(
      table.columns.some((one) => one.name === name),
      `the table has no column "${name}"`,
    );
  return subjectColumn(table, subject);
}

/** The Hamming loss's two parts: targets that no clause covers, and other rows, once for each covering clause. */
function errorsOf({ table, labels, rowWeights }: RuleProblem, { form, clauses }: Claim) {
  const isDnf = form === "dnf";
  // A CNF's clause covers the rows that it rejects.
  const coverOf = (clause: Clause) => {
    const columns = clause.map(([subject]) => columnIn(table, subject));
    return (row: number) =>
      clause.every((condition, j) => satisfies(cellOf(columns[j], row), condition) === isDnf);
  };
  const covers = clauses.map(coverOf);
  let [missed, wrong] = [0, 0];
  labels.forEach((label, row) => {
    const count = covers.filter((cover) => cover(row)).length;
    const weight = rowWeights?.[row] ?? 1;
    if (label !== Number(isDnf)) wrong += count * weight;
    else if (count === 0) missed += weight;
  });
  return { missed, wrong };
}

/** The weight of the targets in each merged row. Fails if a candidate condition tells its rows apart. */
function targetsOf(
  { table, labels, rowWeights }: RuleProblem,
  { form, certificate }: Claim,
): Float64Array {
  const { mergedRow, conditions, duals } = certificate;
  const fits = mergedRow.length === table.rows;
  demand(fits && mergedRow.every((i) => i >= 0 && i < duals.mu.length), "a row has no dual");
  const [targets, sample] = [0, 1].map(() => new Float64Array(duals.mu.length));
  mergedRow.forEach((i, row) => {
    if (labels[row] === Number(form === "dnf")) targets[i] += rowWeights?.[row] ?? 1;
    sample[i] = row;
  });
  const texts = conditions.map(([subject]) => printSubject(subject));
  for (const text of new Set(texts)) {
    const own = conditions.filter((_, i) => texts[i] === text);
    const { name, values, codes } = columnIn(table, own[0][0]);
    const answers = [null, ...values].map((cell) =>
      own.map((one) => +satisfies(cell, one)).join(""),
    );
    const answerIn = (row: number) => answers[codes[row] - MISSING];
    const alike = mergedRow.every((i, row) => answerIn(row) === answerIn(sample[i]));
    demand(alike, `rows that share a dual differ in "${name}"`);
  }
  return targets;
}

/**
 * Throws `FailedCheck` unless the objective is the formula's, the duals are feasible, and the bound
 * follows from them. The floor z is taken on trust. Gives the bound that the duals prove.
 */
export function recheck(problem: RuleProblem, claim: Claim): number {
  const { lambda0 = 0.001, lambda1 = 0.001, complexity, maxRules, maxConditions } = problem;
  const { table, labels, rowWeights, classWeights = [1, 1] } = problem;
  const { form, clauses, objective, lowerBound, optimal } = claim;
  const { duals, floor, maxClauses, bound } = claim.certificate;
  // A sum counts once for each of its terms.
  const conditions = clauses.flat().flatMap(([subject]) => namesIn(subject)).length;
  demand(
    form === (problem.form ?? "dnf") &&
      clauses.length + conditions <= (complexity ?? Infinity) &&
      clauses.length <= (maxRules ?? Infinity) &&
      clauses.every(({ length }) => length <= (maxConditions ?? Infinity)),
    "the rules break a limit, or have another form",
  );

  const weights = [0, 0];
  labels.forEach((label, row) => (weights[label] += rowWeights?.[row] ?? 1));
  const total = times(classWeights[1], weights[1]).add(times(classWeights[0], weights[0]));
  const [other, target] = form === "dnf" ? classWeights : [classWeights[1], classWeights[0]];
  const scale = complexity === undefined ? total : exactly(1);
  const penalty = (rules: number, literals: number) =>
    times(lambda0, rules)
      .add(times(lambda1, literals))
      .mul(complexity === undefined ? total : 0);
  // The learner rounds each weight and penalty down by under 2^-51 of the total, and adds in floats.
  const slack = total.mul(times(4 * Number.EPSILON, table.rows + 4)).mul(clauses.length + 1);
  const meets = (value: Fraction, claimed: number) =>
    value
      .sub(scale.mul(exactly(claimed)))
      .abs()
      .lte(slack);
  const shown = (value: Fraction) => value.div(scale).round(15).valueOf();

  const { missed, wrong } = errorsOf(problem, claim);
  const cost = times(target, missed)
    .add(times(other, wrong))
    .add(penalty(clauses.length, conditions));
  demand(meets(cost, objective), `the objective is ${shown(cost)}, not ${objective}`);

  const targets = targetsOf(problem, claim);
  let value = exactly(0);
  duals.mu.forEach((mu, i) => {
    if (mu === 0) return;
    const dual = exactly(mu);
    demand(mu > 0 && dual.lte(times(target, targets[i])), `dual ${i} is outside its range`);
    value = value.add(dual);
  });
  for (const name of ["complexity", "maxRules"] as const) {
    const most = problem[name];
    const allowed = most === undefined ? duals[name] === 0 : duals[name] >= 0;
    demand(allowed, `the price of ${name} is outside its range`);
    value = value.sub(times(duals[name], most ?? 0));
  }

  // K bounds the optimum's clauses only if K + 1 clauses, each with a target and a condition, cannot be optimal.
  const more = maxClauses + 1;
  demand(
    more > 1 &&
      (more > targets.length ||
        more > (maxRules ?? Infinity) ||
        2 * more > (complexity ?? Infinity) ||
        penalty(more, more).gt(cost)),
    `a best formula could have more than ${maxClauses} clauses`,
  );
  const proven = value.add(times(maxClauses, Math.min(0, floor)));
  demand(meets(proven, bound), `the duals' bound is ${shown(proven)}, not ${bound}`);
  demand(proven.lte(cost.add(slack)), "the duals' bound is above the objective");
  demand(
    optimal ? lowerBound === objective : lowerBound <= objective,
    "the lower bound does not fit the objective",
  );
  return shown(proven);
}
