/** A policy's output as numbers that can be subtracted. No action is drawn, so none holds sampling noise. */
import type { ActionSpace, Distribution, PolicyOutput } from "../../lib/contracts.ts";
import { argmax, range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";

type List = readonly number[];

/** One of those numbers. Each lies between 0 and 1: in a box, it is a share of the action's range. */
export interface Quantity {
  /** Of a discrete action or a head's option; or in a box, of one dimension. */
  readonly kind: "probability" | "mode" | "spread";
  readonly name: string;
  /** Which head or dimension it belongs to. */
  readonly dimension: number;
  /** The number in the action's own units. */
  readonly inUnits: (share: number) => number;
}

/** What `measure` gives in a space, in order. */
export function quantitiesOf<A>({ labels, heads, bounds }: ActionSpace<A>): Quantity[] {
  if (!bounds)
    return heads!
      .flatMap((head, dimension) => head.map(() => dimension))
      .map((dimension, i) => ({
        kind: "probability",
        name: labels[i],
        dimension,
        inUnits: Number,
      }));
  return (["mode", "spread"] as const).flatMap((kind) =>
    labels.map((name, dimension) => {
      const [low, high] = [bounds.low[dimension], bounds.high[dimension]];
      const inUnits = (share: number) => (kind === "mode" ? low : 0) + share * (high - low);
      return { kind, name, dimension, inUnits };
    }),
  );
}

/** Whether two policies' likeliest actions differ: in a box, by more than `threshold`. */
export function modesDiffer(
  quantities: readonly Quantity[],
  a: List,
  b: List,
  threshold: number,
): boolean {
  if (quantities[0].kind !== "probability")
    return quantities.some(({ kind }, i) => kind === "mode" && Math.abs(a[i] - b[i]) > threshold);
  const modeOf = (all: List, head: number) =>
    argmax(all.map((p, i) => (quantities[i].dimension === head ? p : -1)));
  return range(quantities.at(-1)!.dimension + 1).some(
    (head) => modeOf(a, head) !== modeOf(b, head),
  );
}

/** Always draws the same quantile: one standard deviation below a Gaussian's mean, or above it. */
class Quantile extends Random {
  private readonly side: number;

  constructor(side: 1 | -1) {
    super(0);
    this.side = side;
  }

  override normal(): number {
    return this.side;
  }

  override uniform(low = 0, high = 1): number {
    return low + (high - low) * (0.5 + 0.3413 * this.side);
  }
}

/** Gives an output's quantities. A spread is the width of the middle 68% of the draws. */
export function measure<A>(space: ActionSpace<A>): (output: PolicyOutput<A>) => List {
  if (space.kind === "discrete") return (output) => output as List;
  if (!space.bounds)
    return (output) => {
      const [{ mapHeads, mode }, heads] = [output as Distribution<A>, [] as List[]];
      return mapHeads?.((head) => (heads.push(head), head)) ? heads.flat() : space.encode(mode);
    };
  const { low, high } = space.bounds;
  const [below, above] = [new Quantile(-1), new Quantile(1)];
  const scaled = (action: List) => action.map((x, i) => (x - low[i]) / (high[i] - low[i]));
  return (output) => {
    const { mode, sample } = output as unknown as Distribution<List>;
    const [least, most] = [scaled(sample(below)), scaled(sample(above))];
    return [...scaled(mode), ...most.map((x, i) => Math.abs(x - least[i]))];
  };
}
