/** In a file of its own, since WebAssembly's memory must still be small and growing. */
import { rowMajor, simd } from "../../lib/index.ts";
import { assert, test } from "../support/harness.ts";

test("a narrow matrix that ends where the memory ends can be packed", () => {
  // Its panels, its two tables and its copy fill one page exactly.
  const depth = 909;
  const data = new Float32Array(depth).fill(1);
  const [a, b] = [rowMajor(1, depth), rowMajor(depth, 1)].map((layout) => ({ data, layout }));
  const out = { data: new Float32Array(1), layout: rowMajor(1, 1) };
  assert.equal(simd().multiply(a, b, out)[0], depth);
});
