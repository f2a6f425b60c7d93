export * from "./adam.ts";
export { conv2d, linear, type Weights, type Window } from "./affine.ts";
export * from "./checkpoint.ts";
export * from "./heads.ts";
export * from "./world.ts";
export * from "./losses.ts";
export * from "./model-file.ts";
export * from "./model.ts";
export * from "./network.ts";
export * from "./operations.ts";
export * from "./proxy.ts";
export * from "./rl/airl.ts";
export type { Task } from "./rl/experience.ts";
/** The formulas of PPO and AIRL, as pure functions. */
export * as formulas from "./rl/formulas.ts";
export { currentPolicy, policyNetwork, startPpo, trainPpo } from "./rl/ppo.ts";
export type { PpoReport, PpoRun, PpoSettings } from "./rl/ppo.ts";
export * from "./rl/presets.ts";
export {
  bestNetwork,
  type RainbowReport,
  type RainbowRun,
  type RainbowSettings,
  startRainbow,
  trainRainbow,
} from "./rl/rainbow.ts";
export { readSafetensors, type Safetensors, writeSafetensors } from "./safetensors.ts";
export * from "./saliency.ts";
export * from "./tape.ts";
