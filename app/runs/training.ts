/** What all training commands share: a folder, checkpoints, resuming, and the models at the end. */
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { evaluate, evaluateByAnyTest, evaluateRandomPlay } from "../../eval/returns.ts";
import { part } from "../../lib/contracts.ts";
import { blame, InputError } from "../../lib/errors.ts";
import { writeModel } from "../../nn/model-file.ts";
import { guardingAsText, rankingAsText } from "../text/evaluation.ts";
import { failuresAsText } from "../text/play.ts";
import { type Trained, trainedAsText } from "../text/training.ts";
import { jsonLines } from "../load/files.ts";
import { DRAFT, progressFolder } from "./draft.ts";
import { MANIFEST } from "./manifest.ts";
import { digestOf } from "./digest.ts";
import { type CommandOutcome, reportFiles, writeOutcome } from "./output.ts";
import { CHECKPOINT, loadChecksummed, saveChecksummed } from "./checksummed.ts";
import type { AsyncWork } from "../threads/job.ts";
import { many } from "../text/words.ts";
import type { Used } from "../page/report/what-was-run.ts";
import type { Learner, LearnerOptions, RoundReport } from "../../eval/learners.ts";
import { loadGuardrails, usePolicy } from "../load/models.ts";
import { backendOf } from "../load/backend.ts";
import type { AnyWorld, Run } from "../run.ts";

const MILLISECONDS_BETWEEN_CHECKPOINTS = 30_000;

/** A saved policy plays the first so many episodes of `whyrl evaluate`. */
const TEST_EPISODES = 100;

const LEARNED: Record<string, string> = {
  airl: "a reward that AIRL learned from demonstrations",
  preferences: "a reward learned from comparisons",
};

/** What a checkpoint holds. */
interface Saved<State> {
  /** The run configuration. A run is resumed only under the same one. */
  readonly recipe: Record<string, unknown>;
  /** The digest of the world's module, if it has one. */
  readonly module?: string;
  /** Tells a `gym:` world's checkpoint from one of 0.1.0, which knew no action masks. */
  heedsMasks?: true;
  readonly curve: RoundReport[];
  readonly run: State;
}

/** Whether 0.1.0 began this paused run in a `gym:` world. It then goes on without masks. */
export function beganWithoutMasks(run: Run, out: string, seeds?: readonly number[]): boolean {
  const saved = (seeds?.map((seed) => `seed-${seed}`) ?? [""])
    .map((seed) => join(progressFolder(out), seed, CHECKPOINT))
    .filter((path) => existsSync(path))
    .map((path) => loadChecksummed(run, path) as Partial<Saved<unknown>>);
  const isGym = String(saved[0]?.recipe?.world).startsWith("gym:");
  return isGym && !saved.some(({ heedsMasks }) => heedsMasks);
}

/** The options of `whyrl train`, for one seed. */
export interface TrainOptions extends Omit<LearnerOptions, "backend" | "guardrails"> {
  readonly env?: string;
  readonly guard?: string;
  readonly out: string;
  /** The folder that has the manifest, if the run is one of several seeds. */
  readonly within?: string;
  readonly resume?: boolean;
  readonly force?: boolean;
}

/**
 * Trains to the end, with a checkpoint every half minute and on being stopped. `inputs` joins the
 * run configuration, and names what the learner learns from. A `patched` reward brings a sentence and files.
 */
