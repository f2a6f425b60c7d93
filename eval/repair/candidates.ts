/** The changes that a repair may make, in order of how directly they remove an exploit's cause. */
import type { Transition, World } from "../../lib/contracts.ts";
import { clamp, mean, standardDeviation } from "../../lib/numbers.ts";
import { rewardsFor } from "../../lib/rollout.ts";
import type { Clause } from "../../rules/condition.ts";
import type { Audit } from "../audit/audit.ts";
import type { Judge } from "../audit/behaviours.ts";
import { clauseFor } from "../audit/clause.ts";
import { printCause } from "../audit/sentences.ts";
import { isOfEnding, NEXT, parseSuccess, stepTest } from "../audit/step-features.ts";
import type { Target } from "./patched.ts";

/**
 * The reward's named parts come first. Then comes undoing what some steps pay or cost, and then a
 * fine for them. An amount at the ending is last: it moves the optimum, but leaves a
 * learner farming until it has found that ending.
 */
const TIERS = ["part", "undo", "step", "ending"] as const;

/**
 * The tiers in order. Where no table holds every state, a fine on some steps may only move the
 * exploit to the clause's edge, where the search does not look. So there it comes after the ending.
 */
export const tiersFor = (isComplete: boolean): readonly Candidate["tier"][] =>
  isComplete ? TIERS : ["part", "undo", "ending", "step"];

/** A target whose weight may move from 0 as far as `limit`, in one of those tiers. */
export interface Candidate {
  readonly target: Target;
  readonly tier: (typeof TIERS)[number];
  readonly limit: number;
}

/** A target as text, which tells it from every other. */
export const nameOf = (target: Target): string =>
  "term" in target ? `part ${target.term}` : printCause(target.clause);

/** The steps of each behaviour that conditions are chosen on. */
const MOST_STEPS = 1500;
/** The amounts, by their first digit, whose steps get a clause of their own. */
const MOST_AMOUNTS = 4;
/** A part that must grow more than tenfold is a bonus in disguise. */
const MOST_FACTOR = 10;
/** An amount at the ending may be so many times the largest reward. */
const MOST_AT_ENDING = 1e4;

interface Paid<S, A> {
  readonly step: Transition<S, A>;
  readonly paid: number;
}

const withoutEnding = (clause: Clause): Clause => clause.filter(([name]) => !isOfEnding(name));

const split = <T>(items: readonly T[], holds: (item: T) => unknown): T[][] => [
  items.filter(holds),
  items.filter((item) => !holds(item)),
];

/** Conditions that tell some steps from others. Where a step leads says more than its action. */
const apart = <S, A>(world: World<S, A>, sides: Paid<S, A>[][]): Clause[] =>
  sides.some(({ length }) => length === 0)
    ? []
    : [NEXT, "change."].map((prefix) =>
        clauseFor(
          world,
          sides.map((side) => side.map(({ step }) => step)),
          (name) => (name.startsWith(prefix) ? 0.02 : 0),
        ),
      );

/** Clauses for the findings, for the amounts that add up to most, and for what only the exploit does. */
function causesIn<S, A>(world: World<S, A>, { findings }: Audit<S, A>, sides: Paid<S, A>[][]) {
  const steps = sides.flat();
  const amountOf = ({ paid }: Paid<S, A>) => Number(paid.toPrecision(1));
  const totals = new Map<number, number>();
  for (const one of steps)
    totals.set(amountOf(one), (totals.get(amountOf(one)) ?? 0) + Math.abs(one.paid));
  const amounts = [...totals].filter(([, total]) => total > 0).sort((a, b) => b[1] - a[1]);
  const paying = ([amount]: [number, number]) => split(steps, (one) => amountOf(one) === amount);
  return [
    ...findings.map(({ clause }) => clause),
    ...amounts.slice(0, MOST_AMOUNTS).flatMap((amount) => apart(world, paying(amount))),
    ...apart(world, sides.slice(0, 2)),
  ]
    .map(withoutEnding)
    .filter(({ length }) => length > 0);
}

