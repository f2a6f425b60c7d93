/** Experiment 2 (5.2, C.2): how well each method optimises quality, under random weights. */
import { mean, standardDeviation } from "../../lib/numbers.ts";
import { byCriterion, CRITERIA, normalised } from "../../search/criteria.ts";
import { METHOD_NAMES } from "../../search/methods.ts";
import { repeated } from "./common.ts";
import { cellsOf, compared, joined, timesTable } from "./inference.ts";
import type { Experiment } from "./plan.ts";

export const generators: Experiment = async (runner, plan) => {
  const { rows } = await repeated(runner, plan, async (runner, shared) => {
    const plans = METHOD_NAMES.map((method) => ({ ...shared, method }));
    const sets = await runner.run("explaining", "specimens", plans);
    return sets.map(({ specimens, seconds }, i) => ({
      method: METHOD_NAMES[i],
      found: specimens.length,
      value: mean(specimens.map(({ quality }) => quality)),
      deviation: standardDeviation(specimens.map(({ quality }) => quality)),
      steps: mean(specimens.map(({ steps }) => steps)),
      start: mean(specimens.map(({ start }) => start)),
      seconds,
      ...byCriterion((name) =>
        mean(specimens.map(({ criteria }) => normalised(criteria[name], shared.bounds[name]))),
      ),
    }));
  });
  const quality = compared("method", [], {
    name: "quality",
    title: "Mean quality",
    rows: rows.map((row) =>
      cellsOf(row, ["repeat", "method", "found", "value", "deviation", "steps", "start"]),
    ),
    figure: { kind: "points", x: "method", y: "value" },
  });
  const criteria = compared("method", ["criterion"], {
    name: "criteria",
    title: "Mean of each normalised criterion",
    rows: CRITERIA.flatMap((criterion) =>
      rows.map((row) => ({
        repeat: row.repeat,
        criterion,
        method: row.method,
        value: row[criterion],
      })),
    ),
    figure: { kind: "points", x: "criterion", y: "value", by: "method" },
  });
  return joined([quality, criteria], timesTable(rows, ["method"]));
};
