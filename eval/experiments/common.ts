/** Steps that several experiments share. */
import { argmax, mean, range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { PROXIES, type ProxySettings } from "../../nn/proxy.ts";
import { type Example, foldsOf, holdOut, lessonsOf } from "../feature-table.ts";
import { type ProxyRun, type Informativeness, TASKS } from "../informativeness.ts";
import type { SetPlan } from "./jobs.ts";
import type { JobRunner, Plan, Row } from "./plan.ts";

/** A seed for each repeat. No two values of `--seed` share one. */
export const seedsOf = ({ seed, repeats }: Plan): number[] =>
  range(repeats).map((i) => new Random(seed).fork("repeat").fork(i).bits());

/** The settings that all sets of one repeat share. Its seed decides all of its randomness. */
export type RepeatPlan = Omit<SetPlan, "method">;

/** Measures once for each repeat, with new originals and calibration. Each row notes its repeat. */
export async function repeated<Measured extends Row>(
  runner: JobRunner,
  plan: Plan,
  measure: (runner: JobRunner, shared: RepeatPlan) => Promise<Measured[]>,
) {
  const { maxSteps, explanations: count, bounds: given } = plan;
  const inputs = seedsOf(plan).map((seed) => ({ seed, maxSteps }));
  const bounds = given
    ? inputs.map(() => given)
    : await runner.run("calibrating", "bounds", inputs);
  const rows: ({ repeat: number } & Measured)[] = [];
  for (const [i, input] of inputs.entries()) {
    const run: JobRunner["run"] = (stage, ...job) =>
      runner.run(`repeat ${i + 1}, ${stage}`, ...job);
    const measured = await measure({ run }, { ...input, count, bounds: bounds[i] });
    rows.push(...measured.map((row) => ({ repeat: i + 1, ...row })));
  }
  return { rows, bounds };
}

/** The items, in chunks of `size`. */
const inChunksOf = <T>(size: number, items: readonly T[]): T[][] =>
  range(items.length / size).map((i) => items.slice(i * size, (i + 1) * size));

const FOLDS = 5;

/** 4.2: the settings that do best in five-fold cross-validation, on the training rows alone. */
async function crossValidated(
  runner: JobRunner,
  stage: string,
  rows: readonly Example[],
  usual: ProxySettings,
  seed: number,
) {
  const shapes =
    usual.widths.length > 0 ? [usual.widths, usual.widths.map((width) => width / 2)] : [[]];
  const grid = shapes.flatMap((widths) =>
    [1 / 3, 1].flatMap((factor) =>
      [0.1, 1, 3].map((decay) => ({
        ...usual,
        widths,
        learningRate: factor * usual.learningRate,
        weightDecay: decay * usual.weightDecay,
      })),
    ),
  );
  const alsoAfter = [50, 100, 200];
  const folds = foldsOf(rows, FOLDS).map(lessonsOf);
  const proxyRuns = grid.flatMap((settings) =>
    folds.map((fold) => ({ ...fold, settings, seed, alsoAfter })),
  );
  const tried = inChunksOf(FOLDS, await runner.run(stage, "proxy", proxyRuns)).flatMap((runs, i) =>
    [...alsoAfter, usual.epochs].map((epochs, k) => ({
      settings: { ...grid[i], epochs },
      score: mean(runs.flatMap((scores) => TASKS.map((task) => scores[k][task]))),
    })),
  );
  return tried[argmax(tried.map(({ score }) => score))].settings;
}

/** The settings and the scores of a proxy that was fitted to one set. */
export interface FittedProxy {
  readonly settings: ProxySettings;
  readonly score: Informativeness;
  /** The score on that set's own test rows, which needs no transfer to other methods. */
  readonly own: Informativeness;
}

/**
 * Fits a proxy to each set's training rows, and tests all proxies on the pooled test rows of all sets
 * (4.2). One proxy for a set is enough, since its seed matters far less than its set.
 */
export async function fitProxies(
  runner: JobRunner,
  { crossValidate, seed }: Pick<Plan, "crossValidate" | "seed">,
  kind: keyof typeof PROXIES,
  sets: readonly (readonly Example[])[],
): Promise<FittedProxy[]> {
  const { test } = holdOut(sets.flat());
  const proxyRuns: ProxyRun[] = [];
  for (const [i, set] of sets.entries()) {
    const { train, test: held } = holdOut(set);
    const settings = crossValidate
      ? await crossValidated(runner, `tuning ${kind} proxy ${i + 1}`, train, PROXIES[kind], seed)
      : PROXIES[kind];
    const alsoOn = lessonsOf({ train, test: held }).test;
    proxyRuns.push({ ...lessonsOf({ train, test }), alsoOn, settings, seed });
  }
  const tested = await runner.run(`${kind} proxies`, "proxy", proxyRuns);
  return tested.map(([score, own], i) => ({ settings: proxyRuns[i].settings, score, own }));
}
