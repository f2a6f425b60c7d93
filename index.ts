/** The core and the workflows. They need no Node, no DOM and no clock. ONNX import is in `whyrl/onnx`. */
export * from "./env/index.ts";
export * from "./eval/workflows.ts";
export * from "./lib/index.ts";
export * from "./nn/index.ts";
export * from "./rules/index.ts";
export * from "./search/index.ts";
