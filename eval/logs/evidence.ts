/** What a log's data shows about its columns. Nothing here looks at a name. */
import { finish } from "../../lib/contracts.ts";
import { cached } from "../../lib/cached.ts";
import { mean, range, standardDeviation } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { assess } from "../../rules/assess.ts";
import { namesAsked } from "../../rules/condition.ts";
import { conditionsOf } from "../../rules/rule-set.ts";
import { selectDecisions, summarise } from "../../rules/stages.ts";
import {
  cellOf,
  type Column,
  indicesWhere,
  isNumeric,
  MISSING,
  numberIn,
} from "../../rules/table.ts";
import { levelsOf, quantised } from "../summary/ranges.ts";

/** With fewer rows than this, a pattern may be chance. */
const MIN_ROWS = 10;

/** A column with more distinct values than this is not treated as categorical. */
export const MAX_CATEGORIES = 20;

/** Whether a column holds only yes and no, in any spelling. */
export const isFlag = ({ values }: Column): boolean =>
  values.every((value) => /^([01]|true|false|yes|no)$/i.test(String(value)));

/** Whether a column holds whole numbers. */
export const isWhole = ({ values }: Column): boolean => values.every(Number.isInteger);

/** Whether a column's values never fall from one row to the next. */
export const isRising = ({ codes }: Column): boolean =>
  codes.every((code, i) => i === 0 || code >= codes[i - 1]);

/** How many runs of equal cells a column has. */
export const runsIn = ({ codes }: Column): number =>
  codes.reduce((runs, code, i) => runs + Number(code !== codes[i - 1]), 0);

/** Whether `test` holds on at least this share of the rows. */
function mostly(rows: readonly number[], share: number, test: (row: number) => boolean): boolean {
  let spare = (1 - share) * rows.length;
  return rows.length >= MIN_ROWS && rows.every((row) => test(row) || --spare >= 0);
}

/** How well a few short rules on some columns predict the action, on held-out rows. */
export interface Predictability {
  /** The skill score: 0 for always guessing the commonest action, and 1 for no errors. */
  readonly skill: number;
  /** The columns that the rules use. */
  readonly used: readonly Column[];
}

/** Thresholds of skill: a real gain, and columns that hint at, explain or determine the action. */
export const SKILL = { gain: 0.05, clue: 0.1, explains: 0.4, perfect: 0.97 };

/** Tests of a log's columns, on a fixed sample of its rows. */
export class Evidence {
  readonly actions: Column;
  /** The actions, or of a quantity three ranges, which the tests below take as the actions. */
  readonly #classes: Column;
  readonly #hasEpisodes: boolean;
  /** For each row, the index of the next row in its episode, or -1. */
  readonly #next: Int32Array;
  /** Sampled rows that have a next row. */
  readonly #steps: number[] = [];
  /** Sampled rows, grouped by action. The groups are of equal size if the log allows. */
  readonly #byAction: number[][];

