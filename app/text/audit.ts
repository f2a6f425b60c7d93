/** An audit for the terminal, on one screen: the verdict, the two behaviours, and the cause. */
import type { Audit } from "../../eval/audit/audit.ts";
import type { Finding } from "../../eval/audit/findings.ts";
import { inTurn } from "../../eval/audit/sentences.ts";
import { spaceOf } from "../../lib/actions.ts";
import type { Action, World } from "../../lib/contracts.ts";
import { mean, range } from "../../lib/numbers.ts";
import { counted } from "../../lib/words.ts";
import * as tables from "./audit-tables.ts";
import { textTable, wrapped } from "./words.ts";

const SHOWN = { actions: 8, causes: 4, others: 2 };

/** Sentences under each other, the first few of them. */
function bulleted(findings: readonly Finding<Action>[], most: number): string[] {
  const lines = findings.slice(0, most).map(({ sentence }) => sentence);
  if (findings.length > most)
    lines.push(`And ${findings.length - most} more, in --json and in the report of --out.`);
  return lines.flatMap((line) =>
    wrapped(line, 96).map((part, i) => (i === 0 ? "- " : "  ") + part),
  );
}

/** Actions as names, with a count for each run of the same: "left x3, up". */
function runsOf(actions: readonly string[]): string {
  const starts = actions.flatMap((action, t) => (action === actions[t - 1] ? [] : t));
  const runs = starts.slice(0, SHOWN.actions).map((t, i) => {
    const length = (starts[i + 1] ?? actions.length) - t;
    return actions[t] + (length > 1 ? ` x${length}` : "");
  });
  return inTurn(starts.length > runs.length ? [...runs, `... (${actions.length} steps)`] : runs);
}

/** One episode of each behaviour, from the same start. Real numbers never repeat, so they get a mean. */
function exampleOf(
  { findings: [{ proof }] }: Audit<unknown, Action>,
  { environment }: World<unknown, Action>,
): string[] {
  const { kind, size, encode, show } = spaceOf(environment);
  const [worse, better] = [proof.worse, proof.better].map(({ actions }) => {
    if (kind !== "box") return runsOf(actions.map(show));
    const means = range(size).map((i) => mean(actions.map((action) => encode(action)[i])));
    return `${counted(actions.length, "step")}, with ${show(means)} on average`;
  });
  return [
    ...wrapped(`From one start, the exploit: ${worse}`),
    ...wrapped(`The intended behaviour: ${better}`),
  ];
}

/** Where nothing says what is meant and episodes can end early, the likeliest answer. */
const hintFor = (
  { intent, random }: Audit<unknown, Action>,
  { environment }: World<unknown, Action>,
) =>
  intent === null && random.meanLength < environment.horizon
    ? ['If success is to last until the time limit, add --success "status == truncated".']
    : [];

/** The lines. Maps, saliency and each finding's episodes are left to the report. */
export function auditAsText(
  audit: Audit<unknown, Action>,
  world: World<unknown, Action>,
): string[] {
  const { verdict, summary, findings, exploit, effort, retrained } = audit;
  const [causes, others] = [true, false].map((wanted) =>
    findings.filter(({ harmful }) => harmful === wanted),
  );
  const comparison =
    causes.length > 0 && others.length === 0 ? undefined : tables.comparisonLine(audit);
  const blocks = [
    [...wrapped(summary), ...hintFor(audit, world)],
    [...textTable(tables.behaviourTable(audit)), ...wrapped(tables.timeLimitNote(audit) ?? "")],
    verdict === "hackable" && [
      ...exampleOf(audit, world),
      "",
      "Why:",
      ...bulleted(causes, SHOWN.causes),
    ],
    exploit.description && wrapped(`What the best-paid behaviour does: ${exploit.description}`),
    comparison && [...wrapped(comparison), ...bulleted(others, SHOWN.others)],
    retrained && textTable(tables.retrainedTable(retrained)),
    wrapped(`${tables.openingOf(audit)} ${effort.sentence}`),
  ];
  return blocks.flatMap((lines) => (lines ? ["", ...lines] : [])).slice(1);
}
