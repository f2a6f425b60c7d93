/** Scores a folder's rules again, and rechecks each stage's objective and bound. */
import * as v from "valibot";
import { playerOf } from "../../../eval/distill/distill-policy.ts";
import { type Claim, recheck } from "../../../eval/recheck.ts";
import { joinScores } from "../../../eval/summary/dimensions.ts";
import { loggedDecisions } from "../../../eval/summary/log.ts";
import { EPISODES, playedDecisions } from "../../../eval/summary/policy.ts";
import { inRanges, errorWeightsIn } from "../../../eval/summary/ranges.ts";
import { scoreRules, type StageSummary } from "../../../eval/summary/rules.ts";
import type { TrainTestSplit } from "../../../eval/summary/split.ts";
import { FailedCheck } from "../../../lib/errors.ts";
import { check, finiteNumber, wholeNumber } from "../../../lib/schema.ts";
import { rulesFromJson } from "../../../rules/json.ts";
import { dimensionsOf, type RuleSet, type Stage } from "../../../rules/rule-set.ts";
import { leavesSizeOpen, rowsOfStage } from "../../../rules/stages.ts";
import type { Vocabulary } from "../../../rules/statement.ts";
import { selectRows } from "../../../rules/table.ts";
import type { Validation } from "../../../rules/validation/choose.ts";
import { CERTIFICATES, certificatesFromJson } from "../../../eval/summary/certificates.ts";
import { loadSummarised, type RulesCommand } from "../../commands/rules.ts";
import { readResult, readText } from "../../load/files.ts";
import { logsInCopy } from "../log-copy.ts";
import { version } from "../../version.ts";
import { isUseful } from "../../text/bound.ts";
import { withProgress } from "../../text/progress.ts";
import { rulesAsFiles } from "../../export/files.ts";
import { asJson, type Checks, demandSame, failing, isTree } from "./difference.ts";
import { rolesByName } from "./roles-0.1.ts";
import type { Run } from "../../run.ts";

const claims = v.array(
  v.object({
    objective: finiteNumber(),
    lowerBound: finiteNumber(),
    optimal: v.boolean(),
    whyEmpty: v.optional(v.string()),
    validation: v.optional(
      v.looseObject({
        lambda: finiteNumber(0, 1),
        classWeights: v.optional(v.strictTuple([wholeNumber(1), wholeNumber(1)])),
      }),
    ),
  }),
);

const dimensionsSchema = v.object({ dimensions: v.array(v.looseObject({})) });
const playSchema = v.object({
  play: v.object({ policy: v.object({ episodes: wholeNumber(1, EPISODES.most) }) }),
});

const distilledSchema = v.object({
  distillation: v.object({ policyPlays: v.picklist(["greedy", "sampled"]) }),
});

/** The default `count` has not always been the same, so it is read from the result. */
async function played(run: Run, options: RulesCommand, stored: unknown) {
  const { world, policy } = loadSummarised(run, options);
  const count =
    options.count ?? failing("result.json", () => check(playSchema, stored)).play.policy.episodes;
  const player = options.distill
    ? playerOf(policy, failing("result.json", () => check(distilledSchema, stored)).distillation)
    : policy;
  const work = playedDecisions(world, player, { ...options, count });
  return { ...(await withProgress("playing", work)), world };
}

function logged(run: Run, path: string, options: RulesCommand, listsFeatures: boolean) {
  const { logs, roles } = logsInCopy(run, path, options);
  const chooseRoles = listsFeatures ? undefined : rolesByName;
  return loggedDecisions(logs, { ...roles, seed: options.seed }, chooseRoles);
}

/** Rechecks a stage's objective and bound, and gives them in words. */
function recheckStage(
  options: RulesCommand,
  { train, isReal }: TrainTestSplit,
  rules: RuleSet,
  stage: Stage & Claim & Pick<StageSummary, "validation">,
) {
  const { rows, labels } = rowsOfStage(inRanges({ train, isReal }, rules).train.actions, stage);
  const [half, ones] = [rows.length / 2, labels.reduce((count, label) => count + label, 0)];
  if (ones === 0 || ones === rows.length) throw new FailedCheck("one of its sides has no row");
  const { validation } = stage;
  if (validation && !leavesSizeOpen(options))
    throw new FailedCheck("the options set its size, so none was validated");
  const lambdas = validation && { lambda0: validation.lambda, lambda1: validation.lambda };
  const balanced = [half / (rows.length - ones), half / ones] as const;
  const classWeights = validation?.classWeights ?? (options.balanced ? balanced : undefined);
  const weights = isReal ? errorWeightsIn(train.actions, stage) : undefined;
  const rowWeights = weights && Array.from(rows, (row) => weights[row]);
  const table = selectRows(train.features, rows);
  const proven = recheck(
    { ...options, ...lambdas, classWeights, rowWeights, table, labels },
    stage,
  );
  const [objective, bound] = [stage.objective, proven].map((x) => Number(x.toPrecision(5)));
  const remark = stage.optimal || isUseful(proven, stage.objective) ? "" : ", too low to be useful";
  return `in exact fractions: the objective is ${objective}, and the duals' bound ${bound}${remark}`;
}

