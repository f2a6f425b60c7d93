import { InputError } from "./errors.ts";

/** The length of each axis. The last axis varies fastest in memory. */
export type Shape = readonly number[];

/** Contiguous float32 numbers in an ordinary array, which the garbage collector frees. */
export interface Tensor {
  readonly shape: Shape;
  readonly data: Float32Array;
  /** A promise that `data` will never change, so that a back end may keep its own copy. */
  readonly frozen?: boolean;
}

/** How many numbers a tensor of this shape holds. */
export const sizeOf = (shape: Shape): number => shape.reduce((size, length) => size * length, 1);

/** Whether two shapes agree on every axis. */
export const sameShape = (a: Shape, b: Shape): boolean =>
  a.length === b.length && a.every((length, axis) => length === b[axis]);

/** A shape as messages show it, such as `[5, 8, 8]`. */
export const showShape = (shape: Shape): string => `[${shape.join(", ")}]`;

/** A tensor of zeros. */
export const zeros = (shape: Shape): Tensor => ({ shape, data: new Float32Array(sizeOf(shape)) });

/** A tensor with a copy of `values`; a vector, unless a shape is given. */
export function tensor(values: ArrayLike<number>, shape: Shape = [values.length]): Tensor {
  if (values.length !== sizeOf(shape)) {
    throw new InputError(`${values.length} numbers do not fill the shape ${showShape(shape)}`);
  }
  return { shape, data: new Float32Array(values) };
}

/** Copies of a tensor's rows, the entries of its first axis. */
export function rowsOf({ shape, data }: Tensor): Float32Array[] {
  const width = data.length / shape[0];
  const rows: Float32Array[] = [];
  for (let i = 0; i < shape[0]; i++) rows.push(data.slice(i * width, (i + 1) * width));
  return rows;
}
