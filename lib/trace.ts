/**
 * Tracing. A back end carries a trace to every tensor operation, and the search and the rule
 * learner take one as an option. A trace only reads, so it never changes a result.
 */
import type { Backend } from "./kernels/backend.ts";
import { type Shape, showShape, type Tensor } from "./tensor.ts";

/** A result, the gradient so far at one of its inputs, or a change that Adam makes. */
export type Pass = "forward" | "backward" | "update";

/** One tensor operation. In a backward pass its input is the gradient at its forward result. */
export interface OperationEvent {
  readonly kind: Pass;
  readonly name: string;
  readonly inputs: readonly Shape[];
  readonly shape: Shape;
  readonly digest: string;
}

/** The first result that holds a NaN or an infinity. It was `given` if an input held one too. */
export interface NonFiniteEvent extends Pick<OperationEvent, "name" | "inputs"> {
  readonly kind: "nonFinite";
  readonly pass: Pass;
  readonly value: number;
  readonly given: boolean;
}

/** A node of MCTO's tree. A move is an action, `END`, or -1 for a step in the absorbing state. */
export interface TracedNode<A = number> {
  readonly move?: A | number;
  readonly visits: number;
  readonly value: number;
  /** The actions that were too unlikely to get a branch. Absent if the node was never examined. */
  readonly pruned?: readonly number[];
  readonly children: readonly TracedNode<A>[];
}

/** MCTO's tree for one start, once it is grown. */
export interface TreeEvent<A = number> {
  readonly kind: "tree";
  readonly episode: number;
  readonly start: number;
  readonly tree: TracedNode<A>;
}

/** One round of MCTO's four phases, below the moves that are `fixed`. */
export interface RoundEvent<A = number> extends Pick<TreeEvent, "episode" | "start"> {
  readonly kind: "round";
  readonly fixed: readonly (A | number)[];
  readonly selected: readonly (A | number)[];
  readonly expanded?: A | number;
  /** All the moves of the simulated counterfactual, its quality, and what is backed up for it. */
  readonly simulated: readonly (A | number)[];
  readonly quality: number;
  readonly merit: number;
  /** The nodes from the last fixed one down, after back-propagation. */
  readonly backedUp: readonly Omit<TracedNode<A>, "children">[];
}

/** One round of column generation. Its further keys are those of `FitRound` in `rules`. */
export interface GenerationEvent {
  readonly kind: "generation";
  readonly stage: number;
}

/** An event. It is plain data, and the listener may keep it. */
export type TraceEvent<A = number> =
  OperationEvent | NonFiniteEvent | RoundEvent<A> | TreeEvent<A> | GenerationEvent;

/** The hooks that the work calls. Where one is absent, its event is never made. */
export interface Trace<A = number> {
  /** The tensors are the work's own: do not write to them, and copy what you keep. */
  readonly operation?: (pass: Pass, name: string, inputs: readonly Tensor[], y: Tensor) => void;
  readonly round?: (event: RoundEvent<A>) => void;
  readonly tree?: (event: TreeEvent<A>) => void;
  readonly generation?: (event: GenerationEvent) => void;
}

/** A back end that reports each of its operations to a trace. */
export const traced = (backend: Backend, trace: Trace): Backend => ({ ...backend, trace });

/** MurmurHash3's 32-bit rounds over the numbers' bits. All NaNs count as one, but -0 is not 0. */
export function digestOfBits(data: Float32Array): string {
  const words = new Int32Array(data.buffer, data.byteOffset, data.length);
  let hash = 0;
  for (let i = 0; i < words.length; i++) {
    // A NaN's sign and payload differ between engines.
    const word = Math.imul(Number.isNaN(data[i]) ? 0x7fc00000 : words[i], 0xcc9e2d51);
    hash ^= Math.imul((word << 15) | (word >>> 17), 0x1b873593);
    hash = (Math.imul((hash << 13) | (hash >>> 19), 5) + 0xe6546b64) | 0;
  }
  return (hash >>> 0).toString(16).padStart(8, "0");
}

const shapesOf = (tensors: readonly Tensor[]) => tensors.map(({ shape }) => shape);

function nonFiniteIn({ data }: Tensor): number | undefined {
  for (let i = 0; i < data.length; i++) if (!Number.isFinite(data[i])) return data[i];
  return undefined;
}

/** A hook that reports only the first result that is not finite. */
function nonFiniteWatcher(
  report: (event: NonFiniteEvent) => void,
): NonNullable<Trace["operation"]> {
  let value: number | undefined;
  return (pass, name, inputs, y) => {
    if (value !== undefined || (value = nonFiniteIn(y)) === undefined) return;
    const given = inputs.some((input) => nonFiniteIn(input) !== undefined);
    report({ kind: "nonFinite", pass, name, inputs: shapesOf(inputs), value, given });
  };
}

/** Reruns failed work under a trace. Returns a message suffix that names the first bad operation. */
export function whereNonFinite(redo: (trace: Trace) => unknown): string {
  let place = "";
  const operation = nonFiniteWatcher(({ pass, name, inputs, value, given }) => {
    const cause = given ? ", from an input that was not finite" : "";
    place = `; ${name} (${pass}, on ${inputs.map(showShape).join(" ")}) first gave ${value}${cause}`;
  });
  redo({ operation });
  return place;
}

/** Which events to report. A list that is left out lets everything through. */
export interface TraceFilter {
  readonly kinds?: readonly TraceEvent["kind"][];
  /** Names of tensor operations. The first non-finite value is reported wherever it arises. */
  readonly operations?: readonly string[];
}

/** A trace that hands each wanted event to a listener at once, and keeps none. */
export function tracer<A = number>(
  listener: (event: TraceEvent<A>) => void,
  { kinds, operations }: TraceFilter = {},
): Trace<A> {
  const wants = (kind: TraceEvent["kind"]) => kinds?.includes(kind) ?? true;
  const hook = (kind: TraceEvent["kind"]) => (wants(kind) ? listener : undefined);
  const watch = wants("nonFinite") ? nonFiniteWatcher(listener) : undefined;
  return {
    operation(kind, name, inputs, y) {
      if (wants(kind) && (operations?.includes(name) ?? true)) {
        const digest = digestOfBits(y.data);
        listener({ kind, name, inputs: shapesOf(inputs), shape: y.shape, digest });
      }
      watch?.(kind, name, inputs, y);
    },
    round: hook("round"),
    tree: hook("tree"),
    generation: hook("generation"),
  };
}
