/**
 * Finds target leakage: columns, such as a reward or a next state, that are known only once the
 * action is chosen. Data alone cannot always tell a cause from an effect, so two hints also count:
 * a column's name, and its position. A column is "late" if it is to the right of the action's,
 * in a log that has the state on the left.
 */
import { InputError } from "../../lib/errors.ts";
import { type Column, isNumeric } from "../../rules/table.ts";
import { type Evidence, isFlag, SKILL } from "./evidence.ts";
import { suggests, suggestsFormOf, suggestsOneArray, variantsAmong } from "./hints.ts";
import { namesOf, without } from "./names.ts";
import { firstFew } from "./text.ts";

/** The error for columns that may be either features or consequences. */
function cannotTell(columns: readonly Column[], why: string): InputError {
  const [it, subject] = columns.length > 1 ? ["them", "columns"] : ["it", "column"];
  return new InputError(
    `${subject} ${firstFew(namesOf(columns))} may follow from the action, as a reward or a next state does (${why}); name ${it} in --ignore, or in --keep if the agent saw ${it} before it acted`,
  );
}

/** Whether a flag has one value in over 19 rows of 20. */
function isSparse({ values, codes }: Column): boolean {
  const share = codes.filter((code) => code === 0).length / codes.length;
  return values.length === 2 && Math.min(share, 1 - share) < 0.05;
}

/** The `suspects` that follow from the action. `columns` also has the target and the user's features. */
export function consequencesAmong(
  suspects: readonly Column[],
  columns: readonly Column[],
  evidence: Evidence,
): Column[] {
  const target = evidence.actions;
  const at = columns.indexOf(target);
  const stateLeads = columns.slice(0, at).some((column) => !evidence.counts(column));
  const late = new Set(stateLeads ? columns.slice(at + 1) : []);
  const { next, numbered } = variantsAmong(columns);
  // A name may say outright that a column is a consequence, or only hint at it.
  const isNamed = (column: Column) =>
    !suggests.past(column) &&
    (next.has(column) || suggests.consequence(column) || suggestsFormOf(column, target));
  const isHinted = (column: Column) =>
    isNamed(column) ||
    numbered.has(column) ||
    suggests.rewardOrOutput(column) ||
    suggests.outcome(column);

  // A column that holds the previous action is a valid feature, whatever its name and position.
  const cleared = suspects.filter((column) => evidence.leads(target, column));
  // If both its name and its position mark a column as a consequence, the data is not consulted.
  const found = without(suspects, cleared).filter((column) => isNamed(column) && late.has(column));
  const open = () => without(suspects, found, cleared);
  const predictedWithout = (gone: readonly Column[]) =>
    evidence.predictability(without(columns, [target], found, gone));

  // A next-state column equals another column's next row. So does the newer of two stacked frames.
  for (const older of columns) {
    for (const newer of open().filter((column) => evidence.leads(column, older))) {
      const isFrame = suggests.past(older) || suggestsOneArray(older, newer);
      if (late.has(newer) || isNamed(newer)) found.push(newer);
      else if (late.has(older)) cleared.push(older);
      // Two flags that alternate, such as whose turn it is, predict each other without any leak.
      else if (!isFrame && older.values.length > 2)
        throw cannotTell([newer], `it holds the next row's ${namesOf([older])[0]}`);
    }
  }

  // A leaking column, or its difference from a state column, is a function of the action. The deciding
  // feature of a deterministic policy is too, but then the other columns seldom predict the action.
  const isCopy = (column: Column) =>
    (late.has(column) || suggests.action(column)) && evidence.tracksAction(column);
  const set = open().filter((column) => evidence.isSetByAction(column) || isCopy(column));
  const bases = without(columns, [target], found, set).filter((column) => !isNamed(column));
  const shifted = without(open(), set).filter((column) =>
    (isHinted(column) ? bases : bases.slice(0, bases.indexOf(column))).some((base) =>
      evidence.isShiftedByAction(column, base),
    ),
  );
  const leaking = [...set, ...shifted];
  if (leaking.length > 0) {
    const { skill } = predictedWithout([...leaking, ...open().filter(isNamed)]);
    // The others' skill says nothing of a rare action, which a flag that is seldom raised may decide.
    const isExplained = (one: Column) =>
      skill >= SKILL.explains && (isHinted(one) || !isSparse(one));
    const isSuspect = (column: Column) => late.has(column) || isExplained(column);
    found.push(...leaking.filter((one) => isNamed(one) || (isHinted(one) && isSuspect(one))));
    // A flag or a category that other features determine, as in a one-hot code, is no leak.
    const isDerived = (column: Column) =>
      skill >= SKILL.perfect && !late.has(column) && (isFlag(column) || !isNumeric(column));
    const unsure = without(leaking, found).filter((one) => isSuspect(one) && !isDerived(one));
    if (unsure.length > 0) throw cannotTell(unsure, "the values give the action away");
  }

  // Trust a name such as `reward`, unless no other column predicts the action at all.
  const named = open().filter((column) => isNamed(column) && !next.has(column));
  if (named.length > 0 && predictedWithout(named).skill < SKILL.clue) {
    const { skill, used } = predictedWithout([]);
    const needed = named.filter((column) => used.includes(column));
    if (skill >= SKILL.explains && needed.length > 0)
      throw cannotTell(needed, "the name says so, but no other column predicts the action");
  }
  found.push(...named);

  // The remaining columns are suspect only by name or position. Ask if one would improve the rules.
  const doubtful = open().filter(
    (one) =>
      !suggests.past(one) && (late.has(one) || next.has(one) || suggests.rewardOrOutput(one)),
  );
  if (doubtful.length === 0) return found;
  const [before, after] = [predictedWithout(doubtful), predictedWithout([])];
  const helps = after.skill - before.skill > Math.max(SKILL.gain, (1 - before.skill) / 3);
  const needed = doubtful.filter((column) => helps && after.used.includes(column));
  if (needed.length > 0 && before.skill >= SKILL.explains)
    throw cannotTell(needed, "the other columns predict the action far less well");
  const isSpare = (one: Column) => next.has(one) || (late.has(one) && isHinted(one));
  return [...found, ...without(doubtful, needed).filter(isSpare)];
}
