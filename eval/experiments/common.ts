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

/** What the sets of one repeat share. All that is random in the repeat comes from its seed. */
export type Draw = Omit<SetPlan, "method">;

/** Measures once for each repeat, with new originals and calibration. Each row notes its repeat. */
export async function repeated<Measured extends Row>(
  runner: JobRunner,
  plan: Plan,
  measure: (runner: JobRunner, draw: Draw) => Promise<Measured[]>,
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

/** The items, in runs of `size`. */
const inRunsOf = <T>(size: number, items: readonly T[]): T[][] =>
  range(items.length / size).map((i) => items.slice(i * size, (i + 1) * size));

const FOLDS = 5;

/** 4.2: the settings that do best in five-fold cross-validation, on the training layouts alone. */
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
    [1 / 3, 1].flatMap((rate) =>
      [0.1, 1, 3].map((decay) => ({
        ...usual,
        widths,
        learningRate: rate * usual.learningRate,
        weightDecay: decay * usual.weightDecay,
      })),
    ),
  );
  const alsoAfter = [50, 100, 200];
  const folds = foldsOf(rows, FOLDS).map(lessonsOf);
  const proxyRuns = grid.flatMap((settings) =>
    folds.map((fold) => ({ ...fold, settings, seed, alsoAfter })),
  );
  const tried = inRunsOf(FOLDS, await runner.run(stage, "proxy", proxyRuns)).flatMap((runs, i) =>
    [...alsoAfter, usual.epochs].map((epochs, k) => ({
      settings: { ...grid[i], epochs },
      score: mean(runs.flatMap((scores) => TASKS.map((task) => scores[k][task]))),
    })),
  );
  return tried[argmax(tried.map(({ score }) => score))].settings;
}

/** The score of the proxy that studied one set, and the settings that it had. */
export interface Studied {
  readonly settings: ProxySettings;
  readonly score: Informativeness;
  /** On the held-out layouts of that set alone, where nothing has to carry over to other methods. */
  readonly atHome: Informativeness;
}

/**
 * Trains a proxy on each set's training layouts, and tests them all on the same rows: those of the
 * held-out layouts in all the sets (4.2). One is enough, since its seed matters far less than its set.
 */
export async function study(
  runner: JobRunner,
  { crossValidate, seed }: Pick<Plan, "crossValidate" | "seed">,
  kind: keyof typeof PROXIES,
  sets: readonly (readonly Example[])[],
): Promise<Studied[]> {
  const { test } = holdOut(sets.flat());
  const proxyRuns: ProxyRun[] = [];
  for (const [i, set] of sets.entries()) {
    const { train, test: own } = holdOut(set);
    const settings = crossValidate
      ? await crossValidated(runner, `tuning ${kind} proxy ${i + 1}`, train, PROXIES[kind], seed)
      : PROXIES[kind];
    const alsoOn = lessonsOf({ train, test: own }).test;
    proxyRuns.push({ ...lessonsOf({ train, test }), alsoOn, settings, seed });
  }
  const tested = await runner.run(`${kind} proxies`, "proxy", proxyRuns);
  return tested.map(([score, atHome], i) => ({ settings: proxyRuns[i].settings, score, atHome }));
}
