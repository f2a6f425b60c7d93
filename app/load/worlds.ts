/** Finds a world by its name: one of ours, a user's module, or an environment of Gymnasium. */
import { checksOf } from "../../env/custom/checks.ts";
import { withSpotChecks } from "../../env/custom/spot-checks.ts";
import { trusted } from "../../env/custom/trusted.ts";
import { boatRace, cartPole, emergency, lava, pendulum } from "../../env/index.ts";
import type { Action, World } from "../../lib/contracts.ts";
import { blame, FailedCheck, InputError } from "../../lib/errors.ts";
import { FROM_ZERO, gymWorld } from "../gym/world.ts";
import { type AnyWorld, recordWorld, type Run } from "../run.ts";
import { readBytes, readUnrecorded } from "./files.ts";
import { digestOf } from "../runs/digest.ts";

const OURS = ([emergency, lava, cartPole, boatRace, pendulum] as World<unknown, Action>[]).map(
  (world): AnyWorld => ({
    ...world,
    source: world.name,
  }),
);

/** The names of our own worlds. */
export const WORLD_NAMES = OURS.map(({ name }) => name);

/** An id with no module to import and no arguments for it. A model file may open no other world. */
const PLAIN_GYM = /^gym:\w[\w-]*(,frame_stack=\d+)?$/;

/** Loads what `--env` names, unless it is one of ours. Each thread does so before its work. */
export async function openWorld(run: Run, source: string | undefined): Promise<void> {
  if (source === undefined || !/^gym:|[./\\]/.test(source)) return;
  recordWorld(run, source);
  // Python spot-checks its own steps, which takes no trip over the bridge.
  if (source.startsWith("gym:")) return void run.worlds.set(source, gymWorld(source, run));
  // In a rerun, the module is the file that the user named, not the folder's copy.
  const bytes = blame(source, () =>
    run.sandbox ? readUnrecorded(source) : readBytes(run, source),
  );
  const unwatched = await (await import("./world-module.ts")).importWorld(source, run.timesOut);
  const world = { ...unwatched, ...withSpotChecks(unwatched, `${source}: `) };
  run.worlds.set(source, { ...world, source, digest: digestOf(bytes), unwatched });
}

/** The world of this name, before any checks. */
export function worldNamed(run: Run, source: string): AnyWorld {
  const { worlds } = run;
  // An open world is started again for a model whose actions count from 0.
  if (!worlds.has(source) && worlds.has(source.replace(FROM_ZERO, "")))
    worlds.set(source, gymWorld(source, run));
  const world = worlds.get(source) ?? OURS.find(({ name }) => name === source.toLowerCase());
  if (world) return world;
  throw new InputError(
    `unknown world "${source}"; --env takes ${WORLD_NAMES.join(", ")}, ./FILE.mjs or gym:ID`,
  );
}

/**
 * The world that is named; else the one that a given model was trained in; else the usual one. A
 * user's world must pass its checks: one that branches wrongly would still give plausible results.
 */
export function chooseWorld(
  run: Run,
  source: string | undefined,
  files: readonly ({ readonly model: { readonly world?: string } } | undefined)[],
  usual = emergency.name,
): AnyWorld {
  const trainedIn = files.map((file) => file?.model.world).find(Boolean);
  if (source === undefined && trainedIn !== undefined && !WORLD_NAMES.includes(trainedIn)) {
    if (!PLAIN_GYM.test(trainedIn))
      throw new InputError(
        `the model was made for the world "${trainedIn}"; name that world with --env`,
      );
    recordWorld(run, trainedIn);
    if (!run.worlds.has(trainedIn)) run.worlds.set(trainedIn, gymWorld(trainedIn, run));
  }
  const fromZero = files.some((file) => file?.model.world?.includes(FROM_ZERO));
  if (fromZero && source?.startsWith("gym:") && !source.includes(FROM_ZERO)) source += FROM_ZERO;
  const world = worldNamed(run, source ?? trainedIn ?? usual);
  // Only a module is checked here: Python has tried its own environment.
  const checks = world.unwatched ? checksOf(world.unwatched) : [];
  const failed = checks.find(({ fault }) => fault);
  if (failed) throw new FailedCheck(`${world.source}: ${failed.fault}`);
  return trusted(world);
}
