/** Hyperparameters: `default` learns in minutes, and `paper` is what the papers give. */
import * as v from "valibot";
import type { World } from "../../lib/contracts.ts";
import { check } from "../../lib/schema.ts";
import type { Shape } from "../../lib/tensor.ts";
import { hiddenLayers, type LayerPlan, TORCH_GAIN } from "../network.ts";
import type { AirlSettings } from "./airl.ts";
import type { PpoSettings } from "./ppo.ts";
import type { PreferencesSettings } from "./preferences.ts";
import type { RainbowSettings } from "./rainbow.ts";

/** The names of the presets. */
export type Preset = "default" | "paper";

const isDefault = (preset: Preset): boolean =>
  check(v.picklist(["default", "paper"]), preset) === "default";

const relu = { type: "relu" } as const;
const flatten = { type: "flatten" } as const;

const convolution = (outputs: number): LayerPlan[] => [
  { type: "conv2d", outputs, kernel: 2, gain: TORCH_GAIN },
  relu,
];

/** PPO's settings. Those of `paper` need an encoder that gives planes. */
export function ppoPreset(preset: Preset): PpoSettings {
  if (isDefault(preset)) {
    return {
      steps: 1_000_000,
      players: 64,
      stepsPerPlayer: 74,
      epochs: 3,
      minibatchSize: 592,
      learningRate: 2e-3,
      entropyWeight: 0.02,
      anneal: true,
      gamma: 0.97,
      lambda: 0.9,
      epsilon: 0.2,
      valueWeight: 0.5,
      maxGradientNorm: 0.5,
      rewardDeviation: 0.2,
      trunk: [flatten],
      actor: hiddenLayers([128, 128], relu),
      critic: hiddenLayers([128, 128], relu),
    };
  }
  // Table 3. A batch is 12 whole episodes of Emergency. The table has no lambda, so it is 1.
  return {
    steps: 6_000_000,
    players: 12,
    stepsPerPlayer: 74,
    epochs: 5,
    minibatchSize: 12 * 74,
    learningRate: 1e-4,
    entropyWeight: 0.1,
    anneal: false,
    gamma: 0.999,
    lambda: 1,
    epsilon: 0.1,
    valueWeight: 0.5,
    trunk: [...convolution(64), ...convolution(256)],
    actor: [...convolution(32), flatten],
    critic: [...convolution(32), flatten],
  };
}

/** AIRL's settings. The entropy bonus is already in its reward, as -ln pi. */
export function airlPreset(preset: Preset): AirlSettings {
  const ppo = { ...ppoPreset(preset), entropyWeight: 0, rewardDeviation: undefined };
  if (isDefault(preset)) {
    return {
      ppo: { ...ppo, steps: 2_000_000 },
      layers: [flatten, ...hiddenLayers([32, 32], relu)],
      updates: 4,
      batchSize: 256,
      learningRate: 1e-3,
      weightDecay: 0.1,
      rewardScale: 1 / 30,
    };
  }
  // Table 4. The discriminator's batch is also 12 episodes' worth of steps, half from either side.
  return {
    ppo: { ...ppo, steps: 3_000_000, learningRate: 1e-5 },
    layers: [
      flatten,
      ...hiddenLayers([256, 512, 256], { type: "leakyRelu", slope: 0.01 }, TORCH_GAIN),
    ],
    updates: 1,
    batchSize: 6 * 74,
    learningRate: 5e-4,
    weightDecay: 0,
    rewardScale: 1,
  };
}

/** The settings for learning from comparisons. Those of `paper` are from Christiano et al., A.1 and A.2. */
export function preferencesPreset(preset: Preset): PreferencesSettings {
  const settings: PreferencesSettings = {
    // Answers can only be about what the policy tries, so it must go on exploring (2.2.1).
    ppo: { ...ppoPreset("default"), steps: 250_000, entropyWeight: 0.1 },
    predictors: 3,
    hidden: [32],
    segmentLength: 10,
    initialShare: 0.4,
    candidates: 10,
    mistakes: 0.05,
    initialUpdates: 500,
    updates: 20,
    batchSize: 32,
    learningRate: 0.01,
    weightDecay: 0,
    sparsity: 0.25,
  };
  if (isDefault(preset)) return settings;
  // The paper adapts its L2 coefficient as it goes, and gives no learning rate.
  const penalties = { weightDecay: 0.01, sparsity: 0 };
  const queries = { segmentLength: 25, initialShare: 0.25 };
  return { ...settings, hidden: [64, 64], learningRate: 1e-3, ...queries, ...penalties };
}

/** Table A.2 of the second paper. He initialisation keeps the signal of mostly black images alive. */
const PIXEL_LAYERS: LayerPlan[] = [
  { type: "conv2d", outputs: 16, kernel: 4, stride: 2, gain: Math.SQRT2 },
  relu,
  { type: "conv2d", outputs: 32, kernel: 4, stride: 2, gain: Math.SQRT2 },
  relu,
  { type: "conv2d", outputs: 64, kernel: 3, stride: 1, gain: Math.SQRT2 },
  relu,
];
/** The smallest side of an image that those layers can take. */
const PIXEL_SIDE = 18;

/** Rainbow's settings, for observations of this shape and a world's range of values. */
export function rainbowPreset(
  preset: Preset,
  input: Shape,
  valueRange: World<unknown>["valueRange"],
): RainbowSettings {
  const isImage = input.length === 3 && Math.min(input[1], input[2]) >= PIXEL_SIDE;
  const gamma = 0.9;
  const [low, high] = valueRange(gamma);
  const settings: RainbowSettings = {
    steps: isImage ? 640_000 : 240_000,
    players: 16,
    warmUpSteps: 2000,
    batchSize: 64,
    capacity: 100_000,
    learningRate: 2e-3,
    anneal: true,
    gamma,
    ticksPerTargetCopy: 100,
    // With noisy nets as its only exploration, a pixel agent learns to turn on the spot for ever.
    explorationSteps: isImage ? 128_000 : 32_000,
    finalEpsilon: 0.02,
    double: true,
    duelling: true,
    noise: 0.1,
    alpha: 0.6,
    beta: 0.4,
    nSteps: 2,
    support: { atoms: 13, low, high },
    stepsPerEpoch: isImage ? 32_000 : 12_000,
    validationEpisodes: 500,
    patience: 10,
    leastGain: 0.002,
    trunk: isImage
      ? [...PIXEL_LAYERS, flatten, ...hiddenLayers([128], relu)]
      : [flatten, ...hiddenLayers([128, 128], relu)],
  };
  if (isDefault(preset)) return settings;
  // A.1 and Table A.1. What they leave out is as in the default.
  return {
    ...settings,
    steps: 2_000_000,
    learningRate: 0.00183,
    anneal: false,
    alpha: 0.4955,
    nSteps: 1,
    leastGain: 0.01,
  };
}

/** For each of Rainbow's six parts, the settings that switch it off. */
export const RAINBOW_WITHOUT = {
  double: { double: false },
  duelling: { duelling: false },
  noisy: { noise: 0 },
  prioritised: { alpha: 0 },
  "n-step": { nSteps: 1 },
  distributional: { support: undefined },
} satisfies Record<string, Partial<RainbowSettings>>;
