/** What all training commands share: a folder, checkpoints, resuming, and the models at the end. */

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import type { Evaluation } from "../../eval/returns.ts";
import { part, type Progress, type Work } from "../../lib/contracts.ts";
import { InputError } from "../../lib/errors.ts";
import { writeModel } from "../../nn/model-file.ts";
import type { Model } from "../../nn/model.ts";
import type { EpisodeStatistics } from "../../nn/rl/experience.ts";
import { guardingAsText, savedPolicyAsText } from "../text/evaluation.ts";
import { jsonLines } from "../load/files.ts";
import { DRAFT, progressFolder } from "./draft.ts";
import { MANIFEST } from "./manifest.ts";
import { digestOf } from "./digest.ts";
import { type CommandOutcome, REPORT, writeOutcome } from "./output.ts";
import { loadSealed, saveSealed } from "./checksummed.ts";
import { many, printable } from "../text/words.ts";
import { worldNamed } from "../load/worlds.ts";
import type { CommonOptions } from "../commands/options.ts";
import { pageOf } from "../page/report/document.ts";
import { trainReport } from "../page/report/train.ts";

export const CHECKPOINT = "checkpoint.safetensors";
const MILLISECONDS_BETWEEN_CHECKPOINTS = 30_000;

/** What a learner says after each round. */
export type RoundReport = Progress & EpisodeStatistics;

/** One algorithm, set up for one world. */
export interface Learner<Run extends object> {
  /** All that decides the result. A run is resumed only under the same recipe. */
  readonly recipe: { algorithm: string; world: string } & Record<string, unknown>;
  readonly start: () => Run;
  readonly train: (run: Run) => Work<void, RoundReport>;
  /** What the run has learned, by the names of the files. */
  readonly models: (run: Run) => Record<string, Model>;
  /** Plays the policy that is saved. The curve lags behind it, and includes exploration. */
  readonly evaluate: (policy: Model) => Work<Evaluation>;
}

/** A run, with the report of each round so far. */
interface Saved<Run> {
  readonly recipe: Record<string, unknown>;
  /** The digest of the world's module, if it has one. */
  readonly module?: string;
  readonly curve: RoundReport[];
  readonly run: Run;
}

/** The folder of one run, and whether to go on from its checkpoint. */
export interface Place {
  readonly out: string;
  /** The folder that has the manifest, if the run is one of several seeds. */
  readonly within?: string;
  readonly resume?: boolean;
  readonly force?: boolean;
}

/** Trains to the end, with a checkpoint every half minute and on being stopped. */
export function* training<Run extends object>(
  { out, within, resume, force, env }: Place & Pick<CommonOptions, "env">,
  learner: Learner<Run>,
): Work<CommandOutcome> {
  const { recipe } = learner;
  const [folder, seed] = within ? [within, basename(out)] : [out, ""];
  const progress = join(progressFolder(folder), seed);
  const checkpoint = join(progress, CHECKPOINT);
  const world = env === undefined ? undefined : worldNamed(env);
  const module = world?.digest;
  const saved: Saved<Run> =
    resume && existsSync(checkpoint)
      ? (loadSealed(checkpoint, recipe) as unknown as Saved<Run>)
      : { recipe, module, curve: [], run: learner.start() };
  if (saved.module !== undefined && saved.module !== module && !force)
    throw new InputError(
      `${checkpoint}: the world's module has changed since; --force goes on, but the run may then not verify`,
    );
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
        saveSealed(checkpoint, saved);
        lastSaved = Date.now();
      }
    }
  }
  saveSealed(checkpoint, saved);
  const seconds = (Date.now() - began) / 1000;

  const learned = learner.models(saved.run);
  const evaluation = yield* part(99, 100, learner.evaluate(learned.policy));
  const models = Object.entries(learned).map(
    ([name, model]) => [`${name}.safetensors`, writeModel(model)] as const,
  );
  const last = saved.curve[saved.curve.length - 1];
  const failures = Object.entries(last.failures).map(([kind, count]) => `${kind} ${count}`);
  const digests = Object.fromEntries(models.map(([name, bytes]) => [name, digestOf(bytes)]));
  const findings = [
    savedPolicyAsText(evaluation),
    `Failed episodes in all of training: ${failures.join(", ") || "none"}.`,
    ...(recipe.guard ? guardingAsText(last.interventions, last.overruled) : []),
  ];
  const report = {
    [REPORT]: pageOf({
      ...trainReport(recipe, saved.curve, findings),
      world: world?.source ?? recipe.world,
    }),
  };
  const outcome = {
    result: { ...recipe, last, evaluation, models: digests },
    remarks: { out, seconds },
    text: [
      `Trained for ${many(last.done - doneBefore)} steps in ${seconds.toFixed(0)} s.`,
      ...findings,
      ...models.map(([name]) => `Wrote ${printable(join(out, name))}`),
    ],
    files: report,
  };
  // A seed's models need not wait for the other seeds, unless they replace a finished run's.
  const isKeptAtOnce = within && !existsSync(join(within, MANIFEST));
  writeOutcome(isKeptAtOnce ? progress : join(folder, DRAFT, seed), {
    ...outcome,
    files: { ...report, ...Object.fromEntries(models), "curve.jsonl": jsonLines(saved.curve) },
  });
  return outcome;
}
