/** The features of a step, which rule text can name. An audit's causes and tests of success use them. */
import { spaceOf } from "../../lib/actions.ts";
import type { Transition, World } from "../../lib/contracts.ts";
import { type Clause, holds, namesAsked, renamed, type Subject } from "../../rules/condition.ts";
import { readConditions } from "../../rules/statement.ts";
import { type Row, type Value, valueOf } from "../../rules/table.ts";

/** The parts of a world that a step's features are made from. */
export type Described<S, A> = Pick<
  World<S, A>,
  "environment" | "key" | "features" | "failure" | "events" | "grid"
>;

/** One feature of a step. `before` and `after` are the features of its two states. */
export interface StepFeature<S, A> {
  readonly name: string;
  readonly role: "event" | "outcome" | "status" | "action" | "state" | "change" | "place";
  readonly kind: "number" | readonly string[];
  readonly of: (step: Transition<S, A>, before: Row, after: Row) => Value;
}

/** What rule text puts before a feature's name for its value after the step. */
export const NEXT = "next.";

function ofStates<S, A>(name: string, kind: StepFeature<S, A>["kind"]): StepFeature<S, A>[] {
  const change: StepFeature<S, A>["of"] = (_, before, after) => {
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

/** A discrete action is one feature. Each dimension of a box, and each head, is one of its own. */
function ofAction<S, A>({ environment }: Described<S, A>): StepFeature<S, A>[] {
  const { kind, heads } = spaceOf(environment);
  return (kind === "discrete" ? ["action"] : environment.actions).map((name, i) => ({
    name,
    role: "action",
    kind: heads?.[i] ?? "number",
    of({ action }) {
      const value = typeof action === "number" ? action : (action as number[])[i];
      return heads ? heads[i][value] : value;
    },
  }));
}

function ofPlace<S, A>({ grid }: Described<S, A>): StepFeature<S, A>[] {
  if (!grid) return [];
  const cell = (name: string, side: "state" | "next"): StepFeature<S, A> => ({
    name,
    role: "place",
    kind: [],
    of: (step) => `[${grid.placeOf(step[side]).join(", ")}]`,
  });
  const lines = ["row", "column"].map((line, axis): StepFeature<S, A> => ({
    name: `${NEXT}agent.${line}`,
    role: "place",
    kind: "number",
    of: ({ next }) => grid.placeOf(next)[axis],
  }));
  return [cell(`${NEXT}agent.cell`, "next"), cell("agent.cell", "state"), ...lines];
}

/** All of them, the most telling first: of two conditions that always go together, the first is named. */
export function stepFeatures<S, A>(world: Described<S, A>): StepFeature<S, A>[] {
  const { failure, features, key } = world;
  const event = ([name, happens]: [string, (step: Transition<S, A>) => boolean]): StepFeature<
    S,
    A
  > => ({
    name,
    role: "event",
    kind: ["no", "yes"],
    of: (step) => (happens(step) ? "yes" : "no"),
  });
  const outcome = (step: Transition<S, A>) =>
    step.status === "running" ? null : failure ? (failure(step) ?? "success") : step.status;
  const common: StepFeature<S, A>[] = [
    ...Object.entries(world.events ?? {}).map(event),
    { name: "outcome", role: "outcome", kind: [], of: outcome },
    {
      name: "status",
      role: "status",
      kind: ["running", "terminated", "truncated"],
      of: ({ status }) => status,
    },
    ...ofAction(world),
    event(["unchanged", ({ state, next }) => key(state) === key(next)]),
  ];
  const own = Object.entries(features.kinds).flatMap(([name, kind]) => ofStates<S, A>(name, kind));
  // The world's own features keep their names.
  const apart = (feature: StepFeature<S, A>) =>
    own.some(({ name }) => name === feature.name)
      ? { ...feature, name: `step.${feature.name}` }
      : feature;
  return [...common.map(apart), ...own, ...ofPlace(world).map(apart)];
}

/** Whether each of some clauses over a step's features holds in a step. */
export function stepTests<S, A>(world: Described<S, A>, clauses: readonly Clause[]) {
  const all = stepFeatures(world);
  const asked = new Map(
    namesAsked(clauses.flat()).map((name) => [name, all.find((one) => one.name === name)]),
  );
  return (step: Transition<S, A>): boolean[] => {
    const [before, after] = [world.features.of(step.state), world.features.of(step.next)];
    const cell = (name: string) => asked.get(name)?.of(step, before, after) ?? null;
    return clauses.map((clause) => clause.every((condition) => holds(condition, cell)));
  };
}

/** Whether a clause over a step's features, such as a finding's, holds in a step. */
export function stepTest<S, A = number>(
  world: Described<S, A>,
  clause: Clause,
): (step: Transition<S, A>) => boolean {
  const tests = stepTests(world, [clause]);
  return (step) => tests(step)[0];
}

/** Rule text over a step's features, as the clauses of which one must hold. */
export function parseStepCondition<S, A = number>(world: Described<S, A>, text: string): Clause[] {
  const kinds = Object.fromEntries(stepFeatures(world).map(({ name, kind }) => [name, kind]));
  return readConditions(text, { kinds, actions: [], open: true });
}

/** Whether a step's feature tells how its episode ends. */
export const isOfEnding = (subject: Subject): boolean =>
  typeof subject === "string" && /^(step\.)?(status|outcome)$/.test(subject);

/**
 * A test of success on an episode's last step. One that names only a state's features, such as
 * `x >= 8`, is about the state in which the episode ends.
 */
export function parseSuccess<S, A>(world: Described<S, A>, text: string): Clause[] {
  const clauses = parseStepCondition(world, text);
  const isOfState = (name: string) => Object.hasOwn(world.features.kinds, name);
  if (!namesAsked(clauses.flat()).every((name) => isOfState(name) || isOfEnding(name)))
    return clauses;
  const after = (name: string) => (isOfState(name) ? NEXT + name : name);
  return clauses.map((clause) =>
    clause.map(([subject, ...test]) => [renamed(subject, after), ...test]),
  );
}
