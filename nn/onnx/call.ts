/** What an operator is given: its node's inputs and attributes, and the program to add to. */
import { type Shape, showShape, sizeOf } from "../../lib/tensor.ts";
import type { GraphNode, Value } from "./graph.ts";
import { need } from "./limits.ts";
import type { Program } from "./program.ts";

/** One node, while it is turned into steps. */
export function callOf(
  p: Program,
  node: GraphNode,
  inputs: readonly (Value | undefined)[],
  opset: number,
) {
  const attribute = <T>(name: string, usual: T | undefined, fits: (x: unknown) => boolean) => {
    const value = node.attributes.get(name) ?? usual;
    need(fits(value), `its attribute "${name}" is missing or malformed`);
    return value as T;
  };
  /** The numbers of an input that must be known before any run, such as a shape. */
  const known = (index: number): number[] | undefined => {
    const input = inputs[index];
    need(!input || input.frozen, `its input ${index} depends on the state, which is not supported`);
    need(!input || input.data.length <= 1024, `its input ${index} is too long`);
    return input && [...input.data];
  };
  const list = (name: string, usual?: Shape) => attribute(name, usual, Array.isArray);
  return {
    p,
    node,
    opset,
    inputs,
    known,
    list,
    input(this: void, index: number): Value {
      need(inputs[index], `its input ${index} is missing`);
      return inputs[index];
    },
    number: (name: string, usual?: number) => attribute(name, usual, (x) => typeof x === "number"),
    text: (name: string, usual?: string) => attribute(name, usual, (x) => typeof x === "string"),
    /** A list that was an attribute in earlier opsets, and is an input in later ones. */
    moved: (name: string, index: number, usual?: Shape) => known(index) ?? list(name, usual),
  };
}

/** See `callOf`. */
export type Call = ReturnType<typeof callOf>;

/** Gives a node's outputs, from the call and its first input. */
export type Operator = (call: Call, x: Value) => Value | Value[];

/** An axis of a tensor of this rank. A negative one counts from the end. */
export function axisIn(rank: number, axis: number): number {
  need(Number.isInteger(axis) && -rank <= axis && axis < rank, `there is no axis ${axis}`);
  return axis < 0 ? axis + rank : axis;
}

/** The same numbers in another shape. */
export function reshaped(x: Value, shape: Shape): Value {
  const fits = shape.every((n) => Number.isInteger(n) && n >= 0) && sizeOf(shape) === x.data.length;
  need(fits, `cannot reshape ${showShape(x.shape)} to ${showShape(shape)}`);
  return { ...x, shape };
}

/** x with its axes in this order. */
export function transposed(p: Program, x: Value, order: Shape): Value {
  const back = x.shape.map((_, axis) => order.indexOf(axis));
  need(order.length === back.length && !back.includes(-1), "its order of axes is malformed");
  return p.arrange(
    x,
    order.map((axis) => x.shape[axis]),
    (index) => back.map((axis) => index[axis]),
  );
}
