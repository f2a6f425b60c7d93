/**
 * A typed assembler for the part of WebAssembly that the kernels use. Names and opcodes are those
 * of the core specification 2.0, chapter 5. An instruction takes the code of its operands, so a
 * kernel reads as formulas, and an operand of the wrong type does not compile.
 */
import { encodeUtf8 } from "../utf8.ts";

const VALUE_TYPES = { i32: 0x7f, f32: 0x7d, v128: 0x7b };
type ValueType = keyof typeof VALUE_TYPES;
type Bytes = readonly number[];

/** Instructions that leave one value of type `T` on the stack, or none. */
export interface Code<T extends ValueType | "void" = "void"> {
  readonly type: T;
  readonly bytes: Bytes;
}

export type Int = Code<"i32"> | number;
export type Vector = Code<"v128">;
type Operand<T extends ValueType> = T extends "i32" ? Int : Code<T>;

/** A local variable. As code, it is its own `local.get`. */
export interface Local<T extends ValueType> extends Code<T> {
  readonly set: (value: Operand<T>) => Code;
}

/** A whole number in LEB128 (5.2.2). Ours are never negative, but a signed one needs a sign bit. */
function leb(value: number, limit = 0x80): Bytes {
  return value < limit ? [value] : [(value & 0x7f) | 0x80, ...leb(value >>> 7, limit)];
}

const bytesOf = (operand: Code<ValueType | "void"> | number): Bytes =>
  typeof operand === "number" ? [0x41, ...leb(operand, 0x40)] : operand.bytes;

/** An instruction with operands `In`, which come first since WebAssembly is a stack machine. */
const instruction =
  <In extends (Code<ValueType> | number)[], Out extends ValueType | "void">(
    type: Out,
    ...opcode: Bytes
  ) =>
  (...operands: In): Code<Out> => ({ type, bytes: [...operands.flatMap(bytesOf), ...opcode] });

// Loads and stores end in an alignment hint and a constant offset (5.4.6).
const load =
  <T extends ValueType>(type: T, ...opcode: Bytes) =>
  (address: Int, offset = 0): Code<T> =>
    instruction(type, ...opcode, 2, ...leb(offset))(address);
const store =
  <T extends ValueType>(...opcode: Bytes) =>
  (address: Int, value: Operand<T>, offset = 0): Code =>
    instruction("void", ...opcode, 2, ...leb(offset))(address, value);

const integers = (opcode: number) => instruction<[Int, Int], "i32">("i32", opcode);
const vectors = <In extends Vector[] = [Vector, Vector]>(opcode: number) =>
  instruction<In, "v128">("v128", 0xfd, ...leb(opcode));

export const i32 = {
  load: load("i32", 0x28),
  store: store<"i32">(0x36),
  ne: integers(0x47),
  lt_u: integers(0x49),
  add: integers(0x6a),
  shl: integers(0x74),
};

export const f32 = {
  load: load("f32", 0x2a),
  store: store<"f32">(0x38),
  add: instruction<[Code<"f32">, Code<"f32">], "f32">("f32", 0x92),
};

export const v128 = {
  load: load("v128", 0xfd, 0x00),
  load32_splat: load("v128", 0xfd, 0x09),
  store: store<"v128">(0xfd, 0x0b),
  and: vectors(0x4e),
  bitselect: vectors<[ifSet: Vector, ifClear: Vector, mask: Vector]>(0x52),
};

export const f32x4 = {
  /** `v128.const`, with one number in all four lanes. */
  const(value: number): Vector {
    const lanes = new DataView(new ArrayBuffer(16));
    for (let at = 0; at < 16; at += 4) lanes.setFloat32(at, value, true);
    return { type: "v128", bytes: [0xfd, 0x0c, ...new Uint8Array(lanes.buffer)] };
  },
  gt: vectors(0x44),
  sqrt: vectors<[Vector]>(0xe3),
  add: vectors(0xe4),
  sub: vectors(0xe5),
  mul: vectors(0xe6),
  div: vectors(0xe7),
  pmin: vectors(0xea),
  pmax: vectors(0xeb),
};

/** Statements, one after another. */
export const sequence = (...statements: readonly Code[]): Code => ({
  type: "void",
  bytes: statements.flatMap(bytesOf),
});

/** `variable += step`. */
export const advance = (variable: Local<"i32">, step: Int): Code =>
  variable.set(i32.add(variable, step));

/** `i = from; do { body; i += step } while (i < to)`. The body runs at least once. */
export function loop(i: Local<"i32">, [from, to, step]: [Int, Int, Int], ...body: Code[]): Code {
  const [LOOP, NO_RESULT, BR_IF, END] = [0x03, 0x40, 0x0d, 0x0b];
  const inside = [...sequence(...body, advance(i, step)).bytes, ...i32.lt_u(i, to).bytes];
  const repeat = [LOOP, NO_RESULT, ...inside, BR_IF, 0, END];
  return sequence(i.set(from), { type: "void", bytes: repeat });
}

/** Declares a function's next local. */
export type Declare = <T extends ValueType>(type: T) => Local<T>;

/** A function of whole numbers (sizes and addresses) that works in memory and returns nothing. */
export interface Func {
  readonly parameters: number;
  readonly body: (declare: Declare, ...parameters: Local<"i32">[]) => Code;
}

/** A function whose parameters are those of `body`, after the first. */
export const func = (body: Func["body"], parameters = body.length - 1): Func => ({
  parameters,
  body,
});

const vector = (items: readonly Bytes[]): Bytes => [...leb(items.length), ...items.flat()];
const sized = (bytes: ArrayLike<number>): Bytes => [...leb(bytes.length), ...Array.from(bytes)];
const section = (id: number, items: readonly Bytes[]): Bytes => [id, ...sized(vector(items))];

/** A function's entry in the code section (5.5.13): its locals, then its instructions. */
function encode({ parameters, body }: Func): Bytes {
  const types: ValueType[] = [];
  const declare: Declare = (type) => {
    const index = leb(types.push(type) - 1);
    return { type, bytes: [0x20, ...index], set: instruction("void", 0x21, ...index) };
  };
  const code = body(declare, ...Array.from({ length: parameters }, () => declare("i32")));
  const locals = types.slice(parameters).map((type) => [1, VALUE_TYPES[type]]);
  return sized([...vector(locals), ...code.bytes, 0x0b]);
}

/** An empty custom section (5.5.3), which marks a module with a name. It may follow the others. */
export const mark = (name: string): Bytes => [0, ...sized(sized(encodeUtf8(name)))];

/** A module (5.5) that exports the functions by name, and its one memory as `memory`. */
export function assemble(functions: Readonly<Record<string, Func>>): Uint8Array {
  const bodies = Object.values(functions);
  const types = bodies.map(({ parameters }) => [
    0x60,
    ...sized(Array<number>(parameters).fill(VALUE_TYPES.i32)),
    0,
  ]);
  const typeIndices = bodies.map((_, i) => leb(i));
  const exports = Object.keys(functions).map((name, i) => [...sized(encodeUtf8(name)), 0, i]);
  return Uint8Array.from([
    ...encodeUtf8("\0asm\x01\0\0\0"),
    ...section(1, types),
    ...section(3, typeIndices),
    ...section(5, [[0, 1]]),
    ...section(7, [...exports, [...sized(encodeUtf8("memory")), 2, 0]]),
    ...section(10, bodies.map(encode)),
  ]);
}
