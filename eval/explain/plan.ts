/** All that comes before the search: defaults, checks, episodes to explain, and calibration. */
import * as v from "valibot";
import { checkedWorld } from "../../env/custom/checks.ts";
import { part, type Policy, type RewardModel } from "../../lib/contracts.ts";
import type { Trajectory, Work, World } from "../../lib/contracts.ts";
import { blame } from "../../lib/errors.ts";
import { uniformPolicy } from "../../lib/policies.ts";
import { Random } from "../../lib/random.ts";
import { check, wholeNumber } from "../../lib/schema.ts";
import type { Trace } from "../../lib/trace.ts";
import { calibrate } from "../../search/calibrate.ts";
import type { Bounds, Criteria } from "../../search/criteria.ts";
import { checkSearchable } from "../../search/exact.ts";
import { checkedBounds, checkedWeights, DEFAULT_MAX_STEPS } from "../../search/explain.ts";
import { METHODS } from "../../search/methods.ts";
import { type Asked, checkedQuestion, type Question } from "../../search/question.ts";
import type { Subject } from "../../search/subject.ts";
import { playEpisodes } from "../played.ts";
import type { Patch } from "../repair/patch.ts";
import { ownReward, patchedReward } from "../repair/patched.ts";

/** What is explained. Only the world is needed. */
export interface ExplainedReward<S, A = number> {
  readonly world: World<S, A>;
  /** By default the world's `reward`, or else what its steps pay. */
  readonly reward?: RewardModel<S, A>;
  /** Changes to that reward, from `repair` or `parsePatch`. */
  readonly patch?: Patch;
  /** By default the world's `policy`, or else random play. */
  readonly policy?: Policy<S, A>;
  /** By default `count` new episodes of the policy. */
  readonly episodes?: readonly Trajectory<S, A>[];
}

/** How to search, with every default filled in. It is plain data, so a thread can take it. */
export interface SearchSettings<A = number> {
  readonly method: keyof typeof METHODS;
  /** The method's own, such as `{ iterations: 20 }`. */
  readonly settings: object;
  readonly seed: number;
  /** The most steps in a counterfactual. It may be Infinity. */
  readonly maxSteps: number;
  readonly question: Question<A>;
  readonly weights: Criteria;
  /** The criteria's ranges. By default they are calibrated. */
  readonly bounds: Bounds;
}

/** How to explain. */
export interface ExplainRewardOptions<A = number> extends Partial<
  Omit<SearchSettings, "question" | "weights">
> {
  readonly count?: number;
  /** What every counterfactual must be like. Actions go by name or by index. */
  readonly question?: Asked;
  /** Criteria that are left out keep the paper's weights. */
  readonly weights?: Partial<Criteria>;
  /** Hears of MCTO's rounds and trees: see `tracer`. */
  readonly trace?: Trace<NoInfer<A>>;
}

/** What to search, and how. */
export interface ExplainPlan<S, A = number> {
  readonly subject: World<S, A> & Subject<S, A>;
  readonly episodes: readonly Trajectory<S, A>[];
  readonly search: SearchSettings<A>;
}

/** The default `count`, and the largest. */
export const EPISODES = { usual: 3, most: 100_000 };

/** Calibration plays at least this many episodes, since a few would give bounds that are too narrow. */
export const CALIBRATION_EPISODES = 20;

/** The random stream from which new episodes are played. */
export const originalsStream = (seed: number): Random => new Random(seed).fork("originals");

/** The parts that are `unknown` here have checks of their own. */
const optionsSchema = v.strictObject({
  count: v.optional(wholeNumber(1, EPISODES.most), EPISODES.usual),
  method: v.optional(v.picklist(Object.keys(METHODS) as SearchSettings["method"][]), "mcto"),
  settings: v.optional(v.looseObject({}), {}),
  seed: v.optional(wholeNumber(0), 0),
  maxSteps: v.optional(v.union([wholeNumber(1), v.literal(Infinity)]), DEFAULT_MAX_STEPS),
  question: v.optional(v.unknown()),
  weights: v.optional(v.unknown()),
  bounds: v.optional(v.unknown()),
  trace: v.optional(v.unknown()),
});

/** The world, with the reward and the policy that are explained. */
export function subjectFor<S, A>(explained: ExplainedReward<S, A>): ExplainPlan<S, A>["subject"] {
  const { world, patch = [], reward = ownReward(world) } = explained;
  const { policy = world.policy ?? uniformPolicy(world.environment) } = explained;
  if (patch.length === 0) return { ...world, reward, policy };
  // A patch's conditions may see what the key leaves out.
  const { features, memoKey: key = world.key } = world;
  const memoKey = (state: S) => key(state) + JSON.stringify(features.of(state));
  return { ...world, reward: patchedReward(world, patch, reward), policy, memoKey };
}

/** Checks the options and the world, and plays and calibrates unless episodes and bounds are given. */
export function* planExplanations<S, A = number>(
  explained: ExplainedReward<S, A>,
  options: ExplainRewardOptions<A> = {},
): Work<ExplainPlan<S, A>> {
  const { count, method, settings, seed, maxSteps } = check(optionsSchema, options);
  blame("settings", () => METHODS[method](settings));
  const weights = blame("weights", () => checkedWeights(options.weights));
  const given = options.bounds && blame("bounds", () => checkedBounds(options.bounds));
  if (method === "exact") checkSearchable(explained.world.environment);
  const world = checkedWorld(explained.world);
  const { environment } = world;
  const question = checkedQuestion(options.question, environment);
  const subject = subjectFor({ ...explained, world });
  const { policy } = subject;

  const needed = Math.max(count, given ? 0 : CALIBRATION_EPISODES);
  // As one of infinitely many parts, playing does not count as progress: it is quick beside the rest.
  const all =
    explained.episodes ??
    (yield* part(0, Infinity, playEpisodes(environment, policy, needed, originalsStream(seed))));
  const bounds = given ?? (yield* calibrate(subject, all, { maxSteps, seed }));
  return {
    subject,
    episodes: explained.episodes ?? all.slice(0, count),
    search: { method, settings, seed, maxSteps, question, weights, bounds },
  };
}
