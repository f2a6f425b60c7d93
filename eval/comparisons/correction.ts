/**
 * Fits a correction to a reward from comparisons, as in Preference-Based Reward Repair
 * (Hatgis-Kessell et al., 2025). Theirs is a network. Ours is a patch of a few lines, chosen by
 * stepwise selection with a penalty for each line.
 */
import { type Comparison, LABELS } from "../../lib/comparisons.ts";
import { argmax, dot, mean, range, sum } from "../../lib/numbers.ts";
import { type Vector } from "../audit/comparison/least-squares.ts";
import type { Patch } from "../repair/patch.ts";
import { type Target, weightOf } from "../repair/patched.ts";
import { type Column, columnsFor, type Scaled } from "./columns.ts";
import { fitWeights, screenFor } from "./likelihood.ts";
import type { Setting } from "./setting.ts";

/** What the answers say should change. */
export interface Correction {
  /** The lines that fit best. They guide the next search, even if they are not yet `patch`. */
  readonly fitted: Patch;
  /** Those lines, if they win over answers that the reward contradicts, and otherwise none. */
  readonly patch: Patch;
  /** The inverse temperature: a choice's log-odds, for each unit of lead by the reward with `fitted`. */
  readonly sharpness: number;
  /** The steps over which the fit counts an episode that reaches the time limit; 0 for just its own. */
  readonly horizon: number;
  /** The further lines that came closest. */
  readonly runnersUp: readonly Target[];
}

/** What no answers say. */
export const NO_CORRECTION: Correction = {
  fitted: [],
  patch: [],
  sharpness: 0,
  horizon: 0,
  runnersUp: [],
};

/** The shares of the answers with a choice in which a reward pays the chosen side more. A tie counts half. */
export interface Agreement {
  readonly before: number;
  readonly after: number;
  /** By patches that were fitted without those answers, in cross-validation. */
  readonly heldOut: number;
}

const MOST_LINES = 3;
/** So many lines are fitted in full at each step, and so many are tried with a second condition. */
const SHORTLIST = { fitted: 8, narrowed: 3 };
/**
 * The answers may give the reward no weight at all. A patch cannot remove it, but can drown it
 * out: the correction is then this many times its size.
 */
const MOST_OUTWEIGHED = 30;
/** One answer that the reward contradicts may be a slip, so a patch must win over more. */
const LEAST_WON = 1.5;
/** The log-likelihood by which the episodes' own returns must fit better than a learner's. */
const CLEARLY_BETTER = 5;
const FOLDS = 5;
const TIE = LABELS["cannot tell"];

/** The answers' labels, with the reward's own column and every possible line's. */
interface Data {
  readonly horizon: number;
  readonly labels: readonly number[];
  readonly own: Scaled;
  readonly columns: readonly Column[];
}

/** Some lines, with the reward's weight and theirs. */
interface Model {
  readonly lines: readonly Column[];
  readonly own: number;
  readonly weights: readonly number[];
  readonly loss: number;
}

const best = <T>(items: readonly T[], rate: (item: T) => number, count: number): T[] =>
  items
    .map((item) => ({ item, rating: rate(item) }))
    .sort((a, b) => b.rating - a.rating)
    .slice(0, count)
    .map(({ item }) => item);

/** The prior would rather split a large amount between two lines that say the same. */
const isSame = (a: Scaled, b: Scaled) =>
  Math.abs(dot(a.values, b.values)) > (1 - 1e-9) * a.values.length;

