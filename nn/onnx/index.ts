/** Importing models. Nothing else in the core depends on it, so only its users bundle it. */
export * from "../parity.ts";
export { supportedOperators } from "./compile.ts";
export type { OnnxFile } from "./graph.ts";
export {
  type AnyModel,
  type OnnxChoices,
  type OnnxHints,
  type OnnxModel,
  onnxModel,
} from "./model.ts";
export { onnxPolicy } from "./policy.ts";
export { readOnnx } from "./read.ts";
export { onnxReward } from "./run.ts";
export * from "./saliency.ts";
