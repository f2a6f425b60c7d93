/** The tuned learner against the textbook loop. They share the LP solver, which lp.spec.ts checks. */
import { range, sum } from "../../lib/numbers.ts";
import { finish } from "../../lib/contracts.ts";
import { Random } from "../../lib/random.ts";
import { fitRules } from "../../rules/learner/fit.ts";
import { textbookRules } from "../../rules/learner/textbook.ts";
import { tableOf } from "../../rules/table.ts";
import { assert, assertClose, test } from "../support/harness.ts";

test("fitRules reaches the textbook loop's LP value, and rules that are at least as good", () => {
  const seen = { tight: 0, fractional: 0 };
  for (const seed of range(80)) {
    const random = new Random(seed);
    const bits = range(40).map(() => range(5).map(() => random.integer(2)));
    const labels = bits.map(() => random.uniform() < 0.65);
    const lambdas = { lambda0: random.pick([0.001, 0.02]), lambda1: random.pick([0.001, 0.01]) };
    const rows = bits.map((row) => row.flatMap((bit) => [bit === 0, bit === 1]));
    const textbook = textbookRules(rows, labels, lambdas);

    const losses = rows.map((row, i) => {
      const hits = textbook.clauses.filter((clause) => clause.every((j) => row[j])).length;
      return labels[i] ? Number(hits === 0) : hits;
    });
    const sizes = textbook.clauses.map(({ length }) => lambdas.lambda0 + lambdas.lambda1 * length);
    assertClose(textbook.objective, sum(losses) / rows.length + sum(sizes), 1e-7);

    const table = tableOf(bits.map((row) => Object.fromEntries(row.entries())));
    const fit = finish(fitRules(table, Uint8Array.from(labels, Number), lambdas));
    assertClose(fit.lpValue, textbook.lpValue, 1e-7, `seed ${seed}: the LP`);
    assert.ok(fit.optimal && fit.objective > textbook.lpValue - 1e-7, `seed ${seed}`);
    assert.ok(fit.objective < textbook.objective + 1e-7, `seed ${seed}`);
    seen[textbook.objective < textbook.lpValue + 1e-7 ? "tight" : "fractional"]++;
  }
  // Where the LP is tight, the two objectives are equal. Elsewhere the textbook had to branch.
  assert.ok(seen.tight > 40 && seen.fractional > 0, JSON.stringify(seen));
});