/** Adds, drops or swaps one line at a time, while the penalised loss on these `rows` falls. */
function select(data: Data, rows: readonly number[]) {
  const { own: reward, columns } = data;
  const labels = rows.map((i) => data.labels[i]);
  const at = ({ values }: Scaled): Vector => rows.map((i) => values[i]);
  function modelOf(lines: readonly Column[]): Model {
    const free = fitWeights(labels, [reward, ...lines].map(at));
    // A reward cannot count backwards, so it is then left out of the fit.
    const fit =
      free.weights[0] >= 0 ? free : fitWeights(labels, [rows.map(() => 0), ...lines.map(at)]);
    const [own, ...weights] = fit.weights;
    return { lines, own, weights, loss: fit.loss + sum(lines.map(({ cost }) => cost)) };
  }
  function promising(lines: readonly Column[]): Column[] {
    const scoreOf = screenFor(labels, [reward, ...lines].map(at));
    const rate = (column: Column) => scoreOf(at(column)) / 2 - column.cost;
    const others = columns.filter((column) => !lines.includes(column));
    const single = best(others, rate, SHORTLIST.fitted);
    const wide = single.filter(({ narrowed }) => narrowed).slice(0, SHORTLIST.narrowed);
    const parts = others.filter((column) => "term" in column.target && !single.includes(column));
    return [...single, ...wide.flatMap(({ narrowed }) => best(narrowed!(), rate, 2)), ...parts];
  }

  const unpatched = modelOf([]);
  let model = unpatched;
  for (let isBetter = true; isBetter;) {
    const { lines, loss } = model;
    const fewer = lines.map((dropped) => lines.filter((line) => line !== dropped));
    const more = [...(lines.length < MOST_LINES ? [lines] : []), ...fewer].flatMap((kept) =>
      promising(kept)
        .filter((line) => !kept.some((other) => isSame(line, other)))
        .map((line) => [...kept, line]),
    );
    const models = [...fewer, ...more].map(modelOf);
    const next = models[argmax(models.map((one) => -one.loss))];
    isBetter = next.loss < loss - 0.02;
    if (isBetter) model = next;
  }
  const won = (one: Model) => sum(agreementsOf(data, one, rows));
  const accepted = won(model) < won(unpatched) + LEAST_WON ? unpatched : model;
  return { data, model, accepted, runnersUp: () => promising(model.lines) };
}

/** The model as a patch would have it: the reward keeps its size, and amounts have two digits. */
function amountsOf(reward: Scaled, { lines, own, weights }: Model) {
  const sharpness = Math.max(own, Math.sqrt(dot(weights, weights)) / MOST_OUTWEIGHED) / reward.unit;
  const rounded = (value: number) => Number(value.toPrecision(2));
  const patch = lines.map(({ target, unit }, k) => {
    const change = weights[k] / unit / sharpness;
    return "term" in target
      ? { ...target, factor: rounded(1 + change) }
      : { ...target, amount: rounded(change) };
  });
  return { patch, sharpness };
}

/** For each choice among the rows: 1 if the patched reward pays the chosen side more, 0 if less, and a half at a tie. */
function agreementsOf(
  { labels, own: reward }: Data,
  model: Model,
  rows: readonly number[],
): number[] {
  const { patch } = amountsOf(reward, model);
  const changes = patch.map(weightOf);
  return rows
    .filter((i) => labels[i] !== TIE)
    .map((i) => {
      const changed = model.lines.map(({ values, unit }, k) => changes[k] * unit * values[i]);
      const lead = reward.values[i] + sum(changed) / reward.unit;
      return Math.abs(lead) < 1e-9 ? 0.5 : Number(lead > 0 === labels[i] > TIE);
    });
}

/**
 * The correction, and a way to measure it. "Cannot tell" is fitted as a tie, which shows what does
 * not matter. But only a choice can contradict the reward, so ties alone lead to no patch.
 */
export function fitCorrection<S, A>(
  setting: Setting<S, A>,
  answers: readonly Comparison<S, A>[],
): Correction & { readonly agreement?: () => Agreement } {
  const labels = answers.map(({ choice }) => LABELS[choice]);
  if (labels.every((label) => label === TIE)) return NO_CORRECTION;
  // A time limit is no ending to a learner, so a loop that is rejected should lose over the
  // learner's horizon too. That is left aside if the answers clearly add up only what is shown.
  const learners = 1 / (1 - setting.gamma);
  const horizons = learners > setting.world.environment.horizon ? [learners, 0] : [0];
  const readings = horizons.map((horizon) => ({
    horizon,
    labels,
    ...columnsFor(setting, answers, horizon),
  }));
  function fitOn(rows: readonly number[]) {
    const [longer, shown = longer] = readings.map((data) => select(data, rows));
    return shown.model.loss < longer.model.loss - CLEARLY_BETTER ? shown : longer;
  }
  const all = range(answers.length);
  const heldOut = (fold: number) => {
    const [held, rest] = [true, false].map((is) => all.filter((i) => (i % FOLDS === fold) === is));
    const { data, accepted } = fitOn(rest);
    return agreementsOf(data, accepted, held);
  };
  const { data, model, accepted, runnersUp } = fitOn(all);
  const { patch: fitted, sharpness } = amountsOf(data.own, model);
  return {
    fitted,
    patch: accepted === model ? fitted : [],
    sharpness,
    horizon: data.horizon,
    runnersUp: runnersUp().map(({ target }) => target),
    agreement: () => ({
      before: mean(agreementsOf(data, { ...model, lines: [], weights: [] }, all)),
      after: mean(agreementsOf(data, accepted, all)),
      heldOut: mean(range(FOLDS).flatMap(heldOut)),
    }),
  };
}
