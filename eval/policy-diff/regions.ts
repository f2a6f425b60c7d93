/**
 * Learns where the policies differ. Each way in which they can differ gets its own formula, fitted
 * only where A leaves room for it. So a rule reads as a change to A, and need not describe A itself.
 */
import { finish, type Work } from "../../lib/contracts.ts";
import { argmax, range } from "../../lib/numbers.ts";
import type { Random } from "../../lib/random.ts";
import { type Clause, namesIn } from "../../rules/condition.ts";
import { fires } from "../../rules/rule-set.ts";
import { summarise } from "../../rules/stages.ts";
import { columnOf, selectRows, type Table, tableOf } from "../../rules/table.ts";
import type { Quantity } from "./quantities.ts";
import { sharpen } from "./sharpen.ts";
import type { Visit } from "./visits.ts";

/** One way to differ: a quantity is higher under B (`sign` 1) or lower (-1), by more than `threshold`. */
export interface Change extends Quantity {
  readonly index: number;
  readonly sign: number;
  readonly threshold: number;
}

/** A change, and the conditions under which it is expected. */
export interface Region {
  readonly change: Change;
  readonly clause: Clause;
}

/** The ways to differ. Of two options, one gains what the other loses, so the gains say it all. */
export function changesOf(quantities: readonly Quantity[], threshold: number): Change[] {
  const isOneOfTwo = ({ kind, dimension }: Quantity) =>
    kind === "probability" && quantities.filter((one) => one.dimension === dimension).length === 2;
  return [1, -1].flatMap((sign) =>
    quantities.flatMap((quantity, index) =>
      sign < 0 && isOneOfTwo(quantity) ? [] : { ...quantity, index, sign, threshold },
    ),
  );
}

/** What is known of a state, wherever it came from. */
type Answers = Pick<Visit, "a" | "b">;

/**
 * Whether A leaves room for a change: B cannot be surer than sure. Where the mode moves, the bounds
 * alone change the spread, so there the spread does not count.
 */
export function hasRoom(change: Change, { a, b }: Answers): boolean {
  const { kind, index, dimension, sign, threshold } = change;
  if (kind === "spread" && Math.abs(b[dimension] - a[dimension]) > threshold) return false;
  return (sign > 0 ? 1 - a[index] : a[index]) > threshold;
}

/** Whether B makes that change. */
export const shows = (change: Change, answers: Answers): boolean =>
  change.sign * (answers.b[change.index] - answers.a[change.index]) > change.threshold &&
  hasRoom(change, answers);

/** Whether a rule says anything about a state. */
export const applies = ({ change, clause }: Region, visit: Visit): boolean =>
  hasRoom(change, visit) && fires("dnf", clause, visit.features);

/** A rule's score on some states. A state may differ in each dimension, and `hits` numbers such pairs. */
interface Candidate extends Region {
  readonly hits: readonly number[];
  readonly misses: number;
}

const pairOf = (row: number, { dimension }: Change, rows: number) => dimension * rows + row;

/** The pairs of a state and a dimension in which the policies differ, and no region says how. */
function uncovered(visits: readonly Visit[], changes: readonly Change[], found: readonly Region[]) {
  const pairs = new Set<number>();
  visits.forEach((visit, row) => {
    for (const change of changes)
      if (shows(change, visit)) pairs.add(pairOf(row, change, visits.length));
    for (const region of found)
      if (shows(region.change, visit) && applies(region, visit))
        pairs.delete(pairOf(row, region.change, visits.length));
  });
  return pairs;
}

/** The share of the differences that the regions describe; NaN if there is none. */
export const coverageOf = (
  visits: readonly Visit[],
  changes: readonly Change[],
  regions: readonly Region[],
): number => 1 - uncovered(visits, changes, regions).size / uncovered(visits, changes, []).size;

const MOST_RULES = 6;
/** A rule must show on so many starts. */
const LEAST_STARTS = 3;
/** Less its errors, it must describe this share of all differences, or this of what earlier rules leave. */
const LEAST_GAIN = { ofAll: 0.03, ofRest: 0.3 };
/** Of two rules that describe as much, the shorter wins: a condition costs this share of the gain. */
const PENALTY = 0.01;
/** A common change is learned from a sample with about so many differing states. */
const ENOUGH_POSITIVES = 1500;
const LEARNING = { validate: true, maxRules: MOST_RULES, maxConditions: 4, budget: 1e8 };

