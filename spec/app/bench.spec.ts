import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { zeros } from "../../lib/tensor.ts";
import { writeSafetensors } from "../../nn/safetensors.ts";
import { file, folder } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

// The real `tidy` searches whatever it is handed for tensors, and that would be timed too.
const STAND_IN = `
  const nothing = () => {};
  export { nothing as setThreadsCount, nothing as enableProdMode, nothing as setBackend, nothing as tensor };
  export const fused = { matMul: () => ({ dataSync: () => Float32Array.of(1, 2, 3) }) };
  export function tidy(work) {
    const result = work();
    if (typeof result === "object") throw new Error("tidy had to search its result");
    return result;
  }`;

test("the benchmark gives TensorFlow.js's tidy no array to search", () => {
  const standIn = join(folder, file("tf.mjs", STAND_IN));
  const outfile = join(folder, "runner.mjs");
  buildSync({
    entryPoints: ["bench/peers/tfjs.js"],
    alias: { "@tensorflow/tfjs": standIn, "@tensorflow/tfjs-backend-wasm": standIn },
    bundle: true,
    platform: "node",
    format: "esm",
    logLevel: "error",
    outfile,
  });
  const tensors = new Map(["a", "b"].map((name) => [name, zeros([1, 1])]));
  const prepare = join(folder, file("work", writeSafetensors(tensors, { work: "product" })));
  const input = JSON.stringify({ prepare });
  const { stdout } = spawnSync(process.execPath, [outfile], { input, encoding: "utf8" });
  assert.match(stdout, /"values":\[3\]/);
});
