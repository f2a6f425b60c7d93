/**
 * Exact search: branch and bound over every counterfactual of one step, then of two, and so on.
 * Once its start and length are fixed, a counterfactual's quality depends on two things only: its
 * total reward and its proximity. Both can be bounded from its first moves.
 */
import * as v from "valibot";
import { needDiscrete } from "../lib/actions.ts";
import type { Environment } from "../lib/contracts.ts";
import { mean } from "../lib/numbers.ts";
import { check, wholeNumber } from "../lib/schema.ts";
import { counted } from "../lib/words.ts";
import { quality, sparsity } from "./criteria.ts";
import { type Edge, Futures, NEW_STEP, plus, type Span } from "./futures.ts";
import { WAIT } from "./moves.ts";
import { better } from "./problem.ts";
import type { Method, Proof } from "./methods.ts";
import type { Candidate, Path, Problem } from "./problem.ts";
import { directions, leastGap } from "./question.ts";

/** Exact search's one setting. */
export interface ExactSettings {
  /** The most work for an episode. A new environment step costs 10, and a cached one 1. */
  readonly budget: number;
}

/** Enough to prove six steps in the Emergency world. */
export const EXACT_DEFAULTS: ExactSettings = { budget: 5_000_000 };

interface Search<S> {
  readonly problem: Problem<S>;
  readonly futures: Futures<S>;
  best?: Candidate<S>;
}

/**
 * An upper bound on quality against `original`, given a range of total reward and the best
 * proximity. Quality is linear in the reward gap on each side of 0, so it peaks at an endpoint.
 */
function qualityBound<S>(problem: Problem<S>, original: Path<S>) {
  const { start, steps, rewards } = original;
  const { weights, bounds, history } = problem.objective;
  const [originalMean, least] = [mean(rewards), leastGap(problem.question, rewards)];
  const sides = directions(problem.question).map((sign) => ({
    sign,
    diversity: history.diversity({ start, steps, upward: sign > 0 }),
  }));
  return ([low, high]: Span, proximity: number): number => {
    const [lowGap, highGap] = [
      low / rewards.length - originalMean,
      high / rewards.length - originalMean,
    ];
    let bound = -Infinity;
    for (const { sign, diversity } of sides) {
      const [smallest, largest] = sign > 0 ? [lowGap, highGap] : [-highGap, -lowGap];
      if (largest <= least) continue;
      for (const validity of [Math.max(smallest, least), largest]) {
        const criteria = {
          validity,
          proximity,
          diversity,
          stateImportance: problem.importance[start],
          realisticness: sign * validity,
          sparsity: sparsity(steps),
        };
        bound = Math.max(bound, quality(criteria, weights, bounds));
      }
    }
    return bound;
  };
}

/** Searches the counterfactuals of exactly `steps` steps from `start`. Says whether there are any. */
function searchFrom<S>(search: Search<S>, start: number, steps: number): boolean {
  const { problem, futures } = search;
  const [root, original] = [problem.original(start, 0), problem.original(start, steps)];
  const boundOf = qualityBound(problem, original);

  /** B.1.2: how far a step is from the nearest of the original's. Later steps cannot change that. */
  const distanceOf = ({ move, to }: Edge<S>): number => {
    if (move === WAIT) return 0;
    const step = { action: move, next: to.state };
    return original.transitions.reduce(
      (nearest, other) => Math.min(nearest, problem.stepDistance(other, step)),
      Infinity,
    );
  };

  /** Two moves with the same outcome score the same, unless the original takes one of them. */
  const taken = new Set(original.transitions.map(({ action }) => action));
  const equivalent = (a: Edge<S>, b: Edge<S>) =>
    a.to === b.to && a.reward === b.reward && !taken.has(a.move) && !taken.has(b.move);

  /** Tries each edge after `moves`, which have this `total` reward and summed `distance`. */
  function branch(edges: readonly Edge<S>[], moves: number[], total: Span, distance: number): void {
    for (const [i, edge] of edges.entries()) {
      if (!futures.afford(1)) return;
      if (edges.some((other, j) => j < i && equivalent(other, edge))) continue;
      const rest = futures.span(edge.to, steps - moves.length - 1);
      const sum = plus(total, edge.reward);
      const totalDistance = distance + distanceOf(edge);
      // The Hausdorff distance is at least this side's mean, even if all later steps match exactly.
      const bound = boundOf([sum[0] + rest[0], sum[1] + rest[1]], -totalDistance / steps);
      if (bound <= (search.best?.quality ?? -Infinity)) continue;

      const longer = [...moves, edge.move];
      if (longer.length < steps) branch(futures.edgesOf(edge.to), longer, sum, totalDistance);
      else if (futures.afford(NEW_STEP * steps)) {
        const path = longer.reduce((so, move) => problem.extend(so, move), root);
        search.best = better(search.best, problem.judge(path));
      }
    }
  }

  const openings = problem.moves(root);
  const node = futures.nodeAt(problem.stateOf(root), start, "running");
  const edges = futures.edgesOf(node).filter(({ move }) => openings.includes(move));
  branch(edges, [], root.rewards.reduce<Span>(plus, [0, 0]), 0);
  return edges.some(({ to }) => futures.span(to, steps - 1)[0] < Infinity);
}

/** Refuses a world whose actions cannot be listed. */
export const checkSearchable = <S, A>(environment: Environment<S, A>): void =>
  needDiscrete(environment, "exact search", "use the method mcto");

/** Iterative deepening: if the budget runs out, the result is still optimal among shorter lengths. */
function deepen<S>(problem: Problem<S>, budget: number): Proof<S> {
  checkSearchable(problem.subject.environment);
  const search: Search<S> = { problem, futures: new Futures(problem, budget) };
  // The likeliest starts go first, since a good candidate prunes more.
  const starts = problem.startsByImportance();
  for (let steps = 1, any = true; any && steps <= problem.objective.maxSteps; steps++) {
    any = false;
    for (const start of starts) {
      if (searchFrom(search, start, steps)) any = true;
      if (search.futures.exhausted)
        return { best: search.best, proven: false, provenSteps: steps - 1 };
    }
  }
  return { best: search.best, proven: true };
}

/** The reason to give when there is no counterfactual of at most so many steps. */
function whyNone(demand: string, proven: boolean, steps: number): string {
  if (steps === 0) return `the budget ran out, and no alternative that was tried ${demand}`;
  const within = steps === Infinity ? "" : ` of at most ${counted(steps, "step")}`;
  return `no alternative${within} ${demand}${proven ? "" : ", and the budget ran out on longer ones"}`;
}

/** Exact search as a method. The shortest wins a tie. */
export function exact(changes: Partial<ExactSettings> = {}): Method {
  const schema = v.strictObject({ budget: wholeNumber(1) });
  const { budget } = check(schema, { ...EXACT_DEFAULTS, ...changes });
  const prove = <S>(problem: Problem<S>): Proof<S> => {
    const found = deepen(problem, budget);
    const steps = found.provenSteps ?? problem.objective.maxSteps;
    return { ...found, whyNone: (demand) => whyNone(demand, found.proven, steps) };
  };
  return Object.assign(<S>(problem: Problem<S>) => prove(problem).best, { prove });
}
