/** A replay buffer with priorities (Schaul et al., 2016), as plain data that a checkpoint can hold. */
import { pow } from "../../lib/maths.ts";
import { range } from "../../lib/numbers.ts";
import type { Random } from "../../lib/random.ts";

/** A ring buffer, with a sum tree of its items' priorities. */
export interface Replay<Item> {
  readonly items: Item[];
  /** Slot i's priority is at `capacity + i`. Below that, entry n is the sum of 2n and 2n + 1. */
  readonly tree: Float32Array;
  added: number;
  /** The highest priority so far. New items get it, so that each is likely to be seen once. */
  highest: number;
}

/** No priority is lower, so that no item is out of reach. */
const LEAST_PRIORITY = 1e-6;

/** An empty buffer. The capacity need not be a power of two. */
export const startReplay = <Item>(capacity: number): Replay<Item> => ({
  items: [],
  tree: new Float32Array(2 * capacity),
  added: 0,
  highest: 1,
});

/** Sets a slot's priority. Sums are made afresh from their two parts, so no rounding builds up. */
export function setPriority<Item>(replay: Replay<Item>, slot: number, priority: number): void {
  const { tree } = replay;
  let node = tree.length / 2 + slot;
  tree[node] = Math.max(priority, LEAST_PRIORITY);
  replay.highest = Math.max(replay.highest, tree[node]);
  while ((node >>= 1) >= 1) tree[node] = tree[2 * node] + tree[2 * node + 1];
}

/** Adds an item, in place of the oldest once the buffer is full. */
export function remember<Item>(replay: Replay<Item>, item: Item): void {
  const slot = replay.added++ % (replay.tree.length / 2);
  replay.items[slot] = item;
  setPriority(replay, slot, replay.highest);
}

/** The slot that lies at `fraction` of the way through the total priority. */
export function slotAt<Item>({ tree }: Replay<Item>, fraction: number): number {
  const capacity = tree.length / 2;
  let node = 1;
  for (let mass = fraction * tree[1]; node < capacity;) {
    node *= 2;
    // Rounding may leave more mass than both halves hold. It must not lead into an empty half.
    if (mass >= tree[node] && tree[node + 1] > 0) mass -= tree[node++];
  }
  return node - capacity;
}

/**
 * Stratified sampling in proportion to priority (B.2.1). The importance weights P(i)^-beta correct
 * its bias (3.4), and are scaled so that the batch's largest is 1.
 */
export function sample<Item>(replay: Replay<Item>, count: number, beta: number, random: Random) {
  const slots = range(count).map((i) => slotAt(replay, (i + random.uniform()) / count));
  const priorities = slots.map((slot) => replay.tree[replay.tree.length / 2 + slot]);
  const least = priorities.reduce((a, b) => Math.min(a, b));
  return { slots, weights: priorities.map((priority) => pow(least / priority, beta)) };
}
