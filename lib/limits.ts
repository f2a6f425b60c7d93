/** Limits on input, far above real use. docs/limits.md lists them all. */
import { InputError } from "./errors.ts";

/** A model's most weights; and for one state, its largest tensor and its most multiplications. */
export const MODEL_LIMITS = { weights: 0x1000_0000, tensor: 0x100_0000, work: 0x8000_0000 };

/** The most actions in a world or a rule set. */
export const MOST_ACTIONS = 1000;

/** Refuses a count that is past its limit, before anything of that size is made. */
export function within(count: number, most: number, what: string): void {
  if (!(count <= most))
    throw new InputError(`it has more than ${most} ${what}, which is the limit`);
}
