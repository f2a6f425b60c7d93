/** The report of `whyrl repair`. */
import type { Audit } from "../../../eval/audit/audit.ts";
import type { Repair } from "../../../eval/repair/result.ts";
import type { Action } from "../../../lib/contracts.ts";
import type { AnyWorld } from "../../run.ts";
import { behaviourTable, openingOf } from "../../text/audit-tables.ts";
import { comparisonsTable, exampleLines, tallyLine } from "../../text/comparisons.ts";
import { breakEvenLine, repairTable } from "../../text/repair.ts";
import { type Content, html, preformatted, section, table } from "../html.ts";
import { episodesView, paragraphs } from "./audit.ts";
import type { Report } from "./document.ts";

type AnyRepair = Repair<unknown, Action>;

/** An episode of the best-paid behaviour: for an exploit, the one that its first finding shows. */
const episodeOf = ({ verdict, artifacts }: Audit<unknown, Action>) =>
  (verdict === "hackable" && artifacts.proofs.at(1)) || artifacts.exploit[0];

const folded = (title: string, ...content: Content[]) =>
  html`<details>
    <summary>${title}</summary>
    ${content}
  </details>`;

function figuresView(found: AnyRepair) {
  const title = "Before and after";
  if (!found.answers) return found.before.fresh && section(title, table(repairTable(found), title));
  const lines = paragraphs(tallyLine(found), ...exampleLines(found));
  return section(title, table(comparisonsTable(found), title), lines);
}

function behavioursView({ artifacts: { before, after } }: AnyRepair, world: AnyWorld) {
  const ways = {
    "old reward": episodeOf(before),
    "patched reward": after && episodeOf(after),
  };
  const audit = (title: string, found?: Audit<unknown, Action>) =>
    found &&
    folded(
      title,
      paragraphs(found.summary),
      table(behaviourTable(found), title),
      paragraphs(openingOf(found), found.effort.sentence),
    );
  return section(
    "The best-paid behaviour",
    episodesView(world, after ? ways : { "best paid": episodeOf(before) }, "The behaviours"),
    audit(after ? "The audit before the patch" : "The audit", before),
    audit("The audit with the patch", after),
  );
}

function useView(code: Readonly<Record<string, string>>) {
  const source = (name: string, what: string) =>
    folded(`${name}: ${what}`, preformatted(code[name].trimEnd().split("\n"), name));
  return section(
    "How to apply it",
    html`<p>
      Give <code class="option">--patch patch.txt</code> to <code>train ppo</code>,
      <code>audit</code> or <code>explain</code>, with this run's
      <code class="option">--env</code> and any <code class="option">--reward</code>. Or copy one of
      these files into your own code. If you edit <code>patch.txt</code>, any of those commands
      writes them again into its <code class="option">--out</code>.
    </p>`,
    source("patch.py", "a Gymnasium wrapper"),
    source("patch.ts", "a TypeScript function"),
  );
}

/** `code` holds the patch's exports, by their files' names. */
export function repairReport(
  found: AnyRepair,
  world: AnyWorld,
  code: Readonly<Record<string, string>>,
): Report {
  const { summary, lines, before, after } = found;
  const stillWrong = after?.verdict !== "no-hack-found" && (after?.cause ?? after?.summary);
  return {
    title: `A repair of the reward, in ${world.name}`,
    summary,
    findings: [
      ...(before.cause ? [`The exploit before: ${before.cause}`] : []),
      ...(stillWrong ? [`With the patch: ${stillWrong}`] : []),
    ],
    body: [
      lines.length > 0 &&
        section("The patch", preformatted(lines, "The patch"), paragraphs(breakEvenLine(found))),
      figuresView(found),
      behavioursView(found, world),
      lines.length > 0 && useView(code),
    ],
  };
}
