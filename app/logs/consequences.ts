/**
 * Finds the columns that are not known until the action is chosen, and so would give it away. Data
 * alone cannot always tell a cause from an effect. Two hints then count: a column's name, and
 * whether it is late, that is, stands after the action while the state stands before.
 */
import { InputError } from "../../lib/errors.ts";
import type { Column } from "../../rules/table.ts";
import { some } from "./columns.ts";
import { type Evidence, isFlag, isNumeric, SKILL } from "./evidence.ts";
import { suggests, suggestsFormOf, suggestsOneArray, variantsAmong } from "./hints.ts";
import { namesOf, without } from "./names.ts";

/** The error for columns that may be either features or consequences. */
function cannotTell(columns: readonly Column[], why: string): InputError {
  const [it, subject] = columns.length > 1 ? ["them", "columns"] : ["it", "column"];
  return new InputError(
    `${subject} ${some(namesOf(columns))} may follow from the action, as a reward or a next state does (${why}); name ${it} in --ignore, or in --keep if the agent saw ${it} before it acted`,
  );
}

/** The `suspects` that follow from the action. `columns` adds the target and any sure features. */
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

  // The previous action is known in time, whatever it is called and wherever it stands.
  const cleared = suspects.filter((column) => evidence.leads(target, column));
  // Where name and place agree, there is nothing to examine.
  const found = without(suspects, cleared).filter((column) => isNamed(column) && late.has(column));
  const open = () => without(suspects, found, cleared);
  const trialWithout = (gone: readonly Column[]) =>
    evidence.trial(without(columns, [target], found, gone));

  // A next state holds what another column holds a step later. So does the newer of two frames.
  for (const older of columns) {
    for (const newer of open().filter((column) => evidence.leads(column, older))) {
      const isFrame = suggests.past(older) || suggestsOneArray(older, newer);
      if (late.has(newer) || isNamed(newer)) found.push(newer);
      else if (late.has(older)) cleared.push(older);
      // Flags that take turns, as those of two players do, lead each other by themselves.
      else if (!isFrame && older.values.length > 2)
        throw cannotTell([newer], `it holds the next row's ${namesOf([older])[0]}`);
    }
  }

  // The action sets a consequence, or its difference from the state. A feature that a policy obeys
  // without fail looks the same, but then the other columns seldom explain the action too.
  const set = open().filter((column) => evidence.isSetByAction(column));
  const bases = without(columns, [target], found, set).filter((column) => !isNamed(column));
  const shifted = without(open(), set).filter((column) =>
    (isHinted(column) ? bases : bases.slice(0, bases.indexOf(column))).some((base) =>
      evidence.isShiftedByAction(column, base),
    ),
  );
  const telling = [...set, ...shifted];
  if (telling.length > 0) {
    const { skill } = trialWithout([...telling, ...open().filter(isNamed)]);
    const isSuspect = (column: Column) => late.has(column) || skill >= SKILL.explains;
    found.push(...telling.filter((one) => isNamed(one) || (isHinted(one) && isSuspect(one))));
    // A flag or a category that the others determine, as in a one-hot code, is known beforehand.
    const isDerived = (column: Column) =>
      skill >= SKILL.perfect && !late.has(column) && (isFlag(column) || !isNumeric(column));
    const unsure = without(telling, found).filter((one) => isSuspect(one) && !isDerived(one));
    if (unsure.length > 0) throw cannotTell(unsure, "the values give the action away");
  }

  // A name such as `reward` holds, unless nothing else gives a clue to the action.
  const named = open().filter((column) => isNamed(column) && !next.has(column));
  if (named.length > 0 && trialWithout(named).skill < SKILL.clue) {
    const { skill, used } = trialWithout([]);
    const needed = named.filter((column) => used.includes(column));
    if (skill >= SKILL.explains && needed.length > 0)
      throw cannotTell(needed, "the name says so, but no other column predicts the action");
  }
  found.push(...named);

  // What is left has only hints against it. That matters if it would improve the rules.
  const doubtful = open().filter(
    (one) =>
      !suggests.past(one) && (late.has(one) || next.has(one) || suggests.rewardOrOutput(one)),
  );
  if (doubtful.length === 0) return found;
  const [before, after] = [trialWithout(doubtful), trialWithout([])];
  const helps = after.skill - before.skill > Math.max(SKILL.gain, (1 - before.skill) / 3);
  const needed = doubtful.filter((column) => helps && after.used.includes(column));
  if (needed.length > 0 && before.skill >= SKILL.explains)
    throw cannotTell(needed, "the other columns predict the action far less well");
  const isSpare = (one: Column) => next.has(one) || (late.has(one) && isHinted(one));
  return [...found, ...without(doubtful, needed).filter(isSpare)];
}
