import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { parseManifest } from "../../app/runs/manifest.ts";
import { readCheckpoint, writeCheckpoint } from "../../nn/checkpoint.ts";
import { readModel, writeModel } from "../../nn/model-file.ts";
import { assertBadInput, file, folder, json, spawned, whyrl } from "../support/cli.ts";
import { assert, between, fc, property, test } from "../support/harness.ts";
import { fixture } from "../support/onnx.ts";

const at = (...names) => join(folder, ...names);
const text = (...names) => fs.readFileSync(at(...names), "utf8");
const sha = (content) => createHash("sha256").update(content).digest("hex");
const manifestOf = (out) => JSON.parse(text(out, "manifest.json"));

function assertDiffers({ status, stdout, stderr }, message) {
  assert.match(stderr, /^whyrl: [^\n]+\n$/);
  assert.match(stderr, message);
  assert.deepEqual([status, stdout], [1, ""]);
}

/** A manifest's text with its digest made good, by the recipe in docs/formats.md. */
function sealed(manifest) {
  const start = JSON.stringify({ ...manifest, digest: "" }, null, 2).slice(0, -3);
  return `${start}${sha(start)}"\n}\n`;
}

let copies = 0;

/** A copy of a run with some JSON files changed, and all digests worked out anew. */
function forged(out, changes, changeManifest = (_manifest, _copy) => {}) {
  const copy = `forged-${++copies}`;
  fs.cpSync(at(out), at(copy), { recursive: true });
  for (const [name, change] of Object.entries(changes)) {
    const value = JSON.parse(text(copy, name));
    change(value);
    file(join(copy, name), `${JSON.stringify(value)}\n`);
  }
  const manifest = manifestOf(copy);
  changeManifest(manifest, copy);
  for (const entry of [...manifest.inputs, ...manifest.results])
    if (fs.existsSync(at(copy, entry.name)))
      entry.sha256 = sha(fs.readFileSync(at(copy, entry.name)));
  file(join(copy, "manifest.json"), sealed(manifest));
  return copy;
}

const withFile = (out, name, change) =>
  forged(out, {}, (_, copy) => file(join(copy, name), change(fs.readFileSync(at(copy, name)))));

// Every kind of input, by absolute paths, from a folder that is gone before anything is verified.
fs.mkdirSync(at("private"));
const given = (name, content) => at(file(join("private", name), content));
const onnx = ["duelling.onnx", "duelling.onnx.data", "duelling.recorded.json"];
for (const name of onnx) given(name, fixture(name));
const criteria = "validity proximity diversity stateImportance realisticness sparsity".split(" ");
const bounds = JSON.stringify(Object.fromEntries(criteria.map((name) => [name, [0, 1]])));
const rows = Array.from({ length: 60 }, (_, i) => {
  const [x, y] = [i % 7, i % 5];
  return `${x},${y},${i % 13 === 0 ? "wait" : x > 3 && y > 1 ? "go" : "stop"}\n`;
});
const log = given("log.csv", `x,y,action\n\n${rows.join("")}`);
const RUNS = {
  explained: [
    "explain --count 2 --method dac --reward true",
    "--policy",
    given("agent.json", '{"weights":"duelling.onnx"}'),
    "--bounds",
    given("b.json", bounds),
    "--weights",
    given("w.json", '{"sparsity":2}'),
  ],
  ruled: ["rules", log, "--test", given("test.csv", `x,y,action\n${rows[1]}`)],
  bounded: ["rules --complexity 5 --max-rules 2 --balanced --form cnf", log],
  played: ["rules --env emergency --count 3 --policy", at("private/duelling.onnx#output=values")],
  guarded: [
    "evaluate --env lava --count 2 --guard",
    given("guard.txt", "if forward == lava, never forward"),
  ],
  audited: ["audit --budget 5000"],
  repaired: [
    "repair --env boat-race --budget 5000 --steps 1 --patch",
    given("start.txt", "always subtract 0.1"),
  ],
  inspected: ["inspect", at("private/duelling.onnx")],
  trained: ["train ppo --env cartpole --steps 5000 --seeds 1,2 --threads 1"],
  tried: [
    "experiment generators --env cartpole --count 10 --repeats 2 --threads 1 --bounds",
    at("private/b.json"),
  ],
};
for (const [out, [line, ...more]] of Object.entries(RUNS)) {
  const { stderr } = whyrl(line, ...more, "--out", out);
  assert.equal(stderr, "");
}
fs.rmSync(at("private"), { recursive: true });

