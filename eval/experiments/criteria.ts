/**
 * Experiment 3 (5.3, C.4, E, F.1): which criteria make explanations informative. The same sets
 * calibrate the weights (3.1.2).
 */
import { argmax, mean, range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { byCriterion, CRITERIA } from "../../search/criteria.ts";
import { TASKS } from "../informativeness.ts";
import { bootstrap } from "../estimates.ts";
import { spearman } from "../statistics.ts";
import { setPlanOf, study } from "./common.ts";
import type { Experiment, Lab, Plan, Table } from "./lab.ts";

/** For each proxy and each random set of weights, how much its explanations taught. */
async function weighUp(lab: Lab, plan: Plan) {
  const shared = await setPlanOf(lab, plan);
  const random = new Random(plan.seed).fork("weight sets");
  const weights = range(plan.weightSets).map(() => byCriterion(() => random.uniform()));
  const made = await lab.run(
    "explaining",
    "specimens",
    weights.map((own) => ({ ...shared, method: plan.method, weights: own })),
  );
  const sets = made.map(({ specimens }) => specimens);
  const results = [];
  for (const proxy of plan.kinds) {
    const studied = await study(lab, plan, proxy, sets);
    const rows = studied.map(({ scores }, set) => ({
      proxy,
      set,
      ...weights[set],
      single: mean(scores.map(({ single }) => single)),
      contrastive: mean(scores.map(({ contrastive }) => contrastive)),
    }));
    results.push({ proxy, rows });
  }
  const table: Table = {
    name: "sets",
    title: "Each set of weights, and its informativeness",
    rows: results.flatMap(({ rows }) => rows),
  };
  return { results, table, bounds: shared.bounds };
}

export const criteria: Experiment = async (lab, plan) => {
  const { results, table } = await weighUp(lab, plan);
  const cases = results.flatMap((result) => TASKS.map((task) => ({ ...result, task })));
  // The sets are resampled, not the proxies' seeds: it is the few sets that limit what is known.
  const influence = cases.flatMap(({ proxy, rows, task }) =>
    CRITERIA.map((criterion) => {
      const rho = (some: typeof rows) =>
        spearman(
          some.map((row) => row[criterion]),
          some.map((row) => row[task]),
        );
      return {
        proxy,
        task,
        criterion,
        ...bootstrap(rows, rho, new Random(plan.seed).fork("bootstrap")),
      };
    }),
  );
  const extremes = cases.flatMap(({ proxy, rows, task }) =>
    Object.entries({ best: 1, worst: -1 }).map(([rank, sign]) => {
      const row = rows[argmax(rows.map((row) => sign * row[task]))];
      return { proxy, task, rank, value: row[task], ...byCriterion((name) => row[name]) };
    }),
  );
  return {
    tables: [
      {
        name: "influence",
        title: "Spearman's correlation of a criterion's weight with informativeness",
        rows: influence,
        figure: { kind: "points", x: "criterion", y: "value", by: "task", panels: "proxy" },
      },
      { name: "extremes", title: "The most and the least informative weights", rows: extremes },
      table,
    ],
  };
};

/** The weights that teach the first proxy most on both tasks, and the bounds that they go with. */
export const weights: Experiment = async (lab, plan) => {
  const { results, table, bounds } = await weighUp(lab, { ...plan, kinds: plan.kinds.slice(0, 1) });
  const [{ rows }] = results;
  const best = rows[argmax(rows.map(({ single, contrastive }) => single + contrastive))];
  return {
    tables: [
      {
        name: "best",
        title: "The chosen weights. Their scores flatter, being the best of several",
        rows: [best],
      },
      { ...table, figure: { kind: "points", x: "single", y: "contrastive" } },
    ],
    documents: { "weights.json": byCriterion((name) => best[name]), "bounds.json": bounds },
  };
};
