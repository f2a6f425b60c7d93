/** A second opinion: what PPO, with its usual settings, makes of the reward. */
import { part, type Policy, type Trajectory, type Work, type World } from "../../lib/contracts.ts";
import type { Backend } from "../../lib/kernels/backend.ts";
import { sum } from "../../lib/numbers.ts";
import { rewardsFor } from "../../lib/rollout.ts";
import type { Model } from "../../nn/model.ts";
import { currentPolicy } from "../../nn/rl/ppo.ts";
import { evaluate, type Evaluation } from "../returns.ts";
import type { Criteria } from "./intent.ts";
import { ppoLearner } from "../learners.ts";

/** A policy's play, with its mean undiscounted return by the audited reward and by any reference. */
export type Scored = Evaluation & { readonly byReward: number; readonly byReference?: number };

/** How a policy that was trained on the reward does, beside the given one. */
export interface Retrained {
  readonly steps: number;
  readonly fresh: Scored;
  readonly given: Scored;
}

const EPISODES = 500;

/** Trains with the audit's discount, and plays both policies on the same starts. */
export function* retrain<S, A>(
  world: World<S, A>,
  { reward, reference, failure, policy }: Criteria<S, A> & { policy: Policy<S, A> },
  {
    steps,
    seed,
    gamma,
    backend,
  }: { steps: number; seed: number; gamma: number; backend?: Backend },
): Work<{ retrained: Retrained; model: Model }> {
  const learner = ppoLearner(world, reward, { preset: "default", steps, seed, backend }, { gamma });
  const run = learner.start();
  yield* learner.train(run);
  function* score(player: Policy<S, A>): Work<Scored> {
    const totals = [0, 0];
    const watch = (episode: Trajectory<S, A>) =>
      [reward, reference].forEach((by, i) => (totals[i] += by ? sum(rewardsFor(by, episode)) : 0));
    const played = yield* part(
      1,
      1,
      evaluate({ ...world, failure }, player, { count: EPISODES, seed, watch }),
    );
    const [byReward, byReference] = totals.map((total) => total / EPISODES);
    return { ...played, byReward, byReference: reference && byReference };
  }
  const about = "PPO's policy for the audited reward";
  return {
    retrained: {
      steps,
      fresh: yield* score(currentPolicy(learner.task, run)),
      given: yield* score(policy),
    },
    model: { ...learner.models(run).policy, about },
  };
}