for (const out of Object.keys(RUNS)) {
  test(`a folder verifies by itself, on the other back end, and stays as it is: ${out}`, () => {
    const { inputs, results } = manifestOf(out);
    const names = ["manifest.json", ...[...inputs, ...results].map(({ name }) => name)];
    const state = () => names.map((name) => fs.statSync(at(out, name)).mtimeMs);
    const before = state();
    assert.match(json(`verify ${out} --backend plain --threads 1`).checked[1], /run again/);
    assert.ok(json(`verify ${out} --quick`).notChecked.length > 0);
    assert.deepEqual(state(), before);
    const all = fs.readdirSync(at(out), { recursive: true });
    assert.deepEqual(
      new Set(all.filter((name) => fs.statSync(at(out, name)).isFile())),
      new Set([".gitattributes", ...names]),
    );
    for (const name of names) assert.ok(!text(out, name).includes(folder), `${name} has a path`);
  });

  test(`one changed byte in any file is caught: ${out}`, () => {
    const { inputs, results } = manifestOf(out);
    for (const { name } of [...inputs, ...results]) {
      const bytes = fs.readFileSync(at(out, name));
      file(join(out, name), bytes.length > 0 ? bytes.with(-1, bytes.at(-1) ^ 1) : " ");
      assertDiffers(whyrl(`verify ${out}`), new RegExp(`^whyrl: ${name}: it differs`));
      file(join(out, name), bytes);
    }
  });
}

test("side files and recordings are inputs, and so are the shipped models", () => {
  assert.deepEqual(
    manifestOf("explained")
      .inputs.map(({ name }) => name.split("/")[2])
      .sort(),
    ["agent.json", "b.json", ...onnx, "w.json"],
  );
  const other = forged("audited", {}, ({ shipped }) => (shipped[0].sha256 = sha("")));
  assertDiffers(whyrl(`verify ${other}`), /the shipped emergency-policy.safetensors: it differs/);
});

