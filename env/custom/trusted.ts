/** Marks the worlds that need no further checks: ours, and those that have been checked. */

/** Marks the world. The mark is not enumerable, so a copy with a part replaced is checked afresh. */
export const trusted = <W extends object>(world: W): W =>
  Object.defineProperty(world, "trusted", { value: true });

/** Whether the world has the mark. */
export const isTrusted = (world: object): boolean => "trusted" in world;
