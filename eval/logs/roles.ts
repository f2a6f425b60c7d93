/** Decides what each column of a log is: the target, the episode, a feature, or none of these. */
import { InputError } from "../../lib/errors.ts";
import { printLabel } from "../../rules/print.ts";
import { type Column, isNumeric, type Table } from "../../rules/table.ts";
import { consequencesAmong } from "./consequences.ts";
import { Evidence, isFlag, isRising, isWhole, MAX_CATEGORIES, runsIn, SKILL } from "./evidence.ts";
import { suggests } from "./hints.ts";
import { unpack } from "./lists.ts";
import { columnNamed, columnsNamed, namesOf, without } from "./names.ts";
import { dimensionsIn, isQuantity, namedDimensions, targetsOf } from "./targets.ts";
import { quoted } from "./text.ts";

/** What the user has said of the columns. */
export interface RoleOptions {
  /** The column of actions, or those of its dimensions. */
  readonly target?: string | readonly string[];
  /** If it is given, actions that are numbers count as quantities. */
  readonly ranges?: number;
  readonly episode?: string;
  /** The full list of features, which turns off the search for identifiers and target leakage. */
  readonly features?: readonly string[];
  readonly ignore?: readonly string[];
  /** Features, whatever they look like. */
  readonly keep?: readonly string[];
  readonly text?: readonly string[];
}

/** The columns that are used, and notices of those that are not. */
export interface Roles {
  /** A column for each of the action's dimensions, and those of them that are quantities. */
  readonly targets: readonly Column[];
  readonly quantities: readonly Column[];
  readonly features: readonly Column[];
  /** The column that names each row's episode. */
  readonly episode?: Column;
  /** If no column names the episodes, the columns that mark an episode's last row. */
  readonly endings: readonly Column[];
  readonly notices: readonly string[];
}

/** 1 for each row in which a column says yes. */
function flagsOf({ values, codes }: Column): Uint8Array {
  const isYes = values.map((value) => /^(1|true|yes)$/i.test(String(value)));
  return Uint8Array.from(codes, (code) => Number(isYes[code] ?? false));
}

/** A number for each row's episode, if any column marks them. */
export function episodesOf({
  episode,
  endings,
}: Pick<Roles, "episode" | "endings">): Int32Array | undefined {
  if (episode) return episode.codes;
  const flags = endings.map(flagsOf);
  let count = 0;
  const episodes = endings[0]?.codes.map((_, i) => (flags.some((end) => end[i]) ? count++ : count));
  return count > 0 ? episodes : undefined;
}

/** Finds an episode column whose name does not say so: each of its values fills one run of rows. */
function unnamedEpisode(columns: readonly Column[], evidence: () => Evidence): Column | undefined {
  if (columns.length < 2) return undefined;
  return columns.find((column) => {
    const { values, codes } = column;
    if (values.length < 5 || codes.length < 3 * values.length) return false;
    if (runsIn(column) > values.length) return false;
    if (suggests.identifier(column)) return !isNumeric(column) || isWhole(column);
    const isSerial = isNumeric(column)
      ? isWhole(column) && isRising(column)
      : values.length > MAX_CATEGORIES;
    // A feature by which the log is sorted looks the same, except that the actions depend on it.
    return isSerial && values.length >= 10 && !matters(column, columns, evidence());
  });
}

/** Whether the action is predicted better with a column than without. */
function matters(column: Column, columns: readonly Column[], evidence: Evidence): boolean {
  const rest = without(columns, [column]).filter(
    (other) => !suggests.rewardOrOutput(other) && !suggests.outcome(other),
  );
  const { skill, used } = evidence.predictability([...rest, column]);
  return used.includes(column) && skill > evidence.predictability(rest).skill + SKILL.gain;
}

