/**
 * The dynamics at the other end of the bridge. A trip there costs as much as ten steps of CartPole,
 * so steps are remembered, and fetched together where it is known or likely that they will be taken.
 */
import {
  markOf,
  type Simulated,
  simulatedStarts,
  startOf,
  stepOf,
} from "../../env/custom/simulator.ts";
import type { Action, Step } from "../../lib/contracts.ts";
import { range, sum } from "../../lib/numbers.ts";
import { DEFAULT_MAX_STEPS } from "../../search/explain.ts";
import { type Path, pathOf, type Server } from "./protocol.ts";

/** Steps are forgotten at about 200 MB. That costs time, and changes no result. */
const [MOST_BYTES, STEP_BYTES] = [2e8, 500];
/** The most steps that are fetched on a guess. */
const MOST_GUESSED = 40;

/** What is remembered of a state. */
interface Memory {
  readonly steps: Map<string, Step<Simulated>>;
  /** Whether it lies on a branch off an episode. */
  readonly aside: boolean;
  key?: string;
}

/** An action to take: in a state, or after an earlier wish of the same list. */
interface Wish {
  readonly from: Simulated | number;
  readonly action: Action;
}

/** A world's parts, with `prefetch` for its environment. */
export function remoteParts({ about, outcomesOf, read, size }: Server) {
  const choices = about.actions.length;
  // By identity: a search meets the very states that it was given, and a check brings copies.
  const known = new Map<Simulated, Memory>();
  /** Behaviours are compared on the same starts, and so share the steps on which they agree. */
  const starts = new Map<number, Simulated>();
  /** The number of paths in the last request, and which of them led to each state. */
  let last = { length: 0, indices: new Map<Simulated | undefined, number>() };
  const kinds = new Map<string, ReturnType<typeof read>>();

  function forget(): void {
    known.clear();
    starts.clear();
  }

  function memoryOf(state: Simulated, aside = false): Memory {
    let memory = known.get(state);
    if (!memory) {
      if (known.size * (STEP_BYTES + 24 * size) > MOST_BYTES) forget();
      known.set(state, (memory = { steps: new Map(), aside, key: undefined }));
    }
    return memory;
  }

  /** The step of each wish, unless the episode ends before it. */
  function fetch(wishes: readonly Wish[], aside: boolean) {
    const paths = wishes.map(({ from, action }): Path => {
      if (typeof from === "number") return [-1 - last.length - from, action];
      const i = last.indices.get(from);
      return i === undefined ? [...pathOf(from), action] : [-1 - i, action];
    });
    const steps: (Step<Simulated> | undefined)[] = [];
    outcomesOf(paths).forEach((outcome, i) => {
      const { from, action } = wishes[i];
      const state = typeof from === "number" ? steps[from]?.next : from;
      if (!state || !outcome) return;
      const step = stepOf(state, action, outcome, about.horizon);
      memoryOf(state).steps.set(markOf(action), (steps[i] = step));
      memoryOf(step.next, aside);
    });
    last = { length: wishes.length, indices: new Map(wishes.map((_, i) => [steps[i]?.next, i])) };
    return steps;
  }

  function startAt(seed: number): Simulated {
    if (!starts.has(seed)) {
      last = { length: 1, indices: new Map() };
      const { observation, mask } = outcomesOf([[seed]])[0]!;
      starts.set(seed, startOf(seed, observation, mask));
    }
    return starts.get(seed)!;
  }

  /** A wish and all that can follow it, to a depth, depth first. */
  function treeOf(wish: Wish, depth: number, wishes: Wish[] = []): Wish[] {
    const from = wishes.push(wish) - 1;
    if (depth > 1) for (const action of range(choices)) treeOf({ from, action }, depth - 1, wishes);
    return wishes;
  }
  let reach = about.quick && about.kind === "discrete" && !about.masked ? DEFAULT_MAX_STEPS : 1;
  while (reach > 1 && sum(range(reach).map((depth) => choices ** depth)) > MOST_GUESSED) reach--;

  return {
    ...simulatedStarts(startAt),
    step: (from: Simulated, action: Action): Step<Simulated> => {
      const { steps, aside } = memoryOf(from);
      const step = steps.get(markOf(action));
      if (step) return step;
      // A search that leaves an episode goes on to try most of what lies just ahead.
      const leaves = !aside && steps.size > 0;
      return fetch(treeOf({ from, action }, leaves ? reach : 1), aside || leaves)[0]!;
    },
    prefetch: (states: readonly Simulated[], actions: readonly Action[]): void => {
      const asked = new Map<Simulated, string[]>();
      const wishes = states.flatMap((from, i) => {
        const [action, taken] = [actions[i], asked.get(from) ?? []];
        if (taken.includes(markOf(action)) || memoryOf(from).steps.has(markOf(action))) return [];
        taken.push(markOf(action));
        asked.set(from, taken);
        return [{ from, action }];
      });
      if (wishes.length > 0) fetch(wishes, false);
    },
    /** As the server's. Steps that were fetched before lack the value, so they are forgotten. */
    read: (name: string) => {
      if (!kinds.has(name)) {
        kinds.set(name, read(name));
        forget();
      }
      return kinds.get(name)!;
    },
    key: (state: Simulated) =>
      (memoryOf(state).key ??=
        state.observation.join() + (state.mask ? ` ${state.mask.map(Number).join("")}` : "")),
  };
}
