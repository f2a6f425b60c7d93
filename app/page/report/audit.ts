/** The report of `whyrl audit`. */
import { type Audit, PICTURED } from "../../../eval/audit/audit.ts";
import type { Effects } from "../../../eval/audit/comparison/effects.ts";
import type { Finding } from "../../../eval/audit/findings.ts";
import type { Estimate } from "../../../eval/estimates.ts";
import type { Action, Trajectory } from "../../../lib/contracts.ts";
import { counted, listed } from "../../../lib/words.ts";
import * as tables from "../../text/audit-tables.ts";
import { keyTo } from "../board.ts";
import { barChart, heatMap } from "../charts.ts";
import { abreast, figure, type Html, html, section, table } from "../html.ts";
import { pairOf } from "../pair.ts";
import { many, percent } from "../../text/words.ts";
import type { AnyWorld } from "../../run.ts";
import type { Report } from "./document.ts";
import { sharesOf } from "./saliency.ts";

const BARS = 12;

/** A paragraph for each line that is given. */
export const paragraphs = (...lines: (string | undefined)[]): Html[] =>
  lines.flatMap((line) => (line ? html`<p>${line}</p>` : []));

/** Episodes side by side under their titles. */
export function episodesView(
  world: AnyWorld,
  ways: Record<string, Trajectory<unknown, Action> | undefined>,
  label: string,
) {
  const shown = Object.entries(ways).flatMap(([title, transitions]) =>
    transitions ? { title, transitions } : [],
  );
  return [
    pairOf(world, shown, label),
    world.grid && keyTo(world.grid, [shown[0].transitions[0].state]),
  ];
}

/** What both rewards make of a witness's two sides. */
function returnsIn({ clause, proof: { better, worse } }: Finding<Action>): string[][] {
  const row = (name: string, a?: number, b = 0) => {
    if (a === undefined) return [];
    // Enough digits to tell the two sides apart, unless rounding is all that parts them.
    const precision = [4, 6, 8].find((n) => a.toPrecision(n - 1) !== b.toPrecision(n - 1)) ?? 4;
    return [[name, a.toPrecision(precision), b.toPrecision(precision)]];
  };
  return [
    ["", "A", "B"],
    ...row("the reference's return", better.due, worse.due),
    ...row("the reward's return", better.paid, worse.paid),
    ...row("what --padding adds after the end", better.padded, worse.padded),
    ...(clause.length > 0
      ? [["such steps", many(better.occurrences ?? 0), many(worse.occurrences ?? 0)]]
      : []),
  ];
}

function disagreementView(
  finding: Finding<Action>,
  index: number,
  { artifacts }: Audit<unknown, Action>,
  world: AnyWorld,
): Html {
  const { sentence, opposite = 0, pairs = 0, layouts = 0, proof } = finding;
  const title = `Finding ${index + 1}`;
  const [A, B] = artifacts.proofs
    .slice(2 * index, 2 * index + 2)
    .map((steps) => steps.slice(proof.before.length));
  return html`<div id="finding-${index + 1}">
    ${section(
      title,
      html`<p><strong>${sentence}</strong></p>`,
      paragraphs(
        `Wrong on ${many(opposite)} of ${many(pairs)} pairs, from ${counted(layouts, "initial state")}. In one, from step ${proof.before.length}, A ${proof.better.description}; B ${proof.worse.description}.`,
      ),
      table(returnsIn(finding), "The returns"),
      episodesView(world, { A, B }, title),
    )}
  </div>`;
}

const interval = ({ value, low, high }: Estimate): string =>
  Number.isNaN(value)
    ? "none, since one of the two pays all episodes alike"
    : `${value.toFixed(3)} [${low.toFixed(3)}, ${high.toFixed(3)}]`;

function effectsView({ rules, heldOut, baseline, ignored, unexplained }: Effects): Html {
  const rows = rules.map(({ conditions, support, agreement }) => {
    const words = conditions.map(
      ([name, is, value]) => `${name as string} is ${is === "==" ? "" : "not "}${value}`,
    );
    return [`when ${listed(words) || "anything differs"}`, many(support), percent(agreement)];
  });
  const all = [
    ["The reward rises", "support", "agreement"],
    ...rows,
    ["in any case", many(heldOut), percent(baseline)],
  ];
  return section(
    "What the reward responds to, in short counterfactuals from held-out initial states",
    rules.length > 0 ? table(all, "Rules") : paragraphs("No rule says when it rises."),
    paragraphs(
      `It shows no steady response to: ${ignored.join(", ") || "none of the features that could be judged"}.`,
      `A linear model of all features leaves ${percent(unexplained)} of its differences unexplained.`,
    ),
  );
}

function picturesView({ map, saliency }: Audit<unknown, Action>) {
  const shares = saliency ? sharesOf(saliency).slice(0, BARS) : [];
  const title = `Mean reward for arriving in each cell, over ${PICTURED} states of the policy's episodes`;
  return (
    (map ?? shares.length > 0) &&
    section(
      "Where the reward pays",
      abreast(
        map && figure(heatMap(map, title), `${title}. Darker is more.`),
        shares.length > 0 &&
          figure(
            barChart(shares, "share of the saliency"),
            "Saliency: how far each input moves the reward",
          ),
      ),
    )
  );
}

export function auditReport(audit: Audit<unknown, Action>, world: AnyWorld): Report {
  const { verdict, findings, comparison, artifacts, retrained } = audit;
  const [own, other] = tables.titlesOf(audit);
  const [intended, exploit] =
    verdict === "hackable" ? artifacts.proofs : [artifacts.intended?.[0], artifacts.exploit[0]];
  const isDisagreement = (finding: Finding<Action>) => comparison?.findings.includes(finding);
  return {
    title: `An audit of the reward, in ${world.name}`,
    summary: audit.summary,
    findings: findings.map(
      (finding, i) =>
        html`<a href="#${isDisagreement(finding) ? `finding-${i + 1}` : "behaviours"}"
            >Finding ${i + 1}</a
          >${finding.harmful ? "" : " (no harm found)"}: ${finding.sentence}`,
    ),
    body: [
      html`<div id="behaviours">
        ${section(
          "What an agent that maximises this reward does",
          paragraphs(audit.exploit.description),
          table(tables.behaviourTable(audit), "The behaviours"),
          episodesView(world, { [own]: exploit, [other]: intended }, "The behaviours"),
          paragraphs(tables.openingOf(audit), audit.effort.sentence),
        )}
      </div>`,
      findings.map(
        (finding, i) => isDisagreement(finding) && disagreementView(finding, i, audit, world),
      ),
      comparison &&
        section(
          "Agreement with the reference, with 95% intervals",
          paragraphs(
            tables.comparisonLine(audit),
            `EPIC distance (0 is best, 1 worst): ${"skipped" in comparison.epic ? `skipped; ${comparison.epic.skipped}` : interval(comparison.epic)}`,
            `Correlation of returns: ${interval(comparison.correlation)}`,
          ),
        ),
      effectsView(audit.effects),
      picturesView(audit),
      retrained &&
        section(
          "A fresh policy on this reward",
          table(tables.retrainedTable(retrained), "Mean returns"),
        ),
    ],
  };
}
