/**
 * The states reachable from one episode, as a graph that grows on demand. Paths that reach the same
 * state at the same time share a node, so dynamic programming can bound their total reward.
 */
import type { Status } from "../lib/contracts.ts";
import { act, rewardsFor } from "../lib/rollout.ts";
import { WAIT } from "./moves.ts";
import type { Problem } from "./problem.ts";
import { ROUNDING } from "./question.ts";

/** The lowest and highest total reward of some paths. If there are none, low is above high. */
export type Span = readonly [low: number, high: number];

/** A state, at a step of the episode. */
export interface Node<S> {
  readonly state: S;
  readonly time: number;
  readonly status: Status;
  edges?: readonly Edge<S>[];
  /** By the number of steps to go. */
  spans?: Span[];
}

/** A move, with its reward under the explained reward model. */
export interface Edge<S> {
  readonly move: number;
  readonly reward: number;
  readonly to: Node<S>;
}

/** The budget's cost of a new environment step, where reading a cached one costs 1. */
export const NEW_STEP = 10;

/** A new state is compared with at most this many of its key. A missed match costs only work. */
const MOST_COMPARED = 8;

const NOTHING: Span = [0, 0];
const ANYTHING: Span = [-Infinity, Infinity];

/** A span with one more reward, widened so that it holds the sum however that is rounded. */
export function plus([low, high]: Span, reward: number): Span {
  const slack = (ROUNDING / 2) * Math.abs(reward);
  return [low + reward - slack, high + reward + slack];
}

/** Deep equality of plain data. Other objects, such as Maps, count as different. */
function same(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return false;
  if (a.constructor !== b.constructor) return false;
  if (Array.isArray(a) || (ArrayBuffer.isView(a) && "length" in a)) {
    const [left, right] = [a, b] as unknown[][];
    return left.length === right.length && left.every((item, i) => same(item, right[i]));
  }
  if (a.constructor !== Object) return false;
  const [left, right] = [a, b] as Record<string, unknown>[];
  const names = Object.keys(left);
  return (
    names.length === Object.keys(right).length &&
    names.every((name) => name in right && same(left[name], right[name]))
  );
}

/** The graph, and the budget that is left for growing it. */
export class Futures<S> {
  private readonly problem: Problem<S>;
  /** By time, and then by key. */
  private readonly nodes: Map<string, Node<S>[]>[] = [];
  private workLeft: number;

  constructor(problem: Problem<S>, budget: number) {
    this.problem = problem;
    this.workLeft = budget;
  }

  /** Whether the budget has run out. After that, spans and edges may be incomplete. */
  get exhausted(): boolean {
    return this.workLeft < 0;
  }

  /** Charges for some work, and says whether it may be done. */
  afford(work: number): boolean {
    this.workLeft -= work;
    return !this.exhausted;
  }

  /** The node of a state. A key may leave out a clock or a generator, so all of it must match. */
  nodeAt(state: S, time: number, status: Status): Node<S> {
    const byKey = (this.nodes[time] ??= new Map());
    const key = this.problem.subject.key(state);
    const alike: Node<S>[] = byKey.get(key) ?? [];
    const known = alike.find((node) => node.status === status && same(node.state, state));
    if (known) return known;
    const node = { state, time, status, edges: undefined, spans: undefined };
    byKey.set(key, [node, ...alike.slice(0, MOST_COMPARED - 1)]);
    return node;
  }

  /** The moves from a node. */
  edgesOf(node: Node<S>): readonly Edge<S>[] {
    if (node.edges) return node.edges;
    const { state, time, status } = node;
    const { environment, reward } = this.problem.subject;
    const moves = this.problem.movesAt(state, time, status);
    const cost = NEW_STEP + (environment.branchesByReplay ? time : 0);
    if (moves.length === 0 || !this.afford(cost * moves.length)) return [];
    if (moves[0] === WAIT)
      return (node.edges = [{ move: WAIT, reward: 0, to: this.nodeAt(state, time + 1, status) }]);
    const transitions = moves.map((move) => act(environment, state, move));
    const rewards = rewardsFor(reward, transitions);
    return (node.edges = transitions.map((step, i) => ({
      move: step.action,
      reward: rewards[i],
      to: this.nodeAt(step.next, time + 1, step.status),
    })));
  }

  /** The range of total reward over exactly `steps` more steps from a node. */
  span(node: Node<S>, steps: number): Span {
    if (steps === 0) return NOTHING;
    const known = node.spans?.[steps];
    if (known) return known;
    const edges = this.edgesOf(node);
    if (!this.afford(edges.length)) return ANYTHING;
    let [low, high] = [Infinity, -Infinity];
    for (const { reward, to } of edges) {
      const total = plus(this.span(to, steps - 1), reward);
      low = Math.min(low, total[0]);
      high = Math.max(high, total[1]);
    }
    return ((node.spans ??= [])[steps] = [low, high]);
  }
}