  constructor(actions: Column, episodes?: Int32Array, isQuantity = false) {
    const rows = actions.codes.length;
    this.actions = actions;
    this.#classes = isQuantity ? quantised(actions, levelsOf(actions, 3)) : actions;
    this.#hasEpisodes = episodes !== undefined;
    this.#next = new Int32Array(rows);
    const later = new Map<number | undefined, number>();
    for (let i = rows - 1; i >= 0; i--) {
      this.#next[i] = later.get(episodes?.[i]) ?? -1;
      later.set(episodes?.[i], i);
    }
    const shuffled = new Random(0).shuffled(range(rows));
    const groups = this.#classes.values.map((): number[] => []);
    const most = Math.floor(1200 / groups.length);
    for (const row of shuffled) {
      if (this.#next[row] >= 0 && this.#steps.length < 1000) this.#steps.push(row);
      const group = groups[this.#classes.codes[row]];
      if (group?.length < most) group.push(row);
    }
    this.#byAction = groups.filter((group) => group.length >= MIN_ROWS / 2);
  }

  /** Whether a column mostly goes up by one at each step. */
  counts(column: Column): boolean {
    const rises = (row: number) => numberIn(column, this.#next[row]) === numberIn(column, row) + 1;
    return mostly(this.#steps, 0.6, rises);
  }

  /** Whether most rows with these flags are the last of their episodes. */
  endsEpisodes(flags: Uint8Array): boolean {
    const last = flags.filter((flag, row) => flag && this.#next[row] < 0).length;
    return 2 * last >= flags.filter(Boolean).length;
  }

  /** Whether a column hardly ever returns to an earlier value, as with times and ids. */
  neverRecurs({ values, codes }: Column): boolean {
    if (values.length <= MAX_CATEGORIES) return false;
    const isLast = (row: number) => codes[row] !== MISSING && codes[row] !== codes[this.#next[row]];
    return indicesWhere(codes.length, isLast).length < 1.5 * values.length;
  }

  /** The sampled rows after which a column changes. */
  readonly #changes = cached(({ codes }: Column) =>
    this.#steps.filter((row) => codes[row] !== codes[this.#next[row]]).slice(0, 100),
  );

  /** Whether `newer` holds, in each row, what `older` will hold at the next step. */
  leads(newer: Column, older: Column): boolean {
    const matches = (row: number) => cellOf(newer, row) === cellOf(older, this.#next[row]);
    // Where episodes end unmarked, the next row is not always the next step.
    const share = this.#hasEpisodes ? 0.9 : 0.6;
    return (
      mostly(this.#changes(older), share, matches) && mostly(this.#steps, share + 0.05, matches)
    );
  }

  /** Whether each action has its own value of a column, or its own narrow band of numbers. */
  isSetByAction(column: Column): boolean {
    const [{ codes }, groups] = [column, this.#byAction];
    const isFixed = groups.every((rows) => rows.every((row) => codes[row] === codes[rows[0]]));
    if (isFixed) return groups.some(([row]) => codes[row] !== codes[groups[0][0]]);
    return isNumeric(column) && this.#fallsInBands((row) => numberIn(column, row));
  }

  /** Whether a real action never falls, or never rises, as a column rises: so it is with a copy of it. */
  tracksAction({ codes }: Column): boolean {
    if (this.#classes === this.actions) return false;
    const actions = this.actions.codes;
    const signs = this.#byAction.flat().map((row, i, rows) => {
      const other = rows.at(i - 1)!;
      const rise = codes[row] - codes[other];
      return rise === 0 ? NaN : Math.sign(rise * (actions[row] - actions[other]));
    });
    const share = (sign: number) => mean(signs.map((one) => Number(one === sign || one === 0)));
    return signs.length >= 4 * MIN_ROWS && Math.max(share(1), share(-1)) >= SKILL.perfect;
  }

  /** The range of a column's per-action means. */
  readonly #spread = cached((column: Column) => {
    const means = this.#bandsOf((row) => numberIn(column, row)).map(mean);
    return Math.max(...means) - Math.min(...means);
  });

  /** Whether the action determines `a - b`, as it would if `a` were the next value of `b`. */
  isShiftedByAction(a: Column, b: Column): boolean {
    if (!isNumeric(a) || !isNumeric(b) || this.#byAction.length < 2) return false;
    const difference = (row: number) => numberIn(a, row) - numberIn(b, row);
    // A quick rejection: within one action, the difference cannot vary by more than `widest`.
    const [[rows], widest] = [this.#byAction, this.#spread(a) + this.#spread(b)];
    if (rows.some((row) => Math.abs(difference(row) - difference(rows[0])) > widest)) return false;
    return this.#fallsInBands(difference);
  }

  /** The sampled rows' numbers, grouped by action. */
  #bandsOf(numberAt: (row: number) => number): number[][] {
    const bands = this.#byAction.map((rows) => rows.map(numberAt).filter(Number.isFinite));
    return bands.filter((band) => band.length > 1);
  }

  /**
   * Whether two neighbouring per-action means lie over 6 standard deviations apart. A real feature
   * stays below that: a policy that thresholds a uniform feature gives 3.5.
   */
  #fallsInBands(numberAt: (row: number) => number): boolean {
    const bands = this.#bandsOf(numberAt);
    const means = bands.map(mean).sort((a, b) => a - b);
    const gap = Math.max(0, ...means.slice(1).map((upper, k) => upper - means[k]));
    return gap > 1e-9 && bands.every((band) => gap > 6 * standardDeviation(band));
  }

  /** Learns a few short rules from half of the sample, and scores them on the other half. */
  predictability(columns: readonly Column[]): Predictability {
    const [actions, sample] = [this.#classes, this.#byAction.flat()];
    if (columns.length === 0 || this.#byAction.length < 2 || sample.length < 4 * MIN_ROWS)
      return { skill: 0, used: [] };
    const all = { features: { rows: actions.codes.length, columns }, actions };
    const half = (parity: number) => sample.filter((_, i) => i % 2 === parity);
    const [train, test] = [0, 1].map((parity) => selectDecisions(all, half(parity)));
    const options = { lambda0: 0.005, lambda1: 0.005, maxConditions: 3, budget: 2e7 };
    const rules = finish(summarise(train, options));
    const { accuracy, baseline } = assess(rules, test);
    const asked = namesAsked(conditionsOf(rules));
    return {
      skill: (accuracy - baseline) / (1 - baseline),
      used: columns.filter(({ name }) => asked.includes(name)),
    };
  }
}
