/** The files in which patches, rules and guardrails go home with their user. */
import type { Patch } from "../../eval/repair/patch.ts";
import type { Action, World } from "../../lib/contracts.ts";
import { trueReward } from "../../lib/rollout.ts";
import type { Guardrail } from "../../rules/guardrails.ts";
import { rulesToJson } from "../../rules/json.ts";
import { printRules } from "../../rules/print.ts";
import type { RuleSet } from "../../rules/rule-set.ts";
import { rulesToTypeScript } from "../../rules/typescript.ts";
import { isNamedReward } from "../gym/info.ts";
import { guardrailsToPython } from "./python-guardrails.ts";
import { rulesToPython } from "./python-rules.ts";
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

/** Rules in their four forms. Given the world that they play in, `rules.py` can play there too. */
export const rulesAsFiles = (
  rules: RuleSet,
  world?: World<unknown, Action>,
): Record<string, string> => ({
  "rules.txt": printRules(rules),
  "rules.json": `${JSON.stringify(rulesToJson(rules))}\n`,
  "rules.ts": rulesToTypeScript(rules),
  "rules.py": rulesToPython(rules, world),
});

/** Guardrails as code. */
export const guardrailFiles = (
  guardrails: readonly Guardrail[],
  world: World<unknown, Action>,
) => ({
  "guardrails.py": guardrailsToPython(guardrails, world),
});
