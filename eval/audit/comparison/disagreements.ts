/** Pairs that the two rewards rank in opposite order, grouped by their causes. */
import { argmax, sum } from "../../../lib/numbers.ts";
import type { Clause } from "../../../rules/condition.ts";
import { indicatorOf, type WeightedClause } from "./causes.ts";
import { rootMeanSquare } from "./least-squares.ts";
import { byReference, type Episode, gapsOf, type Measure, partingOf, toGo } from "./pairs.ts";
import type { Evidence } from "./probe.ts";
import { type Padded, ClearestPair, type Witness } from "./witness.ts";

/** One flaw. Its amounts are what one step of the cause adds to a return, beside a step without. */
export interface Disagreement<S, A> {
  /**
   * The first two are steady faults. The others concern what the reference pays for: on average the
   * reward gives it under a quarter of its worth, or it gives enough, but not every time.
   */
  readonly kind: "overpaid" | "underpaid" | "missed" | "erratic";
  /** Conditions on a step. With none, a steady fault is on every step, and any other is unexplained. */
  readonly clause: Clause;
  /** To the reference's return, and that on the reward's scale; 0 if the reference pays for other things. */
  readonly due: number;
  readonly fair: number;
  /** To the reward's return beyond that, on average. */
  readonly excess: number;
  /** The pairs in which the cause was at stake, and those of them that are ranked wrongly. */
  readonly pairs: number;
  readonly opposite: number;
  /** The starts that have such a wrong pair. */
  readonly starts: number;
  readonly witness: Witness<S, A>;
}

/** A clause that the reference pays for. `worth` is what it adds to the audited reward's return. */
export interface Reason extends WeightedClause {
  readonly worth: number;
}

/** What the fits found, and how pairs are judged. */
export interface Fitted extends Padded {
  readonly faults: readonly WeightedClause[];
  readonly reasons: readonly Reason[];
  readonly scale: number;
  /** A gap in the reference's return that is no larger than this is no preference. */
  readonly tolerance: number;
}

/** An episode is set against at most this many earlier ones, so that the work stays linear. */
const RIVALS = 40;
/** Two causes restate each other if they share this much of all their steps. */
const SAME_STEPS = 0.8;
/** Returns closer than this share of a usual gap are equal but for rounding. */
const ROUNDING = 1e-10;

/** Two episodes that the reference tells apart, and how much more of a measure the better one has. */
interface Preference<S, A> {
  readonly start: number;
  readonly sides: readonly [better: Episode<S, A>, worse: Episode<S, A>];
  readonly gapIn: (measure: Measure) => number;
}

function* preferencesIn<S, A>(
  families: Evidence<S, A>["families"],
  { gamma, tolerance }: Fitted,
): Generator<Preference<S, A>> {
  for (const [start, family] of families.entries()) {
    const sums = new Map<Measure, number[][]>();
    const sumsOf = (measure: Measure) => {
      if (!sums.has(measure))
        sums.set(
          measure,
          family.map((episode) => toGo(episode, measure, gamma)),
        );
      return sums.get(measure) as number[][];
    };
    const references = sumsOf(byReference);
    for (let i = 1; i < family.length; i++) {
      for (let j = Math.max(0, i - RIVALS); j < i; j++) {
        const from = partingOf(family[i], family[j]);
        if (from < 0 || Math.abs(references[i][from] - references[j][from]) <= tolerance) continue;
        const [a, b] = references[i][from] > references[j][from] ? [i, j] : [j, i];
        const gapIn = (measure: Measure) => sumsOf(measure)[a][from] - sumsOf(measure)[b][from];
        yield { start, sides: [family[a], family[b]], gapIn };
      }
    }
  }
}

/** A fault or a reason, with the pairs that have been put down to it. */
interface Group<S, A> extends WeightedClause {
  readonly holds: Measure;
  pairs: number;
  opposite: number;
  readonly starts: Set<number>;
  readonly clearest: ClearestPair<S, A>;
}

/** Each group that holds in nearly the same steps as an earlier one, with that one. */
function restatementsAmong<S, A>(groups: Group<S, A>[], families: Evidence<S, A>["families"]) {
  const steps = families.flatMap((family) => family.slice(-RIVALS).flat());
  const marks = groups.map(({ holds }) => steps.map(holds));
  const isAlike = (a: number[], b: number[]) =>
    sum(a.map((x, t) => x & b[t])) > SAME_STEPS * sum(a.map((x, t) => x | b[t]));
  const merged = new Map<Group<S, A>, Group<S, A>>();
  groups.forEach((group, i) => {
    const first = groups[marks.findIndex((other) => isAlike(other, marks[i]))];
    if (first && first !== group) merged.set(group, merged.get(first) ?? first);
  });
  return merged;
}

