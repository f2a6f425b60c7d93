/**
 * Chooses a stage's size by cross-validation: the smallest rules within one standard error of the
 * best. docs/manual/column-generation.md has the method.
 */
import { part, type Work } from "../../lib/contracts.ts";
import { mean, sum } from "../../lib/numbers.ts";
import type { Clause } from "../condition.ts";
import { checkInput, type FitOptions } from "../learner/options.ts";
import { Path } from "../learner/path.ts";
import { bestOf, isWorse, lossOf, type Point, type StageProblem } from "./curve.ts";
import { validationCurve, weightsIn } from "./curve.ts";
import { EXACT_LAMBDA, shorterExactRules } from "./description-length.ts";
import { type Fold, foldsOf } from "./folds.ts";

/** What cross-validation chose for a stage, and what it saw. */
export interface Validation {
  /** The penalty for a rule, and for a condition. */
  readonly lambda: number;
  /** The weights of the stage's negative and positive rows, if one side is rare and they were chosen too. */
  readonly classWeights?: readonly [negative: number, positive: number];
  /** Whether conditions could ask about weighted sums. */
  readonly linear: boolean;
  /** Set if the folds chose rules with errors, and exact ones describe the rows more briefly. */
  readonly exact?: true;
  readonly folds: number;
  /** False if the episodes were too few, so that the folds held blocks of consecutive rows. */
  readonly byEpisodes: boolean;
  /** For each penalty: the folds' mean size, and the share of the weight that they got wrong. */
  readonly curve: readonly { lambda: number; conditions: number; errorRate: number }[];
}

/** The rows of a side this rare weigh more, up to so much, if that costs no more than this in accuracy. */
const RARE = { share: 0.05, weight: 10, accuracy: 0.02 };

/** Sums are tried under no higher a penalty than this, even where plain conditions are worth none. */
const TRIAL_LAMBDA = 0.02;

/** A way to learn, its validation curve, and the point that is chosen on it. */
interface Choice extends Point {
  readonly options: FitOptions;
  readonly curve: readonly Point[];
}

/** The one-standard-error rule. */
function* smallestGood(problem: StageProblem, folds: readonly Fold[]): Work<Choice> {
  const { options } = problem;
  const curve = yield* validationCurve(problem, folds);
  const best = bestOf(curve);
  const good = curve.filter((point) => !isWorse(point, best, options.classWeights));
  const fewest = Math.min(...good.map(({ conditions }) => conditions));
  const smallest = good.filter(({ conditions }) => conditions === fewest);
  const alike = smallest.filter(({ error }) => error === bestOf(smallest).error);
  // Of penalties with equal rules, the middle one is the likeliest to give them on all the rows too.
  return { ...alike[fewest === 0 ? 0 : (alike.length - 1) >> 1], options, curve };
}

/**
 * The choice among plain conditions. A rare action may nowhere be likelier than not, so with even
 * weights it gets no rule. With balanced ones, each stray row of it pulls a threshold its way. So it
 * is first tried with the geometric mean of the two, which stands unless the asked weights do clearly better.
 */
function* choosePlain(
  { table, labels, options }: StageProblem,
  folds: readonly Fold[],
): Work<Choice> {
  const asked = { table, labels, options };
  const share = mean(labels);
  const rarity = Math.min(share, 1 - share);
  if (rarity >= RARE.share || options.rowWeights) return yield* smallestGood(asked, folds);

  const weight = Math.min(Math.round(Math.sqrt(1 / rarity)), RARE.weight);
  const classWeights = share < 0.5 ? ([1, weight] as const) : ([weight, 1] as const);
  const heavy = yield* part(
    0,
    2,
    smallestGood({ ...asked, options: { ...options, classWeights } }, folds),
  );
  const rows = sum(folds.map(({ held }) => held.length));
  // What it costs in accuracy, beside never giving the rare action.
  const cost = heavy.conditions > 0 ? lossOf(heavy.wrong) / rows - rarity : 0;
  const isTooCostly = !options.classWeights && cost > RARE.accuracy;
  const isBelowHalf = !options.classWeights && !isTooCostly && cost >= 0;
  if (heavy.error === 0 || isBelowHalf) return heavy;
  const other = yield* part(1, 2, smallestGood(asked, folds));
  return isTooCostly || isWorse(heavy, other, options.classWeights) ? other : heavy;
}

/** The choice with sums, if it is clearly better than any of plain conditions, which are easier to read. */
function* chooseLinear(
  stage: StageProblem,
  plain: Choice,
  folds: readonly Fold[],
): Work<Choice | undefined> {
  const [best, problem] = [bestOf(plain.curve), { ...stage, options: plain.options }];
  const sums = best.error > 0 ? (problem.proposeSums?.(weightsIn(problem)) ?? []) : [];
  if (sums.length === 0) return undefined;

  // One quick search spares the folds their work where no sum would be used.
  const [lambda, options] = [Math.min(best.lambda, TRIAL_LAMBDA), { ...plain.options, sums }];
  const trial = new Path(stage.table, stage.labels, options, lambda);
  trial.search(lambda);
  const conditions = trial.best(lambda).clauses.flat();
  if (conditions.every(([subject]) => typeof subject === "string")) return undefined;

  const linear = yield* smallestGood(problem, folds);
  return isWorse(best, linear, options.classWeights) ? { ...linear, options } : undefined;
}

/** The options with which to fit all of a stage's rows, the clauses to start from, and the evidence. */
export function* chooseSize(
  stage: StageProblem,
  episodes: ArrayLike<number>,
): Work<{ options: FitOptions; seeds: readonly Clause[]; validation: Validation }> {
  checkInput(stage.table, stage.labels, stage.options);
  const { folds, byEpisodes } = foldsOf(episodes, stage.labels);
  const plain = yield* part(0, 2, choosePlain(stage, folds));
  const linear = yield* part(1, 2, chooseLinear(stage, plain, folds));
  const mayBeExact = !linear && plain.lambda > EXACT_LAMBDA && !stage.options.rowWeights;
  const exact =
    mayBeExact && shorterExactRules({ ...stage, options: plain.options }, episodes, plain.lambda);
  const { lambda, options, clauses, curve } = exact
    ? { ...plain, lambda: EXACT_LAMBDA, clauses: exact, options: stage.options }
    : (linear ?? plain);
  return {
    options: { ...options, lambda0: lambda, lambda1: lambda },
    seeds: clauses,
    validation: {
      lambda,
      classWeights:
        options.classWeights === stage.options.classWeights ? undefined : options.classWeights,
      linear: linear !== undefined,
      ...(exact && { exact: true }),
      folds: folds.length,
      byEpisodes,
      curve: curve.map((point) => ({
        lambda: point.lambda,
        conditions: point.conditions,
        errorRate: point.error,
      })),
    },
  };
}
