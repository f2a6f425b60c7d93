/** PPO as an optimiser, for worlds whose states no table can hold. */
import type { RewardModel } from "../../lib/contracts.ts";
import type { Backend } from "../../lib/kernels/backend.ts";
import { mean, standardDeviation } from "../../lib/numbers.ts";
import { greedy } from "../../lib/policies.ts";
import { hiddenLayers } from "../../nn/network.ts";
import { currentPolicy, startPpo, trainPpo } from "../../nn/rl/ppo.ts";
import { ppoPreset } from "../../nn/rl/presets.ts";
import { inputsOf } from "../../search/optimisers/cells.ts";
import { type ControlTask, type Optimiser, payments } from "../../search/optimisers/optimiser.ts";

/** The optimiser for one task. It trains a small network afresh for each objective. */
export function ppoOptimiser<S, A>(task: ControlTask<S, A>, backend?: Backend): Optimiser<S, A> {
  const { environment, gamma } = task;
  // Inputs of 0 and 1 stay as they are, since sparse inputs are quick. Others are standardised.
  const scales = inputsOf(task).map((values) =>
    values.every((x) => x === 0 || x === 1)
      ? [0, 1]
      : [mean(values), standardDeviation(values) || 1],
  );
  const write = (state: S, out: Float32Array, at: number) => {
    task.encoder.write(state, out, at);
    scales.forEach(([centre, unit], j) => (out[at + j] = (out[at + j] - centre) / unit));
  };
  const learning = { environment, encoder: { shape: task.encoder.shape, write }, backend };
  const layers = hiddenLayers([64, 64], { type: "relu" });
  const small = {
    players: 32,
    stepsPerPlayer: 64,
    minibatchSize: 256,
    actor: layers,
    critic: layers,
  };
  return {
    name: "PPO",
    *maximise(objective, steps, random) {
      const run = startPpo(
        learning,
        { ...ppoPreset("default"), ...small, steps, gamma },
        random.bits(),
      );
      const reward: RewardModel<S, A> = {
        of: "transitions",
        score: (batch) => payments(task, objective, batch),
      };
      yield* trainPpo(learning, run, reward);
      const policy = currentPolicy(learning, run);
      return [greedy(policy), policy];
    },
  };
}
