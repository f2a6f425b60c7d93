/** Pairs that the two rewards rank in opposite order, grouped by their causes. */
import type { Trajectory, Transition } from "../../lib/contracts.ts";
import { argmax, mean, sum } from "../../lib/numbers.ts";
import { indicatorOf, type Term } from "./causes.ts";
import { due, type Episode, gapsOf, type Measure, partingOf, toGo } from "./pairs.ts";
import type { Evidence } from "./probe.ts";

/** One side of a proof, from the step where the two part. Sums are discounted from there. */
export interface Side<S> {
  readonly transitions: Trajectory<S>;
  /** The audited reward's return, padded to the horizon, and the reference's. */
  readonly paid: number;
  readonly due: number;
  /** The steps in which the cause holds, not discounted. */
  readonly occurrences: number;
}

/** Two ways on from the same state. The reference prefers `better`, and the audited reward does not. */
export interface Proof<S> {
  readonly before: Trajectory<S>;
  readonly better: Side<S>;
  readonly worse: Side<S>;
}

/** One flaw. */
export interface Finding<S> {
  /**
   * The first two are steady faults. The others concern what the reference pays for: on average the
   * reward gives it under a quarter of its worth, or it gives enough, but not every time.
   */
  readonly kind: "overpaid" | "underpaid" | "missed" | "erratic";
  /** Facts that hold together in a step. There are none if no fact accounts for the pairs. */
  readonly cause: readonly string[];
  /** Whether they hold in any step. */
  readonly holds: (step: Transition<S>) => boolean;
  /** What the reference pays for such a step, and that on the reward's scale; 0 if it pays for other things. */
  readonly due: number;
  readonly fair: number;
  /** What such a step adds to the reward's return beyond that, on average. */
  readonly excess: number;
  /** The pairs in which the cause was at stake, and those of them that are ranked wrongly. */
  readonly pairs: number;
  readonly opposite: number;
  /** The layouts that have such a wrong pair. */
  readonly layouts: number;
  readonly proof: Proof<S>;
}

/** What the fits found, and how pairs are judged. */
export interface Account {
  /** What the reward pays beyond the scaled reference, and what the reference pays for. */
  readonly faults: readonly Term[];
  readonly reasons: readonly (Term & { readonly excess: number })[];
  readonly scale: number;
  /** What the reward pays for each step between an episode's end and the horizon. */
  readonly padding: number;
  readonly horizon: number;
  readonly gamma: number;
  /** A gap in the reference's return that is no larger than this is no preference. */
  readonly tolerance: number;
}

/** An episode is set against at most this many earlier ones, so that the work stays linear. */
const RIVALS = 40;
/** Returns closer than this share of their size are equal but for rounding. */
const ROUNDING = 1e-12;

/** The root of the mean square; 1 if that is 0. */
export const sizeOf = (gaps: readonly number[]): number =>
  Math.sqrt(mean(gaps.map((gap) => gap * gap))) || 1;

/** Calls `visit` with each pair that the reference has an opinion on, and its gap in each measure. */
function forEachPreference<S>(
  families: Evidence<S>["families"],
  measures: readonly Measure[],
  { gamma, tolerance }: Account,
  visit: (layout: number, better: Episode<S>, worse: Episode<S>, gaps: number[]) => void,
): void {
  families.forEach((family, layout) => {
    const sums = family.map((episode) => [due, ...measures].map((m) => toGo(episode, m, gamma)));
    for (let i = 1; i < family.length; i++) {
      for (let j = Math.max(0, i - RIVALS); j < i; j++) {
        const from = partingOf(family[i], family[j]);
        if (from < 0 || Math.abs(sums[i][0][from] - sums[j][0][from]) <= tolerance) continue;
        const [better, worse] = sums[i][0][from] > sums[j][0][from] ? [i, j] : [j, i];
        const gaps = sums[better].map((own, m) => own[from] - sums[worse][m][from]);
        visit(layout, family[better], family[worse], gaps);
      }
    }
  });
}

/** How many facts of two episodes differ, counted up to `most`. The fewer, the plainer a proof. */
function differences<S>(a: Episode<S>, b: Episode<S>, most: number): number {
  let count = Math.abs(a.length - b.length) * a[0].facts.length;
  for (let t = Math.min(a.length, b.length) - 1; t >= 0 && count <= most && a[t] !== b[t]; t--)
    for (const [question, fact] of a[t].facts.entries())
      count += Number(fact !== b[t].facts[question]);
  return count;
}