/** Clauses for one change, fitted to the differences that are still `open`. */
function clausesFor(
  visits: readonly Visit[],
  table: Table,
  change: Change,
  open: ReadonlySet<number>,
  random: Random,
): readonly Clause[] {
  const isPositive = (row: number) => shows(change, visits[row]);
  const all = range(visits.length).filter((row) =>
    isPositive(row) ? open.has(pairOf(row, change, visits.length)) : hasRoom(change, visits[row]),
  );
  const positives = all.filter(isPositive).length;
  if (positives < Math.max(LEAST_STARTS, LEAST_GAIN.ofAll * open.size)) return [];
  const rows = all.filter(() => random.uniform() * positives < ENOUGH_POSITIVES);
  if (rows.every(isPositive)) return [[]];
  const decisions = {
    features: selectRows(table, rows),
    actions: columnOf(
      "differs",
      rows.map((row) => Number(isPositive(row))),
    ),
    episodes: rows.map((row) => visits[row].episode),
  };
  return finish(summarise(decisions, LEARNING)).stages[0].clauses;
}

/** Sharpens and scores some clauses for one change, on all the states that leave room for it. */
function candidatesOf(
  change: Change,
  clauses: readonly Clause[],
  visits: readonly Visit[],
): Candidate[] {
  const examples = visits.flatMap((visit, row) =>
    hasRoom(change, visit)
      ? { row, features: visit.features, worth: shows(change, visit) ? 1 : -1 }
      : [],
  );
  return clauses.map((rough) => {
    const clause = sharpen(rough, examples);
    const inside = examples.filter(({ features }) => fires("dnf", clause, features));
    const hits = inside
      .filter(({ worth }) => worth > 0)
      .map(({ row }) => pairOf(row, change, visits.length));
    return { change, clause, hits, misses: inside.length - hits.length };
  });
}

/** Greedy set cover. Two changes may describe the same states: one action's gain is another's loss. */
function cover(
  candidates: readonly Candidate[],
  all: ReadonlySet<number>,
  visits: readonly Visit[],
) {
  const open = new Set(all);
  const chosen: Candidate[] = [];
  const gainOf = ({ clause, hits, misses }: Candidate) => {
    const fresh = hits.filter((pair) => open.has(pair));
    const starts = new Set(fresh.map((pair) => visits[pair % visits.length].episode));
    const size = clause.flatMap(([subject]) => namesIn(subject)).length;
    return starts.size < LEAST_STARTS ? 0 : (fresh.length - misses) * (1 - PENALTY * size);
  };
  while (chosen.length < MOST_RULES) {
    const gains = candidates.map(gainOf);
    const best = argmax(gains);
    const least = Math.min(LEAST_GAIN.ofAll * all.size, LEAST_GAIN.ofRest * open.size);
    if (!(gains[best] > least)) break;
    chosen.push(candidates[best]);
    for (const pair of candidates[best].hits) open.delete(pair);
  }
  return { chosen, open };
}

/** The second pass fits only what the first left, and so finds a rare difference beside a common one. */
const PASSES = 2;

/** A few regions that describe the differences in these states, the largest first. */
export function* learnRegions(
  visits: readonly Visit[],
  changes: readonly Change[],
  random: Random,
): Work<Region[]> {
  const all = uncovered(visits, changes, []);
  if (all.size === 0) return [];
  const table = tableOf(visits.map(({ features }) => features));
  const candidates: Candidate[] = [];
  let found = cover(candidates, all, visits);
  for (const pass of range(PASSES)) {
    for (const [i, change] of changes.entries()) {
      const clauses = clausesFor(visits, table, change, found.open, random);
      if (clauses.length > 0) candidates.push(...candidatesOf(change, clauses, visits));
      yield { done: pass * changes.length + i + 1, total: PASSES * changes.length };
    }
    found = cover(candidates, all, visits);
  }
  return found.chosen.map(({ change, clause }) => ({ change, clause }));
}
