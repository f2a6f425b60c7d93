/** Defaults for the parts that a user's world leaves out, all made from its observations. */
import { spaceOf } from "../../lib/actions.ts";
import type { Environment, Features, Trajectory, World } from "../../lib/contracts.ts";
import { InputError } from "../../lib/errors.ts";
import { argmax, range, standardDeviation, sum } from "../../lib/numbers.ts";
import { uniformPolicy } from "../../lib/policies.ts";
import { Random } from "../../lib/random.ts";
import { play, statesOf } from "../../lib/rollout.ts";
import { counted, listed } from "../../lib/words.ts";

/** A state's features by name. One that is absent or null is missing. */
export type NamedValues = Readonly<Record<string, number | string | boolean | null | undefined>>;

/** Steps of random play that scales and categories are read from. */
const SAMPLE_STEPS = 1000;
/** More numbers than this are an image, whose single pixels make no useful features. */
const MOST_FEATURES = 256;
const DRAWN_COLUMNS = 4;

/** Whole episodes of random play. They are played on first need, since a simulator may be slow. */
export function sampleOf<S, A>(environment: Environment<S, A>): () => Trajectory<S, A> {
  const steps: Trajectory<S, A>[number][] = [];
  return () => {
    while (steps.length < SAMPLE_STEPS) {
      const random = new Random(0).fork("sample").fork(steps.length);
      for (const step of play(environment, uniformPolicy(environment), [random])[0])
        steps.push(step);
    }
    return steps;
  };
}

/** Features from a function. Which are numbers, and the categories of the others, are read from a sample. */
export function featuresFrom<S, A>(
  of: (state: S) => NamedValues,
  sample: Trajectory<S, A>,
): Features<S> {
  const cellOf = (name: string, value: NamedValues[string]) => {
    if (typeof value === "boolean") return String(value);
    if (value === undefined || value === null || Number.isNaN(value)) return null;
    if (typeof value === "string" || Number.isFinite(value)) return value;
    throw new InputError(`feature "${name}" must be a finite number, text, a boolean or null`);
  };
  const rowOf = (state: S) =>
    Object.fromEntries(
      Object.entries(of(state)).map(([name, value]) => [name, cellOf(name, value)]),
    );
  const cells = sample.flatMap(({ state, next }) =>
    [state, next].flatMap((s) => Object.entries(rowOf(s))),
  );
  const kinds = [...new Set(cells.map(([name]) => name))].map((name) => {
    const words = cells.flatMap(([own, value]) =>
      own === name && typeof value === "string" ? [value] : [],
    );
    const both = words.includes("true") || words.includes("false") ? ["false", "true"] : [];
    return [name, words.length > 0 ? [...new Set([...both, ...words])].sort() : "number"] as const;
  });
  return { kinds: Object.fromEntries(kinds), of: rowOf };
}

interface Observed<S, A> {
  readonly environment: Environment<S, A>;
  readonly columns: readonly string[];
  readonly numbersOf: (state: S) => number[];
  readonly sample: () => Trajectory<S, A>;
}

const show = (value: number): string =>
  Number.isInteger(value) ? String(value) : String(Number(value.toPrecision(3)));

/** What a trajectory does, in words: its actions, or if they are many, their number. */
export function deedOf<S, A>(
  trajectory: Trajectory<S, A>,
  environment: Pick<Environment<S, A>, "actions" | "space">,
): string {
  const { show } = spaceOf(environment);
  const taken = trajectory.map(({ action }) => `"${show(action)}"`);
  const isShort = taken.length * (environment.space ? environment.actions.length : 1) <= 4;
  return `takes ${isShort ? taken.join(", ") : counted(taken.length, "step")}`;
}

/** Every part of a world that can be made from observations alone. */
export function defaultsFor<S, A>({ environment, columns, numbersOf, sample }: Observed<S, A>) {
  const named = columns.length <= MOST_FEATURES ? columns : [];
  let units: number[] | undefined;
  /** How far each number moves between two states, in its own standard deviations. */
  const gaps = (a: S, b: S) => {
    if (!units) {
      const rows = sample().map(({ next }) => numbersOf(next));
      units = columns.map((_, j) => standardDeviation(rows.map((row) => row[j])) || 1);
    }
    const [xs, ys] = [a, b].map(numbersOf);
    return units.map((unit, j) => Math.abs(xs[j] - ys[j]) / unit);
  };
  const blank = Object.fromEntries(named.map((name) => [name, 0]));
  // In a stack of frames, the older ones only repeat earlier states.
  const newest = range(named.length).filter((j) => !/_lag_\d+$/.test(named[j]));
  const drawn = newest.slice(0, DRAWN_COLUMNS).map((j) => named[j]);
  const line = (cells: readonly string[]) =>
    cells.map((cell, j) => cell.padStart(Math.max(drawn[j].length, 8))).join(" ");

  return {
    distance: (a, b) => sum(gaps(a, b)),
    features: {
      kinds: Object.fromEntries(named.map((name) => [name, "number"])),
      of(state) {
        const numbers = named.length > 0 ? numbersOf(state) : [];
        // Copying a row with these keys is several times as quick as making one.
        const row: Record<string, number> = { ...blank };
        named.forEach((name, j) => (row[name] = numbers[j]));
        return row;
      },
    },
    valueRange(gamma) {
      const rewards = Float64Array.from([0, ...sample().map(({ reward }) => reward)]).sort();
      const [low, high] = [rewards[0], rewards[rewards.length - 1]];
      if (low === high)
        throw new InputError('random play gets no reward, so the world needs a "valueRange"');
      return [low / (1 - gamma), high / (1 - gamma)];
    },
    readStart: (start) => start as S,
    writeStart: (state) => state,
    draw: (trajectory) =>
      drawn.length > 0
        ? [
            drawn,
            ...statesOf(trajectory).map((state) =>
              range(drawn.length).map((j) => show(numbersOf(state)[newest[j]])),
            ),
          ].map(line)
        : [],
    legend:
      drawn.length > 0
        ? `a line for each state${drawn.length < newest.length ? `, with the first ${drawn.length} of its numbers` : ""}`
        : "this world has no drawing",
    describe(trajectory) {
      const { next, status } = trajectory[trajectory.length - 1];
      const deeds = [deedOf(trajectory, environment)];
      const moved = gaps(trajectory[0].state, next);
      const j = newest[argmax(newest.map((k) => moved[k]))];
      if (newest.length > 0) deeds.push(`leaves ${named[j]} at ${show(numbersOf(next)[j])}`);
      return listed(status === "terminated" ? [...deeds, "ends the episode"] : deeds);
    },
  } satisfies Partial<World<S, A>>;
}
