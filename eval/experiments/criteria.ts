/**
 * Experiment 3 (5.3, C.4, E, F.1): which criteria make explanations informative. The same sets
 * calibrate the weights (3.1.2).
 */
import { argmax, range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { listed } from "../../lib/words.ts";
import { byCriterion, CRITERIA, type Criteria } from "../../search/criteria.ts";
import { TASKS } from "../informativeness.ts";
import { spearman, tTest } from "../statistics.ts";
import { type RepeatPlan, fitProxies, repeated } from "./common.ts";
import { adjusted, ALPHA, averaged, cellsOf, compared, groupsOf, valuesOf } from "./inference.ts";
import type { Experiment, JobRunner, Plan, Row } from "./plan.ts";

function randomWeights(count: number, seed: number): Criteria[] {
  const random = new Random(seed).fork("weight sets");
  return range(count).map(() => byCriterion(() => random.uniform()));
}

/** One repeat: the informativeness of each set of weights, for each kind of proxy. */
async function scoreWeights(
  runner: JobRunner,
  plan: Plan,
  shared: RepeatPlan,
  weights: readonly Criteria[],
) {
  const plans = weights.map((own) => ({ ...shared, method: plan.method, weights: own }));
  const made = await runner.run("explaining", "specimens", plans);
  const sets = made.map(({ specimens }) => specimens);
  const rows = [];
  for (const proxy of plan.kinds) {
    const fitted = await fitProxies(runner, { ...plan, seed: shared.seed }, proxy, sets);
    rows.push(...fitted.map(({ score }, set) => ({ proxy, set, ...weights[set], ...score })));
  }
  return rows;
}

/** Each repeat has weights of its own, since the question is about weights in general. */
export const criteria: Experiment = async (runner, plan) => {
  const { rows } = await repeated(runner, plan, (runner, shared) =>
    scoreWeights(runner, plan, shared, randomWeights(plan.weightSets, shared.seed)),
  );
  const cases = groupsOf(rows, ["repeat", "proxy"]).flatMap((sets) =>
    TASKS.map((task) => ({
      labels: { ...cellsOf(sets[0], ["repeat", "proxy"]), task },
      sets,
      scores: valuesOf(sets, task),
    })),
  );
  const correlations = cases.flatMap(({ labels, sets, scores }) =>
    CRITERIA.map((criterion) => ({
      ...labels,
      criterion,
      value: spearman(valuesOf(sets, criterion), scores),
    })),
  );
  const influence = compared("criterion", ["proxy", "task"], {
    name: "influence",
    title: "Spearman's correlation of a criterion's weight with informativeness",
    rows: correlations,
    figure: { kind: "points", x: "criterion", y: "value", by: "task", panels: "proxy" },
  });

  const labels = ["proxy", "task", "criterion"];
  const effects: Row[] = adjusted(
    groupsOf(correlations, labels).map((group) => ({
      ...cellsOf(group[0], labels),
      ...tTest(valuesOf(group, "value")),
    })),
  );
  const findings = groupsOf(effects, ["proxy", "task"]).map((group) => {
    const clauses = group
      .filter(({ p }) => Number(p) < ALPHA)
      .map(
        ({ criterion, value }) =>
          `${Number(value) > 0 ? "rises" : "falls"} with the weight of ${criterion}`,
      );
    const verdict = listed(clauses) || "is not shown to depend on any weight";
    return `Informativeness (${group[0].proxy}, ${group[0].task}) ${verdict}.`;
  });

  const extremes = cases.flatMap(({ labels, sets, scores }) =>
    Object.entries({ best: 1, worst: -1 }).map(([rank, sign]) => {
      const at = argmax(scores.map((score) => sign * score));
      return { ...labels, rank, value: scores[at], ...cellsOf(sets[at], CRITERIA) };
    }),
  );
  const [means, ...others] = influence.tables;
  return {
    findings: [...findings, ...influence.findings],
    tables: [
      { ...means, rows: effects },
      ...others,
      {
        name: "extremes",
        title: "Mean of each repeat's most and least informative weights",
        rows: averaged(extremes, ["proxy", "task", "rank"]),
      },
      { name: "sets", title: "Each set of weights, and its informativeness", rows, fileOnly: true },
    ],
  };
};

/**
 * The most informative weights for the first kind of proxy, and the first repeat's bounds. Every
 * repeat tries the same weights, since one of them is to be chosen.
 */
export const weights: Experiment = async (runner, plan) => {
  const candidates = randomWeights(plan.weightSets, plan.seed);
  const { rows, bounds } = await repeated(runner, plan, async (runner, shared) => {
    const sets = await scoreWeights(
      runner,
      { ...plan, kinds: plan.kinds.slice(0, 1) },
      shared,
      candidates,
    );
    return sets.map(({ set, single, contrastive }) => ({
      set,
      single,
      contrastive,
      value: (single + contrastive) / 2,
    }));
  });
  const {
    tables: [means, ...others],
    findings,
  } = compared("set", [], {
    name: "sets",
    title: "Informativeness, averaged over the two tasks",
    rows,
    figure: { kind: "points", x: "set", y: "value" },
  });
  const sets = means.rows.map((row, set) => ({ ...row, ...candidates[set] }));
  const best = argmax(valuesOf(sets, "value"));
  // Bonferroni's intervals hold for all the sets at once, and so for whichever is picked.
  const { low, high } = tTest(
    valuesOf(groupsOf(rows, ["set"])[best], "value"),
    ALPHA / sets.length,
  );
  return {
    findings,
    tables: [
      {
        name: "best",
        title: "The chosen weights. The interval allows for their being the best of several",
        rows: [{ ...sets[best], low, high }],
      },
      { ...means, rows: sets },
      ...others,
    ],
    documents: { "weights.json": candidates[best], "bounds.json": bounds[0] },
  };
};
