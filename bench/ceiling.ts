/** The most that our kernel can do: its tile, on data that stay in the first-level cache. */
import { assemble } from "../lib/kernels/assembler.ts";
import { PANEL_WIDTH, PRODUCT_FUNCTIONS } from "../lib/kernels/simd-product.ts";
import { type Memory, workspaceIn } from "../lib/kernels/workspace.ts";
import { cpuMilliseconds } from "./serve.ts";

declare const WebAssembly: {
  instantiate(bytes: Uint8Array): Promise<{
    instance: { exports: { memory: Memory; multiplyDense: (...all: number[]) => void } };
  }>;
};

const [HEIGHT, DEPTH, CALLS] = [16, 256, 20_000];
const { memory, multiplyDense } = (await WebAssembly.instantiate(assemble(PRODUCT_FUNCTIONS)))
  .instance.exports;
const space = workspaceIn(memory);
const [a, panel] = [HEIGHT, PANEL_WIDTH].map((count) =>
  space.copyIn(new Float32Array(count * DEPTH).fill(0.5)),
);
const [rows, columns] = [space.offsets([[HEIGHT, DEPTH]]), space.offsets([[DEPTH, 1]])];
const [bias, result] = [space.zeros(PANEL_WIDTH), space.zeros(HEIGHT * PANEL_WIDTH)];

/** One measurement, in GFLOP/s. */
export function ceiling(): number {
  const before = cpuMilliseconds();
  for (let i = 0; i < CALLS; i++) {
    multiplyDense(
      a,
      rows.start,
      rows.end,
      columns.start,
      columns.end,
      panel,
      bias,
      result,
      4 * PANEL_WIDTH,
    );
  }
  return (2 * HEIGHT * DEPTH * PANEL_WIDTH * CALLS) / (cpuMilliseconds() - before) / 1e6;
}
