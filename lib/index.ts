export * from "./contracts.ts";
export * from "./errors.ts";
export * from "./kernels/backend.ts";
export * from "./kernels/matrix.ts";
export * from "./kernels/plain.ts";
export * from "./kernels/simd.ts";
/** Elementary functions that give the same bits on every engine. */
export * as maths from "./maths.ts";
export * from "./observe.ts";
export { greedy, guarded, ranked, uniformPolicy } from "./policies.ts";
export * from "./random.ts";
export * from "./rollout.ts";
export * from "./tensor.ts";
export * from "./trace.ts";
