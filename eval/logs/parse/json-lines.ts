/** JSON Lines: an object a line, whose nested values become columns such as obs[0] and pos.x. */
import { countBreaks, quoted, tidy, withLineFeeds } from "../text.ts";
import { blame, InputError } from "../../../lib/errors.ts";
import { parseJson } from "../../../lib/schema.ts";
import { type Cell, type NeedsSpelling, type RawColumn, Sheet } from "./sheet.ts";

const MAX_DEPTH = 32;

/** Python writes NaN and Infinity bare, and `JSON.parse` would round a long whole number. */
export function mendNumbers(line: string): string {
  if (!/[:,[]\s*-?(NaN|Infinity|\d{16})/.test(line)) return line;
  return line.replace(/"(?:[^"\\]|\\.)*"|[-+.\w]+/g, (token) => {
    if (token === "NaN") return "null";
    return /^-?(Infinity|\d{16,})$/.test(token) ? `"${token}"` : token;
  });
}

/** The place of a value in the objects. A tree of these spares building names on every line. */
interface Field {
  readonly name: string;
  readonly children: Map<string | number, Field>;
  column?: RawColumn;
}

function childOf({ name, children }: Field, key: string | number): Field {
  let child = children.get(key);
  if (!child) {
    const step = typeof key === "number" ? `[${key}]` : `${name && "."}${tidy(key)}`;
    children.set(key, (child = { name: name + step, children: new Map() }));
  }
  return child;
}

/** The cells of a JSON Lines file. */
export function readJsonLog(source: string, needsSpelling: NeedsSpelling): Sheet {
  const text = withLineFeeds(source);
  const sheet = new Sheet(countBreaks(text) + 1, needsSpelling);
  const root: Field = { name: "", children: new Map() };
  const nests = new Set<RawColumn | undefined>();

  function put(field: Field, value: unknown, depth: number): void {
    if (value === null || typeof value !== "object") {
      sheet.set((field.column ??= sheet.addColumn(field.name)), (value as Cell | null) ?? "");
    } else if (depth === MAX_DEPTH) {
      throw new InputError(`${quoted(field.name)} is nested over ${MAX_DEPTH} deep; flatten it`);
    } else if (Array.isArray(value)) {
      value.forEach((item, i) => put(childOf(field, i), item, depth + 1));
    } else {
      const object = value as Record<string, unknown>;
      for (const key in object) put(childOf(field, key), object[key], depth + 1);
    }
    if (field.column && field.children.size > 0) nests.add(field.column);
  }

  function readLine(object: string, line: number): void {
    if (object === "") return sheet.noteLine(line, "passed over as empty");
    if (!object.startsWith("{") || object === "{") {
      const found = object.startsWith("[") ? "starts a JSON array" : "is not a whole object";
      throw new InputError(`${quoted(object)} ${found}; write one JSON object a line`);
    }
    sheet.addRow(line);
    put(root, parseJson(mendNumbers(object)), 0);
  }

  for (let line = 1, start = 0; start < text.length; line++) {
    const end = text.indexOf("\n", start) + 1 || text.length;
    blame(`line ${line}`, () => readLine(text.slice(start, end).trim(), line));
    start = end;
  }
  // A null may stand for a whole list or object, but no other value may.
  for (const column of sheet.columns.filter((column) => nests.has(column))) {
    if (column.cells.size === 1) continue;
    throw sheet.fault(column, 1, "stands where other lines nest values; give the key one shape");
  }
  sheet.columns = sheet.columns.filter((column) => !nests.has(column));
  return sheet;
}
