/** Binarises the features of steps: each step gets the numbers of the conditions that hold in it. */
import type { Features, Trajectory } from "../../lib/contracts.ts";
import type { Operator } from "../../rules/condition.ts";
import type { Value } from "../../rules/table.ts";
import { type Described, type StepFeature, stepFeatures } from "./step-features.ts";

/** A condition. Those of one `question` exclude each other. */
export interface Literal {
  readonly question: number;
  readonly condition: readonly [name: string, operator: Operator, value: Value];
}

/** Stands for the literal where a question has no answer worth naming. */
export const SILENT = -1;

/** A way to ask about one feature: a value's answer, and that answer as a condition. */
interface Question {
  readonly answer: (value: Value) => Value | undefined;
  readonly test: (answer: Value) => readonly [Operator, Value];
}

/** Whole numbers of so few values are told apart one by one. Others are cut at these quantiles. */
const MOST_VALUES = 16;
const CUTS = [0.05, 0.25, 0.5, 0.75, 0.95];

const equals = (answer: Question["answer"]): Question => ({
  answer,
  test: (value) => ["==", value],
});

function questionsOn<S, A>(
  { role, kind }: StepFeature<S, A>,
  sample: readonly Value[],
): Question[] {
  if (role === "event") return [equals((value) => (value === "yes" ? value : undefined))];
  if (role === "outcome") return [equals((value) => value ?? undefined)];
  if (role === "status")
    return [
      equals((value) => (value === "terminated" ? value : undefined)),
      { answer: (value) => (value === "running" ? undefined : 1), test: () => ["!=", "running"] },
    ];
  if (role === "change")
    return [
      {
        answer: (value) => Math.sign(Number(value)) || undefined,
        test: (sign) => [sign === 1 ? ">" : "<", 0],
      },
    ];
  const numbers = Float64Array.from(sample.filter((value) => typeof value === "number")).sort();
  const isFew = numbers.every(Number.isInteger) && new Set(numbers).size <= MOST_VALUES;
  if (role === "place" || kind !== "number" || isFew) return [equals((value) => value)];
  const cuts = CUTS.map((share) =>
    Number(numbers[Math.floor(share * numbers.length)].toPrecision(3)),
  );
  return [...new Set(cuts)].map((cut) => ({
    answer: (value) => (value === null ? null : Number(Number(value) > cut)),
    test: (above) => (above === null ? ["==", null] : [above ? ">" : "<=", cut]),
  }));
}

/** The literals that have been met, each under a number. */
export class Literals<S, A> {
  readonly list: Literal[] = [];
  private readonly ofState: Features<S>["of"];
  private readonly features: StepFeature<S, A>[];
  private readonly questions: (Question & { feature: number; numbers: Map<Value, number> })[];

  /** The `sample` shows where to cut features that are numbers. */
  constructor(world: Described<S, A>, sample: readonly Trajectory<S, A>[]) {
    [this.ofState, this.features] = [world.features.of, stepFeatures(world)];
    const rows = sample.flatMap((steps) => this.rowsOf(steps));
    this.questions = this.features.flatMap((one, feature) =>
      questionsOn(
        one,
        rows.map((row) => row[feature]),
      ).map((question) => ({ ...question, feature, numbers: new Map() })),
    );
  }

  private rowsOf(steps: Trajectory<S, A>): Value[][] {
    const states = [steps[0].state, ...steps.map(({ next }) => next)].map((state) =>
      this.ofState(state),
    );
    return steps.map((step, t) =>
      this.features.map(({ of }) => of(step, states[t], states[t + 1])),
    );
  }

  /** For each of some consecutive steps, the number of the literal that answers each question. */
  of(steps: Trajectory<S, A>): number[][] {
    return this.rowsOf(steps).map((row) =>
      this.questions.map(({ feature, answer, test, numbers }, question) => {
        const value = answer(row[feature]);
        if (value === undefined) return SILENT;
        if (!numbers.has(value)) {
          const condition = [this.features[feature].name, ...test(value)] as const;
          numbers.set(value, this.list.push({ question, condition }) - 1);
        }
        return numbers.get(value)!;
      }),
    );
  }

  /** The same, to keep. With eight real inputs a step has over 100 literals, which take 900 bytes as a list. */
  packed(steps: Trajectory<S, A>): (Int16Array | Int32Array)[] {
    const [rows, width] = [this.of(steps), this.questions.length];
    const all = new (this.list.length < 1 << 15 ? Int16Array : Int32Array)(rows.length * width);
    rows.forEach((row, t) => all.set(row, t * width));
    return rows.map((_, t) => all.subarray(t * width, (t + 1) * width));
  }
}