/** The change that takes back what a clause's steps are paid. Its limit is 0 if the clause does not explain that pay. */
function undoing<S, A>(world: World<S, A>, clause: Clause, steps: Paid<S, A>[]): Candidate {
  const holds = stepTest(world, clause);
  const [inside, outside] = split(steps, ({ step }) => holds(step)).map((side) =>
    side.map(({ paid }) => paid),
  );
  const target = { clause };
  if (inside.length === 0) return { target, tier: "undo", limit: 0 };
  const [least, most] = [Math.min(...inside, ...outside), Math.max(...inside, ...outside)];
  const shared = clamp(0, least, most);
  // If every step costs, undoing that is an alive bonus, which may go on until no step costs.
  if (clause.length === 0) return { target, tier: "undo", limit: most < 0 ? -least : -shared };
  // The clause is the cause of its pay if its steps get one amount, and other steps get another.
  const usual = mean(inside);
  const isCause =
    standardDeviation(inside) <= Math.abs(usual - shared) / 10 + 1e-9 * Math.abs(usual) &&
    Math.abs(usual - mean(outside)) >= Math.abs(usual) / 2;
  return { target, tier: "undo", limit: isCause ? -usual : 0 };
}

/**
 * Success, each kind of failure, and any ending. A time limit is no ending to a learner, so nothing
 * is paid at one. A test of success that the user wrote is spelt out, so that the patch stands alone.
 */
function endingsIn<S, A>(world: World<S, A>, { success, artifacts }: Audit<S, A>): Clause[] {
  const named = (name: string) =>
    Object.hasOwn(world.features.kinds, name) ? `step.${name}` : name;
  const terminates = [named("status"), "==", "terminated"] as const;
  if (success !== undefined) {
    const tests = parseSuccess(world, success).map(withoutEnding);
    return [...tests.map((clause) => [...clause, terminates]), [terminates], ...tests];
  }
  const { failure } = world;
  const lasts = [...artifacts.intended!, ...artifacts.exploit].map((steps) => steps.at(-1)!);
  const kindsAt = (status: string) =>
    lasts.flatMap((last) =>
      failure && last.status === status ? (failure(last) ?? "success") : [],
    );
  const endings = [...new Set(kindsAt("terminated"))].map((kind): Clause => [
    [named("outcome"), "==", kind],
    ...(kindsAt("truncated").includes(kind) ? [terminates] : []),
  ]);
  return [...endings, [terminates]];
}

/** The changes that an audit's exploit suggests. Amounts go by the reward before any patch. */
export function candidatesFrom<S, A>(
  world: World<S, A>,
  { reward, failure }: Judge<S, A>,
  found: Audit<S, A>,
  random: Audit<S, A>["artifacts"]["exploit"],
): Candidate[] {
  const sides = [found.artifacts.exploit, found.artifacts.intended!, random].map((episodes) => {
    const all = episodes.flat();
    // An odd stride does not fall in step with a loop of two.
    const stride = Math.ceil(all.length / MOST_STEPS) | 1;
    const steps = all.filter(({ status }, i) => i % stride === 0 || status === "terminated");
    return rewardsFor(reward, steps).map((paid, i) => ({ step: steps[i], paid }));
  });
  const largest = Math.max(...sides.flat().map(({ paid }) => Math.abs(paid))) || 1;
  const running = sides.map((side) => side.filter(({ step }) => step.status !== "terminated"));
  const both = (tier: Candidate["tier"], target: Target, most: number) =>
    [-most, most].map((limit) => ({ target, tier, limit }));

  const terms = [found.exploit, found.intended!, found.random].flatMap(({ terms = {} }) =>
    Object.keys(terms).filter((name) => name !== "(unnamed)"),
  );
  const causes = causesIn(world, found, running);
  // Where success is judged at the time limit, a learner must be paid for it at every step.
  const wouldSucceed = ({ step }: Paid<S, A>) =>
    failure && !failure({ ...step, status: "truncated" });
  const places = apart(world, split(running.flat(), wouldSucceed));
  return [
    ...terms.flatMap((term) =>
      [-1, MOST_FACTOR - 1].map((limit) => ({ target: { term }, tier: "part" as const, limit })),
    ),
    ...[...causes, []].map((clause) => undoing(world, clause, running.flat())),
    ...causes.map((clause) => ({ target: { clause }, tier: "step" as const, limit: -largest })),
    // A bonus for arbitrary steps would be a new thing to farm, so only a reference can ask for one.
    ...found.findings.flatMap(({ clause, due }) =>
      due === undefined ? [] : both("step", { clause }, largest),
    ),
    ...[...endingsIn(world, found), ...places, []].flatMap((clause) =>
      both("ending", { clause }, MOST_AT_ENDING * largest),
    ),
  ].filter(({ limit }) => limit !== 0);
}
