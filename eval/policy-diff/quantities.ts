/** A policy's output as numbers that can be subtracted. No action is drawn, so none holds sampling noise. */
import type { ActionSpace, Distribution, PolicyOutput } from "../../lib/contracts.ts";
import { logNormalCdf } from "../../lib/distributions.ts";
import { exp } from "../../lib/maths.ts";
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

/** Always draws the same quantile: `z` standard deviations from a Gaussian's mean. */
class Quantile extends Random {
  private readonly z: number;

  constructor(z: number) {
    super(0);
    this.z = z;
  }

  override normal(): number {
    return this.z;
  }

  override uniform(low = 0, high = 1): number {
    return low + (high - low) * exp(logNormalCdf(this.z));
  }
}

/**
 * Gauss-Hermite quadrature of seven points, as [z, weight] for one side; the centre is the mode. It
 * reaches far into the tails, since those are all that is left of a Gaussian that a bound clips.
 */
const NODES = [
  [1.1544053947399682, 0.2401231786050126],
  [2.366759410734541, 0.03075712396758652],
  [3.750439717725742, 0.000548268855972217],
];

/** Gives an output's quantities. A spread is the root mean square distance of the draws from the mode. */
export function measure<A>(space: ActionSpace<A>): (output: PolicyOutput<A>) => List {
  if (space.kind === "discrete") return (output) => output as List;
  if (!space.bounds)
    return (output) => {
      const [{ mapHeads, mode }, heads] = [output as Distribution<A>, [] as List[]];
      return mapHeads?.((head) => (heads.push(head), head)) ? heads.flat() : space.encode(mode);
    };
  const { low, high } = space.bounds;
  const nodes = NODES.flatMap(([z, weight]) =>
    [z, -z].map((at) => ({ at: new Quantile(at), weight })),
  );
  return (output) => {
    const { mode, sample } = output as unknown as Distribution<List>;
    const squares = mode.map(() => 0);
    for (const { at, weight } of nodes)
      sample(at).forEach((x, i) => (squares[i] += weight * (x - mode[i]) * (x - mode[i])));
    return [
      ...mode.map((x, i) => (x - low[i]) / (high[i] - low[i])),
      ...squares.map((square, i) => Math.sqrt(square) / (high[i] - low[i])),
    ];
  };
}
