/** What a new PPO agent makes of a reward. The best-paid behaviour is not always the one that is learned. */
import type { Work } from "../../lib/contracts.ts";
import { Random } from "../../lib/random.ts";
import { playMany } from "../../lib/rollout.ts";
import type { Model } from "../../nn/model.ts";
import { currentPolicy } from "../../nn/rl/ppo.ts";
import { ppoPreset } from "../../nn/rl/presets.ts";
import type { Audit } from "../audit/audit.ts";
import { measure } from "../audit/behaviours.ts";
import { type BehaviourFigures, figuresOf, harmOf } from "../audit/figures.ts";
import type { AuditOptions } from "../audit/options.ts";
import { type Audited, judgeFor } from "../audit/subject.ts";
import { ppoLearner } from "../learners.ts";

/** A new policy's figures, after so many `steps` of training. */
export type Fresh = BehaviourFigures & { readonly steps: number };

/** Enough for a small world, in a few seconds. */
export const FRESH_STEPS = 150_000;
const EPISODES = 100;

/** Trains PPO as `train ppo` does, but with the audit's discount, and plays what it learned. */
export function* freshPolicy<S, A>(
  audited: Audited<S, A>,
  options: AuditOptions,
): Work<{ fresh: Fresh; model: Model }> {
  const { world, backend } = audited;
  const {
    gamma,
    seed,
    retrain,
    steps = retrain ? ppoPreset("default").steps : FRESH_STEPS,
  } = options;
  const { judge, reward } = judgeFor(audited, options);
  const learner = ppoLearner(world, reward, { preset: "default", steps, seed, backend }, { gamma });
  const run = learner.start();
  yield* learner.train(run);
  const trial = { count: EPISODES, random: new Random(seed).fork("fresh") };
  const episodes = yield* playMany(
    world.environment,
    currentPolicy(learner.task, run),
    trial,
    (all) => all,
  );
  return {
    fresh: { steps, ...figuresOf(judge, measure(judge, episodes)) },
    model: learner.models(run).policy,
  };
}

/** How much worse the policy serves the intent than an audit's intended behaviour, as its harm would. */
export const shortfallOf = <S, A>(
  fresh: Fresh,
  { intent, intended, random }: Audit<S, A>,
): number => harmOf(intent!, fresh, intended!, random);
