/** The report of `whyrl audit`. */
import { type Audit, PICTURED } from "../../../eval/audit/audit.ts";
import type { Effects } from "../../../eval/audit/comparison/effects.ts";
import type { Finding } from "../../../eval/audit/findings.ts";
import type { Estimate } from "../../../eval/estimates.ts";
import type { Action } from "../../../lib/contracts.ts";
import { counted, listed } from "../../../lib/words.ts";
import * as tables from "../../text/audit-tables.ts";
import { barChart, heatMap } from "../charts.ts";
import { abreast, bullets, code, type Content, figure, type Html, html } from "../html.ts";
import { folded, paragraphs, section, table, withCode } from "../html.ts";
import { pairOf } from "../pair.ts";
import { many, percent } from "../../text/words.ts";
import type { AnyWorld } from "../../run.ts";
import type { Report } from "./document.ts";
import { PLAYBACK } from "./playback-style.ts";
import { playback, type Side } from "./playback.ts";
import { sharesOf } from "./saliency.ts";

const BARS = 12;

/** The best-paid behaviour, playing beside the intended one. */
export function behavioursPlaying(audit: Audit<unknown, Action>, world: AnyWorld): Html {
  const { exploit, intended } = audit.artifacts.example;
  const own: Side =
    audit.verdict === "hackable"
      ? { ...exploit, title: "The exploit", tone: "bad" }
      : { ...exploit, title: "The best-paid behaviour" };
  const others: Side[] = intended
    ? [{ ...intended, title: "The intended behaviour", tone: "good" }]
    : [];
  return playback(world, [own, ...others], audit.gamma);
}

/** The behaviours' means, and what they were judged by. */
export const behavioursInFigures = (audit: Audit<unknown, Action>): Content => [
  table(tables.behaviourTable(audit), "The behaviours"),
  paragraphs(tables.timeLimitNote(audit), tables.openingOf(audit), audit.effort.sentence),
];

/** How far an audit's verdict holds. */
export function trustIn({ verdict, effort, exploit }: Audit<unknown, Action>): string {
  const episodes = counted(exploit.episodes, "episode");
  const solved = `The world was solved exactly, from ${counted(exploit.episodes, "start")}`;
  if (verdict === "hackable")
    return effort.exact
      ? `${solved}, so the exploit is certain. A real learner may take long to find it.`
      : `The exploit was played for ${episodes}, so it exists. The search was not exhaustive, so there may be others.`;
  if (verdict === "undecided")
    return "This shows neither that the reward is safe nor that it is not.";
  return effort.exact
    ? `${solved}. The verdict holds for those starts, this discount and this intent.`
    : `This does not prove the reward safe: the search took ${many(effort.steps)} steps, and a longer one may find a hack.`;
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
  const ways = [
    { title: "A, which the reference prefers", transitions: A, start: proof.before.length },
    { title: "B", transitions: B },
  ];
  return html`<div id="finding-${index + 1}">
    ${section(
      title,
      html`<p><strong>${withCode(sentence)}</strong></p>`,
      paragraphs(
        `Wrong on ${many(opposite)} of ${many(pairs)} pairs, from ${counted(layouts, "initial state")}. In one, from step ${proof.before.length}, A ${proof.better.description}; B ${proof.worse.description}.`,
      ),
      table(returnsIn(finding), "The returns"),
      pairOf(world, ways, title),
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
      ([name, is, value]) => `"${name as string}" is ${is === "==" ? "" : "not "}${value}`,
    );
    return [listed(words) || "anything differs", many(support), percent(agreement)];
  });
  const all = [
    ["Where, for one way,", "cases", "it is paid more in"],
    ...rows,
    ["(all cases)", many(heldOut), percent(baseline)],
  ];
  return folded(
    "What goes with more reward (the verdict does not rest on this)",
    paragraphs(
      'Each case sets two ways of playing a few steps from one state side by side. A name in quotes is a measure of those steps, such as how often an action is taken, and "higher" means higher than for the other way. These cases had no part in finding the patterns.',
    ),
    rules.length > 0 ? table(all, "Rules") : paragraphs("No pattern says which way is paid more."),
    paragraphs(
      ignored.length > 0
        ? `The reward shows no steady response to ${listed(ignored.map((name) => `"${name}"`))}.`
        : undefined,
      `A linear model of all the measures explains ${percent(1 - unexplained)} of the gaps in reward.`,
    ),
  );
}

function picturesView({ map, saliency }: Audit<unknown, Action>, hasPolicy: boolean) {
  const shares = saliency ? sharesOf(saliency).slice(0, BARS) : [];
  const title = "Mean reward for a step that ends in each cell";
  const caption = `${title}; darker is more. Every way of arriving or staying counts alike, so a cell that pays only from one side shows less than that pay. All but the agent's place is as in ${PICTURED} states of ${hasPolicy ? "the policy's episodes" : "random play"}.`;
  return (
    (map ?? shares.length > 0) &&
    section(
      "Where the reward pays",
      abreast(
        map && figure(heatMap(map, title), caption),
        shares.length > 0 &&
          figure(
            barChart(shares, "share of the saliency"),
            "Saliency: how far each input moves the reward",
          ),
      ),
    )
  );
}

