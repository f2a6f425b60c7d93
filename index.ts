/** The core of whyrl. It needs no Node, no DOM and no clock. ONNX import is apart, in `whyrl/onnx`. */
export * from "./env/index.ts";
export * from "./lib/index.ts";
export * from "./nn/index.ts";
export * from "./rules/index.ts";
export * from "./search/index.ts";
