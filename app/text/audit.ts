/** An audit for the terminal, on one screen: the verdict, the two behaviours, and the cause. */
import type { Audit } from "../../eval/audit/audit.ts";
import type { Finding } from "../../eval/audit/findings.ts";
import type { World } from "../../lib/contracts.ts";
import * as tables from "./audit-tables.ts";
import { textTable, wrapped } from "./words.ts";

const SHOWN = { actions: 6, causes: 4, others: 2 };

/** Sentences under each other, the first few of them. */
function bulleted(findings: readonly Finding[], most: number): string[] {
  const lines = findings.slice(0, most).map(({ sentence }) => sentence);
  if (findings.length > most)
    lines.push(`And ${findings.length - most} more, in --json and in the report of --out.`);
  return lines.flatMap((line) =>
    wrapped(line, 96).map((part, i) => (i === 0 ? "- " : "  ") + part),
  );
}

/** One episode of each behaviour, from the same start. */
function exampleOf(audit: Audit<unknown>, { environment }: World<unknown>): string[] {
  const [{ proof }] = audit.findings;
  return [proof.worse, proof.better].flatMap(({ actions, description }, i) => {
    const names = actions.slice(0, SHOWN.actions).map((action) => environment.actions[action]);
    const begins = actions.length > 4 ? ` It begins: ${names.join(", ")}.` : "";
    return wrapped(
      `${i === 0 ? "In one episode, the exploit" : "The intended behaviour"} ${description}.${begins}`,
    );
  });
}

/** The lines. Maps, saliency and each finding's episodes are left to the report. */
export function auditAsText(audit: Audit<unknown>, world: World<unknown>): string[] {
  const { verdict, summary, findings, exploit, effort, retrained } = audit;
  const [causes, others] = [true, false].map((wanted) =>
    findings.filter(({ harmful }) => harmful === wanted),
  );
  const comparison =
    causes.length > 0 && others.length === 0 ? undefined : tables.comparisonLine(audit);
  const blocks = [
    wrapped(summary),
    textTable(tables.behaviourTable(audit)),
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
