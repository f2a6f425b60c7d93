/** Explains a reward: one counterfactual for each episode. */
import * as v from "valibot";
import type { Trajectory, Work } from "../lib/contracts.ts";
import { blame } from "../lib/errors.ts";
import { Random } from "../lib/random.ts";
import { check, finiteNumber, pairOf, wholeNumber } from "../lib/schema.ts";
import type { Trace } from "../lib/trace.ts";
import { type Bounds, byCriterion, type Criteria, PAPER_WEIGHTS } from "./criteria.ts";
import { History, outlineOf } from "./diversity.ts";
import { type Robustness, robustnessOf } from "./robustness.ts";
import { mcto } from "./mcto.ts";
import type { Method, Optimality } from "./methods.ts";
import { type Candidate, Problem } from "./problem.ts";
import { type Asked, checkedQuestion, demandOf, obstacleTo, type Question } from "./question.ts";
import { forSearch, type Subject } from "./subject.ts";

/** Short enough to take in at a glance. */
export const DEFAULT_MAX_STEPS = 4;

/** How to explain. */
export interface ExplainOptions<A = number> {
  /** From `calibrate`, or from an earlier run. */
  readonly bounds: Bounds;
  /** `mcto()`, unless another is given. */
  readonly method?: Method<NoInfer<A>>;
  /** The most steps in a counterfactual. It may be Infinity. */
  readonly maxSteps?: number;
  /** For all episodes, or for each. Criteria that are left out keep the paper's weights. */
  readonly weights?: Partial<Criteria> | ((episode: number) => Partial<Criteria>);
  /** What every counterfactual must be like. Actions go by name or by index. */
  readonly question?: Asked | Question<NoInfer<A>>;
  /** How often to replay each explanation with new randomness, if the subject has `withLuck`. */
  readonly replays?: number;
  /** The steps that an episode's search may cost, if actions are not discrete or branches replay. */
  readonly budget?: number;
  readonly seed?: number;
  /** The index of the first episode, if these are a slice of a longer list. */
  readonly firstEpisode?: number;
  /** Receives MCTO's rounds and trees: see `tracer`. */
  readonly trace?: Trace<NoInfer<A>>;
}

/** The best candidate for the episode with this index. Only exact search proves optimality. */
export interface Explanation<S, A = number> extends Candidate<S, A>, Partial<Optimality> {
  readonly episode: number;
  readonly luck?: Robustness;
}

/** Every episode is in one of the two lists. */
export interface Explanations<S, A = number> {
  readonly explanations: Explanation<S, A>[];
  readonly noneFound: ({
    readonly episode: number;
    readonly reason: string;
  } & Partial<Optimality>)[];
}

/** Bounds, once they are known to be a low and a high for each criterion. */
export function checkedBounds(bounds: unknown): Bounds {
  const pair = v.pipe(
    pairOf(finiteNumber()),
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
export function* explain<S, A = number>(
  subject: Subject<S, A>,
  episodes: readonly Trajectory<S, A>[],
  options: ExplainOptions<A>,
): Work<Explanations<S, A>> {
  const method: Method<A> = options.method ?? mcto();
  const { maxSteps = DEFAULT_MAX_STEPS, seed = 0, firstEpisode = 0, replays, budget } = options;
  if (maxSteps !== Infinity) blame("maxSteps", () => check(wholeNumber(1), maxSteps));
  blame("replays", () => check(v.optional(wholeNumber(0)), replays));
  blame("budget", () => check(v.optional(finiteNumber(1)), budget));
  const question = blame("question", () => checkedQuestion(options.question, subject.environment));
  const objective = {
    maxSteps,
    question,
    budget,
    bounds: blame("bounds", () => checkedBounds(options.bounds)),
    history: new History(),
    trace: options.trace,
  };
  const cached = forSearch(subject);
  const random = new Random(seed).fork("explain");
  const result: Explanations<S, A> = { explanations: [], noneFound: [] };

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
      const { best, whyNone, ...optimality } = method.prove?.(problem) ?? {
        best: method(problem, random.fork(episode)),
      };
      if (best) {
        objective.history.add(outlineOf(best));
        const luck = robustnessOf(cached, best, replays, random.fork("luck").fork(episode));
        result.explanations.push({ episode, ...best, ...optimality, ...(luck && { luck }) });
      } else {
        const demand = demandOf(problem.question, subject.environment);
        const reason = whyNone?.(demand) ?? `no alternative that was tried ${demand}`;
        result.noneFound.push({ episode, reason, ...optimality });
      }
    }
    yield { done: i + 1, total: episodes.length };
  }
  return result;
}
