/** The jobs of the view of a user's log. They call what `whyrl rules FILE` calls. */
import Papa from "papaparse";
import { lava } from "../../../env/lava/index.ts";
import { playSteps } from "../../../eval/played.ts";
import type { Work } from "../../../lib/contracts.ts";
import { policyOf } from "../../../nn/model.ts";
import { assess } from "../../../rules/assess.ts";
import { printRules, printStage } from "../../../rules/print.ts";
import { summarise } from "../../../rules/stages.ts";
import { loggedDecisions, type LogRoles } from "../../decisions.ts";
import {
  counterExamplesOf,
  noticesOn,
  proofAsText,
  sizeOfRules,
  titleOfStage,
} from "../../text/rules.ts";
import { shipped } from "../models.ts";

/** A file's name and content, with the command's options. */
export interface GivenLog {
  readonly name: string;
  readonly bytes: Uint8Array;
  readonly roles: LogRoles;
}

/** Rules for a log. A rule's own figures are from the held-out rows, if there are any. */
export function* rulesForLog({ name, bytes, roles }: GivenLog) {
  const split = loggedDecisions(name, () => bytes, roles);
  const rules = yield* summarise(split.train);
  const [train, test] = [assess(rules, split.train), split.test && assess(rules, split.test)];
  const stages = rules.stages.map((stage, i) => {
    const lines = printStage(stage);
    const scored = stage.clauses.map((clause, k) => {
      const scores = (test ?? train).stages[i].rules[k];
      const asked = clause.map(([column]) => column);
      const against = counterExamplesOf(scores, asked, split.test ?? split.train);
      return { text: lines[k], support: scores.support, agreement: scores.agreement, against };
    });
    return {
      title: titleOfStage(stage, i),
      rules: scored,
      otherwise: lines[lines.length - 1],
      proof: proofAsText(stage).join(" "),
    };
  });
  const notices = [...split.notices, ...noticesOn({ rules, split, train, test, sweep: [] })];
  return { text: printRules(rules), size: sizeOfRules(rules), stages, train, test, notices };
}

/** A CSV file of the half-trained agent's decisions in 100 episodes. */
export function* sampleLog(): Work<string> {
  const policy = policyOf(shipped("lava-half-trained"), lava);
  const { steps } = yield* playSteps(lava, policy, { count: 100, seed: 0 });
  const rows = steps
    .filter(({ repeats }) => !repeats)
    .map(({ episode, features, action }) => ({ episode, ...features, action }));
  return `${Papa.unparse(rows, { newline: "\n" })}\n`;
}
