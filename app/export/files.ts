/** The files in which a patch goes home with its user. */
import type { Patch } from "../../eval/repair/patch.ts";
import type { Action, World } from "../../lib/contracts.ts";
import { trueReward } from "../../lib/rollout.ts";
import { isNamedReward } from "../gym/info.ts";
import { patchToPython } from "./python.ts";
import { patchToTypeScript } from "./typescript.ts";

/** A patch of `reward` as code, if there is a patch and a folder. `options.reward` may name that reward. */
export function patchFiles(
  options: { readonly out?: string; readonly reward?: string },
  subject: { world: World<unknown, Action>; reward: { readonly about?: string }; patch?: Patch },
): Record<string, string> {
  const { world, reward, patch } = subject;
  if (!patch || options.out === undefined) return {};
  const { about = "the given reward" } = reward;
  const named = isNamedReward(options.reward ?? "") ? options.reward : undefined;
  const name = reward === trueReward() ? "true" : named;
  return {
    "patch.ts": patchToTypeScript(world, patch, about),
    "patch.py": patchToPython(world, patch, { about, name }),
  };
}
