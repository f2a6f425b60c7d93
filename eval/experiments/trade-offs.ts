/** C.1 and C.3: how the criteria correlate among DaC's candidates, and which ones decide the choice. */
import { argmax, mean } from "../../lib/numbers.ts";
import { CRITERIA, type Criterion, normalised } from "../../search/criteria.ts";
import { pearson } from "../estimates.ts";
import { type RepeatPlan, repeated } from "./common.ts";
import { averaged, compared, joined } from "./inference.ts";
import type { Experiment, JobRunner, Row } from "./plan.ts";

/** A criterion that is the same for all of an episode's candidates has no correlation there. */
const meanWhereDefined = (values: readonly number[]): number =>
  mean(values.filter(Number.isFinite));

/** One repeat: a row for each pair of criteria, and one for each criterion. */
async function measure(runner: JobRunner, shared: RepeatPlan): Promise<Row[]> {
  const [pools] = await runner.run("explaining", "candidates", [{ ...shared, method: "dac" }]);
  const valuesOf = (name: Criterion) =>
    pools.map((pool) =>
      pool.map(({ criteria }) => normalised(criteria[name], shared.bounds[name])),
    );
  const qualities = pools.map((pool) => pool.map(({ quality }) => quality));
  const correlation = (xs: number[][], ys: number[][]) =>
    meanWhereDefined(xs.map((x, i) => pearson(x, ys[i])));

  const pairs = CRITERIA.flatMap((first) =>
    CRITERIA.map((second) => ({
      first,
      second,
      correlation: correlation(valuesOf(first), valuesOf(second)),
    })),
  );
  const influence = CRITERIA.map((criterion) => {
    const values = valuesOf(criterion);
    const chosen = values.map((pool, i) => pool[argmax(qualities[i])]);
    // The chosen candidate's percentile rank. Ties count half.
    const percentiles = values.map((pool, i) =>
      mean(pool.map((value) => (Math.sign(chosen[i] - value) + 1) / 2)),
    );
    return {
      criterion,
      percentile: mean(percentiles),
      "relative value": meanWhereDefined(values.map((pool, i) => chosen[i] / Math.max(...pool))),
      "correlation with quality": correlation(values, qualities),
    };
  });
  return [...pairs, ...influence];
}

export const tradeOffs: Experiment = async (runner, plan) => {
  const { rows } = await repeated(runner, plan, measure);
  const influence = compared("criterion", [], {
    name: "influence",
    title: "The chosen candidate's percentile on each criterion",
    rows: rows.filter((row) => "criterion" in row),
    figure: { kind: "points", x: "criterion", y: "percentile" },
  });
  return joined([influence], {
    name: "correlations",
    title: "Mean correlation of two criteria among one episode's candidates",
    rows: averaged(
      rows.filter((row) => "first" in row),
      ["first", "second"],
      "correlation",
    ),
    figure: { kind: "heat", x: "first", y: "second", by: "correlation" },
  });
};
