import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { transformSync } from "esbuild";
import { range } from "../../lib/numbers.ts";
import { rulesFromJson, rulesToJson } from "../../rules/json.ts";
import { parseRules } from "../../rules/parse.ts";
import { printRules } from "../../rules/print.ts";
import { predict } from "../../rules/rule-set.ts";
import { rulesToTypeScript } from "../../rules/typescript.ts";
import { file, folder } from "../support/cli.ts";
import { assert, assertRefuses, fc, property, test } from "../support/harness.ts";
import { rulesAndRows } from "../support/rules.ts";

const compiled = async (rules) => {
  const { code } = transformSync(rulesToTypeScript(rules), { loader: "ts" });
  return (await import(`data:text/javascript;base64,${Buffer.from(code).toString("base64")}`))
    .decide;
};

property(
  "printing and parsing, and JSON, give back the same rules",
  [rulesAndRows],
  ({ rules }) => {
    const text = printRules(rules);
    assert.deepEqual(parseRules(text), rules);
    assert.deepEqual(rulesFromJson(JSON.parse(JSON.stringify(rulesToJson(rules)))), rules);
    assert.doesNotMatch(text.replaceAll("\n", ""), /[\p{Cc}\p{Bidi_Control}]/u);
  },
  500,
);

/** Some samples' rules, as the dimensions of one action. */
const joined = (samples) => ({
  actions: samples[0].names,
  stages: [],
  dimensions: samples.map(({ rules }) => rules),
});
const threeSamples = fc.array(rulesAndRows, { minLength: 3, maxLength: 3 });

property("and so they do for rules with dimensions", [threeSamples], (samples) => {
  const rules = joined(samples);
  assert.deepEqual(parseRules(printRules(rules)), rules);
  assert.deepEqual(rulesFromJson(JSON.parse(JSON.stringify(rulesToJson(rules)))), rules);
});

test("exported TypeScript decides as predict does, at a threshold and under any names", async () => {
  const samples = fc.sample(rulesAndRows, { seed: 1, numRuns: 100 });
  for (const { rules, rows } of samples) {
    const decide = await compiled(rules);
    for (const row of rows)
      assert.equal(decide(row), predict(rules, row).action, printRules(rules));
  }
  const lists = fc.sample(threeSamples, { seed: 1, numRuns: 10 });
  for (const three of lists) {
    const decide = await compiled(joined(three));
    for (const row of three.flatMap(({ rows }) => rows))
      assert.deepEqual(
        decide(row),
        three.map(({ rules }) => predict(rules, row).action),
      );
  }
  const names = [...samples.slice(0, 30).map(({ rules }) => rules), ...lists.map(joined)].map(
    (rules, i) => file(`${i}.ts`, rulesToTypeScript(rules)),
  );
  const strict = [
    "--noEmit",
    "--strict",
    "--noUnusedLocals",
    "--noUnusedParameters",
    "--target",
    "es2022",
  ];
  const { status, stdout } = spawnSync(
    process.execPath,
    [resolve("node_modules/typescript/bin/tsc"), ...strict, ...names],
    { cwd: folder, encoding: "utf8" },
  );
  assert.equal(status, 0, stdout);
});

test("a boolean is the word that a log's reader makes of it", async () => {
  const rules = parseRules('if danger == "true", then brake\notherwise coast');
  const decide = await compiled(rules);
  assert.deepEqual(
    [decide({ danger: true }), predict(rules, { danger: true }).action, decide({ danger: false })],
    ["brake", "brake", "coast"],
  );
});

const TEXT = `# Turn at an obstacle.
if forward == lava, then left or right
if forward == wall and speed > 0.5, then left or right
otherwise forward

unless left != wall or right is missing, then right
otherwise left
`;

