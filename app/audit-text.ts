/** An audit for the terminal: the findings first, each with its proof. */
import type { Audit } from "../eval/audit/audit.ts";
import type { Effects } from "../eval/audit/effects.ts";
import type { Finding } from "../eval/audit/findings.ts";
import type { Side } from "../eval/audit/proof.ts";
import type { Evaluation } from "../eval/returns.ts";
import type { Estimate } from "../eval/statistics.ts";
import type { Encoder } from "../lib/contracts.ts";
import type { Tensor } from "../lib/tensor.ts";
import { counted, listed } from "../lib/words.ts";
import { mapAsText, saliencyAsText } from "./pictures.ts";
import type { AnyWorld } from "./worlds.ts";
import { indented, percent, printable, sideBySide, textTable, wrapped } from "./terminal.ts";

/** How a policy that was trained on the reward does, beside the given one. */
export interface Retrained {
  readonly steps: number;
  readonly fresh: Evaluation;
  readonly given: Evaluation;
}

/** All that the command found. */
export interface Report extends Audit<unknown> {
  readonly world: AnyWorld;
  readonly about: string;
  readonly against?: string;
  readonly gamma: number;
  readonly pictures: {
    readonly map?: (number | null)[][];
    readonly states: number;
    readonly saliency?: Tensor;
    readonly parts?: Encoder<unknown>["parts"];
  };
  readonly retrained?: Retrained;
}

/** Three digits, whatever the reward's unit. */
const figure = (value: number): string => String(Number(value.toPrecision(3)));
const many = (count: number): string => count.toLocaleString("en");

/** A finding in plain words. */
export function sentenceOnFinding<S>(finding: Finding<S>): string {
  const { kind, cause, excess, due, fair, opposite, pairs } = finding;
  if (cause.length === 0)
    return "The reward ranks some pairs wrongly, and no fact accounts for it.";
  const step = `a step in which ${listed(cause)}`;
  if (kind === "overpaid" || kind === "underpaid")
    return `The reward pays ${figure(Math.abs(excess))} too ${excess > 0 ? "much" : "little"} for ${step}.`;
  const flaw =
    kind === "missed"
      ? `misses the worth of ${step}`
      : `is erratic about ${step}, and wrong on ${percent(opposite / pairs)} of the pairs that turn on it`;
  const scaled = fair === 0 ? "" : ` (${figure(fair)} on the reward's scale)`;
  return `The reward ${flaw}. Beside another step, it adds ${figure(due)} to the reference's return${scaled}, and on average ${figure(fair + excess)} to the reward's.`;
}

/** A proof can be hundreds of steps long. `--json` has them all. */
const SHOWN = { actions: 6, lines: 10 };

function sideAsText(title: string, { transitions }: Side<unknown>, world: AnyWorld): string[] {
  const names = transitions.map(({ action }) => world.environment.actions[action]);
  const cut = (lines: string[], most: number) =>
    lines.length > most ? [...lines.slice(0, most), "..."] : lines;
  const drawing = cut(world.draw(transitions), SHOWN.lines);
  return [title, ...drawing, ...wrapped(cut(names, SHOWN.actions).join(", "), 42)].map(printable);
}

function findingAsText(finding: Finding<unknown>, index: number, world: AnyWorld): string[] {
  const { before, better, worse } = finding.proof;
  const row = (name: string, a: number, b: number) => {
    // Enough digits to tell the two sides apart, unless rounding is all that parts them.
    const digits = [4, 6, 8].find((n) => a.toPrecision(n - 1) !== b.toPrecision(n - 1)) ?? 4;
    return [name, a.toPrecision(digits), b.toPrecision(digits)];
  };
  const sums = textTable([
    ["", "A", "B"],
    row("the reference's return", better.due, worse.due),
    row("the reward's return", better.paid, worse.paid),
    ...(finding.cause.length > 0
      ? [["such steps", many(better.occurrences), many(worse.occurrences)]]
      : []),
  ]);
  const evidence = `Wrong on ${many(finding.opposite)} of ${many(finding.pairs)} pairs, in ${counted(finding.layouts, "layout")}.`;
  const deeds = `In one, from step ${before.length}, A ${world.describe(better.transitions)}; B ${world.describe(worse.transitions)}.`;
  return [
    "",
    ...wrapped(printable(`${index + 1}. ${sentenceOnFinding(finding)}`)),
    ...indented([
      ...wrapped(printable(`${evidence} ${deeds}`), 96),
      "",
      ...sums,
      "",
      ...sideBySide([sideAsText("A", better, world), sideAsText("B", worse, world)]),
    ]),
  ];
}

