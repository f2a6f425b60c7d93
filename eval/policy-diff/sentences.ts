/** A difference between two policies, in rule text and in words. */
import { argmax, mean } from "../../lib/numbers.ts";
import { counted, digits, many, twoDigitPercent } from "../../lib/words.ts";
import { printActions, printClause, printCondition, printLabel } from "../../rules/print.ts";
import type { Estimate } from "../estimates.ts";
import type { Quantity } from "./quantities.ts";
import type { Region } from "./regions.ts";
import type { DifferenceRule, PolicyDiff } from "./result.ts";
import type { Visit } from "./visits.ts";

/** "+1.5 (95% interval -0.2 to +3)". */
export function withInterval({ value, low, high }: Estimate): string {
  const signed = (x: number) => `${x > 0 ? "+" : ""}${digits(x)}`;
  return `${signed(value)} (95% interval ${signed(low)} to ${signed(high)})`;
}

/** A policy that takes an action this often is said to take it, and one that takes it this seldom not to. */
const [SURE, SELDOM] = [0.9, 0.1];

/** A rule that is right less often than this says "often". */
const USUALLY = 0.8;

/** A region, with the states in which it is right. */
interface Finding extends Region {
  readonly hits: readonly Visit[];
  /** Their share of the states that it applies to, and those states' share of all where its conditions hold. */
  readonly share: number;
  readonly room: number;
  readonly lead?: number;
}

/** A quantity's mean under one policy, where a rule is right. */
const meanOf = ({ hits, change }: Finding, side: "a" | "b", index = change.index): number =>
  change.inUnits(mean(hits.map((visit) => visit[side][index])));

/** What B does: as a rule's outcome, and as a phrase. */
type Words = readonly [outcome: string, phrase: string];

/** An outcome that is no action, such as `then "torque higher"`. */
const shifted = ({ change }: Finding, how: string) => `then ${printLabel(`${change.name} ${how}`)}`;

function ofBox(finding: Finding, a: number, b: number): Words {
  const { kind, sign, name } = finding.change;
  const [subject, means] = [
    `B's ${printLabel(name)}`,
    `${digits(b)} against ${digits(a)}, on average`,
  ];
  const often = finding.share < USUALLY ? " often" : "";
  if (kind === "mode") {
    const how = sign > 0 ? "higher" : "lower";
    const unless = finding.room < USUALLY ? ", unless that is near its bound" : "";
    return [shifted(finding, how), `${subject} is${often} ${how} than A's${unless}: ${means}`];
  }
  const how = sign > 0 ? "varies more" : "varies less";
  return [shifted(finding, how), `${subject}${often} ${how} than A's: a spread of ${means}`];
}

function ofChoice(finding: Finding, a: number, b: number, quantities: readonly Quantity[]): Words {
  const { change, share, lead } = finding;
  const name = printLabel(change.name);
  const instead = (side: "a" | "b") => {
    const isTaken = ({ dimension }: Quantity, i: number) =>
      dimension === change.dimension && i !== change.index && meanOf(finding, side, i) > SELDOM / 5;
    return printActions(quantities.filter(isTaken).map((one) => one.name)) || "another action";
  };
  const subject = share < USUALLY ? "B often" : "B";
  const earlier = lead && `about ${counted(lead, "step")} earlier than A`;
  if (a < SELDOM && b > SURE)
    return [
      `then ${name}`,
      `${subject} takes ${name} ${earlier ?? `when A would take ${instead("a")}`}`,
    ];
  if (a > SURE && b < SELDOM) {
    const phrase = earlier
      ? `changes from ${name} to ${instead("b")} ${earlier}`
      : `takes ${instead("b")} when A would take ${name}`;
    return [`never ${name}`, `${subject} ${phrase}`];
  }

  const how = change.sign > 0 ? "more often" : "less often";
  const when = change.sign > 0 && a < SELDOM ? "when A would not" : "than A";
  const only =
    change.sign < 0 && finding.room < USUALLY
      ? " (leaving out states where A seldom takes it)"
      : "";
  const [ofA, ofB] = [a, b].map((p) => `${p < 1e-6 ? 0 : digits(100 * p)}%`);
  return [
    shifted(finding, how),
    `B takes ${name} ${how} ${when}: ${ofB} of the time, against A's ${ofA}${only}`,
  ];
}