test("a prediction names the rules that fired, and a missing value satisfies no comparison", () => {
  const rules = parseRules(TEXT);
  const turn = { forward: "wall", speed: 0.6, left: "wall", right: "goal" };
  assert.deepEqual(predict(rules, turn), {
    action: "right",
    reasons: [
      { stage: 0, rule: 1 },
      { stage: 1, rule: 0 },
    ],
  });
  assert.deepEqual(predict(rules, { ...turn, speed: 0.5 }), {
    action: "forward",
    reasons: [{ stage: 0 }],
  });
  const changed = [{ speed: null }, { speed: NaN }, { left: null }, { right: undefined }];
  assert.deepEqual(
    changed.map((change) => predict(rules, { ...turn, ...change }).action),
    ["forward", "forward", "right", "left"],
  );
});

const vocabulary = {
  actions: ["left", "right", "forward"],
  kinds: { forward: ["lava", "wall"], left: ["wall"], right: ["wall"], speed: "number" },
};

test("rules read alike as people type them", () => {
  const loose = TEXT.toUpperCase()
    .replaceAll("\n", " \r\n\t")
    .replace("== LAVA,", "=“lava”")
    .replace("> 0.5", ">.50")
    .replace("WALL", "'Wall'");
  assert.deepEqual(parseRules(loose, vocabulary), parseRules(TEXT));
  assert.deepEqual(parseRules("if up == human, then rescue up\notherwise stay").actions, [
    "rescue up",
    "stay",
  ]);
});

test("an error points at its line", () => {
  const broken = (from, to) => () => parseRules(TEXT.replace(from, to), vocabulary);
  assertRefuses(broken("lava", "lave"), /^line 2: lave is not a value of forward \(lava, wall\)/);
  assertRefuses(broken("speed", "sped"), /^line 3: sped is not one of the features/);
  assertRefuses(broken("0.5", "0,5"), /^line 3: expected "then" or "never", but found "5"/);
  assertRefuses(broken("0.5", "fast"), /^line 3: expected a number after >/);
  assertRefuses(
    broken("and speed", "or speed"),
    /^line 3: in place of "or", write a line for each part/,
  );
  assertRefuses(broken("== lava", "< lava"), /^line 2: forward holds categories/);
  assertRefuses(
    broken("otherwise left", "otherwise back"),
    /^line 7: back is not one of the actions/,
  );
  assertRefuses(
    broken("otherwise left", "otherwise forward"),
    /^line 6: it chooses among forward, right, which no earlier/,
  );
  assertRefuses(broken("otherwise left", ""), /^line 6: an "otherwise" line must follow/);
  assertRefuses(
    broken("0.5, then left or right", "0.5, then left"),
    /^line 3: a rule of another form or outcome/,
  );
  assertRefuses(broken(/unless.*/s, ""), /no stage chooses among left, right/);
  assertRefuses(broken("then right", "never right"), /^line 6: "never" is for guardrails/);
  assertRefuses(() => rulesFromJson({ ...rulesToJson(parseRules(TEXT)), version: 4 }), /version 4/);
});

property(
  "mangled text gives rules or a clear error",
  [
    fc.nat(TEXT.length),
    fc.nat(6),
    fc.oneof(fc.string(), fc.constantFrom('"', "\\", "\n", "(", "'")),
  ],
  (at, cut, insert) => {
    try {
      assert.ok(
        range(2).includes(
          parseRules(TEXT.slice(0, at) + insert + TEXT.slice(at + cut)).stages.length - 1,
        ),
      );
    } catch (error) {
      assert.equal(error.name, "InputError", error.stack);
    }
  },
  1000,
);

test("an open vocabulary admits new names, but not slips, unless they are in quotes", () => {
  const log = { actions: ["forward", "up"], kinds: { ahead: ["lava", "room1"] }, open: true };
  const parse = (value, action) =>
    parseRules(`if ahead == ${value}, then ${action}\notherwise swerve`, log).stages[0];
  for (const slip of ["lvaa", "lav", "laava", "lsva", "Lava."])
    assertRefuses(() => parse(slip, "up"), /line 1: .* is not a value of ahead; write lava,/);
  assertRefuses(() => parse("lava", "forward."), /forward\. is not one of the actions/);
  assertRefuses(() => parse("lava", "up;"), /write up,/);
  for (const name of ["wall", "room2", '"java"'])
    assert.equal(parse(name, "forward").clauses[0][0][2], name.replaceAll('"', ""));
});
