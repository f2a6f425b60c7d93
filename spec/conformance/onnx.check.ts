/** The first paper's networks were released as ONNX files too. */
import { join } from "node:path";
import { json, whyrl } from "../support/cli.ts";
import { assert, assertClose, test } from "../support/harness.ts";

const models = (extension) =>
  ["reward", "policy"].flatMap((role) => [
    `--${role}`,
    join(process.argv[2], "emergency", `${role}.${extension}`),
  ]);

test("the ONNX files give the same explanations as the JSON descriptions, to the bit", () => {
  for (const method of ["mcto", "dac"]) {
    const [ours, theirs] = ["onnx", "json"].map((kind) =>
      json(`explain --count 10 --method ${method}`, ...models(kind)),
    );
    assert.equal(ours.explanations.length, 10);
    assert.deepEqual(ours.explanations, theirs.explanations);
    assert.equal(ours.digest, theirs.digest);
  }
});

test("and the same saliency", () => {
  const [ours, theirs] = ["onnx", "json"].map(
    (kind) =>
      JSON.parse(whyrl("audit --json --against none --budget 5000", ...models(kind)).stdout)
        .saliency.data,
  );
  assertClose(ours, theirs, 1e-6 * Math.max(...theirs));
});
