/** What an audit is given, and the defaults for what it is not. */
import { trusted } from "../../env/custom/trusted.ts";
import { spaceOf } from "../../lib/actions.ts";
import type { Encoder, Policy, RewardModel, Trajectory, World } from "../../lib/contracts.ts";
import { blame, InputError } from "../../lib/errors.ts";
import type { Backend } from "../../lib/kernels/backend.ts";
import { uniformPolicy } from "../../lib/policies.ts";
import { trueReward } from "../../lib/rollout.ts";
import type { Saliency } from "../../nn/saliency.ts";
import { memoised } from "../../search/subject.ts";
import type { Patch } from "../repair/patch.ts";
import { ownReward, patchedReward, patchedTerms } from "../repair/patched.ts";
import type { Judge } from "./behaviours.ts";
import type { Intent } from "./intent.ts";
import type { AuditOptions } from "./options.ts";
import { printCause } from "./sentences.ts";
import { parseSuccess, stepTest } from "./step-features.ts";

/** A reward. One that is a network can also say which of its inputs move it. */
export type AuditedReward<S, A = number> = RewardModel<S, A> & {
  readonly saliency?: (
    episodes: readonly Trajectory<S, A>[],
  ) => Saliency & Pick<Encoder<S>, "parts">;
};

/** What is audited. Only the world is needed. */
export interface Audited<S, A = number> {
  readonly world: World<S, A>;
  /** By default the world's `reward`, or else what its steps pay. */
  readonly reward?: AuditedReward<S, A>;
  /** Changes to that reward, from `repair` or `parsePatch`. */
  readonly patch?: Patch;
  /** By default what the world's steps pay, unless that is the audited reward. `null` is none. */
  readonly reference?: RewardModel<S, A> | null;
  /** Play for the search to start from. The policy is by default the world's. */
  readonly policy?: Policy<S, A>;
  readonly episodes?: readonly Trajectory<S, A>[];
  readonly backend?: Backend;
}

/** The same subject, whose checked world has its `lateTest` as its test of success. */
export function withLateTest<S, A>(audited: Audited<S, A>): Audited<S, A> {
  const { lateTest, ...world } = audited.world;
  return { ...audited, world: trusted({ ...world, failure: lateTest?.failure }) };
}

/** The rewards and the test of success that an audit goes by. */
export function judgeFor<S, A>(
  audited: Audited<S, A>,
  { gamma, success }: Pick<AuditOptions, "gamma" | "success">,
) {
  const {
    world,
    reward: unpatched = ownReward(world),
    patch = [],
    reference: named = trueReward<S, A>(),
  } = audited;
  if (spaceOf(world.environment).heads?.every(({ length }) => length < 2))
    throw new InputError("the world has a single action, so no two episodes can differ");
  const reference = named === null || named === unpatched ? undefined : named;
  const reward = patchedReward(world, patch, unpatched);
  const given = audited.policy ?? world.policy;
  const policy = given ?? uniformPolicy<S, A>(world.environment);
  const remembering = (model: RewardModel<S, A>) => memoised({ ...world, policy, reward: model });
  // States recur far more often than transitions do, whose keys cost more than they save.
  const quick = (model: RewardModel<S, A>) =>
    model.of === "states" ? remembering(model).reward : model;

  const clauses =
    success === undefined ? undefined : blame("success", () => parseSuccess(world, success));
  const tests = clauses?.map((clause) => stepTest(world, clause));
  const failure: World<S, A>["failure"] = tests
    ? (last) => (tests.some((holds) => holds(last)) ? undefined : "failure")
    : world.failure;
  const { key, distance } = world;
  const judge: Judge<S, A> = {
    key,
    distance,
    gamma,
    failure,
    reward: quick(reward),
    reference: reference && quick(reference),
  };
  // A test of success that the user has just written goes before a reference.
  const intents: Intent[] = [
    ...(reference && !tests ? (["reference"] as const) : []),
    ...(failure ? (["success"] as const) : []),
  ];
  return {
    judge,
    intents,
    reward: reward as AuditedReward<S, A>,
    reference,
    // Random play costs less than a state's key.
    player: given ? remembering(reward).policy : policy,
    hasPolicy: given !== undefined,
    success: clauses?.map(printCause).join(" or "),
    terms: unpatched === ownReward(world) ? patchedTerms(world, patch) : undefined,
  };
}
