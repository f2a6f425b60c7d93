/** The kernels that treat each number alone, four at a time. Each repeats its twin in plain.ts. */
import { TANH } from "../maths.ts";
import { range } from "../numbers.ts";
import { f32x4, func, i32, loop, sequence, v128 } from "./assembler.ts";
import type { Code, Declare, Func, Local, Vector } from "./assembler.ts";

const { add, sub, mul, div, sqrt, gt, pmin, pmax } = f32x4;

/** Four numbers of an array: read as code, written with `set`. */
type Lanes = Local<"v128">;

/** A kernel of (bytes, constants, ...arrays), which runs `formula` along the arrays. */
function elementwise(
  counts: { arrays: number; constants: number },
  formula: (arrays: Lanes[], constants: Vector[], declare: Declare) => Code[],
): Func {
  return func((declare, bytes, constantsAt, ...arrays) => {
    const i = declare("i32");
    const constants = range(counts.constants).map(() => declare("v128"));
    const lanes = arrays.map((array) => ({
      ...v128.load(i32.add(array, i)),
      set: (value: Vector) => v128.store(i32.add(array, i), value),
    }));
    return sequence(
      ...constants.map((constant, k) => constant.set(v128.load32_splat(constantsAt, 4 * k))),
      loop(i, [0, bytes, 16], ...formula(lanes, constants, declare)),
    );
  }, 2 + counts.arrays);
}

export const gate = elementwise({ arrays: 2, constants: 1 }, ([value, sign], [slope]) => [
  value.set(v128.bitselect(value, mul(slope, value), gt(sign, f32x4.const(0)))),
]);

/** The constants of `tanh`: the limits of its input and output, then the coefficients. */
export const TANH_CONSTANTS = [-TANH.limit, TANH.limit, -1, 1, ...TANH.odd, ...TANH.even];

export const tanh = elementwise(
  { arrays: 1, constants: TANH_CONSTANTS.length },
  ([value], [low, high, minusOne, one, ...coefficients], declare) => {
    const [x, square] = [declare("v128"), declare("v128")];
    const horner = (c: Vector[]) => c.reduceRight((total, next) => add(mul(total, square), next));
    const odd = horner(coefficients.slice(0, TANH.odd.length));
    const even = horner(coefficients.slice(TANH.odd.length));
    return [
      x.set(pmin(pmax(value, low), high)),
      square.set(mul(x, x)),
      value.set(pmin(pmax(div(mul(x, odd), even), minusOne), one)),
    ];
  },
);

export const tanhGradient = elementwise({ arrays: 2, constants: 1 }, ([gradient, y], [one]) => [
  gradient.set(mul(gradient, sub(one, mul(y, y)))),
]);

export const adam = elementwise(
  { arrays: 4, constants: 9 },
  ([weight, first, second, gradient], constants, declare) => {
    const [clip, decay, shrink, beta1, beta2, rest1, rest2, rate, epsilon] = constants;
    const g = declare("v128");
    return [
      g.set(add(mul(clip, gradient), mul(decay, weight))),
      first.set(add(mul(beta1, first), mul(rest1, g))),
      second.set(add(mul(beta2, second), mul(rest2, mul(g, g)))),
      weight.set(sub(mul(shrink, weight), mul(rate, div(first, add(sqrt(second), epsilon))))),
    ];
  },
);
