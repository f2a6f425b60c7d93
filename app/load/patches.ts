/** Reads the patch that `--patch` names. */
import { parsePatch, type Patch } from "../../eval/repair/patch.ts";
import { patchedReward } from "../../eval/repair/patched.ts";
import type { Action, RewardModel } from "../../lib/contracts.ts";
import { blame } from "../../lib/errors.ts";
import { withInfoIn } from "../gym/info.ts";
import type { AnyWorld, Run } from "../run.ts";
import { readText } from "./files.ts";

/** A patch before it is parsed, as plain data that any thread can put to use. */
export interface PatchFile {
  readonly path: string;
  readonly text: string;
}

/** The file that an option names, if it is given. */
export const loadGivenPatch = (run: Run, path: string | undefined): PatchFile | undefined =>
  path === undefined ? undefined : { path, text: blame(path, () => readText(run, path)) };

/** A file's patch for a reward, and the world with each `info.KEY` that the patch names. */
export function usePatch(
  { path, text }: PatchFile,
  given: AnyWorld,
  reward: RewardModel<unknown, Action>,
): { world: AnyWorld; patch: Patch } {
  return blame(path, () => {
    const world = text
      .split(/\r\n?|\n/)
      .reduce((known, line, i) => blame(`line ${i + 1}`, () => withInfoIn(known, line)), given);
    const patch = parsePatch(text, world);
    // If it does not fit the reward, that is said now, with the file's name.
    patchedReward(world, patch, reward);
    return { world, patch };
  });
}
