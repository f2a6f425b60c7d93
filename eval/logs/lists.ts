/** Cells that hold a list of numbers, as Python writes one into a CSV file: `[0.1, -0.3]`, `[ 0.1 -0.3]`. */
import { InputError } from "../../lib/errors.ts";
import { range } from "../../lib/numbers.ts";
import { counted } from "../../lib/words.ts";
import { printLabel } from "../../rules/print.ts";
import { type Column, isNumeric, MISSING, numericColumn } from "../../rules/table.ts";
import { quoted } from "./text.ts";

/** The numbers of a list or a tuple, also inside a call such as `array([0.1], dtype=float32)`. NaN is missing. */
function itemsOf(cell: string | number): number[] | undefined {
  const text = String(cell)
    .replace(/,\s*(dtype|device|grad_fn)=.*/s, ")")
    .replace(/\b[a-z][\w.]{0,20}\(/gi, "(");
  if (!/^\(?\[/.test(text) && !(text[0] === "(" && text.includes(","))) return undefined;
  // Where spaces part the numbers, a comma could only be a decimal mark.
  if (!/[\])]$/.test(text) || (text.includes(",") && /\d\s+[-\d]/.test(text))) return undefined;
  const words = text.match(/[^\s,()[\]]+/g) ?? [];
  const items = words.map(Number);
  const isPlain = (item: number, i: number) => Number.isFinite(item) || /^nan$/i.test(words[i]);
  return items.length > 0 && items.every(isPlain) ? items : undefined;
}

/**
 * A column for each item, named as in JSON Lines, if all the cells are lists of one length. If it is
 * `needed`, a column in which only some are is refused.
 */
export function unpack(column: Column, needed = false): Column[] | undefined {
  if (isNumeric(column)) return undefined;
  const { name, values, codes } = column;
  // A million lists would take far more room than their numbers, so only those are kept.
  const width = itemsOf(values[0] ?? "")?.length ?? 0;
  // A cell that is too short for so many shows that there is no need of room for them.
  const mayFit = values.every((value) => String(value).length > width);
  const items = range(mayFit ? width : 0).map(() => new Float64Array(values.length));
  const lengths = new Int32Array(values.length);
  values.forEach((value, code) => {
    const list = itemsOf(value) ?? [];
    lengths[code] = list.length;
    items.forEach((numbers, i) => (numbers[code] = list[i]));
  });
  const length = lengths[codes.find((code) => lengths[code] > 0) ?? MISSING];
  const odd = lengths.findIndex((other) => other !== length);
  if (length && odd >= 0 && needed) {
    throw new InputError(
      `column ${printLabel(name)} holds lists of ${counted(length, "number")}, but also ${quoted(values[odd])}; correct it, or name the column in --text`,
    );
  }
  if (!length || odd >= 0) return undefined;
  return items.map((numbers, i) => {
    const item = numericColumn(`${name}[${i}]`, numbers);
    return { ...item, codes: codes.map((code) => item.codes[code] ?? MISSING) };
  });
}

/** The name of the list that a column such as `obs[0]` is an item of, or else its own. */
export const listNameOf = (name: string): string => name.replace(/\[\d+]$/, "");