export async function* training<State, A>(
  run: Run,
  world: AnyWorld,
  options: TrainOptions,
  given: {
    learner: (options: LearnerOptions) => Learner<unknown, State, A>;
    inputs: object;
    /** The reward that PPO is given, unless that is what the world's steps pay. */
    otherReward?: string;
    models?: Pick<Used, "reward" | "expert">;
    patched?: { readonly sentence: string; readonly files: Record<string, string> };
  },
): AsyncWork<CommandOutcome> {
  const { out, within, resume, force, guard, encoder, preset } = options;
  const guardrails = guard === undefined ? [] : loadGuardrails(run, guard, world);
  const learner = blame(encoder === undefined ? `--preset ${preset}` : "--encoder", () =>
    given.learner({ ...options, guardrails, backend: backendOf(run) }),
  );
  const configuration = { ...learner.configuration, ...given.inputs };
  const [folder, seed] = within ? [within, basename(out)] : [out, ""];
  const progress = join(progressFolder(folder), seed);
  const checkpoint = join(progress, CHECKPOINT);
  const module = world.digest;
  const saved: Saved<State> =
    resume && existsSync(checkpoint)
      ? (loadChecksummed(run, checkpoint, configuration) as unknown as Saved<State>)
      : { recipe: configuration, module, curve: [], run: learner.start() };
  if (saved.module !== undefined && saved.module !== module && !force)
    throw new InputError(
      `${checkpoint}: the world's module has changed since; --force goes on, but the run may then not verify`,
    );
  if (world.source.startsWith("gym:") && !run.ignoresMasks) saved.heedsMasks = true;
  const began = Date.now();
  const doneBefore = saved.curve.at(-1)?.done ?? 0;
  // The first round shows that the inputs work, and its checkpoint that the folder can be written.
  let lastSaved = -Infinity;
  for (const report of learner.train(saved.run)) {
    saved.curve.push(report);
    let stopped = true;
    try {
      yield report;
      stopped = false;
    } finally {
      if (stopped || Date.now() - lastSaved > MILLISECONDS_BETWEEN_CHECKPOINTS) {
        saveChecksummed(run, checkpoint, saved);
        lastSaved = Date.now();
      }
    }
  }
  // Where no mask played a part, a finished run's checkpoint is the same in every version.
  if (!world.environment.actionMask) delete saved.heedsMasks;
  saveChecksummed(run, checkpoint, saved);
  const seconds = (Date.now() - began) / 1000;

  const learned = learner.models(saved.run);
  // The curve lags behind the saved policy, and includes exploration, so that policy is played.
  const policy = usePolicy(run, { path: "the policy", model: learned.policy }, world);
  const trial = { count: TEST_EPISODES, seed: options.seed };
  const test = (given.patched ? evaluateByAnyTest : evaluate)(world, policy, trial);
  const evaluation = yield* part(198, 200, test);
  // Random play is held to any test of success that the policy was.
  const late = Number.isNaN(evaluation.successRate) ? undefined : world.lateTest?.failure;
  const judged = { environment: world.environment, failure: world.failure ?? late };
  const random = yield* part(199, 200, evaluateRandomPlay(judged, trial));
  const models = Object.entries(learned).map(
    ([name, model]) => [`${name}.safetensors`, writeModel(model)] as const,
  );
  const last = saved.curve[saved.curve.length - 1];
  const digests = Object.fromEntries(models.map(([name, bytes]) => [name, digestOf(bytes)]));
  const ranking = learner.ranking?.(saved.run);
  const endsEarly = evaluation.meanLength < world.environment.horizon;
  const trained: Trained = {
    algorithm: configuration.algorithm,
    seed: options.seed,
    curve: saved.curve,
    askedSteps: Number(configuration.steps),
    usualSteps: Number(given.learner({ ...options, steps: undefined }).configuration.steps),
    otherReward: learned.reward ? LEARNED[configuration.algorithm] : given.otherReward,
    evaluation,
    random,
  };
  const findings = [
    ...(Number.isNaN(evaluation.successRate)
      ? ["The world reported no success, and may have no test of it."]
      : []),
    ...(ranking ? rankingAsText(learned.reward!, ranking, endsEarly) : []),
    ...(guardrails.length > 0 ? guardingAsText(last.interventions, last.overruled) : []),
  ];
  const used = { ...given.models, world, seed: options.seed };
  const report = await reportFiles(run, options, used, async () =>
    (await import("../page/report/train.ts")).trainReport(trained, world, findings),
  );
  const outcome = {
    result: { ...configuration, last, ...(ranking && { ranking }), evaluation, models: digests },
    remarks: { out, seconds },
    text: [
      `Trained for ${many(last.done - doneBefore)} steps in ${seconds.toFixed(0)} s.`,
      ...trainedAsText(trained),
      ...(given.patched ? [given.patched.sentence] : []),
      ...findings,
      `Failed episodes in all of training: ${failuresAsText(last.failures)}.`,
      ...models.map(([name]) => `Wrote ${join(out, name)}`),
    ],
    files: report,
    trainedOn: { ...given.models, source: world.source },
    trained,
  };
  // A seed's models need not wait for the other seeds, unless they replace a finished run's.
  const isKeptAtOnce = within && !existsSync(join(within, MANIFEST));
  writeOutcome(run, isKeptAtOnce ? progress : join(folder, DRAFT, seed), {
    ...outcome,
    files: {
      ...report,
      ...given.patched?.files,
      ...Object.fromEntries(models),
      "curve.jsonl": jsonLines(saved.curve),
    },
  });
  return outcome;
}
