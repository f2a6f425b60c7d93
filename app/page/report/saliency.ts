/** Saliency as shares of an input's named parts. */
import type { Audit } from "../../../eval/audit/audit.ts";
import type { Action } from "../../../lib/contracts.ts";
import { range, sum } from "../../../lib/numbers.ts";
import { sizeOf } from "../../../lib/tensor.ts";

type Saliency = NonNullable<Audit<unknown, Action>["saliency"]>;

function observedParts({ shape, data, parts }: Saliency): [string, number][] {
  if (!parts && shape.length !== 3) return data.map((value, i) => [`input ${i}`, value]);
  // Gymnasium's images have their channels last, and those are the shortest axis.
  if (!parts && shape[2] < Math.min(shape[0], shape[1]))
    return range(shape[2]).map((c) => [
      `channel ${c}`,
      sum(data.filter((_, i) => i % shape[2] === c)),
    ]);
  let end = 0;
  const named =
    parts ?? range(shape[0]).map((i) => ({ name: `plane ${i}`, shape: shape.slice(1) }));
  return named.map((part) => [part.name, sum(data.slice(end, (end += sizeOf(part.shape))))]);
}

/** The shares of the observation's parts, the action and `done`, the largest first. None if nothing moves the reward. */
export function sharesOf(saliency: Saliency): [string, number][] {
  const { action = 0, done = 0 } = saliency;
  const all = [...observedParts(saliency), ...Object.entries({ action, done })].filter(
    ([, value]) => value > 0,
  );
  const total = sum(all.map(([, value]) => value));
  return all.sort((a, b) => b[1] - a[1]).map(([name, value]) => [name, value / total]);
}
