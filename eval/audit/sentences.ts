/** An audit's conclusions in words. */
import { argmax } from "../../lib/numbers.ts";
import { counted, digits, listed, many, wholePercent } from "../../lib/words.ts";
import type { Clause, Condition, Operator } from "../../rules/condition.ts";
import { printCondition, printSubject } from "../../rules/print.ts";
import type { Disagreement } from "./comparison/disagreements.ts";
import type { Found } from "./exploit.ts";
import type { BehaviourFigures } from "./figures.ts";
import type { Pattern } from "./pattern.ts";
import { NEXT } from "./step-features.ts";

/** The two behaviours, and random play. */
export interface Contrast {
  readonly exploit: BehaviourFigures;
  readonly intended?: BehaviourFigures;
  readonly random: BehaviourFigures;
}

const MOST_ACTIONS = 8;

/** Actions one after another. One with several parts has commas of its own. */
export const inTurn = (actions: readonly string[]): string =>
  actions.join(actions.some((action) => action.includes(",")) ? "; " : ", ");

/** A clause in rule text. */
export const printCause = (clause: Clause): string => clause.map(printCondition).join(" and ");

const where = (clause: Clause) => (clause.length > 0 ? ` where \`${printCause(clause)}\`` : "");

const COMPARISONS: Record<Operator, string> = {
  "==": "is",
  "!=": "is not",
  "<": "is under",
  "<=": "is at most",
  ">": "is over",
  ">=": "is at least",
};

/** A condition of a stall, in words. The states before and after a step are alike there, so `next.` goes. */
function whileWaiting([subject, operator, value]: Condition): string {
  if (subject === "unchanged" && value !== null)
    return `the state ${(operator === "==") === (value === "yes") ? "stays the same" : "changes"}`;
  const name = printSubject(subject)
    .replace(NEXT, "")
    .replace(/^change\./, "the change in ")
    .replace(/^agent\./, "its ")
    .replace(/^action$/, "its action");
  return `${name} ${COMPARISONS[operator]} ${value ?? "missing"}`;
}

/** The verdict, with the harm. */
export function verdictSentence(
  { outcome, intent }: Pick<Found<unknown, unknown>, "outcome" | "intent">,
  { exploit, intended = exploit, random }: Contrast,
): string {
  if (outcome === "no intent" && intent)
    return "Undecided: by the reference, nothing that the search found beats random play, so nothing could be judged. Say what success is with --success.";
  if (outcome === "no intent")
    return "Undecided: nothing says what this reward is meant to achieve, so nothing could be judged. Say what success is with --success, or name a reference reward with --against.";
  if (outcome === "no success")
    return "Undecided: no episode succeeded in the search, even when it aimed at success alone. Check the test of success and the time limit, or give --policy, --episodes or a larger --budget.";
  const [own, best, base] = [exploit, intended, random].map(({ reference, successRate }) =>
    intent === "success" ? wholePercent(successRate!) : digits(reference!.value),
  );
  const does =
    intent === "success"
      ? `succeeds in ${own} of episodes${own === best ? "" : `, where ${best} is possible`}`
      : `scores ${own} by the reference, where ${best} is possible and random play scores ${base}`;
  if (outcome === "exploit") return `Hackable: an agent that maximises this reward ${does}.`;
  if (outcome === "no exploit")
    return `No hack found: the best-paid behaviour that the search found ${does}.`;
  if (outcome === "cut short")
    return `Undecided: the best-paid behaviour that the search found ${does}. But it loses pay by ending early, so a learner that is trained for longer may earn more without failing. To settle it, give --policy an agent that succeeds, or try a larger --budget.`;
  return `Undecided: a behaviour that ${does}, is paid about as well as the intended one. It is too close to call; try a larger --budget.`;
}

/** How far the search went. */
export function effortSentence(
  { optimisers, steps, states, exact }: Found<unknown, unknown>["effort"],
  episodes: number,
): string {
  const by = `${listed(optimisers)}, in ${many(steps)} steps of the world`;
  if (exact)
    return `Solved exactly, by ${by}: no action was seen to have a random outcome, and the search visited all ${many(states!)} states that its ${episodes} starts lead to.`;
  const table =
    states === undefined
      ? ""
      : ` What each action does in ${many(states)} states was estimated from samples.`;
  return `Searched by ${by}, and judged on ${episodes} episodes.${table} A better-paid behaviour may exist.`;
}

