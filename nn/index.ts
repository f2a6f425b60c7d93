export { type AdamSettings, type AdamState, descend, type Optimiser, startAdam } from "./adam.ts";
export { conv2d, linear, type Weights, type Window } from "./affine.ts";
export { readCheckpoint, writeCheckpoint } from "./checkpoint.ts";
export { duelling, expectation, type Support } from "./heads.ts";
export { binaryCrossEntropy, crossEntropy, meanEntropy, meanSquaredError } from "./losses.ts";
export { readDescribedModel, readModel, writeModel } from "./model-file.ts";
export { type Model, policyOf, type PolicyOptions, predictor, rewardOf } from "./model.ts";
export { createNetwork, forward, hiddenLayers, parametersOf } from "./network.ts";
export type { FixedLayer, HeadLayer, Layer, LayerPlan, Network } from "./network.ts";
export { add, clip, minimum, multiply, scale, shift, square, subtract } from "./operations.ts";
export { exp, leakyRelu, logSoftmax, relu, softplus, tanh } from "./operations.ts";
export { gather, mean, pick, repeatRows, reshape, sum } from "./operations.ts";
export { PROXIES, type ProxyData, type ProxySettings } from "./proxy.ts";
export { rewardNetwork, startAirl, trainAirl } from "./rl/airl.ts";
export type { AirlReport, AirlRun, AirlSettings } from "./rl/airl.ts";
export type { Task } from "./rl/experience.ts";
export { currentPolicy, policyNetwork, startPpo, trainPpo } from "./rl/ppo.ts";
export type { PpoReport, PpoRun, PpoSettings } from "./rl/ppo.ts";
export {
  heldOutRanking,
  preferenceReward,
  startPreferences,
  trainPreferences,
} from "./rl/preferences.ts";
export type {
  Feedback,
  PreferencesReport,
  PreferencesRun,
  PreferencesSettings,
} from "./rl/preferences.ts";
export {
  airlPreset,
  ppoPreset,
  preferencesPreset,
  type Preset,
  rainbowPreset,
} from "./rl/presets.ts";
export { bestNetwork, startRainbow, trainRainbow } from "./rl/rainbow.ts";
export type { RainbowReport, RainbowRun, RainbowSettings } from "./rl/rainbow.ts";
export { readSafetensors, type Safetensors, writeSafetensors } from "./safetensors.ts";
export { type Saliency, saliency, transitionSaliency } from "./saliency.ts";
export { type Edge, type Scratch, Tape, type Variable } from "./tape.ts";
export type { ModelWorld } from "./world.ts";
