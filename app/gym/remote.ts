/** The dynamics at the other end of the bridge. A trip costs more than a step, so they make few. */
import * as v from "valibot";
import {
  markOf,
  type Outcome,
  type Simulated,
  simulatedStarts,
  stepOf,
} from "../../env/custom/simulator.ts";
import type { Step } from "../../lib/contracts.ts";
import { blame, InputError } from "../../lib/errors.ts";
import { check } from "../../lib/schema.ts";

/** As in whyrl.py: where the characters begin that stand for edits. */
const FIRST = { place: 0x10000, luck: 0x20000 };
const LUCKS = 0x110000 - FIRST.luck;

/** Steps are forgotten at about 200 MB. That costs time, and changes no result. */
const [MOST_BYTES, STEP_BYTES] = [2e8, 600];

/** The seed, and a character for each move since. */
function pathOf({ seed, history, edits = [] }: Simulated): string {
  let [path, from] = [`${seed} `, 0];
  for (const { step, kind, value } of edits) {
    path += history.slice(from, step) + String.fromCodePoint(FIRST[kind] + (value % LUCKS));
    from = step;
  }
  return path + history.slice(from);
}

const answers = v.array(v.tuple([v.array(v.number()), v.number(), v.boolean(), v.boolean()]));

/** `ask` takes paths, and gives what the last move of each led to, as `size` numbers and more. */
export function remoteParts(
  ask: (paths: string[]) => unknown,
  source: string,
  horizon: number,
  size: number,
) {
  function fetch(paths: string[]): Outcome[] {
    const found = check(answers, ask(paths));
    if (found.length !== paths.length) throw new InputError("an answer does not fit its request");
    return found.map(([observation, reward, terminated, truncated]) => {
      if (observation.length === size) return { observation, reward, terminated, truncated };
      throw new InputError(`an observation has ${observation.length} numbers, not ${size}`);
    });
  }
  const outcomesOf = (paths: string[]) => blame(source, () => fetch(paths));

  // By identity: a search meets the very states that it was given, and a check brings copies.
  const known = new Map<Simulated, Step<Simulated>[]>();
  let bytes = 0;

  function foresee(states: readonly Simulated[], actions: readonly number[]): void {
    const outcomes = outcomesOf(states.map((state, i) => pathOf(state) + markOf(actions[i])));
    if (bytes > MOST_BYTES) {
      known.clear();
      bytes = 0;
    }
    states.forEach((state, i) => {
      const steps = known.get(state) ?? [];
      steps[actions[i]] = stepOf(state, actions[i], outcomes[i], horizon);
      known.set(state, steps);
      bytes += STEP_BYTES + 8 * size;
    });
  }

  function step(state: Simulated, action: number): Step<Simulated> {
    if (!known.get(state)?.[action]) foresee([state], [action]);
    return known.get(state)?.[action] as Step<Simulated>;
  }
  const start = (seed: number) => outcomesOf([`${seed} `])[0].observation;
  return { ...simulatedStarts(start), horizon, step, foresee };
}
