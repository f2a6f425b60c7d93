/** The report of `whyrl repair`. */
import type { Audit } from "../../../eval/audit/audit.ts";
import { measure, scoredEpisode } from "../../../eval/audit/behaviours.ts";
import type { Repair } from "../../../eval/repair/result.ts";
import type { Action, RewardModel } from "../../../lib/contracts.ts";
import type { AnyWorld } from "../../run.ts";
import { comparisonsTable, exampleLines, tallyLine } from "../../text/comparisons.ts";
import { breakEvenLine, freshLine, repairTable } from "../../text/repair.ts";
import {
  code,
  type Content,
  folded,
  html,
  paragraphs,
  preformatted,
  section,
  table,
  withCode,
} from "../html.ts";
import { behavioursInFigures, behavioursPlaying, trustIn, VERDICTS } from "./audit.ts";
import type { Gravity, Report } from "./document.ts";
import { PLAYBACK } from "./playback-style.ts";
import { playback, type Side } from "./playback.ts";

type AnyRepair = Repair<unknown, Action>;
type Reward = RewardModel<unknown, Action>;

function figuresView(found: AnyRepair) {
  const title = "Before and after";
  if (!found.answers) return found.before.fresh && section(title, table(repairTable(found), title));
  const lines = paragraphs(tallyLine(found), ...exampleLines(found));
  return section(title, table(comparisonsTable(found), title), lines);
}

/** With the patch: the old exploit, paid anew, beside what is now best paid. Or else the new audit's pair. */
function patchedPlaying({ artifacts }: AnyRepair, world: AnyWorld, reward: Reward) {
  const [before, after] = [artifacts.before, artifacts.after!];
  if (before.verdict !== "hackable" || after.verdict !== "no-hack-found")
    return behavioursPlaying(after, world);
  const { transitions, succeeds } = before.artifacts.example.exploit;
  const { key, distance } = world;
  const paid = scoredEpisode(
    measure({ key, distance, gamma: after.gamma, reward }, [transitions]),
    0,
  );
  const sides: Side[] = [
    { ...paid, succeeds, title: "The old exploit", tone: "bad" },
    { ...after.artifacts.example.exploit, title: "The best-paid behaviour now", tone: "good" },
  ];
  return playback(world, sides, after.gamma);
}

function behavioursView(found: AnyRepair, world: AnyWorld, reward: Reward) {
  const { before, after } = found.artifacts;
  const figures = (audit: Audit<unknown, Action>) =>
    folded("The audit's figures", paragraphs(audit.summary), behavioursInFigures(audit));
  return [
    section(
      after ? "Before the patch: what the old reward pays" : "What the reward pays",
      behavioursPlaying(before, world),
      figures(before),
    ),
    after &&
      section(
        "With the patch: what the new reward pays",
        patchedPlaying(found, world, reward),
        figures(after),
      ),
  ];
}

function useView(sources: Readonly<Record<string, string>>) {
  const source = (name: string, what: string) =>
    folded(`${name}: ${what}`, preformatted(sources[name].trimEnd().split("\n"), name));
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

/** The headline is the latest audit's, so it speaks of a hack only if an audit found one. */
export function headlineOf({ before, after, learned }: AnyRepair): readonly [Gravity, string] {
  if (!after || after.verdict === "undecided") return VERDICTS[(after ?? before).verdict];
  const wasHackable = before.verdict === "hackable";
  if (after.verdict === "hackable")
    return ["bad", `The ${wasHackable ? "reward can still" : "patched reward can"} be hacked`];
  return [
    learned === false ? "caution" : "good",
    wasHackable
      ? "The patch removes the hack"
      : "The search found no way to hack the patched reward",
  ];
}

function nextStep({ outcome, lines, before, after, learned, artifacts }: AnyRepair): Content {
  if (outcome === "sound" && lines.length === 0)
    return "Train on the reward as it is, and watch the success rate.";
  if (outcome === "repaired" || outcome === "sound")
    return html`Check that the patch says what you mean. Then train on
    it${learned === false && ", for longer"}: give ${code("--patch patch.txt")} to
    ${code("npx whyrl train ppo")}.`;
  if (artifacts.pairs?.length)
    return "Choose the better episode in the pairs below, and repair again.";
  return (after ?? before).verdict === "undecided"
    ? html`Do not rely on this reward yet. Repair again with ${code("--success")}, if nothing says
      what success is, or with a larger ${code("--budget")}.`
    : html`Do not train on this reward. Change what the exploit below is paid for, and run
      ${code("npx whyrl audit")} again.`;
}

/** `reward` is the patched one, and `sources` holds the patch's exports, by their files' names. */
export function repairReport(
  found: AnyRepair,
  world: AnyWorld,
  reward: Reward,
  sources: Readonly<Record<string, string>>,
): Report {
  const { summary, lines, before, after, artifacts } = found;
  const [gravity, verdict] = headlineOf(found);
  const stillWrong = after?.verdict !== "no-hack-found" && (after?.cause ?? after?.summary);
  // An audit's summary begins with its verdict, which the heading of a repair would contradict.
  const figuresOf = (side: typeof before) => side.summary.replace(/^[^:]*: /, "");
  const findings = [
    before.cause &&
      `${after ? "Before the patch" : "As it is"}, ${figuresOf(before)} ${before.cause}`,
    lines.length > 0 && `The patch: ${lines.map((line) => `\`${line}\``).join("; ")}.`,
    after?.verdict === "no-hack-found" && `With it, ${figuresOf(after)}`,
  ];
  return {
    title: `A repair of the reward, in ${world.name}`,
    gravity,
    verdict,
    summary,
    warnings: stillWrong ? [withCode(`the patched reward is not cleared. ${stillWrong}`)] : [],
    findings: findings.flatMap((line) => (line ? [withCode(line)] : [])),
    trust: `${trustIn(artifacts.after ?? artifacts.before)} ${freshLine(found) ?? ""}`,
    next: nextStep(found),
    extra: PLAYBACK,
    body: [
      behavioursView(found, world, reward),
      figuresView(found),
      lines.length > 0 && [
        section("The patch", preformatted(lines, "The patch"), paragraphs(breakEvenLine(found))),
        useView(sources),
      ],
    ],
  };
}
