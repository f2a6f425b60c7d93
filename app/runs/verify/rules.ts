/** Scores a folder's rules again, and rechecks each stage's objective and bound. */
import * as v from "valibot";
import { recheck } from "../../../eval/recheck.ts";
import { loggedDecisions } from "../../../eval/summary/log.ts";
import { playedDecisions } from "../../../eval/summary/policy.ts";
import { scoreRules } from "../../../eval/summary/rules.ts";
import { FailedCheck } from "../../../lib/errors.ts";
import { check, finiteNumber } from "../../../lib/schema.ts";
import { rulesFromJson } from "../../../rules/json.ts";
import { rowsOfStage } from "../../../rules/stages.ts";
import { selectRows } from "../../../rules/table.ts";
import { CERTIFICATES, certificatesFromJson } from "../../../eval/summary/certificates.ts";
import { loadSummarised, type RulesCommand } from "../../commands/rules.ts";
import { readResult, readText } from "../../load/files.ts";
import { logsInCopy } from "../log-copy.ts";
import { withProgress } from "../../text/progress.ts";
import { rulesAsFiles } from "../../text/rules.ts";
import { asJson, type Checks, demandSame, failing } from "./difference.ts";
import { rolesByName } from "./roles-0.1.ts";
import type { Run } from "../../run.ts";

const claims = v.array(
  v.object({
    objective: finiteNumber(),
    lowerBound: finiteNumber(),
    optimal: v.boolean(),
    whyEmpty: v.optional(v.string()),
  }),
);

async function played(run: Run, options: RulesCommand) {
  const { world, policy } = loadSummarised(run, options);
  return (await withProgress("playing", playedDecisions(world, policy, options))).split;
}

function logged(run: Run, path: string, options: RulesCommand, listsFeatures: boolean) {
  const { logs, roles } = logsInCopy(run, path, options);
  const chooseRoles = listsFeatures ? undefined : rolesByName;
  return loggedDecisions(logs, { ...roles, seed: options.seed }, chooseRoles);
}

/** The quick check of `rules`. Without a log, the policy plays its episodes again. */
export async function checkRules(
  run: Run,
  options: RulesCommand,
  [log]: string[],
): Promise<Checks> {
  const stored = readResult(run, "result.json", (json) => check(v.looseObject({}), json));
  const split =
    log === undefined
      ? await played(run, options)
      : logged(run, log, options, "features" in stored);
  const rules = readResult(run, "rules.json", rulesFromJson);
  const learned = options.rules === undefined;
  const claimed = learned ? failing("result.json", () => check(claims, stored.stages)) : [];
  const certificates = learned ? readResult(run, CERTIFICATES, certificatesFromJson) : [];
  if (learned && [claimed, certificates].some(({ length }) => length !== rules.stages.length))
    throw new FailedCheck("rules.json: its stages are not those of the other files");

  const stages = rules.stages.map((stage, i) => ({ ...stage, ...claimed[i] }));
  const bounds = certificates.map((certificate, i) =>
    failing(`stage ${i + 1}`, () => {
      const { rows, labels } = rowsOfStage(split.train.actions, stages[i]);
      const [half, ones] = [rows.length / 2, labels.reduce((count, label) => count + label, 0)];
      if (ones === 0 || ones === rows.length) throw new FailedCheck("one of its sides has no row");
      const classWeights = options.balanced
        ? ([half / (rows.length - ones), half / ones] as const)
        : undefined;
      const table = selectRows(split.train.features, rows);
      const proven = recheck(
        { ...options, classWeights, table, labels },
        { ...stages[i], certificate },
      );
      const [objective, bound] = [stages[i].objective, proven].map((x) => Number(x.toPrecision(5)));
      return `stage ${i + 1}, in exact fractions: the objective is ${objective}, and the duals' bound ${bound}`;
    }),
  );
  failing("result.json", () =>
    demandSame(stored, asJson({ ...stored, ...scoreRules({ ...rules, stages }, split) })),
  );
  for (const [name, text] of Object.entries(rulesAsFiles(rules)))
    if (failing(name, () => readText(run, name)) !== text)
      throw new FailedCheck(`${name}: it differs from the rules`);
  return {
    checked: ["the rules, scored again, have the same figures and counter-examples", ...bounds],
    notChecked: [
      ...(learned
        ? [
            "the pricing floor, on which the duals' bound rests, and the choice of stages and candidates",
            "any lower bound above the duals', and so that the rules are optimal",
          ]
        : ["that the rules are those that were given"]),
      ...(log === undefined ? ["the returns in play"] : []),
      ...(options.sweep ? ["the sweep"] : []),
    ],
  };
}