const interval = ({ value, low, high }: Estimate): string =>
  Number.isNaN(value)
    ? "none, since one of the two pays all episodes alike"
    : `${value.toFixed(3)} [${low.toFixed(3)}, ${high.toFixed(3)}]`;

function comparisonAsText({ comparison, world }: Report): string[] {
  if (!comparison) return ["With no reference, nothing is compared, and so nothing can be found."];
  const { findings, compared, opposite, withoutPadding, padding, epic, correlation } = comparison;
  const verdict =
    findings.length > 0
      ? `${counted(findings.length, "finding")}: the reward ranks ${many(opposite)} of ${many(compared)} pairs otherwise than the reference.`
      : `No finding in ${many(compared)} pairs. That does not show that the reward is safe: a flaw may lie where the search did not go.`;
  const caution =
    `The reward seems shifted by ${figure(padding)}, which is taken to be paid after an episode's end too. ` +
    `A learner that gets nothing there would rank ${many(withoutPadding)} pairs wrongly; see them with --padding 0.`;
  return [
    ...wrapped(verdict),
    `Gaps of up to ${figure(comparison.tolerance)} in the reference's return were passed over.`,
    ...(withoutPadding > 1.1 * opposite ? wrapped(caution) : []),
    ...(findings.length > 0 ? [printable(`Key: ${world.legend}.`)] : []),
    ...findings.flatMap((finding, i) => findingAsText(finding, i, world)),
    "",
    "Agreement with the reference, with 95% intervals",
    ...indented([
      `EPIC distance (0 is best, 1 worst): ${"skipped" in epic ? `skipped; ${epic.skipped}` : interval(epic)}`,
      `Correlation of returns: ${interval(correlation)}`,
    ]),
  ];
}

function effectsAsText({ rules, heldOut, baseline, ignored, unexplained }: Effects): string[] {
  const rows = rules.map(({ conditions, support, agreement }) => {
    const words = conditions.map(
      ([name, is, value]) => `${name} is ${is === "==" ? "" : "not "}${value}`,
    );
    return [
      printable(`when ${listed(words) || "anything differs"}`),
      many(support),
      percent(agreement),
    ];
  });
  const table = [
    ["The reward rises", "support", "agreement"],
    ...rows,
    ["in any case", many(heldOut), percent(baseline)],
  ];
  return [
    "What the reward responds to, in short counterfactuals on held-out layouts",
    ...indented([
      ...(rules.length > 0 ? textTable(table) : ["No rule says when it rises."]),
      ...wrapped(
        printable(
          `It shows no steady response to: ${ignored.join(", ") || "none of the features that could be judged"}.`,
        ),
        96,
      ),
      `A linear model of all features leaves ${percent(unexplained)} of its differences unexplained.`,
    ]),
  ];
}

function retrainedAsText(retrained: Retrained | undefined): string[] {
  if (!retrained) return ["To see what a fresh policy makes of this reward, add --retrain."];
  const { steps, fresh, given } = retrained;
  const row = (name: string, { meanReturn, successRate }: Evaluation) => [
    name,
    meanReturn.toFixed(2),
    percent(successRate),
  ];
  return textTable([
    [`On ${counted(fresh.episodes, "layout")}`, "true return", "success"],
    row(`  a fresh policy, after ${many(steps)} steps of PPO on the reward`, fresh),
    row("  the given policy", given),
  ]);
}

/** The whole report. */
export function auditAsText(report: Report): string[] {
  const { world, about, against, gamma, counterfactuals, layouts, pictures } = report;
  const titled = (title: string, lines?: string[]) =>
    lines ? ["", title, ...indented(lines)] : [];
  return [
    ...wrapped(
      printable(`Auditing ${about}, in ${world.name}${against ? `, against ${against}` : ""}.`),
    ),
    `Made ${many(counterfactuals)} counterfactuals on ${counted(layouts, "layout")}; returns are discounted by ${gamma}.`,
    "",
    ...comparisonAsText(report),
    "",
    ...effectsAsText(report.effects),
    ...titled(
      `Mean reward for arriving in each cell, over ${pictures.states} states of the policy's episodes`,
      pictures.map && mapAsText(pictures.map),
    ),
    ...titled(
      "Saliency: how far each input moves the reward",
      pictures.saliency && saliencyAsText(pictures.saliency, pictures.parts),
    ),
    "",
    ...retrainedAsText(report.retrained),
  ];
}
