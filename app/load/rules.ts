/** Reads a file of rules, as text or as JSON. */
import { extname } from "node:path";
import * as v from "valibot";
import { blame } from "../../lib/errors.ts";
import { rulesFromJson } from "../../rules/json.ts";
import { parseRules } from "../../rules/parse.ts";
import { printRules } from "../../rules/print.ts";
import type { RuleSet } from "../../rules/rule-set.ts";
import type { Vocabulary } from "../../rules/statement.ts";
import type { Run } from "../run.ts";
import { parseLimited, readJson, readText } from "./files.ts";

const isJson = (path: string) => extname(path).toLowerCase() === ".json";

/** Whether a policy's file holds rules, and no model. A model's description is JSON too. */
export const holdsRules = (run: Run, path: string): boolean =>
  isJson(path) && !path.endsWith(".recorded.json")
    ? readJson(run, path, (json) => v.is(v.object({ format: v.literal("whyrl.rules") }), json))
    : /\.(txt|rules)$/i.test(path);

/** Rules in JSON are printed and parsed, so that their names are checked as those in text are. */
export function loadRules(run: Run, path: string, vocabulary: Vocabulary): RuleSet {
  return blame(path, () => {
    const text = readText(run, path);
    return parseRules(
      isJson(path) ? printRules(rulesFromJson(parseLimited(text))) : text,
      vocabulary,
    );
  });
}
