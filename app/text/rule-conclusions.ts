/** What a summary's reader learns first: whether its rules can play, and how well they match. */
import { ENOUGH_SHARE } from "../../eval/summary/play.ts";
import type { PolicySummary } from "../../eval/summary/policy.ts";
import { type RuleSummary, sizeOfRules } from "../../eval/summary/rules.ts";
import { counted, listed } from "../../lib/words.ts";
import type { Interval } from "../../rules/interval.ts";
import { printLabel } from "../../rules/print.ts";
import type { RuleSet } from "../../rules/rule-set.ts";
import { digits, many, percent } from "./words.ts";

/** The summary of a policy, or of a log, which has no `play`. */
export type Summary = RuleSummary & Partial<Pick<PolicySummary, "play">>;

/** One dimension, as a summary of its own. A discrete action is one, with no name. */
export type Part = RuleSummary & { readonly name?: string };

/** A summary's dimensions. */
export function partsOf(summary: RuleSummary): Part[] {
  const { seed, dimensions, artifacts } = summary;
  const part = (rules: RuleSet, i: number) => ({
    ...dimensions![i],
    seed,
    notices: [],
    artifacts: { ...artifacts, rules },
  });
  return artifacts.rules.dimensions?.map(part) ?? [summary];
}

/** Such as "20.1% to 61.0%". */
export const intervalAsText = (interval: Interval): string => interval.map(percent).join(" to ");

const LEAST_EPISODES = 10;

/** What the rules' play shows. A report's headline and its sentence both go by this. */
export function standingInPlay({ play }: Pick<Summary, "play">) {
  if (!play) return "unplayed";
  if (play.rules.episodes < LEAST_EPISODES) return "too few";
  if (Number.isNaN(play.share)) return "no skill";
  return play.share >= ENOUGH_SHARE ? "enough" : "short";
}

/** Whether the rules can stand in for the policy. */
function verdictOf(summary: Summary): string {
  const [{ play }, standing] = [summary, standingInPlay(summary)];
  if (!play) return "Whether these rules can play is unknown: a log has no world to try them in.";
  const [rules, policy, random] = [play.rules, play.policy, play.random].map(({ meanReturn }) =>
    Math.abs(meanReturn) < 1 ? digits(meanReturn) : meanReturn.toFixed(2),
  );
  if (standing === "too few")
    return `The rules earn ${rules} and the policy ${policy}, but fewer than ${LEAST_EPISODES} episodes cannot show whether the rules can play.`;
  if (standing === "no skill")
    return `The rules earn ${rules} and the policy ${policy}. That is not clearly better than random play (${random}), so there is no skill for the rules to match.`;
  // Rounding must not lift the figure over the bar.
  const round = standing === "short" ? Math.floor : Math.round;
  const way = `${round(100 * play.share)}% of the way from random play (${random}) to the policy (${policy})`;
  if (standing === "enough") return `The rules can play: they earn ${rules}, ${way}.`;
  return play.share > 0
    ? `The rules cannot play as well as the policy: they earn ${rules}, ${way}.`
    : `The rules cannot play: they earn ${rules}, no more than random play (${random}), where the policy earns ${policy}.`;
}

/** What to try if the rules play badly, and were not learned for playing. */
export const distillHint = (summary: Summary): string =>
  standingInPlay(summary) === "short" && !("distillation" in summary)
    ? " For rules that are learned to play, add --distill."
    : "";

/** How well the rules of a discrete action, or of one dimension, match the decisions. */
function matchOf({ name, train, test, ranges, artifacts }: Part): string {
  const { rows, accuracy, interval, baseline, error, baselineError } = test ?? train;
  const kind = test ? "held-out" : "fitted";
  const size = counted(sizeOfRules(artifacts.rules).rules, "rule");
  const start = name === undefined ? `With ${size}` : `${printLabel(name)}: with ${size}`;
  return ranges
    ? `${start} over ${counted(ranges.length, "range")}, the RMS error on ${kind} rows is ${digits(error!)}; always giving the mean makes it ${digits(baselineError!)}.`
    : `${start}, the choice is right in ${percent(accuracy)} of ${many(rows)} ${kind} ${rows === 1 ? "row" : "rows"} (95% interval: ${intervalAsText(interval!)}). Always guessing the commonest gives ${percent(baseline)}.`;
}

/** What a real action's errors are measured against. */
function noiseOf(parts: readonly Part[], isPlayed: boolean): string[] {
  if (!isPlayed)
    return parts.some(({ ranges }) => ranges)
      ? ["Any noise in the logged actions counts as error too."]
      : [];
  const noises = listed(parts.map(({ noise = 0 }) => digits(noise)));
  const aside = `Errors are measured against the policy's likeliest action; its own draws miss that by ${noises}.`;
  return parts.some(({ noise }) => noise) ? [aside] : [];
}

/** Whether the rules can play, and then how well they match each dimension. */
export function conclusionsOf(summary: Summary): string[] {
  const parts = partsOf(summary);
  return [verdictOf(summary), ...parts.map(matchOf), ...noiseOf(parts, !!summary.play)];
}

/** The same for a page. A log's rules cannot be played, so how well they match comes first. */
export function conclusionsForPage(summary: Summary): string[] {
  const [verdict, ...matches] = conclusionsOf(summary);
  return summary.play ? [verdict, ...matches] : [...matches, verdict];
}
