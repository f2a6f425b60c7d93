/** Compares and copies states, with no `structuredClone`. Like it, both ignore classes. */
import { FailedCheck } from "../../lib/errors.ts";

const kindOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);

/** A value's content as text. Unlike JSON, it shows sets, maps, NaN, -0 and cycles. */
export function snapshotOf(root: unknown): string {
  /** The objects that are being written, and those that lead to a cycle, by number. */
  const open = new Map<object, number>();
  let cycles = 0;

  function write(value: unknown): string {
    if (typeof value === "number") return Object.is(value, -0) ? "-0" : String(value);
    if (typeof value === "string") return `${value.length}"${value}`;
    if (typeof value !== "object" || value === null) return String(value);
    if (open.has(value)) {
      cycles++;
      return `#${open.get(value)}`;
    }
    const before = cycles;
    open.set(value, open.size);
    const text = contentOf(value);
    if (cycles === before) open.delete(value);
    return text;
  }

  function contentOf(value: object): string {
    if (Array.isArray(value)) return `[${value.map(write).join()}]`;
    const kind = kindOf(value);
    if (kind === "Object") {
      let text = "{";
      for (const [name, part] of Object.entries(value)) text += `${name}:${write(part)},`;
      return `${text}}`;
    }
    if (value instanceof ArrayBuffer) return write(new Uint8Array(value));
    if (value instanceof DataView) return write(value.buffer);
    if (value instanceof Map || value instanceof Set || ArrayBuffer.isView(value))
      return kind + write([...(value as Iterable<unknown>)]);
    return kind + JSON.stringify(value);
  }

  return write(root);
}

/** The same content in new objects, arrays, sets and maps. */
export function copyOf<T>(value: T, copies = new Map<unknown, unknown>()): T {
  if (copies.has(value)) return copies.get(value) as T;
  const kind = kindOf(value);
  if (/Function|Generator|Promise|Symbol|Weak/.test(kind))
    throw new FailedCheck("a state holds a function or another thing that cannot be copied");
  const within = (part: unknown) => copyOf(part, copies);
  const noted = <Copy>(empty: Copy) => (copies.set(value, empty), empty);
  if (value instanceof Map) {
    const copy = noted(new Map());
    for (const [name, part] of value) copy.set(within(name), within(part));
  } else if (value instanceof Set) {
    const copy = noted(new Set());
    for (const part of value) copy.add(within(part));
  } else if (kind !== "Array" && kind.endsWith("Array")) {
    noted((value as Int32Array).slice());
  } else if (kind === "Array" || kind === "Object") {
    const copy = noted<object>(Array.isArray(value) ? value.slice() : { ...(value as object) });
    for (const [name, part] of Object.entries(copy)) Reflect.set(copy, name, within(part));
  }
  return (copies.get(value) ?? value) as T;
}
