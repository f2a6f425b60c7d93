/** A second opinion: what PPO, with its usual settings, makes of the reward. */
import { part, type Policy, type Trajectory, type Work, type World } from "../../lib/contracts.ts";
import type { Backend } from "../../lib/kernels/backend.ts";
import { sum } from "../../lib/numbers.ts";
import { rewardsFor } from "../../lib/rollout.ts";
import type { Model } from "../../nn/model.ts";
import { currentPolicy, policyNetwork, startPpo, trainPpo } from "../../nn/rl/ppo.ts";
import { ppoPreset } from "../../nn/rl/presets.ts";
import { evaluate, type Evaluation } from "../returns.ts";
import type { Criteria } from "./intent.ts";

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
export function* retrain<S>(
  world: World<S>,
  { reward, reference, failure, policy }: Criteria<S> & { policy: Policy<S> },
  {
    steps,
    seed,
    gamma,
    backend,
  }: { steps: number; seed: number; gamma: number; backend?: Backend },
): Work<{ retrained: Retrained; model: Model }> {
  const [[name, encoder]] = Object.entries(world.encoders);
  const task = { environment: world.trainingEnvironment ?? world.environment, encoder, backend };
  const run = startPpo(task, { ...ppoPreset("default"), steps, gamma }, seed);
  yield* trainPpo(task, run, reward);
  function* score(player: Policy<S>): Work<Scored> {
    const totals = [0, 0];
    const watch = (episode: Trajectory<S>) =>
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
      fresh: yield* score(currentPolicy(task, run)),
      given: yield* score(policy),
    },
    model: {
      world: world.name,
      about,
      encoder: name,
      input: encoder.shape,
      output: "logits",
      network: policyNetwork(run),
    },
  };
}
