/** Deviate and Continue (3.2, Algorithm 2), with the options of D.2. */
import * as v from "valibot";
import { range } from "../lib/numbers.ts";
import type { Random } from "../lib/random.ts";
import { check, finiteNumber, wholeNumber } from "../lib/schema.ts";
import { spread } from "./budget.ts";
import { type Move, WAIT } from "./moves.ts";
import { bestOf } from "./problem.ts";
import type { Method } from "./methods.ts";
import type { Candidate, Guide, Path, Problem } from "./problem.ts";

/** DaC's hyperparameters (D.2). */
export interface DacSettings {
  /** n_deviations: how many steps must lead away from the original. */
  readonly deviations: number;
  /** p(end): the chance that the continuation ends, at each step. */
  readonly endProbability: number;
  readonly continuation: Guide;
}

/** The settings of Section 4.1. */
export const DAC_DEFAULTS: DacSettings = {
  deviations: 3,
  endProbability: 0.55,
  continuation: "policy",
};

/**
 * The actions that lead to another state than the original has at the same time. Where they cannot
 * be listed, it is those that deviate from the original's action.
 */
function deviating<S, A>(problem: Problem<S, A>, path: Path<S, A>): readonly Move<A>[] {
  const { environment, key } = problem.subject;
  const original = problem.episode.at(path.start + path.steps);
  const state = problem.stateOf(path);
  const moves = problem.moves(path).filter((move) => move !== WAIT);
  if (environment.space) return moves.flatMap(() => problem.actions.from(state, original?.action));
  const avoided = original && key(original.next);
  return moves.filter((move) => key(environment.step(state, move as A).next) !== avoided);
}

/** One counterfactual from `start`, unless no action there deviates. */
function deviateAndContinue<S, A>(
  problem: Problem<S, A>,
  start: number,
  settings: DacSettings,
  random: Random,
) {
  let path = problem.original(start, 0);
  // An action that is asked for is taken even if it leads where the original goes.
  const { whyNot } = problem.question;
  if (whyNot !== undefined) path = problem.extend(path, whyNot);
  while (path.steps < settings.deviations) {
    // The paper resamples until an action deviates, which never ends under a deterministic policy.
    const moves = deviating(problem, path);
    if (moves.length === 0) break;
    path = problem.extend(path, problem.draw(path, moves, "policy", random));
  }
  if (path.steps === 0) return undefined;
  return problem.judge(
    problem.playOut(path, settings.continuation, settings.endProbability, random),
  );
}

/** A candidate from each start that the budget allows. If a question allows fewer starts, each gets more draws. */
export function dacCandidates<S, A>(
  problem: Problem<S, A>,
  random: Random,
  settings = DAC_DEFAULTS,
): Candidate<S, A>[] {
  const { episode, importance, rollouts, subject } = problem;
  // A draw costs about ten rollouts where it tries each discrete action, to see which deviate.
  const draws = Math.min(
    episode.length,
    Math.ceil(rollouts / (subject.environment.space ? 1 : 10)),
  );
  const starts = spread(problem.starts, importance, draws);
  return starts.flatMap((start) => {
    const stream = random.fork(start);
    return range(Math.floor(draws / starts.length)).flatMap(
      () => deviateAndContinue(problem, start, settings, stream) ?? [],
    );
  });
}

/** DaC as a method. Settings that are left out are the paper's. */
export function dac<A = number>(changes: Partial<DacSettings> = {}): Method<A> {
  const schema = v.strictObject({
    deviations: wholeNumber(1),
    endProbability: finiteNumber(0, 1),
    continuation: v.picklist(["random", "policy"]),
  });
  const settings = check(schema, { ...DAC_DEFAULTS, ...changes });
  return (problem, random) => bestOf(dacCandidates(problem, random, settings));
}
