/** The rule learner against exact optima, and against AIX360's `BooleanRuleCG` on five tables. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { trainingRows } from "../../bench/tables.ts";
import { finish } from "../../lib/contracts.ts";
import { sum } from "../../lib/numbers.ts";
import { satisfies } from "../../rules/condition.ts";
import { fitRules } from "../../rules/learner/fit.ts";
import { rowOf, tableOf } from "../../rules/table.ts";
import { assert, assertClose, note, test } from "../support/harness.ts";

const text = (name) => readFileSync(join(process.argv[2], "tables", name), "utf8");

/** The Hamming loss of a DNF, from its conditions alone. */
function hammingLoss(table, labels, clauses) {
  const losses = Array.from(labels, (label, i) => {
    const row = rowOf(table, i);
    const fired = clauses.filter((clause) => clause.every((c) => satisfies(row[c[0]], c))).length;
    return label === 1 ? Number(fired === 0) : fired;
  });
  return sum(losses);
}

const penalised = (table, labels, clauses, { lambda0, lambda1 }) =>
  hammingLoss(table, labels, clauses) / table.rows +
  lambda0 * clauses.length +
  lambda1 * clauses.flat().length;

test("all 108 small cases match in LP value and in integer optimum, and are proved", () => {
  let cases = 0;
  for (const instance of JSON.parse(text("small-optima.json")).instances) {
    const table = tableOf(
      instance.x.map((row) => Object.fromEntries(Array.from(row, Number).entries())),
    );
    const labels = Uint8Array.from(instance.y);
    for (const { C, lambda0, lambda1, lp, integer } of [
      ...instance.penalised,
      ...instance.bounded,
    ]) {
      const options = { complexity: C, lambda0, lambda1 };
      const { clauses, lpValue, objective, optimal } = finish(fitRules(table, labels, options));
      const recomputed = (C ? hammingLoss : penalised)(table, labels, clauses, options);
      const label = `${instance.name} ${JSON.stringify(options)}`;
      assertClose([lpValue, objective, recomputed], [lp, integer, integer], 1e-7, label);
      assert.ok(optimal && clauses.length + clauses.flat().length <= (C ?? Infinity), label);
      cases++;
    }
  }
  assert.equal(cases, 108);
});

const CEILINGS = { "tic-tac-toe": 0.032, wdbc: 0.0324 };

for (const [name, theirs] of Object.entries(JSON.parse(text("aix360.json")).datasets)) {
  test(`${name}: the same cuts as AIX360, and an objective no higher`, () => {
    const { table, labels } = trainingRows(text(theirs.file));
    const options = { lambda0: 0.001, lambda1: 0.001, thresholds: "deciles" };
    const fit = finish(fitRules(table, labels, options));
    assertClose(penalised(table, labels, theirs.rules, options), theirs.objective, 1e-8);
    assertClose(penalised(table, labels, fit.clauses, options), fit.objective, 1e-10);
    assert.ok(fit.objective <= Math.min(theirs.objective, CEILINGS[name] ?? Infinity) + 1e-8);
    assert.ok(fit.lowerBound <= fit.objective && fit.lowerBound >= 0.6 * fit.objective);

    // Of their cuts that part the rows alike we keep the first, and none that parts no rows.
    for (const [column, cuts] of Object.entries(theirs.thresholds ?? {})) {
      const { values } = table.columns.find((c) => c.name === column);
      const below = (cut) => values.filter((value) => value <= cut).length;
      const useful = cuts.filter(
        (cut, k) => below(cut) < values.length && (k === 0 || below(cuts[k - 1]) < below(cut)),
      );
      const ours = fit.certificate.conditions.filter((c) => c[0] === column && c[1] === "<=");
      assertClose(
        ours.map((c) => c[2]),
        useful,
        1e-9,
        column,
      );
    }
    const [objective, bound] = [fit.objective, fit.lowerBound].map((x) => x.toFixed(6));
    note(`${name}: ${objective}, bound ${bound}; AIX360 ${theirs.objective.toFixed(6)}`);
  });
}
