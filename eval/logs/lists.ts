/** Cells that hold a list of numbers, as Python writes one into a CSV file: `[0.1, -0.3]`, `[ 0.1 -0.3]`. */
import { InputError } from "../../lib/errors.ts";
import { counted } from "../../lib/words.ts";
import { printLabel } from "../../rules/print.ts";
import { type Column, columnOf, MISSING, type Value } from "../../rules/table.ts";
import { quoted } from "./text.ts";

/** The numbers of a list or a tuple, also inside a call such as `array([0.1], dtype=float32)`. */
function itemsOf(cell: string | number): Value[] | undefined {
  const text = String(cell)
    .replace(/,\s*(dtype|device|grad_fn)=.*/s, ")")
    .replace(/\b[a-z][\w.]{0,20}\(/gi, "(");
  if (!/^\(?\[/.test(text) && !(text[0] === "(" && text.includes(","))) return undefined;
  // Where spaces part the numbers, a comma could only be a decimal mark.
  if (!/[\])]$/.test(text) || (text.includes(",") && /\d\s+[-\d]/.test(text))) return undefined;
  const items = text
    .match(/[^\s,()[\]]+/g)
    ?.map((item) => (/^nan$/i.test(item) ? null : +item + 0));
  return items?.every((item) => item === null || Number.isFinite(item)) ? items : undefined;
}

/**
 * A column for each item, named as in JSON Lines, if all the cells are lists of one length. If it is
 * `needed`, a column in which only some are is refused.
 */
export function unpack({ name, values, codes }: Column, needed = false): Column[] | undefined {
  if (typeof values[0] !== "string") return undefined;
  const lists = values.map(itemsOf);
  const first = lists[codes.find((code) => lists[code] !== undefined) ?? MISSING];
  const odd = lists.findIndex((list) => list?.length !== first?.length);
  if (first && odd >= 0 && needed) {
    throw new InputError(
      `column ${printLabel(name)} holds lists of ${counted(first.length, "number")}, but also ${quoted(values[odd])}; correct it, or name the column in --text`,
    );
  }
  if (!first || odd >= 0) return undefined;
  return first.map((_, i) => {
    const item = columnOf(
      `${name}[${i}]`,
      lists.map((list) => list![i]),
    );
    return { ...item, codes: codes.map((code) => item.codes[code] ?? MISSING) };
  });
}

/** The name of the list that a column such as `obs[0]` is an item of, or else its own. */
export const listNameOf = (name: string): string => name.replace(/\[\d+]$/, "");