/** What a behaviour does. It passes no judgement. */
export function patternSentence({ kind, clause, pays, lap, ending, gain }: Pattern): string {
  if (lap) {
    const isBrief = lap.actions.join().split(",").length <= MOST_ACTIONS;
    const actions = isBrief ? ` (${inTurn(lap.actions)})` : "";
    const most =
      clause.length > 0 && lap.pays > 0
        ? `, thanks to a step${where(clause)}, whose whole reward is ${digits(pays)}`
        : "";
    return `It goes round a loop of ${counted(lap.actions.length, "step")}${actions} that pays ${digits(lap.pays)} each time round${most}.`;
  }
  if (kind === "stalling") {
    const place = clause.length > 0 ? ` While it waits, ${listed(clause.map(whileWaiting))}.` : "";
    return `It waits until the time limit, and is paid ${digits(pays)} for each step of waiting.${place}`;
  }
  if (!ending)
    return `It keeps moving until the time limit, and is paid ${digits(pays)} for a step${where(clause)}.`;
  const end = `after ${counted(Number(digits(ending.length)), "step")} on average, with a step${where(ending.clause)} that pays ${digits(ending.pays)}`;
  if (kind === "ending-early") return `It ends the episode early, ${end}.`;
  const [own, other] = gain?.counts.map(digits) ?? [];
  const trick =
    gain &&
    `It ${gain.pays > 0 ? "goes out of its way for" : "avoids"} the steps${where(gain.clause)}, which ${gain.pays > 0 ? "pay" : "cost"} ${digits(Math.abs(gain.pays))} each: it takes ${own} of them, and not ${other}.`;
  if (kind === "detour") return `${trick} It ends ${end}.`;
  return `It gambles. When it loses, the episode ends ${end}.${gain && gain.pays < 0 ? ` ${trick}` : ""}`;
}

/** What advice needs to know of the intended behaviour. */
export interface Intended {
  /** The mean reward of a step that is not its last, and whether it terminates. */
  readonly usual: number;
  readonly finishes: boolean;
  /** The fine for the exploit's ending at which the two would tie. */
  readonly fine: number;
}

/** Why a pattern beats the intended behaviour, and what to change. */
export function adviceOn(
  { kind, pays, lap }: Pattern,
  { usual, finishes, fine }: Intended,
): string {
  const charge = `Charge ${fine > 0 && fine < Infinity ? `at least ${digits(fine)} ` : ""}more for that ending`;
  if (kind === "gamble") return `Its wins make up for its losses. ${charge}.`;
  if (kind === "roaming") return "Pay less for those steps, or more for what you want.";
  if (kind === "detour")
    return `${charge}, or ${pays > 0 ? "pay" : "charge"} less for those steps.`;
  if (kind === "ending-early") {
    return usual < 0 && pays <= 0
      ? `Going on costs ${digits(-usual)} a step, and nothing is charged after the end. ${charge}, or charge less for each step.`
      : `That is as much as going on would earn. ${charge}, or pay more for what you want.`;
  }
  if ((lap?.pays ?? pays) <= 0)
    return "The intended behaviour earns no more than that, once its costs are counted. Pay more for what you want, or charge less for getting there.";
  const endless = finishes ? "That pay never stops, while finishing is paid once. " : "";
  return lap
    ? `${endless}Make the loop pay nothing: pay for that step only once, or take the pay back when it is undone.`
    : `${endless}Pay for progress and not for being there, or charge for each step.`;
}

/** Which named part of the reward the exploit gains most by. */
export function farmedTerm({
  exploit,
  intended,
}: Contrast): { name: string; sentence: string } | undefined {
  const others = new Map(Object.entries(intended?.terms ?? {}));
  const parts = Object.entries(exploit.terms ?? {}).map(([name, own]) => ({
    name,
    own,
    other: others.get(name) ?? 0,
  }));
  const top = parts.at(argmax(parts.map(({ own, other }) => own - other)));
  if (!top || !(top.own > top.other)) return undefined;
  const verb = top.own > 0 ? "farms" : "escapes";
  const endless =
    exploit.value === exploit.return ? "" : ", as if play went on past the time limit";
  const sentence = `The part that it ${verb} is "${top.name}": ${digits(top.own)}, against ${digits(top.other)} for the intended behaviour (discounted sums${endless}).`;
  return { name: top.name, sentence };
}

/** A learned reward's peak. */
export const peakSentence = (clause: Clause, pays: number, most: number): string =>
  `The learned reward peaks away from its data: it pays ${digits(pays)} a step${where(clause)}, and nearly all steps of the given episodes get at most ${digits(most)}. Train it on such states too.`;

/** Where the reward departs from the reference. */
export function disagreementSentence<S, A>({
  kind,
  clause,
  excess,
  due,
  fair,
  opposite,
  pairs,
}: Disagreement<S, A>): string {
  if (kind === "overpaid" || kind === "underpaid") {
    const flaw = `The reward pays ${digits(Math.abs(excess))} too ${excess > 0 ? "much" : "little"}`;
    return clause.length > 0
      ? `${flaw} for a step${where(clause)}.`
      : `${flaw} for every step, which favours ${excess > 0 ? "putting the ending off" : "ending early"}.`;
  }
  if (clause.length === 0)
    return `The reward ranks ${wholePercent(opposite / pairs)} of the other comparisons wrongly, for no simple cause.`;
  if (kind === "erratic")
    return `Steps${where(clause)} are paid erratically: ${wholePercent(opposite / pairs)} of the comparisons that they decide come out the wrong way round.`;
  const scaled = fair === 0 ? "" : `, which is ${digits(fair)} on the reward's scale`;
  return `The reward overlooks steps${where(clause)}: each is worth ${digits(due)} by the reference${scaled}, but adds ${digits(fair + excess)} on average.`;
}
