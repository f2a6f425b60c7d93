/** What can be said of one step, in the world's own terms. An audit names its causes with these. */
import type { Features, Grid, Trajectory, Transition, World } from "../../lib/contracts.ts";
import { type Row, type Value, valueOf } from "../../rules/table.ts";

/** The parts of a world that facts are made from. */
export type Described<S> = Pick<
  World<S>,
  "environment" | "key" | "features" | "failure" | "events" | "grid"
>;

/** One answer to one question. */
export interface Fact {
  readonly question: number;
  readonly words: string;
}

/** Stands for the fact where a question has no answer. */
export const SILENT = -1;

interface Question<S> {
  readonly ask: (step: Transition<S>, before: Row, after: Row) => Value | boolean | undefined;
  readonly words: (answer: Value | boolean) => string;
}

/** Whole numbers of so few values are told apart one by one. Others are cut at these quantiles. */
const MOST_VALUES = 16;
const CUTS = [0.05, 0.25, 0.5, 0.75, 0.95];

function cutsOf(values: readonly number[]): number[] | undefined {
  if (values.every(Number.isInteger) && new Set(values).size <= MOST_VALUES) return undefined;
  const sorted = Float64Array.from(values).sort();
  const at = (share: number) => Number(sorted[Math.floor(share * sorted.length)].toPrecision(3));
  return [...new Set(CUTS.map(at))];
}

/** Questions on one feature: what it is before the step, what after, and which way it goes. */
function questionsOn<S>(name: string, kind: Features<S>["kinds"][string], sample: readonly Row[]) {
  const numbers = sample.map((row) => valueOf(row, name)).filter((x) => typeof x === "number");
  const cuts = kind === "number" ? cutsOf(numbers) : undefined;
  const questions = ["beforehand", "afterwards"].flatMap((when, side): Question<S>[] => {
    const read = (before: Row, after: Row) => valueOf(side === 0 ? before : after, name);
    const words = (answer: Value | boolean) => `${name} is ${answer ?? "missing"} ${when}`;
    if (!cuts) return [{ ask: (_, before, after) => read(before, after), words }];
    return cuts.map((cut) => ({
      ask(_, before, after) {
        const value = read(before, after);
        return value === null ? null : Number(value) > cut;
      },
      words: (above) => words(above === null ? null : `${above ? "above" : "at most"} ${cut}`),
    }));
  });
  if (kind !== "number") return questions;
  const change: Question<S> = {
    ask(_, before, after) {
      const [was, is] = [valueOf(before, name), valueOf(after, name)];
      return was === null || is === null || was === is ? undefined : is > was;
    },
    words: (rises) => `${name} goes ${rises ? "up" : "down"}`,
  };
  return [...questions, change];
}

/** Where the agent is: its cell on either side of the step, and then its row and its column. */
function questionsOnPlace<S>({ columns, placeOf }: Grid<S>): Question<S>[] {
  const cell = (side: "state" | "next", when: string): Question<S> => ({
    ask(step) {
      const [row, column] = placeOf(step[side]);
      return columns * row + column;
    },
    words: (at) =>
      `the agent is at [${Math.floor(Number(at) / columns)}, ${Number(at) % columns}] ${when}`,
  });
  const lines = ["row", "column"].map((line, axis): Question<S> => ({
    ask: ({ next }) => placeOf(next)[axis],
    words: (index) => `the agent is in ${line} ${index} afterwards`,
  }));
  return [cell("next", "afterwards"), cell("state", "beforehand"), ...lines];
}

/** All questions, the most telling first: of two facts that always go together, the first is named. */
function questionsOf<S>(world: Described<S>, sample: Trajectory<S>): Question<S>[] {
  const { environment, failure, features, grid, key } = world;
  const rows = sample.map(({ next }) => features.of(next));
  const whether = ([words, holds]: [string, (step: Transition<S>) => boolean]): Question<S> => ({
    ask: (step) => holds(step) || undefined,
    words: () => words,
  });
  return [
    ...Object.entries(world.events ?? {}).map(whether),
    {
      ask: (step) =>
        step.status === "running" ? undefined : failure ? (failure(step) ?? null) : step.status,
      words: (kind) =>
        failure
          ? `the episode ends in ${kind === null ? "success" : `failure (${kind})`}`
          : `the episode is ${kind}`,
    },
    whether(["the episode ends before its time limit", ({ status }) => status === "terminated"]),
    whether(["the episode ends", ({ status }) => status !== "running"]),
    {
      ask: ({ action }) => action,
      words: (action) => `the action is "${environment.actions[Number(action)]}"`,
    },
    whether(["nothing changes", ({ state, next }) => key(state) === key(next)]),
    ...Object.entries(features.kinds).flatMap(([name, kind]) => questionsOn<S>(name, kind, rows)),
    ...(grid ? questionsOnPlace(grid) : []),
  ];
}

/** The facts that have been met, each under a number. */
export class Facts<S> {
  readonly list: Fact[] = [];
  private readonly features: Features<S>;
  private readonly questions: Question<S>[];
  private readonly numbers: Map<Value | boolean, number>[];

  /** The `sample` shows where to cut features that are numbers. */
  constructor(world: Described<S>, sample: Trajectory<S>) {
    this.features = world.features;
    this.questions = questionsOf(world, sample);
    this.numbers = this.questions.map(() => new Map<Value | boolean, number>());
  }

  /** For each of some consecutive steps, the number of the fact that answers each question. */
  of(steps: Trajectory<S>): number[][] {
    const rows = [steps[0].state, ...steps.map(({ next }) => next)].map(this.features.of);
    return steps.map((step, t) =>
      this.questions.map(({ ask, words }, question) => {
        const answer = ask(step, rows[t], rows[t + 1]);
        if (answer === undefined) return SILENT;
        let number = this.numbers[question].get(answer);
        if (number === undefined) {
          number = this.list.push({ question, words: words(answer) }) - 1;
          this.numbers[question].set(answer, number);
        }

        return number;
      }),
    );
  }
}
