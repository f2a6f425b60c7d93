/** The operators that work entry by entry. Each is computed in float64, and rounded once. */
import { exp, cos, log, pow, sin } from "../../lib/maths.ts";
import { clamp } from "../../lib/numbers.ts";
import type { Call, Operator } from "./call.ts";
import { type Kind, kindOf, type Value } from "./graph.ts";
import { need } from "./limits.ts";

const sigmoid = (x: number) => 1 / (1 + exp(-x));
const softplus = (x: number) => Math.max(x, 0) + log(1 + exp(-Math.abs(x)));
const tanh = (x: number) => 2 * sigmoid(2 * x) - 1;
const elu = (x: number, alpha: number) => (x > 0 ? x : alpha * (exp(x) - 1));

/** Abramowitz and Stegun (1964), 7.1.6. Beyond 4, erf is 1 to float32's precision. */
function erf(x: number): number {
  if (Math.abs(x) > 4) return Math.sign(x);
  let total = 0;
  for (
    let term = x, n = 3;
    Math.abs(term) > 1e-13 * Math.abs(total);
    term *= (2 * x * x) / n, n += 2
  )
    total += term;
  return (2 / Math.sqrt(Math.PI)) * exp(-x * x) * total;
}

/** f of each entry and of the attributes, which are listed with their defaults. */
const unary =
  (
    f: (x: number, a: number, b: number) => number,
    attributes: object = {},
    kind?: Kind,
  ): Operator =>
  ({ p, number }, x) => {
    const [a, b] = Object.entries(attributes).map(([name, usual]) => number(name, usual as number));
    return p.map(x, (entry) => f(entry, a, b), kind);
  };

/** f of two inputs, or of more from the left. Whole numbers stay whole, rounded towards zero. */
const binary =
  (f: (a: number, b: number) => number): Operator =>
  ({ p, inputs, input }, x) => {
    const g = x.kind === "float" ? f : (a: number, b: number) => Math.trunc(f(a, b));
    return inputs.slice(1).reduce<Value>((y, _, i) => p.zip(y, input(i + 1), g), x);
  };

const test =
  (holds: (a: number, b: number) => unknown): Operator =>
  ({ p, input }, x) =>
    p.zip(x, input(1), (a, b) => (holds(a, b) ? 1 : 0), "boolean");

function gated({ p }: Call, x: Value, slope: number): Value {
  const { gate } = p.backend;
  return p.kernel(
    x,
    (y) => gate(x.data, x.data, slope, y),
    (dy) => gate(dy, x.data, slope, dy),
  );
}

function cast({ p }: Call, x: Value, kind: Kind): Value {
  need(kind !== "other", "it casts to a type that is not supported");
  if (kind === "float" || kind === x.kind) return { ...x, kind };
  return p.map(x, kind === "integer" ? Math.trunc : (entry) => Number(entry !== 0), kind);
}

/** The operators of this file, by name. */
export const entrywise = (): Record<string, Operator> => ({
  Abs: unary(Math.abs),
  Ceil: unary(Math.ceil),
  Cos: unary(cos),
  Erf: unary(erf),
  Exp: unary(exp),
  Floor: unary(Math.floor),
  Log: unary(log),
  Neg: unary((x) => -x),
  Reciprocal: unary((x) => 1 / x),
  // A half goes to the even neighbour.
  Round: unary((x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x))),
  Sign: unary(Math.sign),
  Sin: unary(sin),
  Sqrt: unary(Math.sqrt),
  Not: unary((x) => Number(!x)),
  IsNaN: unary((x) => Number(Number.isNaN(x)), {}, "boolean"),

  Relu: (call, x) => gated(call, x, 0),
  LeakyRelu: (call, x) => gated(call, x, call.number("alpha", 0.01)),
  Tanh: ({ p }, x) =>
    p.kernel(
      x,
      (y) => p.backend.tanh(x.data, y),
      (dy, y) => p.backend.tanhGradient(dy, y, dy),
    ),
  Celu: unary((x, alpha) => (x > 0 ? x : elu(x / alpha, alpha)), { alpha: 1 }),
  Elu: unary(elu, { alpha: 1 }),
  Selu: unary((x, alpha, gamma) => gamma * elu(x, alpha), { alpha: 1.6732632, gamma: 1.050701 }),
  HardSigmoid: unary((x, alpha, beta) => clamp(alpha * x + beta, 0, 1), { alpha: 0.2, beta: 0.5 }),
  HardSwish: unary((x) => x * clamp(x / 6 + 0.5, 0, 1)),
  Mish: unary((x) => x * tanh(softplus(x))),
  Sigmoid: unary(sigmoid),
  Softplus: unary(softplus),
  Softsign: unary((x) => x / (1 + Math.abs(x))),
  Gelu({ p, text }, input) {
    const rough = (x: number) => tanh(Math.sqrt(2 / Math.PI) * (x + 0.044715 * x * x * x));
    const step =
      text("approximate", "none") === "tanh" ? rough : (x: number) => erf(x / Math.SQRT2);
    return p.map(input, (x) => (x * (1 + step(x))) / 2);
  },
  PRelu: binary((x, slope) => (x < 0 ? slope * x : x)),

  Add: binary((a, b) => a + b),
  Sum: binary((a, b) => a + b),
  Sub: binary((a, b) => a - b),
  Mul: binary((a, b) => a * b),
  Div: binary((a, b) => a / b),
  Pow: binary(pow),
  Max: binary(Math.max),
  Min: binary(Math.min),
  // With fmod the remainder has the dividend's sign, and without it the divisor's.
  Mod: (call, x) =>
    binary(call.number("fmod", 0) ? (a, b) => a % b : (a, b) => ((a % b) + b) % b)(call, x),

  Equal: test((a, b) => a === b),
  Greater: test((a, b) => a > b),
  GreaterOrEqual: test((a, b) => a >= b),
  Less: test((a, b) => a < b),
  LessOrEqual: test((a, b) => a <= b),
  And: test((a, b) => a && b),
  Or: test((a, b) => a || b),
  Xor: test((a, b) => !a !== !b),

  Cast: (call, x) => cast(call, x, kindOf(call.number("to"))),
  CastLike: (call, x) => cast(call, x, call.input(1).kind),
  Clip({ p, inputs: [, least, most], number }, x) {
    const above = p.zip(x, least ?? p.constant([number("min", -Infinity)]), Math.max);
    return p.zip(above, most ?? p.constant([number("max", Infinity)]), Math.min);
  },
  Where({ p, input }, condition) {
    const yes = p.zip(input(1), condition, (x, holds) => (holds > 0.5 ? x : 0));
    const no = p.zip(input(2), condition, (x, holds) => (holds > 0.5 ? 0 : x));
    return p.zip(yes, no, (a, b) => a + b);
  },
});