/** A finding as a line of rule text and as a sentence, with the two means that those rest on. */
export function describe(
  finding: Finding,
  quantities: readonly Quantity[],
): Pick<DifferenceRule, "text" | "sentence" | "a" | "b"> {
  const { clause, change } = finding;
  const [a, b] = [meanOf(finding, "a"), meanOf(finding, "b")];
  const [outcome, phrase] =
    change.kind === "probability" ? ofChoice(finding, a, b, quantities) : ofBox(finding, a, b);
  const where =
    clause.length > 0 ? `Where \`${clause.map(printCondition).join(" and ")}\`` : "In general";
  return {
    text: `${printClause("dnf", clause)}, ${outcome}`,
    sentence: `${where}, ${phrase}.`,
    a,
    b,
  };
}

type Figures = Omit<PolicyDiff, "conclusion" | "episodes" | "notices" | "artifacts">;

const isClear = ({ low, high }: Estimate) => low > 0 || high < 0;

function aboutReturns({ a, b, difference, starts }: Figures): string {
  const { value, low, high } = difference.meanReturn;
  const same = `the same ${many(starts.played)} starts`;
  if (low === 0 && high === 0) return `Both earn ${digits(a.meanReturn)} on ${same}.`;
  const verdict = isClear(difference.meanReturn)
    ? `B earns ${value > 0 ? "more" : "less"} than A`
    : "Neither clearly earns more";
  return `${verdict}: B's mean return is ${digits(b.meanReturn)} and A's ${digits(a.meanReturn)} on ${same}, a difference of ${withInterval(difference.meanReturn)}.`;
}

function aboutSuccess({ a, b, difference: { successRate } }: Figures): string[] {
  if (!successRate || !isClear(successRate)) return [];
  const [ofA, ofB] = [a, b].map((side) => `${digits(100 * side.successRate)}%`);
  return [`B succeeds ${successRate.value > 0 ? "more" : "less"} often: ${ofB} against ${ofA}.`];
}

function aboutRules({ states, rules, coverage }: Figures): string {
  const where = `They differ in ${twoDigitPercent(states.differing / states.reached)} of the ${many(states.reached)} states that they reach`;
  if (rules.length === 0) return `${where}, and no rule was found that says in which.`;
  const found = `${counted(rules.length, "rule")} ${rules.length === 1 ? "describes" : "describe"}`;
  return `${where}, and ${found} ${twoDigitPercent(coverage)} of that difference.`;
}

/** Of policies that draw their actions: how much of the difference is more than one of odds. */
function aboutModes({ states: { reached, differing, inMode } }: Figures): string[] {
  if (twoDigitPercent(inMode / reached) === twoDigitPercent(differing / reached)) return [];
  return inMode === 0
    ? ["Their likeliest actions agree in every state: they differ only in how they draw."]
    : [`Their likeliest actions differ in ${twoDigitPercent(inMode / reached)} of the states.`];
}

/** The rule that moves the return furthest, if even the near end of its interval lies beyond the others. */
function aboutEffects({ rules }: Figures): string[] {
  const sizes = rules.map(({ effect }) => Math.abs(effect.value));
  const first = argmax(sizes);
  if (rules.length < 2) return [];
  const { value, low, high } = rules[first].effect;
  const nearEnd = value > 0 ? low : -high;
  if (sizes.some((size, i) => i !== first && size >= nearEnd)) return [];
  return [
    `Rule ${first + 1} matters most: with that change alone, A would earn ${digits(sizes[first])} ${value > 0 ? "more" : "less"}.`,
    `That rule: ${rules[first].sentence}`,
  ];
}

/** The verdict first, then the main figures. `caveats` say how the difference was measured. */
export function conclude(figures: Figures, caveats: readonly string[]): string[] {
  const { verdict, states, starts } = figures;
  if (verdict === "different")
    return [
      aboutReturns(figures),
      ...aboutSuccess(figures),
      aboutRules(figures),
      ...caveats,
      ...aboutModes(figures),
      ...aboutEffects(figures),
    ];
  // The rule of three: what never occurs in n trials has a chance below 3 / n, at 95% confidence.
  return [
    `No difference found: A and B act alike in all ${many(states.reached)} states that they reach.`,
    aboutReturns(figures),
    `A difference that fewer than ${twoDigitPercent(3 / starts.played)} of episodes meet could have been missed.`,
  ];
}