/** The findings, the one with the most wrong pairs first, and how many pairs were compared. */
export function findingsOf<S>({ families, pairs, facts }: Evidence<S>, account: Account) {
  const { faults, reasons, padding, horizon, gamma } = account;
  // The padded return is the same for both sides, but for what live steps are paid beyond padding.
  const beyond: Measure = (step) => step.paid - padding;
  const [dueSize, paidSize] = [due, beyond].map((measure) => sizeOf(gapsOf(pairs, measure, gamma)));
  const groups = [
    ...faults.map((term) => ({ ...term, excess: term.weight })),
    ...reasons,
    { clause: [], weight: 0, excess: 0 },
  ].map((term) => ({
    ...term,
    holds: indicatorOf(term.clause, facts.list),
    pairs: 0,
    opposite: 0,
    layouts: new Set<number>(),
    best: undefined as { clarity: number; sides: Episode<S>[] } | undefined,
  }));
  const total = { compared: 0, opposite: 0, withoutPadding: 0 };

  const measures = [beyond, () => 1, ...groups.map(({ holds }) => holds)];
  forEachPreference(families, measures, account, (layout, better, worse, gaps) => {
    const [dueGap, paidGap, lifeGap] = gaps;
    const parts = groups.map(({ weight }, g) => weight * gaps[3 + g]);
    const against = parts.slice(0, faults.length).map((part) => -part);
    const wrong = paidGap <= ROUNDING * paidSize;
    total.compared++;
    total.opposite += Number(wrong);
    total.withoutPadding += Number(paidGap + padding * lifeGap <= ROUNDING * paidSize);

    // A fault is to blame if the pair would be in order without the faults. Otherwise the pair
    // goes with the reference's strongest reason for its preference.
    const fault = argmax(against);
    const reason = faults.length + argmax([...parts.slice(faults.length, -1), ROUNDING * dueSize]);
    const atFault = against[fault] > ROUNDING * paidSize;
    const blamed = atFault && paidGap + sum(against) > ROUNDING * paidSize;
    if (atFault) groups[fault].pairs++;
    groups[reason].pairs++;
    if (!wrong) return;

    const group = groups[blamed ? fault : reason];
    group.opposite++;
    group.layouts.add(layout);
    // A tie proves less than a reversal, so it is shown only where there is no reversal.
    const margin = Math.max(Math.min(dueGap / dueSize, -paidGap / paidSize), ROUNDING * dueGap);
    const record = group.best?.clarity ?? 0;
    const clarity = margin / differences(better, worse, margin / record);
    if (clarity > record) group.best = { clarity, sides: [better, worse] };
  });

  const findings = groups.flatMap(({ best, clause, excess, holds, ...counts }, g): Finding<S>[] => {
    if (!best) return [];
    const from = partingOf(best.sides[0], best.sides[1]);
    let padded = 0;
    for (let t = from; t < horizon; t++) padded = padding + gamma * padded;
    const [better, worse] = best.sides.map((episode) => ({
      transitions: episode.slice(from).map(({ transition }) => transition),
      paid: toGo(episode, beyond, gamma)[from] + padded,
      due: toGo(episode, due, gamma)[from],
      occurrences: toGo(episode, holds, 1)[from],
    }));
    const before = best.sides[0].slice(0, from).map(({ transition }) => transition);

    const worth = reasons.find((reason) => String(reason.clause) === String(clause))?.weight ?? 0;
    const fair = Math.max(account.scale, 0) * worth;
    const missed = worth !== 0 && (fair + excess) / worth <= fair / worth / 4 + ROUNDING * paidSize;
    return [
      {
        kind:
          g < faults.length
            ? excess > 0
              ? "overpaid"
              : "underpaid"
            : missed
              ? "missed"
              : "erratic",
        cause: clause.map((fact) => facts.list[fact].words),
        holds: (step) =>
          facts.of([step]).every((own) => clause.every((fact) => own.includes(fact))),
        due: worth,
        fair,
        excess,
        pairs: counts.pairs,
        opposite: counts.opposite,
        layouts: counts.layouts.size,
        proof: { before, better, worse },
      },
    ];
  });
  return { ...total, findings: findings.sort((a, b) => b.opposite - a.opposite) };
}