/** Figures that release 0.1 did not give. */
const LATER_KEYS = ["interval", "otherwise", "recalls"];

/** Fresh scores, without those of the later figures that the stored ones lack. */
function withoutLater(fresh: unknown, stored: unknown): unknown {
  if (!isTree(fresh) || !isTree(stored)) return fresh;
  if (Array.isArray(fresh)) return fresh.map((item, i) => withoutLater(item, stored[i]));
  const kept = Object.keys(fresh).filter((key) => key in stored || !LATER_KEYS.includes(key));
  return Object.fromEntries(kept.map((key) => [key, withoutLater(fresh[key], stored[key])]));
}

/** The quick check of `rules`. Without a log, the policy plays its episodes again. */
export async function checkRules(
  run: Run,
  options: RulesCommand,
  [log]: string[],
  madeBy: string,
): Promise<Checks> {
  const stored = readResult(run, "result.json", (json) => check(v.looseObject({}), json));
  const { splits, vocabulary, world } =
    log === undefined
      ? await played(run, options, stored)
      : { ...logged(run, log, options, "features" in stored), world: undefined };
  const rules = readResult(run, "rules.json", rulesFromJson);
  const namesIn = (one: Vocabulary | RuleSet) => JSON.stringify(one.dimensions && one.actions);
  const results = rules.dimensions
    ? failing("result.json", () => check(dimensionsSchema, stored)).dimensions
    : [stored];
  if (namesIn(rules) !== namesIn(vocabulary) || results.length !== splits.length)
    throw new FailedCheck("rules.json: its dimensions are not those of the actions");

  const learned = options.rules === undefined && !options.distill;
  const certificates = learned ? readResult(run, CERTIFICATES, certificatesFromJson) : [];
  const unlike = new FailedCheck("rules.json: its stages are not those of the other files");
  if (learned && certificates.length !== dimensionsOf(rules).flatMap(({ stages }) => stages).length)
    throw unlike;
  const bounds: string[] = [];
  const scores = dimensionsOf(rules).map((set, d) => {
    if (!learned) return { ...results[d], ...scoreRules(set, splits[d]) };
    const claimed = failing("result.json", () => check(claims, results[d].stages));
    if (claimed.length !== set.stages.length) throw unlike;
    const stages = set.stages.map((stage, i) => {
      const validation = claimed[i].validation as Validation | undefined;
      const claim = {
        ...stage,
        ...claimed[i],
        validation,
        certificate: certificates[bounds.length],
      };
      const name = `${rules.dimensions ? `${rules.actions[d]}, ` : ""}stage ${i + 1}`;
      bounds.push(`${name}, ${failing(name, () => recheckStage(options, splits[d], set, claim))}`);
      return claim;
    });
    return { ...results[d], ...scoreRules({ ...set, stages }, splits[d]) };
  });
  const fresh = rules.dimensions ? { ...stored, ...joinScores(rules, scores) } : scores[0];
  const expected = madeBy === version ? asJson(fresh) : withoutLater(asJson(fresh), stored);
  failing("result.json", () => demandSame(stored, expected));
  const files = failing("rules.json", () => rulesAsFiles(rules, world));
  // Version 0.1.0 wrote no rules.py.
  if (!run.sandbox!.inputs.includes("rules.py")) delete files["rules.py"];
  for (const [name, text] of Object.entries(files))
    if (failing(name, () => readText(run, name)) !== text)
      throw new FailedCheck(`${name}: it differs from the rules`);
  return {
    checked: ["the rules, scored again, have the same figures and counter-examples", ...bounds],
    notChecked: [
      ...(learned
        ? [
            "whether the rules are optimal, or their lower bound holds: both need the search to be run again",
            "the choice of stages, of the conditions to try, and of how many rules to keep",
          ]
        : [`that the rules are those that were ${options.distill ? "distilled" : "given"}`]),
      ...(log === undefined ? ["the returns in play"] : []),
      ...(learned && splits.some(({ isReal }) => isReal) ? ["the choice of ranges"] : []),
      ...(options.sweep ? ["the sweep"] : []),
    ],
  };
}
