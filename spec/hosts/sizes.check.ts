/** Each bundle is measured, and then that very bundle is run. A kB is 1,000 bytes. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import * as whyrl from "whyrl";
import { bundle } from "../support/bundle.ts";
import { assert, note, test } from "../support/harness.ts";
import { fixture } from "../support/onnx.ts";
import { programPath } from "../support/programs.ts";
import { pinned } from "./pinned.ts";
import { main as explainUnbundled } from "./programs/explain.js";
import { scenario, workflows } from "./programs/scenario.js";

function measure(name, code, limit = Infinity) {
  const { length } = execFileSync(programPath("gzip", "WHYRL_GZIP"), ["-9"], { input: code });
  note(`${name}: ${length} bytes${limit < Infinity ? `, of ${limit}` : ""}`);
  assert.ok(length <= limit, `${name} takes ${length} bytes, and may take ${limit}`);
}

/** The exports of a bundle of these entries. From a data URL it can import nothing more. */
function measured(name, entries, limit, names = "*") {
  const code = bundle(entries.map((entry) => `export ${names} from "${entry}";`).join("\n"));
  measure(name, code, limit);
  return import(`data:text/javascript;base64,${Buffer.from(code).toString("base64")}`);
}

const CORE = ["env", "lib", "nn", "rules", "search"].map((folder) => `whyrl/${folder}`);

test("the whole core fits 82 kB", async () => {
  assert.deepEqual(scenario(await measured("the core", CORE, 82_000)), pinned("simd"));
});

const LIMITS = {
  audit: 70_000,
  repair: 83_000,
  explainReward: 27_000,
  summarisePolicy: 47_000,
  summariseLog: 49_000,
};

for (const name of Object.keys(LIMITS)) {
  test(`${name} fits ${LIMITS[name] / 1000} kB`, async () => {
    const bundled = await measured(
      name,
      ["whyrl"],
      LIMITS[name],
      `{ ${name}, defineWorld, finish }`,
    );
    assert.deepEqual(workflows(bundled, [name]), workflows(whyrl, [name]));
  });
}

test("a model and MCTO fit 25 kB", async () => {
  const { main } = await measured("a model and MCTO", ["./spec/hosts/programs/explain.js"], 25_000);
  const files = ["policy", "reward"].map((use) =>
    readFileSync(`app/models/emergency-${use}.safetensors`),
  );
  const explanations = main(...files);
  assert.equal(explanations.length, 2);
  assert.deepEqual(explanations, explainUnbundled(...files));
});

test("rules and guardrails fit 6 kB", async () => {
  const { main } = await measured("rules and guardrails", ["./spec/hosts/programs/rules.js"], 6000);
  const texts = ["if speed > 4, then brake\notherwise coast", "if gap < 2, never coast"];
  assert.deepEqual(main(...texts, { speed: 3, gap: 9 }), {
    unguarded: "coast",
    probabilities: [1, 0],
  });
  assert.deepEqual(main(...texts, { speed: 3, gap: 1 }), {
    unguarded: "coast",
    probabilities: [0, 1],
  });
});

test("ONNX import runs alone and beside the core", async () => {
  const bundles = { "ONNX import": ["whyrl/onnx"], "the core and ONNX": [...CORE, "whyrl/onnx"] };
  for (const [name, entries] of Object.entries(bundles)) {
    const { onnxModel, parityOf, readOnnx, readRecording } = await measured(name, entries);
    const recording = readRecording(JSON.parse(fixture("reward.recorded.json")));
    const model = onnxModel(readOnnx(fixture("reward.onnx")), [], { recorded: recording.output });
    const { rows, failures } = parityOf(model, recording);
    assert.ok(rows > 0 && failures === 0, name);
  }
});

test("one small import brings nothing else along", () => {
  const code = bundle(`export { InputError } from "whyrl";`);
  assert.ok(code.length < 300, code);
});

test("the script-tag build is `whyrl` and its licences, and little more", () => {
  const code = readFileSync("dist/whyrl.min.js", "utf8");
  assert.equal(code.match(/Permission is hereby granted/g).length, 2);
  measure("whyrl.min.js", code, 145_000);
});
