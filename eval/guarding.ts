/** What guardrails do to a policy: the same initial states without them and with them. */
import { type Policy, part, type Trajectory, type Work, type World } from "../lib/contracts.ts";
import { argmax, mean, range } from "../lib/numbers.ts";
import { guarded } from "../lib/policies.ts";
import { applyGuardrails, guardOf, type Guardrail } from "../rules/guardrails.ts";
import { type Estimate, marginOf } from "./estimates.ts";
import { actionDrawsOf, type Outcome, playTrial, type Trial } from "./returns.ts";

/** A step whose action a guardrail changed: from the same random draw, the policy alone takes `wanted`. */
export interface Intervention {
  readonly episode: number;
  readonly step: number;
  readonly rule: string;
  readonly wanted: string;
  readonly taken: string;
}

/** The episodes without guardrails (`before`) and with them (`after`). */
export interface GuardedTrial {
  readonly before: readonly Outcome[];
  readonly after: readonly Outcome[];
  readonly interventions: readonly Intervention[];
  /** The steps at which a guardrail was ignored, since it would have left no action. */
  readonly overruled: number;
}

/** Plays a policy without guardrails and with them, and logs where they stepped in. */
export function* playGuarded<S>(
  world: Pick<World<S>, "environment" | "failure" | "features">,
  policy: Policy<S>,
  guardrails: readonly Guardrail[],
  { first, count, seed }: Trial<S>,
): Work<GuardedTrial> {
  const names = world.environment.actions;
  const masked = guarded(policy, world.environment.actionMask);
  const interventions: Intervention[] = [];
  let overruled = 0;
  const watch = (trajectory: Trajectory<S>, episode: number) => {
    const draws = actionDrawsOf(episode, seed);
    const unguarded = masked(trajectory.map(({ state }) => state));
    trajectory.forEach(({ state, action }, step) => {
      const { forbiddenBy, overruled: gaveWay } = applyGuardrails(guardrails, world, state);
      if (gaveWay.length > 0) overruled++;
      const wanted = draws.weighted(unguarded[step]);
      if (wanted === action) return;
      // Forbidding one action shifts the odds of the others, so an allowed one can be changed too.
      const likeliest = argmax(unguarded[step].map((p, i) => (forbiddenBy[i] ? p : -1)));
      const rule = (forbiddenBy[wanted] ?? forbiddenBy[likeliest])!.text;
      interventions.push({ episode, step, rule, wanted: names[wanted], taken: names[action] });
    });
  };
  const before = yield* part(0, 2, playTrial(world, policy, { first, count, seed }));
  const safer = guarded(policy, guardOf(guardrails, world));
  const after = yield* part(1, 2, playTrial(world, safer, { first, count, seed, watch }));
  return { before, after, interventions, overruled };
}

/** What one rule did. An episode counts for each rule that acted in it. */
export interface RuleEffect {
  readonly rule: string;
  readonly interventions: number;
  readonly episodes: number;
  readonly worse: number;
  readonly better: number;
}

/** What guardrails changed. */
export interface GuardEffects {
  /** With them less without them, paired by episode. Success is NaN where the world defines none. */
  readonly meanReturn: Estimate;
  readonly successRate: Estimate;
  /** The indices of the episodes that they made worse and better, the largest change first. */
  readonly worse: readonly number[];
  readonly better: readonly number[];
  readonly rules: readonly RuleEffect[];
}

/** The normal approximation, since a million episodes are too many to resample. */
function meanWithInterval(differences: readonly number[]): Estimate {
  const [value, margin] = [mean(differences), marginOf(differences, 1.96)];
  return { value, low: value - margin, high: value + margin };
}

/** An episode is worse if it no longer succeeds or, with its success unchanged, earns less. */
export function effectsOf(
  { before, after, interventions }: GuardedTrial,
  guardrails: readonly Guardrail[],
): GuardEffects {
  const success = ({ failure }: Outcome) =>
    failure === null ? NaN : Number(failure === undefined);
  const successes = after.map((outcome, i) => success(outcome) - success(before[i]));
  const returns = after.map(({ earned }, i) => earned - before[i].earned);
  const signOf = (i: number) => Math.sign(successes[i] || returns[i]);
  const changed = (sign: number) =>
    range(after.length)
      .filter((i) => signOf(i) === sign)
      .sort((i, j) => sign * (successes[j] - successes[i] || returns[j] - returns[i]));
  const rules = [...new Set(guardrails.map(({ text }) => text))].map((rule) => {
    const own = interventions.filter((one) => one.rule === rule);
    const signs = [...new Set(own.map(({ episode }) => episode))].map(signOf);
    const [worse, better] = [-1, 1].map((sign) => signs.filter((one) => one === sign).length);
    return { rule, interventions: own.length, episodes: signs.length, worse, better };
  });
  return {
    meanReturn: meanWithInterval(returns),
    successRate: meanWithInterval(successes),
    worse: changed(-1),
    better: changed(1),
    rules,
  };
}