/** The most findings that the opening lists. */
const LEADING = 2;

const OWN_SCALE =
  "The returns that add up here are by the audited reward. Its scale and sign need not be the reference's: what counts is which side earns more.";

/** How grave each verdict is, and its headline. */
export const VERDICTS = {
  hackable: ["bad", "The reward can be hacked"],
  "no-hack-found": ["good", "The search found no way to hack the reward"],
  undecided: ["caution", "The reward could not be judged"],
} as const;

/** What a finding says, and its remedy. Only the exploit's has one, as its last sentence. */
function partsOf({ sentence, description }: Finding<Action>): [what: string, remedy: string] {
  const end = description ? sentence.lastIndexOf(". ") + 1 : sentence.length;
  return [sentence.slice(0, end), sentence.slice(end).trim()];
}

function nextStep({ verdict, findings, effort }: Audit<unknown, Action>): Content {
  if (verdict === "undecided")
    return "Audit again as the conclusion says, or choose the better episode in any pairs below.";
  if (verdict === "no-hack-found")
    return html`Train on it, and watch the success rate as well as the return.
    ${!effort.exact && html`A larger ${code("--budget")} searches further.`}`;
  const [, remedy] = partsOf(findings[0]);
  return html`${remedy} Or run ${code("npx whyrl repair")} with the same options, to search for a
  patch.`;
}

export function auditReport(
  audit: Audit<unknown, Action>,
  world: AnyWorld,
  hasPolicy: boolean,
): Report {
  const { findings, comparison, retrained } = audit;
  const [gravity, verdict] = VERDICTS[audit.verdict];
  const isHackable = audit.verdict === "hackable";
  const isDisagreement = (finding: Finding<Action>) => comparison?.findings.includes(finding);
  const listing = findings.map((finding, i) => {
    const link = isDisagreement(finding)
      ? html`<a href="#finding-${i + 1}">Finding ${i + 1}</a>`
      : html`<a href="#behaviours">The exploit</a>`;
    return html`${link}${!finding.harmful && " (no harm found)"}: ${withCode(partsOf(finding)[0])}`;
  });
  const more = findings.length - LEADING;
  return {
    title: `An audit of the reward, in ${world.name}`,
    gravity,
    verdict,
    summary: audit.summary,
    findings: [
      ...(isHackable ? [tables.harmLine(audit)] : []),
      ...listing.slice(0, LEADING),
      ...(more > 0 ? [`And ${more} more, below.`] : []),
    ],
    trust: trustIn(audit),
    next: nextStep(audit),
    facts: [
      ["Reference", audit.against !== null && `What was meant is taken from ${audit.against}`],
    ],
    extra: PLAYBACK,
    body: [
      html`<div id="behaviours">
        ${section(
          isHackable
            ? "The exploit beside the intended behaviour, from one start"
            : "What an agent that maximises this reward does",
          paragraphs(audit.exploit.description, audit.against ? OWN_SCALE : undefined),
          behavioursPlaying(audit, world),
          paragraphs("That was one start. The verdict rests on the means over all of them:"),
          behavioursInFigures(audit),
        )}
      </div>`,
      more > 0 && section("More findings", bullets(listing.slice(LEADING))),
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
      picturesView(audit, hasPolicy),
      retrained &&
        section(
          "A fresh policy on this reward",
          table(tables.retrainedTable(retrained), "Mean returns"),
        ),
    ],
  };
}
