import { readFileSync } from "node:fs";
import * as whyrl from "whyrl";
import { assert, note, test } from "../support/harness.ts";
import { programPath } from "../support/programs.ts";
import { inQuickJs, output } from "./engines.ts";
import { pinned } from "./pinned.ts";
import { main as playGuarded } from "./programs/guarded.js";
import { workflows } from "./programs/scenario.js";

const here = workflows(whyrl);

const ENGINES = {
  "Node 20": { name: "node", setting: "WHYRL_NODE_20", version: /^v20\./ },
  "Node 24 or later": { name: "node", setting: "WHYRL_NODE", version: /^v(2[4-9]|[3-9]\d)\./ },
  Deno: {
    name: "deno",
    setting: "WHYRL_DENO",
    version: /^deno \S+/,
    flags: ["run", "--no-remote", "--no-lock"],
  },
  Bun: { name: "bun", setting: "WHYRL_BUN", version: /^\d+\./, flags: ["--no-install"] },
};

for (const [engine, { name, setting, version, flags = [] }] of Object.entries(ENGINES)) {
  test(`${engine} imports the package, and gives the pinned digests with SIMD`, () => {
    const path = programPath(name, setting);
    const [found] = output(path, ["--version"]).split("\n");
    assert.match(found, version, `${path} is ${found}: set ${setting} to ${engine}`);
    note(`${engine}: ${found}`);
    const printed = output(path, [...flags, "spec/hosts/programs/print.js"]);
    assert.deepEqual(JSON.parse(printed), [pinned("simd"), here]);
  });
}

test("QuickJS is bare, and gives the pinned digests with plain loops", () => {
  const types = "[typeof WebAssembly, typeof TextDecoder, typeof structuredClone]";
  const source = `import * as whyrl from "whyrl";
    import { scenario, workflows } from "./spec/hosts/programs/scenario.js";
    print(JSON.stringify([scenario(whyrl), workflows(whyrl)]));`;
  assert.deepEqual(inQuickJs(`print(JSON.stringify(${types}))`), Array(3).fill("undefined"));
  assert.deepEqual(inQuickJs(source), [pinned("plain"), here]);
});

test("QuickJS runs an ONNX file to PyTorch's recorded outputs", () => {
  const recording = readFileSync("spec/fixtures/onnx/reward.recorded.json", "utf8");
  const { rows, failures } = inQuickJs(`
    import { onnxModel, parityOf, readOnnx, readRecording } from "whyrl/onnx";
    const recording = readRecording(${recording});
    const graph = readOnnx(load("spec/fixtures/onnx/reward.onnx"));
    const model = onnxModel(graph, [], { recorded: recording.output });
    print(JSON.stringify(parityOf(model, recording)));`);
  assert.ok(rows > 0);
  assert.equal(failures, 0);
});

test("the lava agent plays under a guardrail in QuickJS, within 16 MB", () => {
  const agent = "app/models/lava-agent.safetensors";
  // The agent keeps from lava unaided, so the second line is there to change its path.
  const lava = "if forward == lava, never forward";
  const guardrails = `${lava}\nif left == wall, never left`;
  const { episodes, megabytes } = inQuickJs(
    `import { main } from "./spec/hosts/programs/guarded.js";
    const episodes = main(load("${agent}"), ${JSON.stringify(guardrails)}, 3);
    // The same process then takes memory until it is refused.
    const hoard = [];
    try {
      while (hoard.length < 100) hoard.push(new Uint8Array(1e6));
    } catch {}
    const megabytes = hoard.splice(0).length;
    print(JSON.stringify({ episodes, megabytes }));`,
    ["--memory-limit", "16000000"],
  );
  assert.ok(megabytes > 0 && megabytes < 16, `the limit allowed ${megabytes} MB`);
  const bytes = readFileSync(agent);
  assert.deepEqual(episodes, playGuarded(bytes, guardrails, 3));
  assert.notDeepEqual(episodes, playGuarded(bytes, lava, 3));
  assert.ok(episodes.some(({ earned }) => earned > 0));
});
