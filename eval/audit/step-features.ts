/** The features of a step, which rule text can name. An audit's causes and tests of success use them. */
import type { Transition, World } from "../../lib/contracts.ts";
import { type Clause, satisfies } from "../../rules/condition.ts";
import { readConditions } from "../../rules/statement.ts";
import { type Row, type Value, valueOf } from "../../rules/table.ts";

/** The parts of a world that a step's features are made from. */
export type Described<S> = Pick<
  World<S>,
  "environment" | "key" | "features" | "failure" | "events" | "grid"
>;

/** One feature of a step. `before` and `after` are the features of its two states. */
export interface StepFeature<S> {
  readonly name: string;
  readonly role: "event" | "outcome" | "status" | "action" | "state" | "change" | "place";
  readonly kind: "number" | readonly string[];
  readonly of: (step: Transition<S>, before: Row, after: Row) => Value;
}

/** What rule text puts before a feature's name for its value after the step. */
export const NEXT = "next.";

function ofStates<S>(name: string, kind: StepFeature<S>["kind"]): StepFeature<S>[] {
  const change: StepFeature<S>["of"] = (_, before, after) => {
    const [was, is] = [valueOf(before, name), valueOf(after, name)];
    return was === null || is === null ? null : Number(is) - Number(was);
  };
  return [
    { name, role: "state", kind, of: (_, before) => valueOf(before, name) },
    { name: NEXT + name, role: "state", kind, of: (_, __, after) => valueOf(after, name) },
    ...(kind === "number"
      ? [{ name: `change.${name}`, role: "change", kind, of: change } as const]
      : []),
  ];
}

function ofPlace<S>({ grid }: Described<S>): StepFeature<S>[] {
  if (!grid) return [];
  const cell = (name: string, side: "state" | "next"): StepFeature<S> => ({
    name,
    role: "place",
    kind: [],
    of: (step) => `[${grid.placeOf(step[side]).join(", ")}]`,
  });
  const lines = ["row", "column"].map((line, axis): StepFeature<S> => ({
    name: `${NEXT}agent.${line}`,
    role: "place",
    kind: "number",
    of: ({ next }) => grid.placeOf(next)[axis],
  }));
  return [cell(`${NEXT}agent.cell`, "next"), cell("agent.cell", "state"), ...lines];
}

/** All of them, the most telling first: of two conditions that always go together, the first is named. */
export function stepFeatures<S>(world: Described<S>): StepFeature<S>[] {
  const { environment, failure, features, key } = world;
  const event = ([name, holds]: [string, (step: Transition<S>) => boolean]): StepFeature<S> => ({
    name,
    role: "event",
    kind: ["no", "yes"],
    of: (step) => (holds(step) ? "yes" : "no"),
  });
  const outcome = (step: Transition<S>) =>
    step.status === "running" ? null : failure ? (failure(step) ?? "success") : step.status;
  const common: StepFeature<S>[] = [
    ...Object.entries(world.events ?? {}).map(event),
    { name: "outcome", role: "outcome", kind: [], of: outcome },
    {
      name: "status",
      role: "status",
      kind: ["running", "terminated", "truncated"],
      of: ({ status }) => status,
    },
    {
      name: "action",
      role: "action",
      kind: environment.actions,
      of: ({ action }) => environment.actions[action],
    },
    event(["unchanged", ({ state, next }) => key(state) === key(next)]),
  ];
  const own = Object.entries(features.kinds).flatMap(([name, kind]) => ofStates<S>(name, kind));
  // The world's own features keep their names.
  const apart = (feature: StepFeature<S>) =>
    own.some(({ name }) => name === feature.name)
      ? { ...feature, name: `step.${feature.name}` }
      : feature;
  return [...common.map(apart), ...own, ...ofPlace(world).map(apart)];
}

/** Whether a clause over a step's features, such as a finding's, holds in a step. */
export function stepTest<S>(world: Described<S>, clause: Clause): (step: Transition<S>) => boolean {
  const all = stepFeatures(world);
  const asked = clause.map(([column]) => all.find(({ name }) => name === column));
  return (step) => {
    const [before, after] = [step.state, step.next].map((state) => world.features.of(state));
    return clause.every((condition, i) =>
      satisfies(asked[i]?.of(step, before, after) ?? null, condition),
    );
  };
}

/** Rule text over a step's features, as the clauses of which one must hold. */
export function parseStepCondition<S>(world: Described<S>, text: string): Clause[] {
  const kinds = Object.fromEntries(stepFeatures(world).map(({ name, kind }) => [name, kind]));
  return readConditions(text, { kinds, actions: [], open: true });
}

/**
 * A test of success on an episode's last step. One that names only a state's features, such as
 * `x >= 8`, is about the state in which the episode ends.
 */
export function parseSuccess<S>(world: Described<S>, text: string): Clause[] {
  const clauses = parseStepCondition(world, text);
  const isOfState = (name: string) => Object.hasOwn(world.features.kinds, name);
  const isOfEnding = (name: string) => /^(step\.)?(status|outcome)$/.test(name);
  if (!clauses.flat().every(([name]) => isOfState(name) || isOfEnding(name))) return clauses;
  return clauses.map((clause) =>
    clause.map(([name, ...test]) => [isOfState(name) ? NEXT + name : name, ...test]),
  );
}
