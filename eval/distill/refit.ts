/** Fits rules that keep the regret low, one stage at a time. */
import { finish } from "../../lib/contracts.ts";
import { argmax, range, sum } from "../../lib/numbers.ts";
import { firing } from "../../rules/firing.ts";
import type { Formula } from "../../rules/condition.ts";
import { type FitOptions, fitFormula } from "../../rules/learner/fit.ts";
import type { Sum } from "../../rules/learner/sums.ts";
import { proposeSums } from "../../rules/linear.ts";
import { choicesOf, exitsOf, type Label, type RuleSet, sameActions } from "../../rules/rule-set.ts";
import { plan, type Sides, type SummaryOptions } from "../../rules/stages.ts";
import { columnOf, selectRows } from "../../rules/table.ts";
import { halves } from "../summary/ranges.ts";
import type { Gains } from "./decided.ts";
import type { Regrets } from "./labels.ts";
import { sumsNear } from "./nearby-sums.ts";
import { rounded } from "./rounding.ts";

/** The learner's options that distilling leaves to its caller. They hold for each stage. */
export type Learning = Pick<
  SummaryOptions,
  "form" | "thresholds" | "maxRules" | "maxConditions" | "budget" | "stages"
>;

/** Enough for the beam searches. Play will judge the rules, so little work goes on a proof. */
const BUDGET = 5e7;

/** The best of some choices in each row, and its regret. */
function bestAmong({ choices, regrets }: Regrets, group: readonly Label[]) {
  const places = group.map((label) => choices.indexOf(label));
  return regrets.map((row) => {
    const best = argmax(places.map((place) => -row[place]));
    return { label: group[best], regret: row[places[best]] };
  });
}

/** The choices that are ever best, and how stages divide them: levels in halves, and actions rarest first. */
function planOf(data: Regrets, wanted: Learning["stages"] = []) {
  const counts = new Map(data.choices.map((label) => [label, 0]));
  for (const { label } of bestAmong(data, data.choices)) counts.set(label, counts.get(label)! + 1);
  for (const [label, count] of counts) if (count === 0) counts.delete(label);
  const actions = [...counts.keys()];
  const isReal = actions.every((label) => typeof label === "number");
  return { actions, splits: plan(counts, isReal ? halves(actions, [...counts.values()]) : wanted) };
}

/** A stage's formula, where a rule and a term each cost `price` in regret. */
function formulaOf(rows: Gains, price: number, sums: readonly Sum[], options: FitOptions): Formula {
  const rowWeights = rows.gains.map(Math.abs);
  const labels = Uint8Array.from(rows.gains, (gain) => Number(gain > 0));
  const lambda = price / sum(rowWeights);
  const fit = (offered: readonly Sum[]) =>
    finish(
      fitFormula(rows.table, labels, {
        ...options,
        lambda0: lambda,
        lambda1: lambda,
        rowWeights,
        sums: offered,
      }),
    );
  // A sum is harder to read than as many plain conditions, so each must save the price of one more term.
  const linear = fit(sums);
  const used = linear.clauses.flat().filter(([subject]) => typeof subject !== "string").length;
  const plain = used > 0 ? fit([]) : linear;
  const best = plain.objective <= linear.objective + used * lambda ? plain : linear;
  return rounded(best, rows, price / 10);
}

/**
 * Rules of low regret, where each rule and each term costs `penalty` times the regret of the best
 * constant action. An action that is worth no rule is left out.
 */
export function refit(
  all: Regrets,
  penalty: number,
  earlier: RuleSet | undefined,
  { stages: wanted, budget = BUDGET, ...options }: Learning,
): RuleSet {
  const { actions, splits } = planOf(all, wanted);
  const totals = all.choices.map((_, k) => sum(all.regrets.map((row) => row[k])));
  const price = penalty * Math.min(...totals);
  const earlierOf = (sides: Sides) =>
    earlier?.stages.find(({ positive }) => sameActions(positive, sides.positive)) ??
    earlier?.stages.find((stage) => sameActions(choicesOf(stage), choicesOf(sides)));

  /** The rules that choose within a group of actions, in the rows that earlier stages send there. */
  function choose(group: readonly Label[], data: Regrets): RuleSet {
    const sides = splits.find((split) => sameActions(choicesOf(split), group));
    if (!sides) return { actions: group, stages: [] };
    const { table } = data;
    // VIPER's weight, for a choice between two sides: how far apart their best actions' Q-values are.
    const [yes, no] = [sides.positive, sides.negative].map((side) => bestAmong(data, side));
    const gains = Float64Array.from(yes, ({ regret }, i) => no[i].regret - regret);
    const weights = gains.map(Math.abs);
    if (sum(weights) <= price)
      return choose(sum(gains) > 0 ? sides.positive : sides.negative, data);

    const best = range(table.rows).map((i) => (gains[i] > 0 ? yes : no)[i].label);
    const before = earlierOf(sides);
    const sums = [
      ...proposeSums({ features: table, actions: columnOf("action", best) }, sides, weights),
      ...(before ? sumsNear(before, { table, gains }) : []),
    ];
    const formula = formulaOf({ table, gains }, price, sums, { ...options, budget });

    const fired = formula.clauses.map((clause) => firing(table, formula.form, clause));
    const exits = exitsOf({ ...formula, ...sides });
    const [positive, negative] = [sides.positive, sides.negative].map((side) => {
      const rows = range(table.rows).filter(
        (i) => fired.some((bits) => bits[i]) === (side === exits.fired),
      );
      const regrets = rows.map((i) => data.regrets[i]);
      return rows.length > 0
        ? choose(side, { ...data, table: selectRows(table, rows), regrets })
        : null;
    });
    if (!positive || !negative) return positive ?? negative!;
    const stage = { ...formula, positive: positive.actions, negative: negative.actions };
    return { actions: choicesOf(stage), stages: [stage, ...positive.stages, ...negative.stages] };
  }
  return choose(actions, all);
}
