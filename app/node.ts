/** `whyrl/node`: what needs a file system. These are the commands' own functions, each with a new run. */
import { join } from "node:path";
import * as v from "valibot";
import type { Log } from "../eval/summary/log.ts";
import type { Policy, RewardModel, Trajectory, World } from "../lib/contracts.ts";
import { InputError } from "../lib/errors.ts";
import { check, wholeNumber } from "../lib/schema.ts";
import { readEpisodes } from "./load/episodes.ts";
import { readBytes, readResult } from "./load/files.ts";
import * as models from "./load/models.ts";
import { chooseWorld, openWorld } from "./load/worlds.ts";
import { type LogOptions, readLogs } from "../eval/logs/parse/read.ts";
import { type AnyWorld, newProvenance, newRun } from "./run.ts";
import { FROM_LIBRARY, type Manifest } from "./runs/manifest.ts";
import { claimFolder, type CommandOutcome, saveOutcome } from "./runs/output.ts";
import { openFolder } from "./runs/verify/rerun.ts";
import { type Verification, verify } from "./runs/verify/verify.ts";

export type { AnyWorld, Manifest, Verification };

/** A world, named as for `--env`: one of whyrl's, `./FILE.mjs` or `gym:ID`. It has passed its checks. */
export async function loadWorld(name: string): Promise<AnyWorld> {
  const run = newRun();
  await openWorld(run, name);
  return chooseWorld(run, name, []);
}

/** A world that was imported or defined, and not loaded, goes by its name. */
const named = <S, A = number>(world: World<S, A>) =>
  ({ source: world.name, ...world }) as unknown as AnyWorld;

/** The policy in a model file, as for `--policy`. With no file: the shipped one, or else the world's. */
export function loadPolicy<S, A = number>(world: World<S, A>, file?: string): Policy<S, A> {
  const run = newRun();
  const found = models.givenOrShipped(run, models.loadGiven(run, file), named(world), "policy");
  return models.usePolicy(run, found, named(world)) as unknown as Policy<S, A>;
}

/** A reward, named as for `--reward`. With no name: the shipped one, or else the world's. */
export function loadReward<S, A = number>(world: World<S, A>, name?: string): RewardModel<S, A> {
  const run = newRun();
  const file =
    name === undefined
      ? models.loadShipped(run, named(world), "reward")
      : models.loadGivenReward(run, name);
  return models.chooseReward(run, named(world), file, name) as RewardModel<S, A>;
}

/** The episodes in a JSON Lines file, each replayed in the world. */
export const loadEpisodes = <S, A = number>(world: World<S, A>, file: string): Trajectory<S, A>[] =>
  readEpisodes(newRun(), file, world);

/** A CSV, TSV or JSON Lines log, and any `test` log, as `summariseLog` takes them. */
export const loadLog = (
  file: string,
  options: LogOptions & { readonly test?: string } = {},
): { log: Log; test?: Log } => readLogs(file, (path) => readBytes(newRun(), path), options).logs;

/**
 * Writes a workflow's result, without its `artifacts`, and any further `files` into a folder with a
 * manifest. `force` replaces what an earlier call wrote there, and nothing else.
 */
export function writeRun(
  folder: string,
  found: object,
  { files = {}, force }: Pick<CommandOutcome, "files"> & { readonly force?: boolean } = {},
): void {
  for (const name of Object.keys(files))
    if (!/^\w[\w.-]*$/.test(name) || /^(manifest|result)\.json$|\.partial$/i.test(name))
      throw new InputError(`a run's file cannot be named "${name}"`);
  const { artifacts: _, ...result } = found as Record<string, unknown>;
  const seed = v.is(wholeNumber(0), result.seed) ? result.seed : 0;
  const invocation = { command: FROM_LIBRARY, arguments: [], options: [], seed };
  const run = newRun({ provenance: newProvenance(), invocation });
  try {
    claimFolder(run, { out: folder, force });
    saveOutcome(run, folder, { result, files, text: [] });
  } finally {
    run.unlock?.();
  }
}

/** A folder's manifest and `result.json`. Throws `FailedCheck` if any file differs from its digest. */
export function readRun(folder: string): { manifest: Manifest; result: Record<string, unknown> } {
  const { manifest } = openFolder(folder);
  if (!manifest.results.some(({ name }) => name === "result.json"))
    throw new InputError("the manifest lists no result.json");
  const path = join(folder, "result.json");
  return { manifest, result: readResult(newRun(), path, (json) => check(v.looseObject({}), json)) };
}

/** Does what `whyrl verify` does, with the same options. Throws `FailedCheck` at the first difference. */
export const verifyRun = (
  folder: string,
  options: {
    quick?: boolean;
    env?: string;
    reward?: string;
    against?: string;
    backend?: "plain" | "simd";
    threads?: number;
  } = {},
): Promise<Verification> => verify(folder, options);
