/**
 * The dynamics at the other end of the bridge. A trip there costs as much as ten steps of CartPole,
 * so steps are remembered, and fetched together where it is known or likely that they will be taken.
 */
import { markOf, type Simulated, simulatedStarts, stepOf } from "../../env/custom/simulator.ts";
import type { Step } from "../../lib/contracts.ts";
import { range, sum } from "../../lib/numbers.ts";
import { DEFAULT_MAX_STEPS } from "../../search/explain.ts";
import { type Path, pathOf, type Server } from "./protocol.ts";

/** Steps are forgotten at about 200 MB. That costs time, and changes no result. */
const [MOST_BYTES, STEP_BYTES] = [2e8, 500];
/** The most steps that are fetched on a guess. */
const MOST_GUESSED = 40;

/** What is remembered of a state. */
interface Memory {
  readonly steps: (Step<Simulated> | undefined)[];
  /** Whether it lies on a branch off an episode. */
  readonly aside: boolean;
  key?: string;
}

/** An action to take: in a state, or after an earlier wish of the same list. */
interface Wish {
  readonly from: Simulated | number;
  readonly action: number;
}

/** A world's parts, with `prefetch` for its environment. */
export function remoteParts({ about, outcomesOf, size }: Server) {
  const choices = about.actions.length;
  // By identity: a search meets the very states that it was given, and a check brings copies.
  const known = new Map<Simulated, Memory>();
  /** Where each path of the last request led. */
  let last: (Simulated | undefined)[] = [];

  function memoryOf(state: Simulated, aside = false): Memory {
    let memory = known.get(state);
    if (!memory) {
      if (known.size * (STEP_BYTES + 24 * size) > MOST_BYTES) known.clear();
      known.set(state, (memory = { steps: [], aside, key: undefined }));
    }
    return memory;
  }

  /** The step of each wish, unless the episode ends before it. */
  function fetch(wishes: readonly Wish[], aside: boolean) {
    const paths = wishes.map(({ from, action }): Path => {
      if (typeof from === "number") return [last.length + from, markOf(action)];
      const i = last.indexOf(from);
      return i < 0 ? pathOf(from) + markOf(action) : [i, markOf(action)];
    });
    const steps: Memory["steps"] = [];
    outcomesOf(paths).forEach((outcome, i) => {
      const { from, action } = wishes[i];
      const state = typeof from === "number" ? steps[from]?.next : from;
      if (!state || !outcome) return;
      const step = stepOf(state, action, outcome, about.horizon);
      steps[i] = memoryOf(state).steps[action] = step;
      memoryOf(step.next, aside);
    });
    last = wishes.map((_, i) => steps[i]?.next);
    return steps;
  }

  function start(seed: number) {
    last = [undefined];
    return outcomesOf([`${seed} `])[0]!.observation;
  }

  /** A wish and all that can follow it, to a depth, depth first. */
  function treeOf(wish: Wish, depth: number, wishes: Wish[] = []): Wish[] {
    const from = wishes.push(wish) - 1;
    if (depth > 1) for (const action of range(choices)) treeOf({ from, action }, depth - 1, wishes);
    return wishes;
  }
  let reach = about.quick ? DEFAULT_MAX_STEPS : 1;
  while (reach > 1 && sum(range(reach).map((depth) => choices ** depth)) > MOST_GUESSED) reach--;

  return {
    ...simulatedStarts(start),
    step: (from: Simulated, action: number): Step<Simulated> => {
      const { steps, aside } = memoryOf(from);
      const step = steps[action];
      if (step) return step;
      // A search that leaves an episode goes on to try most of what lies just ahead.
      const leaves = !aside && steps.length > 0;
      return fetch(treeOf({ from, action }, leaves ? reach : 1), aside || leaves)[0]!;
    },
    prefetch: (states: readonly Simulated[], actions: readonly number[]): void => {
      const wishes = states.map((from, i) => ({ from, action: actions[i] }));
      fetch(wishes, false);
    },
    key: (state: Simulated) => (memoryOf(state).key ??= state.observation.join()),
  };
}
