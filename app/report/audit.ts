/** The report of `whyrl audit`. */
import type { Finding } from "../../eval/audit/findings.ts";
import { sum } from "../../lib/numbers.ts";
import * as words from "../audit-words.ts";
import { keyTo } from "../page/board.ts";
import { barChart, heatMap } from "../page/charts.ts";
import { abreast, figure, type Html, html, section, table } from "../page/html.ts";
import { pairOf } from "../page/pair.ts";
import { piecesOf, totalOf } from "../pictures.ts";
import type { AnyWorld } from "../worlds.ts";
import type { Report } from "./document.ts";

const BARS = 12;

const paragraphs = (lines: readonly string[]): Html[] => lines.map((line) => html`<p>${line}</p>`);

function findingView(finding: Finding<unknown>, index: number, world: AnyWorld): Html {
  const { better, worse } = finding.proof;
  const title = `Finding ${index + 1}`;
  const ways = [
    { ...better, title: "A" },
    { ...worse, title: "B" },
  ];
  return html`<div id="finding-${index + 1}">
    ${section(
      title,
      html`<p><strong>${words.sentenceOnFinding(finding)}</strong></p>`,
      paragraphs([words.evidenceFor(finding, world)]),
      table(words.returnsIn(finding), "The returns"),
      pairOf(world, ways, title),
      world.grid && keyTo(world.grid, [better.transitions[0].state]),
    )}
  </div>`;
}

function picturesView({ map, states, saliency, parts }: words.AuditAccount["pictures"]) {
  const total = saliency && totalOf(saliency);
  const shares =
    saliency && total
      ? piecesOf(saliency, parts).flatMap(({ name, shape, values }): [string, number][] =>
          shape.length === 1 && values.length > 1 && !parts
            ? Array.from(values, (value, i) => [`${name} ${i}`, value / total])
            : [[name, sum(values) / total]],
        )
      : [];
  const largest = shares.sort((a, b) => b[1] - a[1]).slice(0, BARS);
  return (
    (map ?? largest.length > 0) &&
    section(
      "Where the reward pays",
      abreast(
        map &&
          figure(
            heatMap(map, words.titleOfMap(states)),
            `${words.titleOfMap(states)}. Darker is more.`,
          ),
        largest.length > 0 && figure(barChart(largest, "share of the saliency"), words.SALIENCY),
      ),
    )
  );
}

export function auditReport(audited: words.AuditAccount): Report {
  const { world, comparison, effects, retrained } = audited;
  const findings = comparison?.findings ?? [];
  const [verdict, ...remarks] = words.verdictOn(audited);
  return {
    world: world.source,
    title: `An audit of the reward, in ${world.name}`,
    summary: verdict,
    findings: findings.map(
      (finding, i) =>
        html`<a href="#finding-${i + 1}">Finding ${i + 1}</a>: ${words.sentenceOnFinding(finding)}`,
    ),
    body: [
      html`<p class="aside">${[...words.openingOf(audited), ...remarks].join(" ")}</p>`,
      findings.map((finding, i) => findingView(finding, i, world)),
      comparison && section(words.AGREEMENT, paragraphs(words.agreementOf(comparison))),
      section(
        words.EFFECTS,
        effects.rules.length > 0 && table(words.riseRules(effects), "Rules"),
        paragraphs(words.remarksOn(effects)),
      ),
      picturesView(audited.pictures),
      retrained &&
        section(
          "A fresh policy on this reward",
          table(words.retrainedTable(retrained), "Mean returns"),
        ),
    ],
  };
}
