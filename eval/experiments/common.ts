/** Steps that several experiments share. */
import { argmax, mean, range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { PROXIES, type ProxySettings } from "../../nn/proxy.ts";
import { type Example, foldsOf, holdOut, lessonsOf } from "../feature-table.ts";
import { type Informativeness, TASKS } from "../informativeness.ts";
import { bootstrap, type Estimate } from "../estimates.ts";
import type { SetPlan } from "./jobs.ts";
import type { Lab, Plan } from "./lab.ts";

/** What all the sets of an experiment share, with the bounds calibrated if need be. */
export async function setPlanOf(lab: Lab, plan: Plan): Promise<Omit<SetPlan, "method">> {
  const { seed, maxSteps, explanations: count } = plan;
  const bounds = plan.bounds ?? (await lab.run("calibrating", "bounds", [{ seed, maxSteps }]))[0];
  return { seed, maxSteps, count, bounds };
}

/** A mean, with its 95% interval. */
export const meanWithInterval = (values: readonly number[], { seed }: Plan): Estimate =>
  bootstrap(values, mean, new Random(seed).fork("bootstrap"));

/** The items, in runs of `size`. */
const inRunsOf = <T>(size: number, items: readonly T[]): T[][] =>
  range(items.length / size).map((i) => items.slice(i * size, (i + 1) * size));

const FOLDS = 5;

/** 4.2: the settings that do best in five-fold cross-validation, on the training layouts alone. */
async function crossValidated(
  lab: Lab,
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
  const courses = grid.flatMap((settings) =>
    folds.map((fold) => ({ ...fold, settings, seed, alsoAfter })),
  );
  const tried = inRunsOf(FOLDS, await lab.run(stage, "proxy", courses)).flatMap((runs, i) =>
    [...alsoAfter, usual.epochs].map((epochs, k) => ({
      settings: { ...grid[i], epochs },
      score: mean(runs.flatMap((scores) => TASKS.map((task) => scores[k][task]))),
    })),
  );
  return tried[argmax(tried.map(({ score }) => score))].settings;
}

/** The scores of the proxies that studied one set, and the settings that they had. */
export interface Studied {
  readonly settings: ProxySettings;
  readonly scores: Informativeness[];
  /** On the held-out layouts of that set alone, where nothing has to carry over to other methods. */
  readonly atHome: Informativeness[];
}

/**
 * Trains proxies on each set's training layouts, and tests them all on the same rows: those of the
 * held-out layouts in all the sets (4.2).
 */
export async function study(
  lab: Lab,
  plan: Plan,
  kind: keyof typeof PROXIES,
  sets: readonly (readonly Example[])[],
): Promise<Studied[]> {
  const { test } = holdOut(sets.flat());
  const results: Studied[] = [];
  for (const [i, set] of sets.entries()) {
    const stage = `${kind} proxies, set ${i + 1} of ${sets.length}`;
    const { train, test: own } = holdOut(set);
    const settings = plan.crossValidate
      ? await crossValidated(lab, `tuning ${stage}`, train, PROXIES[kind], plan.seed)
      : PROXIES[kind];
    const lessons = { ...lessonsOf({ train, test }), alsoOn: lessonsOf({ train, test: own }).test };
    const courses = range(plan.proxies).map((k) => ({
      ...lessons,
      settings,
      seed: new Random(plan.seed).fork(k).bits(),
    }));
    const tested = await lab.run(stage, "proxy", courses);
    const [scores, atHome] = [0, 1].map((k) => tested.map((both) => both[k]));
    results.push({ settings, scores, atHome });
  }
  return results;
}

/**
 * The control: proxies that study the first set's training rows with one another's rewards. One
 * shuffle can agree with the reward by chance, so each proxy gets its own, and there are more.
 */
export async function studyShuffled(
  lab: Lab,
  plan: Plan,
  settings: ProxySettings,
  sets: readonly (readonly Example[])[],
): Promise<Informativeness[]> {
  const [{ train }, { test }] = [holdOut(sets[0]), holdOut(sets.flat())];
  const courses = range(3 * plan.proxies).map((k) => {
    const random = new Random(plan.seed).fork("control").fork(k);
    const others = random.shuffled(train);
    const shuffled = train.map((example, i) => ({ ...example, rewards: others[i].rewards }));
    return { ...lessonsOf({ train: shuffled, test }), settings, seed: random.bits() };
  });
  return (
    await lab.run(`control of ${settings.widths.length + 1} layers`, "proxy", courses)
  ).flat();
}
