/**
 * Reverse-mode autodiff. Each operation writes on a tape how to pass a gradient back to its inputs.
 * An operation comes after its inputs, so reading the tape backwards is all that the chain rule
 * needs.
 */
import { InputError } from "../lib/errors.ts";
import type { Backend } from "../lib/kernels/backend.ts";
import { defaultBackend } from "../lib/kernels/simd.ts";
import { showShape, type Tensor } from "../lib/tensor.ts";
import type { Trace } from "../lib/trace.ts";

/** A tensor on a tape. It is `tracked` if it depends on a parameter. */
export interface Variable extends Tensor {
  readonly tape: Tape;
  readonly tracked: boolean;
  /** Its number on the tape. */
  readonly id: number;
}

/** From the gradient at an operation's output to that at one of its inputs. */
export type PullBack = (gradient: Float32Array) => Float32Array;

/** An operation's input, and its pull-back. */
export type Edge = readonly [input: Variable, pullBack: PullBack];

/**
 * Buffers that successive tapes reuse, to spare the garbage collector. Each tape overwrites the
 * last one's variables, so copy whatever must outlive its step.
 */
export type Scratch = Float32Array[];

/** The record of one forward pass. With no parameters it records nothing, and only computes. */
export class Tape {
  readonly backend: Backend;
  private readonly parameters = new Map<Tensor, Variable>();
  private readonly entries: { name: string; output: Variable; edges: readonly Edge[] }[] = [];
  private readonly scratch?: Scratch;
  private arraysUsed = 0;
  private variables = 0;

  /** The gradient of a scalar with respect to each parameter, in the order that they were given. */
  gradients(loss: Variable, trace = this.backend.trace): Float32Array[] {
    if (loss.data.length !== 1) {
      throw new InputError(`a loss is one number, not of shape ${showShape(loss.shape)}`);
    }
    const gradients = Array<Float32Array | undefined>(this.variables);
    if (loss.tape === this) gradients[loss.id] = Float32Array.of(1);
    for (let i = this.entries.length - 1; i >= 0; i--) {
      const { name, output, edges } = this.entries[i];
      const gradient = gradients[output.id];
      if (!gradient) continue;
      for (const [input, pullBack] of edges) {
        if (!input.tracked) continue;
        // A value that is used twice gets the sum of both gradients.
        const earlier = gradients[input.id];
        const passed = pullBack(gradient);
        const data = earlier ? this.added(earlier, passed) : passed;
        gradients[input.id] = data;
        trace?.operation?.("backward", name, [{ ...output, data: gradient }], { ...input, data });
      }
    }
    return [...this.parameters.values()].map(
      (parameter) => gradients[parameter.id] ?? new Float32Array(parameter.data.length),
    );
  }

  /** Wraps an operation's result, and records the operation if it depends on a parameter. */
  record(name: string, value: Tensor, ...edges: Edge[]): Variable {
    if (edges.some(([input]) => input.tape !== this)) {
      throw new InputError("the operands are on different tapes");
    }
    const tracked = edges.some(([input]) => input.tracked);
    const output = this.variable(value, tracked);
    if (tracked) this.entries.push({ name, output, edges });
    this.backend.trace?.operation?.("forward", name, inputsOf(edges), output);
    return output;
  }

  /** A tensor as an operand: one of the tape's parameters, or else a constant. */
  of(tensor: Tensor): Variable {
    return this.parameters.get(tensor) ?? this.variable(tensor, false);
  }

  constructor(
    backend: Backend = defaultBackend(),
    parameters: readonly Tensor[] = [],
    scratch?: Scratch,
  ) {
    this.backend = backend;
    this.scratch = scratch;
    for (const parameter of parameters) {
      this.parameters.set(parameter, this.variable(parameter, true));
    }
  }

  private variable({ shape, data, frozen }: Tensor, tracked: boolean): Variable {
    return { shape, data, frozen, tape: this, tracked, id: this.variables++ };
  }

  /** A buffer for an operation's result. It may hold an earlier step's numbers. */
  array(length: number): Float32Array {
    if (!this.scratch) return new Float32Array(length);
    // Training steps allocate in the same order, so the last step's buffer usually fits again.
    const i = this.arraysUsed++;
    const last = this.scratch[i];
    if (last?.length === length) return last;
    return last?.length > length
      ? last.subarray(0, length)
      : (this.scratch[i] = new Float32Array(length));
  }

  /** The array whose entry i is `entry(i)`, rounded to float32. */
  tabulate(length: number, entry: (i: number) => number): Float32Array {
    const values = this.array(length);
    for (let i = 0; i < length; i++) values[i] = entry(i);
    return values;
  }

  /** a + b, or a - b with a sign of -1. */
  added(a: Float32Array, b: Float32Array, sign = 1): Float32Array {
    const total = this.array(a.length);
    for (let i = 0; i < total.length; i++) total[i] = a[i] + sign * b[i];
    return total;
  }

  /** Replays the recorded forward pass, and the backward pass from `loss`, to a trace. */
  retrace(loss: Variable, trace: Trace): void {
    for (const { name, output, edges } of this.entries)
      trace.operation?.("forward", name, inputsOf(edges), output);
    this.gradients(loss, trace);
  }
}

/** Operations such as `mean` and `exp` invite plain numbers, which would fail deep inside. */
export function checkVariable(name: string, x: Variable): void {
  if (x?.tape) return;
  throw new InputError(`${name} is an autodiff operation: give it tape.of(tensor(numbers))`);
}

const inputsOf = (edges: readonly Edge[]) => edges.map(([input]) => input);
