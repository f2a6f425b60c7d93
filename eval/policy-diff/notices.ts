/** What a reader should know of how a difference was measured, and what to try if rules say little. */
import type { World } from "../../lib/contracts.ts";
import { counted, digits, many, twoDigitPercent } from "../../lib/words.ts";
import type { Quantity } from "./quantities.ts";
import type { PolicyDiff } from "./result.ts";
import { ROUNDING, type Start, type Visit } from "./visits.ts";

/** A difference on fewer starts than this is better studied on more. */
const FEW_STARTS = 15;

/** What counts as a difference, and which policies sample. The conclusion misleads without them. */
export function caveatsOn(
  { states, threshold }: Pick<PolicyDiff, "states" | "threshold">,
  starts: readonly Start[],
  quantities: readonly Quantity[],
): string[] {
  if (states.differing === 0) return [];
  const isBox = quantities[0].kind !== "probability";
  const isRandom = (x: number, i: number) =>
    x > ROUNDING && (isBox ? quantities[i].kind === "spread" : x < 1 - ROUNDING);
  const draws = (side: keyof Visit & ("a" | "b")) =>
    starts.some(({ visits }) => visits.some((visit) => visit[side].some(isRandom)));
  const drawing = (["a", "b"] as const).filter(draws).map((side) => side.toUpperCase());
  const measure = isBox
    ? `an action or its spread differs by over ${twoDigitPercent(threshold)} of its range`
    : `an action's probability differs by over ${digits(threshold)}`;
  const slight = twoDigitPercent(states.slightlyDiffering / states.reached);

  const notices: string[] = [];
  if (isBox || drawing.length > 0)
    notices.push(
      `A state counts as differing if ${measure}.${states.slightlyDiffering > 0 ? ` Another ${slight} differ by less.` : ""}`,
    );
  if (drawing.length > 0)
    notices.push(
      `${drawing.length > 1 ? "Both sample their actions" : `Only ${drawing[0]} samples its actions`}, and so may not take the likeliest; --greedy compares only the likeliest ones.`,
    );
  return notices;
}

/** Why the rules may say little. */
export function noticesOn<S, A>(
  { states, threshold, coverage }: Pick<PolicyDiff, "states" | "threshold" | "coverage">,
  { name, features }: World<S, A>,
  starts: readonly Start[],
): string[] {
  if (states.differing === 0) return [];
  const showing = starts.filter(({ gap }) => gap > threshold).length;
  const notices: string[] = [];
  if (Object.keys(features.kinds).length === 0)
    notices.push(`${name} has no features for rules to ask about; a world module can give some.`);
  else if (showing < FEW_STARTS)
    notices.push(
      `Only ${counted(showing, "start")} of ${many(starts.length)} met a difference; a higher --count gives rules more to go on.`,
    );
  else if (coverage < 0.5)
    notices.push(
      "Most of the difference has no short rule: it is scattered, or turns on something that the features leave out.",
    );
  return notices;
}
