/** Finds a world by its name: one of ours, a user's module, or an environment of Gymnasium. */
import { checksOf } from "../../env/custom/checks.ts";
import { withSpotChecks } from "../../env/custom/spot-checks.ts";
import { trusted } from "../../env/custom/trusted.ts";
import { boatRace, cartPole, emergency, lava } from "../../env/index.ts";
import type { World } from "../../lib/contracts.ts";
import { FailedCheck, InputError } from "../../lib/errors.ts";
import { FROM_ZERO, gymWorld } from "../gym/world.ts";
import { noteWorld } from "../runs/provenance.ts";

/** A world whose states the commands pass along without looking inside. */
export interface AnyWorld extends World<unknown> {
  /** What `--env` calls it, and so how another thread finds it. */
  readonly source: string;
  /** Of a user's module, so that work is not resumed in a world that has changed. */
  readonly digest?: string;
  /** A user's module without its spot checks, so that the checks beforehand can name a fault. */
  readonly unwatched?: World<unknown>;
}

const OURS = ([emergency, lava, cartPole, boatRace] as World<unknown>[]).map((world): AnyWorld => ({
  ...world,
  source: world.name,
}));

/** The names of our own worlds. */
export const WORLD_NAMES = OURS.map(({ name }) => name);

/** Users' worlds, by their source. No model file can name one that is code of its own choosing. */
const opened = new Map<string, AnyWorld>();

/** An id that Gymnasium has registered, with no module to import and no arguments. */
const PLAIN_GYM = /^gym:\w[\w-]*$/;

/** Loads what `--env` names, unless it is one of ours. Each thread does so before its work. */
export async function openWorld(source: string | undefined): Promise<void> {
  if (source === undefined || !/^gym:|[./\\]/.test(source)) return;
  noteWorld(source);
  // Python spot-checks its own steps, which takes no trip over the bridge.
  if (source.startsWith("gym:")) opened.set(source, gymWorld(source));
  else {
    const { importWorld } = await import("./world-module.ts");
    const unwatched = await importWorld(source);
    opened.set(source, { ...unwatched, ...withSpotChecks(unwatched, `${source}: `), unwatched });
  }
}

/** The sources of the worlds that this thread has opened. */
export const openedWorlds = (): string[] => [...opened.keys()];

/** Opened worlds that were started again for a model whose actions count from 0. */
const renumbered = new Map<string, AnyWorld>();

/** The world of this name. It has not had the checks beforehand. */
export function worldNamed(source: string): AnyWorld {
  if (!opened.has(source) && opened.has(source.replace(FROM_ZERO, "")))
    return renumbered.get(source) ?? renumbered.set(source, gymWorld(source)).get(source)!;
  const world = opened.get(source) ?? OURS.find(({ name }) => name === source.toLowerCase());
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
    noteWorld(trainedIn);
    if (!opened.has(trainedIn)) opened.set(trainedIn, gymWorld(trainedIn));
  }
  const fromZero = files.some((file) => file?.model.world?.includes(FROM_ZERO));
  if (fromZero && source?.startsWith("gym:") && !source.includes(FROM_ZERO)) source += FROM_ZERO;
  const world = worldNamed(source ?? trainedIn ?? usual);
  const checks = OURS.includes(world) ? [] : checksOf(world.unwatched ?? world);
  const failed = checks.find(({ fault }) => fault);
  if (failed) throw new FailedCheck(`${world.source}: ${failed.fault}`);
  return trusted(world);
}