test("what other threads read and write is in the manifest, and they rerun under the same rules", () => {
  const line = `train ppo --env cartpole --steps 1 --seeds 1,2 --guard ${file("g.txt", "if angle > 0.1, never push right")}`;
  assert.equal(spawned(`${line} --threads 2`).stderr, "");
  const { inputs, results } = manifestOf("runs/ppo-1");
  assert.deepEqual([inputs.length, results.length], [1, 12]);
  assert.equal(spawned("verify runs/ppo-1 --threads 2").status, 0);
  const outside = forged("runs/ppo-1", {}, ({ options }) => options.push(`--guard=${at("g.txt")}`));
  assertBadInput(spawned(`verify ${outside} --threads 2`), /none of the folder's inputs/);
});

test("a rerun names the first step that differs", () => {
  const round = withFile("trained", "seed-2/curve.jsonl", (bytes) =>
    String(bytes).replace(/\n\{"done":/, "$&1"),
  );
  assertDiffers(whyrl(`verify ${round} --threads 1`), /seed-2\/curve.jsonl: round 2: done is/);
  const { name } = manifestOf("tried").results.findLast(({ name }) => /^jobs.*-1\./.test(name));
  const job = withFile("tried", name, (bytes) => {
    const stored = readCheckpoint(bytes);
    stored.output.specimens[3].quality += 1;
    return writeCheckpoint(stored);
  });
  assertDiffers(
    whyrl(`verify ${job} --threads 1`),
    new RegExp(`${name}: output.specimens.3.quality`),
  );
  const table = withFile("ruled", "rules.ts", (bytes) => `${bytes}// more\n`);
  for (const mode of ["", " --quick"]) assertDiffers(whyrl(`verify ${table}${mode}`), /rules.ts/);
  const hidden = forged("ruled", {}, ({ results }) => results.pop());
  assertDiffers(whyrl(`verify ${hidden}`), /the manifest omits it/);
});

const RESULT = "result.json";
const DUALS = "certificates.json";
const FORGERIES = [
  ["explained", RESULT, (r) => (r.explanations[1].quality += 1e-9), /explanation 2: quality is/],
  ["explained", RESULT, (r) => (r.explanations[0].criteria.proximity = 1), /explanation 1: crit/],
  ["explained", RESULT, (r) => (r.explanations[0].counterfactual.actions[0] ^= 1), /explanation 1/],
  ["explained", RESULT, (r) => r.explanations.pop(), /explanation|noneFound/],
  ["ruled", RESULT, (r) => (r.stages[0].objective -= 1e-9), /stage 1: .*objective is/],
  ["ruled", RESULT, (r) => (r.stages[1].train.accuracy = 0.1), /stage 2: train.accuracy/],
  ["ruled", DUALS, (c) => (c.stages[0].bound += 1e-9), /stage 1: .*bound is/],
  ["ruled", DUALS, (c) => (c.stages[0].duals.mu[0] = 60), /stage 1: dual/],
  ["audited", RESULT, (r) => (r.findings[0].proof.worse.paid += 1), /finding 1: .*worse.paid/],
];
for (const [out, name, change, message] of FORGERIES) {
  test(`a forgery with good digests is caught in both modes: ${message.source}`, () => {
    const copy = forged(out, { [name]: change });
    assertDiffers(whyrl(`verify ${copy} --quick`), message);
    assertDiffers(whyrl(`verify ${copy}`), name === DUALS ? /certificates.json/ : message);
  });
}

test("a rerun excuses no added key, and none that stands twice", () => {
  for (const [more, message] of [
    ['"unrepeatable":{"accuracy":1},', /unrepeatable is/],
    ['"target":"other",', /other bytes/],
  ]) {
    const copy = withFile("ruled", RESULT, (bytes) => String(bytes).replace("{", `{${more}`));
    assertDiffers(whyrl("verify", copy), message);
  }
});

test("the quick check covers the settings and the bounds, and owns up to the report", () => {
  const quick = (changes) => whyrl(`verify --quick ${forged("explained", changes)}`);
  assertDiffers(quick({ [RESULT]: (r) => (r.settings.depth = 9) }), /settings.depth is 9/);
  assertDiffers(quick({ "bounds.json": (b) => (b.validity[1] = 2) }), /bounds.json: validity/);
  assert.match(json("verify ruled --quick").notChecked.join(), /report.html/);
});

test("a file that git or an editor has saved again is refused with that cause", () => {
  const WAYS = [
    (all) => all.replaceAll("\n", "\r\n"),
    (all) => `\ufeff${all}`,
    (all) => Buffer.from(`\ufeff${all}`, "utf16le"),
  ];
  for (const name of ["manifest.json", "rules.txt"]) {
    const copy = forged("ruled", {});
    const all = text(copy, name);
    for (const saved of WAYS) {
      file(join(copy, name), saved(all));
      assertDiffers(whyrl("verify", copy), /only its line ends or encoding/);
    }
    file(join(copy, name), WAYS[0](`${all} `));
    assert.doesNotMatch(whyrl("verify", copy).stderr, /line ends/);
  }
});

test("a backslash in a file's name is a letter, and a manifest may hold an overridden option", () => {
  const table = file("a\\b.csv", `x,y,action\n${rows.join("")}`);
  json("rules --out odd", table, "--test", table);
  assert.deepEqual(manifestOf("odd").options, [`--test=inputs/1/${table}`]);
  json(
    "verify",
    forged("odd", {}, ({ options }) => options.unshift("--test=gone.csv")),
  );
});

test("a proof with its sides exchanged proves nothing", () => {
  const swap = ({ findings: [{ proof }] }) =>
    ([proof.better, proof.worse] = [proof.worse, proof.better]);
  assertDiffers(
    whyrl(`verify --quick ${forged("audited", { [RESULT]: swap })}`),
    /does not prefer/,
  );
});

test("a manifest cannot pass options of its own, or name what lies outside", () => {
  const secret = at(file("secret.json", bounds));
  const refuses = (change, message) => {
    const copy = forged("explained", {}, change);
    for (const mode of ["", " --quick"]) assertBadInput(whyrl(`verify ${copy}${mode}`), message);
  };
  for (const word of ["--out=made", "--force", "--threads=9", "--help", "--policy", "--", "x"])
    refuses(({ options }) => options.push(word), /cannot have the option/);
  for (const path of [secret, "secret.json", "../secret.json", "inputs/../../secret.json"])
    refuses(({ options }) => options.push(`--bounds=${path}`), /none of the folder's inputs/);
  refuses(
    ({ options }) => options.push(`--policy=${secret}#output=values`),
    /none of the folder's/,
  );
  refuses(
    (m, copy) => file(join(copy, m.inputs[0].name), '{"weights":"../../../x"}'),
    /must be in/,
  );
  refuses((m) => m.arguments.push("--out=made"), /too many arguments/);
  for (const name of ["../secret.json", secret, "a/../../secret.json", "..\\secret.json"])
    refuses(({ inputs }) => inputs.push({ name, sha256: sha(bounds) }), /must stay inside/);
  for (const command of ["python", "verify", "train", "constructor"])
    assertBadInput(
      whyrl(
        "verify",
        forged("ruled", {}, (m) => (m.command = command)),
      ),
      /none that/,
    );
  for (const [link, name] of [
    [secret, "link"],
    [folder, "link/secret.json"],
  ]) {
    const linked = forged("explained", {}, ({ inputs }, copy) => {
      fs.symlinkSync(link, at(copy, "link"));
      inputs.push({ name, sha256: "" });
    });
    assertDiffers(whyrl("verify", linked), /it is a link/);
  }
  assert.ok(!fs.existsSync(at("made")));
});

test("a world's code runs only if the user names it, and only if it is the same", () => {
  const source = `import { appendFileSync } from "node:fs";
    appendFileSync(${JSON.stringify(at("ran"))}, "x");
    export default { actions: ["back", "on"], horizon: 3, observe: (at) => at, reset: () => 0, policy: () => 1,
      step: (at, action) => ({ next: at + 1, reward: action, status: at < 2 ? "running" : "truncated" }) };`;
  json(`evaluate --count 2 --env ./${file("walk.mjs", source)} --out walked`);
  fs.rmSync(at("ran"));
  assertBadInput(whyrl("verify walked"), /inputs\/1\/walk.mjs, which is not whyrl's code/);
  assertDiffers(
    whyrl("verify walked --env", file("other.mjs", `${source} `)),
    /other.mjs: it differs/,
  );
  const [path, unnamed] = ["walked/inputs/1/walk.mjs", /was not named with --env/];
  for (const world of [path, "gym:Walk"]) {
    const byOption = forged("guarded", {}, ({ options }) => options.push(`--env=${world}`));
    assertBadInput(whyrl("verify", byOption), unnamed);
    assertBadInput(
      whyrl(
        "verify",
        forged("inspected", {}, (m) => (m.arguments = [world])),
      ),
      unnamed,
    );
  }
  const byModel = forged("audited", {}, ({ options, inputs }, copy) => {
    const model = readModel(fs.readFileSync(at("trained/seed-1/policy.safetensors")));
    file(join(copy, "model"), writeModel({ ...model, world: "gym:Walk" }));
    inputs.push({ name: "model", sha256: "" });
    options.push("--policy=model");
  });
  assertBadInput(whyrl("verify", byModel), unnamed);
  assert.ok(!fs.existsSync(at("ran")));
  json(`verify walked --env ${path}`);
  assert.ok(fs.existsSync(at("ran")));
});

const VERSION_1 = new URL("../fixtures/run-version-1/", import.meta.url);

test("a folder of version 1 still opens", () => {
  fs.cpSync(VERSION_1, at("old"), { recursive: true });
  assert.match(json("verify old --quick").checked.join(), /stage 1, in exact fractions/);
  assertBadInput(
    whyrl(
      "verify",
      forged("old", {}, (m) => (m.version = 2)),
    ),
    /has version 2/,
  );
  assertBadInput(whyrl("verify nowhere"), /nowhere.manifest.json: no such file/);
});

const stored = fs.readFileSync(new URL("manifest.json", VERSION_1));
const isRefused = (bytes) =>
  assert.throws(() => parseManifest(bytes), { name: /^(InputError|FailedCheck)$/ });

test("a manifest with any one byte changed, or cut short anywhere, is refused", () => {
  assert.equal(parseManifest(stored).command, "rules");
  stored.forEach((byte, i) => {
    for (const other of [byte ^ 1, byte === 32 ? 9 : 32]) isRefused(stored.with(i, other));
    isRefused(stored.subarray(0, i));
  });
});

const placesIn = (value) =>
  Object.entries(value).flatMap(([key, part]) => [
    [value, key],
    ...(typeof part === "object" ? placesIn(part) : []),
  ]);
const words = [
  "--seed=-1",
  "--budget=0",
  "--rules=",
  "--test=\0",
  "--env=lava",
  "inputs",
  "explain",
];

property(
  "a mutated manifest gives a result or one line, even with a good digest",
  [fc.nat(), fc.oneof(fc.jsonValue(), fc.string(), fc.constantFrom(...words)), between(0, 7)],
  (place, value, way) => {
    const manifest = JSON.parse(stored);
    const places = placesIn(manifest);
    const [parent, key] = places[place % places.length];
    if (way < 3) manifest.options.push(value);
    else parent[key] = way === 3 ? undefined : value;
    file("old/manifest.json", sealed(manifest).slice(0, way === 4 ? place % 900 : undefined));
    const { status, stderr } = whyrl(place % 2 ? "verify old" : "verify old --quick");
    assert.match(stderr, status === 0 ? /^$/ : /^whyrl: [^\n]+\n$/);
  },
  150,
);

test("a report must come out alike, unless another release drew it", () => {
  const redraw = (release) => (manifest, copy) => {
    manifest.whyrl = release ?? manifest.whyrl;
    file(join(copy, "report.html"), "<p>Another look</p>");
  };
  assert.match(
    whyrl(`verify ${forged("ruled", {}, redraw())}`).stderr,
    /report\.html: it comes out with other bytes/,
  );
  assert.match(
    json(`verify ${forged("ruled", {}, redraw("0.0.1"))}`).notChecked.join(),
    /report\.html/,
  );
});