/** A group's kind and amounts. */
function amountsOf(
  { clause, weight }: WeightedClause,
  isFault: boolean,
  { reasons, scale }: Fitted,
  rounding: number,
) {
  const reason = reasons.find((other) => String(other.clause) === String(clause));
  const [due, fair] = [reason?.weight ?? 0, scale * (reason?.weight ?? 0)];
  if (isFault)
    return { kind: weight > 0 ? "overpaid" : "underpaid", due, fair, excess: weight } as const;
  const worth = reason && Math.abs(reason.worth) > rounding ? reason.worth : 0;
  // If the reward does not follow the reference at all, its best-paid clause sets the scale.
  const usual = scale || Math.max(0, ...reasons.map((other) => other.worth / other.weight));
  const missed = reason && worth / due <= usual / 4;
  return { kind: missed ? "missed" : "erratic", due, fair, excess: worth - fair } as const;
}

/** The findings, the one with the most wrong pairs first, and how many pairs were compared. */
export function disagreementsOf<S, A>(
  { families, pairs, literals }: Evidence<S, A>,
  fitted: Fitted,
) {
  const { padding, gamma } = fitted;
  // Both sides are padded to one horizon, so they differ by what live steps are paid beyond padding.
  const beyond: Measure = (step) => step.reward - padding;
  const [referenceSize, rewardSize] = [byReference, beyond].map(
    (measure) => rootMeanSquare(gapsOf(pairs, measure, gamma)) || 1,
  );
  const rounding = ROUNDING * rewardSize;
  const groupOf = (term: WeightedClause): Group<S, A> => ({
    ...term,
    holds: indicatorOf(term.clause, literals.list),
    pairs: 0,
    opposite: 0,
    starts: new Set(),
    clearest: new ClearestPair(),
  });
  const [faults, reasons] = [fitted.faults, fitted.reasons].map((terms) => terms.map(groupOf));
  const unexplained = groupOf({ clause: [], weight: 0 });
  // A clause that a later one made needless keeps a weight near 0, of either sign. It must not lead.
  const strongest = [...faults].sort((a, b) => Math.abs(b.weight) - Math.abs(a.weight));
  const merged = restatementsAmong([...strongest, ...reasons], families);
  const total = { compared: 0, opposite: 0 };

  for (const { start, sides, gapIn } of preferencesIn(families, fitted)) {
    const lead = gapIn(beyond);
    total.compared++;
    // The fault that works most against the better side, and the reference's strongest reason for it.
    const harms = faults.map(({ weight, holds }) => -weight * gapIn(holds));
    const merits = reasons.map(({ weight, holds }) => weight * gapIn(holds));
    const fault = Math.max(...harms) > rounding ? faults[argmax(harms)] : undefined;
    const reason =
      Math.max(...merits) > ROUNDING * referenceSize ? reasons[argmax(merits)] : unexplained;
    for (const group of new Set([fault, reason].map((one) => one && (merged.get(one) ?? one))))
      if (group) group.pairs++;
    if (lead > rounding) continue;

    // A fault is to blame if the pair would be in order without the faults.
    const blamed = fault && lead + sum(harms) > rounding ? fault : reason;
    const group = merged.get(blamed) ?? blamed;
    total.opposite++;
    group.opposite++;
    group.starts.add(start);
    // A tie is a poorer witness than a reversed order, so it gets almost no margin.
    const preference = gapIn(byReference) / referenceSize;
    group.clearest.consider(
      sides,
      Math.max(Math.min(preference, -lead / rewardSize), ROUNDING * preference),
    );
  }

  const findings = [...faults, ...reasons, unexplained]
    .filter(({ opposite }) => opposite > 0)
    .map((group): Disagreement<S, A> => ({
      ...amountsOf(group, faults.includes(group), fitted, 1e-6 * rewardSize),
      clause: group.clause.map((literal) => literals.list[literal].condition),
      pairs: group.pairs,
      opposite: group.opposite,
      starts: group.starts.size,
      witness: group.clearest.witness(group.holds, fitted),
    }));
  return { ...total, findings: findings.sort((a, b) => b.opposite - a.opposite) };
}
