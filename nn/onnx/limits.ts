/** Which graphs are refused, and how shapes fit together. */
import { InputError } from "../../lib/errors.ts";
import { MODEL_LIMITS } from "../../lib/limits.ts";
import { range } from "../../lib/numbers.ts";
import { type Shape, showShape, sizeOf } from "../../lib/tensor.ts";

/** The limits for one state. In float32, whole numbers are exact up to the size of a tensor. */
export const LIMITS = {
  axes: 8,
  ...MODEL_LIMITS,
  numbers: 1 << 26,
  steps: 100_000,
};

/** Refuses a graph unless the condition holds. */
export function need(condition: unknown, complaint: string): asserts condition {
  if (!condition) throw new InputError(complaint);
}

/** How far apart in memory the neighbours along each axis are. */
export const stridesOf = (shape: Shape): number[] =>
  shape.map((_, i) => sizeOf(shape.slice(i + 1)));

/** The shape that NumPy's broadcasting gives. */
export function broadcast(...shapes: Shape[]): Shape {
  const rank = Math.max(...shapes.map(({ length }) => length));
  return range(rank).map((axis) => {
    const lengths = shapes.map((shape) => shape.at(axis - rank) ?? 1).filter((n) => n !== 1);
    if (lengths.every((n) => n === lengths[0])) return lengths[0] ?? 1;
    throw new InputError(`the shapes ${shapes.map(showShape).join(" and ")} do not fit together`);
  });
}
