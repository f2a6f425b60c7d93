/** The dynamics at the other end of the bridge. Steps are remembered, and fetched in batches. */
import {
  edited,
  seedFrom,
  type Simulated,
  simulatedStarts,
  startOf,
  stepOf,
} from "../../env/custom/simulator.ts";
import { allows } from "../../lib/actions.ts";
import type { Action, ActionSpace, Step } from "../../lib/contracts.ts";
import { InputError } from "../../lib/errors.ts";
import type { Random } from "../../lib/random.ts";
import { moveOf, MOVES, movesOf, type Server } from "./protocol.ts";

/** Steps are forgotten at about 100 MB. That costs time, and changes no result. */
const [MOST_BYTES, STEP_BYTES] = [1e8, 600];

/** An action that was tried in a state, and its step, once Python has answered. */
interface Tried {
  readonly action: Action;
  readonly earlier: Tried | undefined;
  step: Step<Simulated> | undefined;
}

/** What is remembered of a state. */
interface Memory {
  /** What Python calls it. */
  number: number;
  tried: Tried | undefined;
  key: string | undefined;
}

/** A world's parts, with `prefetch` for its environment. */
export function remoteParts(source: string, server: Server, space: ActionSpace<Action>) {
  // By identity: a search meets the very states that it was given. A copy costs a replay.
  const memories = new WeakMap<Simulated, Memory>();
  /** Behaviours are compared on the same starts, and so share the steps on which they agree. */
  const starts = new Map<number, Simulated>();
  /** The memories that hold steps, as a ring in which the oldest makes way. */
  const ring: Memory[] = [];
  const most = Math.ceil(MOST_BYTES / (STEP_BYTES + 8 * server.size));
  let oldest = 0;
  const kinds = new Map<string, ReturnType<Server["read"]>>();

  function remember(state: Simulated, number: number): Memory {
    const memory = { number, tried: undefined, key: undefined };
    memories.set(state, memory);
    return memory;
  }
  const memoryOf = (state: Simulated) => memories.get(state) ?? remember(state, -Infinity);

  /** Only a state that Python does not know, or no longer, is sent with its whole history. */
  function numberOf(state: Simulated, memory = memoryOf(state)): number {
    if (!server.knows(memory.number))
      memory.number = movesOf(state).reduce((from, move) => server.note(from, move), 0);
    return memory.number;
  }

  function find({ tried }: Memory, action: Action): Tried | undefined {
    while (tried && !space.equal(tried.action, action)) tried = tried.earlier;
    return tried;
  }

  function add(memory: Memory, action: Action): Tried {
    if (ring[oldest]) ring[oldest].tried = undefined;
    ring[oldest] = memory;
    oldest = (oldest + 1) % most;
    // A copy, since the caller may write to its list again.
    const own = typeof action === "number" ? action : action.slice();
    return (memory.tried = { action: own, earlier: memory.tried, step: undefined });
  }

  /** A world has an `actionMask` only if its trial met one, since masks slow every search. */
  function check({ mask }: Simulated, action: Action): void {
    if (mask && !server.about.masked && !allows(space, mask, action))
      throw new InputError(
        `${source}: an action mask that random play did not meet forbids "${space.show(action)}"; add ,action_mask=true to --env to heed it, or ,action_mask=false to ignore it`,
      );
    space.check(action, mask);
  }

  /** Takes each action in its state, and asks Python in one trip for the steps that are new. */
  function fetch(states: readonly Simulated[], actions: readonly Action[]): Tried[] {
    // All are checked first, so that a fault leaves no move waiting for its answer.
    states.forEach((state, i) => check(state, actions[i]));
    const asked: { state: Simulated; tried: Tried; number: number }[] = [];
    const all = states.map((state, i) => {
      const memory = memoryOf(state);
      const known = find(memory, actions[i]);
      if (known) return known;
      const tried = add(memory, actions[i]);
      const number = server.note(numberOf(state, memory), [MOVES.act, actions[i]], true);
      asked.push({ state, tried, number });
      return tried;
    });
    try {
      server.outcomes().forEach((outcome, i) => {
        const { state, tried, number } = asked[i];
        tried.step = stepOf(state, tried.action, outcome, server.about.horizon);
        remember(tried.step.next, number);
      });
    } catch (error) {
      forget();
      throw error;
    }
    return all;
  }

  function forget(): void {
    for (const memory of ring) memory.tried = undefined;
  }

  function startsAt(seeds: readonly number[]): Simulated[] {
    if (starts.size >= most / 10) starts.clear();
    const asked = [...new Set(seeds)].filter((seed) => !starts.has(seed));
    const numbers = asked.map((seed) => server.note(0, [MOVES.start, seed], true));
    server.outcomes().forEach(({ observation, mask }, i) => {
      const start = startOf(asked[i], observation, mask);
      starts.set(asked[i], start);
      remember(start, numbers[i]);
    });
    return seeds.map((seed) => starts.get(seed)!);
  }

  return {
    ...simulatedStarts((seed) => starts.get(seed) ?? startsAt([seed])[0]),
    prefetchStarts: (streams: readonly Random[]): void => void startsAt(streams.map(seedFrom)),
    step: (state: Simulated, action: Action): Step<Simulated> =>
      (find(memoryOf(state), action) ?? fetch([state], [action])[0]).step!,
    prefetch: (states: readonly Simulated[], actions: readonly Action[]): void =>
      void fetch(states, actions),
    withLuck: (state: Simulated, random: Random): Simulated => {
      const value = random.bits();
      const reseeded = edited(state, "luck", value);
      remember(reseeded, server.note(numberOf(state), moveOf({ kind: "luck", value })));
      return reseeded;
    },
    /** As the server's. Steps that were fetched before lack the value, so they are forgotten. */
    read: (name: string) => {
      if (!kinds.has(name)) {
        kinds.set(name, server.read(name));
        forget();
      }
      return kinds.get(name)!;
    },
    key: (state: Simulated) =>
      (memoryOf(state).key ??=
        state.observation.join() + (state.mask ? ` ${state.mask.map(Number).join("")}` : "")),
  };
}
