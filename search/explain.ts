/** Explains a reward: one counterfactual for each episode. */
import * as v from "valibot";
import type { Trajectory, Work } from "../lib/contracts.ts";
import { blame } from "../lib/errors.ts";
import { Random } from "../lib/random.ts";
import { check, finiteNumber, wholeNumber } from "../lib/schema.ts";
import type { Trace } from "../lib/trace.ts";
import { counted } from "../lib/words.ts";
import { type Bounds, byCriterion, type Criteria, PAPER_WEIGHTS } from "./criteria.ts";
import { History, outlineOf } from "./diversity.ts";
import { type Robustness, robustnessOf } from "./robustness.ts";
import { mcto } from "./mcto.ts";
import { type Candidate, type Method, Problem, type Optimality } from "./problem.ts";
import { checkedQuestion, demandOf, obstacleTo, type Question } from "./question.ts";
import { forSearch, type Subject } from "./subject.ts";

/** Short enough to take in at a glance. */
export const DEFAULT_MAX_STEPS = 4;

/** Enough that a share's standard error is at most 0.016. */
const DEFAULT_REPLAYS = 1000;

/** How to explain. */
export interface ExplainOptions {
  /** From `calibrate`, or from an earlier run. */
  readonly bounds: Bounds;
  /** `mcto()`, unless another is given. */
  readonly method?: Method;
  /** The most steps in a counterfactual. It may be Infinity. */
  readonly maxSteps?: number;
  /** For all episodes, or for each. Criteria that are left out keep the paper's weights. */
  readonly weights?: Partial<Criteria> | ((episode: number) => Partial<Criteria>);
  /** What every counterfactual must be like. Actions go by name or by index. */
  readonly question?: Question<number | string>;
  /** How often to replay each explanation with new randomness, if the subject has `withLuck`. */
  readonly replays?: number;
  readonly seed?: number;
  /** The index of the first episode, if these are a slice of a longer list. */
  readonly firstEpisode?: number;
  /** Receives MCTO's rounds and trees: see `tracer`. */
  readonly trace?: Trace;
}

/** The best candidate for the episode with this index. Only exact search proves optimality. */
export interface Explanation<S> extends Candidate<S>, Partial<Optimality> {
  readonly episode: number;
  readonly luck?: Robustness;
}

/** Every episode is in one of the two lists. */
export interface Explanations<S> {
  readonly explanations: Explanation<S>[];
  readonly noneFound: ({
    readonly episode: number;
    readonly reason: string;
  } & Partial<Optimality>)[];
}

/** Bounds, once they are known to be a low and a high for each criterion. */
export function checkedBounds(bounds: unknown): Bounds {
  const pair = v.pipe(
    v.strictTuple([finiteNumber(), finiteNumber()]),
    v.check(([low, high]) => low <= high, "the low bound is above the high one"),
  );
  return check(v.object(byCriterion(() => pair)), bounds);
}

/** All six weights, with the paper's for those that are not given. */
export const checkedWeights = (weights: unknown = {}): Criteria =>
  check(
    v.strictObject(byCriterion((name) => v.optional(finiteNumber(0), PAPER_WEIGHTS[name]))),
    weights,
  );

/** Explains each episode in turn. Diversity sets each explanation against those before it. */
export function* explain<S>(
  subject: Subject<S>,
  episodes: readonly Trajectory<S>[],
  options: ExplainOptions,
): Work<Explanations<S>> {
  const { method = mcto(), maxSteps = DEFAULT_MAX_STEPS, seed = 0, firstEpisode = 0 } = options;
  if (maxSteps !== Infinity) blame("maxSteps", () => check(wholeNumber(1), maxSteps));
  const { replays = DEFAULT_REPLAYS } = options;
  blame("replays", () => check(wholeNumber(0), replays));
  const question = blame("question", () => checkedQuestion(options.question, subject.environment));
  const objective = {
    maxSteps,
    question,
    bounds: blame("bounds", () => checkedBounds(options.bounds)),
    history: new History(),
    trace: options.trace,
  };
  const cached = forSearch(subject);
  const random = new Random(seed).fork("explain");
  const result: Explanations<S> = { explanations: [], noneFound: [] };

  for (const [i, trajectory] of episodes.entries()) {
    const episode = firstEpisode + i;
    const given =
      typeof options.weights === "function" ? options.weights(episode) : options.weights;
    const weights = blame("weights", () => checkedWeights(given));
    const obstacle = obstacleTo(question, subject.environment, trajectory);
    if (obstacle) {
      result.noneFound.push({ episode, reason: obstacle, ...(method.prove && { proven: true }) });
    } else {
      const problem = new Problem(cached, trajectory, { ...objective, weights, episode });
      const { best, ...optimality } = method.prove?.(problem) ?? {
        best: method(problem, random.fork(episode)),
      };
      if (best) {
        objective.history.add(outlineOf(best));
        const luck = robustnessOf(cached, best, replays, random.fork("luck").fork(episode));
        result.explanations.push({ episode, ...best, ...optimality, ...(luck && { luck }) });
      } else {
        result.noneFound.push({ episode, reason: whyNone(problem, optimality), ...optimality });
      }
    }
    yield { done: i + 1, total: episodes.length };
  }
  return result;
}

/** The reason to give when a search found nothing. */
function whyNone<S>(problem: Problem<S>, { proven, provenSteps }: Partial<Optimality>): string {
  const demand = demandOf(problem.question, problem.subject.environment.actions);
  if (proven === undefined) return `no alternative that was tried ${demand}`;
  const steps = provenSteps ?? problem.objective.maxSteps;
  if (steps === 0) return `the budget ran out, and no alternative that was tried ${demand}`;
  const within = steps === Infinity ? "" : ` of at most ${counted(steps, "step")}`;
  return `no alternative${within} ${demand}${proven ? "" : ", and the budget ran out on longer ones"}`;
}
