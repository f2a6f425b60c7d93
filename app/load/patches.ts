/** Reads the patch that `--patch` names. */
import { parsePatch, type Patch } from "../../eval/repair/patch.ts";
import { patchedReward } from "../../eval/repair/patched.ts";
import type { Action, RewardModel } from "../../lib/contracts.ts";
import { blame, InputError } from "../../lib/errors.ts";
import { quoted } from "../../rules/print.ts";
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

const MADE_FOR = /^# Made for the reward (".*")/m;

const aboutOf = ({ about = "the given reward" }) => quoted(about);

/** A patch's text, with a comment that says which reward it is for, if `--reward` gave its `name`. */
export const withItsReward = (text: string, reward: { about?: string }, name?: string): string =>
  name === undefined
    ? text
    : text.replace("\n", () => `\n# Made for the reward ${aboutOf(reward)}\n`);

/**
 * A file's patch for a reward, and the world with each `info.KEY` that the patch names. `name` is
 * what `--reward` says: without it, a patch that was made for another reward is refused.
 */
export function usePatch(
  { path, text }: PatchFile,
  given: AnyWorld,
  reward: RewardModel<unknown, Action>,
  name?: string,
): { world: AnyWorld; patch: Patch } {
  return blame(path, () => {
    const madeFor = MADE_FOR.exec(text)?.[1] ?? aboutOf(reward);
    if (name === undefined && madeFor !== aboutOf(reward))
      throw new InputError(`it was made for the reward ${madeFor}; name a reward with --reward`);
    const world = text
      .split(/\r\n?|\n/)
      .reduce((known, line, i) => blame(`line ${i + 1}`, () => withInfoIn(known, line)), given);
    const patch = parsePatch(text, world);
    // If it does not fit the reward, that is said now, with the file's name.
    patchedReward(world, patch, reward);
    return { world, patch };
  });
}