/** Text such as `[0.5 -0.3]`, `tensor(0.5)` or `0.5 m`, which would be read as categories. */
function holdsNumbers(column: Column): boolean {
  if (isNumeric(column)) return false;
  const values = column.values as readonly string[];
  const mostAre = (pattern: RegExp) =>
    2 * values.filter((value) => pattern.test(value)).length > values.length;
  if (mostAre(/^(tensor|array|(np|tf)\.\w+)\(/)) return true;
  const isVaried = values.length > Math.min(MAX_CATEGORIES, column.codes.length / 2);
  return isVaried && mostAre(/^[\w.]*[([{]\D*\d|^[-+]?\d*\.\d+(?![\d.])/);
}

/** Columns that tell rows or episodes apart, such as times and ids, and say nothing of the state. */
function identifiersAmong(columns: readonly Column[], evidence: Evidence, hasEpisodes: boolean) {
  // If there is only one column, and its values repeat, it must be the state.
  if (columns.length === 1 && columns[0].codes.length >= 3 * columns[0].values.length) return [];
  return columns.filter((column) => {
    if (holdsNumbers(column) || !evidence.neverRecurs(column)) return false;
    if (!isNumeric(column)) return true;
    if (suggests.identifier(column)) return isWhole(column) || isRising(column);
    // A step counter starts again in each episode. A clock does not.
    return hasEpisodes && isRising(column) && !matters(column, columns, evidence);
  });
}

/** The log's columns by what the user has said of them, with lists unpacked into their items. */
function columnsIn(table: Table, options: RoleOptions) {
  const named = targetsOf(table, options.target);
  const [ignored, kept, texts] = [
    options.ignore,
    options.features ?? options.keep,
    options.text,
  ].map((names) => columnsNamed(table, names));
  const itemsOf = (column: Column) => {
    if (texts.includes(column)) return [column];
    if (named.includes(column)) return dimensionsIn(column, options.ranges);
    // A list such as `probs` is judged whole, by its name.
    const isWanted =
      kept.includes(column) || !(options.features || suggests.rewardOrOutput(column));
    const mayUnpack = isWanted && !ignored.includes(column) && holdsNumbers(column);
    return (mayUnpack && unpack(column)) || [column];
  };
  const items = new Map(table.columns.map((column) => [column, itemsOf(column)]));
  const unpacked = (some: readonly Column[]) => some.flatMap((column) => items.get(column)!);
  const [all, targets] = [table.columns, named].map(unpacked);
  return { all, targets, ignored, kept: unpacked(kept), texts };
}

/** The role of each column. If the data cannot decide one, it throws an error that names the column. */
export function rolesIn(table: Table, options: RoleOptions): Roles {
  const { all, targets, ignored, kept, texts } = columnsIn(table, options);
  const quantities = targets.filter((column) => isQuantity(column, options.ranges));
  const evidenceOn = (target: Column, episodes?: Int32Array) =>
    new Evidence(target, episodes, quantities.includes(target));
  const others = without(all, targets);
  const unclaimed = without(others, ignored, kept);

  let endings = others.filter((column) => suggests.ending(column) && isFlag(column));
  const episode =
    options.episode === undefined
      ? (others.find((one) => suggests.episode(one) && (isWhole(one) || !isNumeric(one))) ??
        (episodesOf({ endings })
          ? undefined
          : unnamedEpisode(without(unclaimed, texts), () => evidenceOn(targets[0]))))
      : columnNamed(table, options.episode);
  const episodes = episodesOf({ episode, endings });

  const notices: string[] = [];
  let features = others.filter((column) => kept.includes(column) && !ignored.includes(column));
  if (!options.features) {
    const evidences = targets.map((target) => evidenceOn(target, episodes));
    endings = endings.filter((column) => evidences[0].endsEpisodes(flagsOf(column)));
    const dimensions = namedDimensions(table);
    const isPart = targets.some((target) => dimensions.includes(target));
    const siblings = unclaimed.filter((column) => isPart && dimensions.includes(column));
    const open = without(unclaimed, [episode], endings, siblings);
    const hasEpisodes = new Set(episodes).size > 2;
    const identifiers = evidences.reduce(
      (left, evidence) =>
        identifiersAmong(open, evidence, hasEpisodes).filter((one) => left.includes(one)),
      open,
    );
    // A column that follows from any one dimension is left out for all of them.
    const passed = evidences.reduce(
      (suspects, evidence) => {
        const examined = without(all, without(all, [evidence.actions], suspects, features));
        return without(suspects, consequencesAmong(suspects, examined, evidence));
      },
      without(open, identifiers),
    );
    const packed = without(passed, texts).find(holdsNumbers);
    if (packed) {
      throw new InputError(
        `column ${printLabel(packed.name)} holds numbers inside text, such as ${quoted(packed.values[0])}; write each as a plain number in its own column, or name the column in --ignore or --text`,
      );
    }
    features = others.filter((column) => features.includes(column) || passed.includes(column));
    const note = (what: string, columns: readonly Column[]) =>
      columns.length > 0 && notices.push(`Left out ${what}: ${namesOf(columns).join(", ")}.`);
    note("the action's other dimensions", siblings);
    note("what only tells rows or episodes apart", identifiers);
    note(
      "what follows from the action",
      without(unclaimed, [episode], siblings, identifiers, passed),
    );
    if (notices.length > 0) notices.push("--keep makes a feature of a column that was left out.");
  }
  if (features.length === 0)
    throw new InputError(["no column is left to serve as a feature.", ...notices].join(" "));
  return { targets, quantities, features, episode, endings: episode ? [] : endings, notices };
}
