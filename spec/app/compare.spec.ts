import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readModel, writeModel } from "../../nn/model-file.ts";
import { rulesToJson } from "../../rules/json.ts";
import { parseRules } from "../../rules/parse.ts";
import { assertBadInput, file, folder, json, shipped, whyrl } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

const read = (name) => readFileSync(join(folder, name), "utf8");
const RECKLESS = shipped("lava-reckless");

test("a model's own guardrail is found, and the folder verifies, with episodes that part where it says", () => {
  const guard = "if left == wall, never forward";
  const model = { ...readModel(readFileSync(RECKLESS)), guard };
  const guarded = file("<i>guarded.safetensors", writeModel(model));
  const { rules, episodes, conclusion } = json(
    "compare --count 20 --greedy --out two",
    RECKLESS,
    guarded,
  );
  assert.deepEqual(
    rules.map(({ text }) => text),
    [guard],
  );
  const [a, b] = ["a", "b"].map((side) => JSON.parse(read(`two/${side}.jsonl`).split("\n")[0]));
  assert.deepEqual(a.start, b.start);
  assert.equal(
    a.actions.findIndex((action, t) => action !== b.actions[t]),
    episodes[0].partsAt,
  );

  const page = read("two/report.html");
  assert.ok(page.includes(`>${conclusion[0].replaceAll("'", "&#39;")}</p>`));
  assert.match(page, new RegExp(`part at step ${episodes[0].partsAt},`));
  assert.doesNotMatch(page, /<i>/);
  for (const line of ["verify two", "verify two --quick"]) assert.equal(whyrl(line).status, 0);
});

test("rules are policies too, as text or JSON, and B is by default the world's", () => {
  const text = "if x > 2, then stop\notherwise go\n";
  const world = file(
    "walk.mjs",
    `export default { actions: ["go", "stop"], horizon: 9, names: ["x"], observe: ({ x }) => [x],
      reset: () => ({ x: 0 }), policy: ({ x }) => (x > 5 ? "stop" : "go"),
      step: ({ x }, stop) => ({ next: { x: x + 1 }, reward: 1, status: stop ? "terminated" : x < 8 ? "running" : "truncated" }) };`,
  );
  const asJson = file("rules.json", JSON.stringify(rulesToJson(parseRules(text))));
  const line = `compare --count 10 --env ${world} ${file("rules.txt", text)}`;
  assert.match(whyrl(line, asJson).stdout, /^No difference found/);
  const { a, b, difference } = json(line);
  assert.deepEqual([a.meanReturn, b.meanReturn, difference.meanReturn.value], [4, 7, 3]);
});

test("policies that share no world get one line", () => {
  const rules = file("other.txt", "if angle > 0, then right\notherwise left");
  for (const [words, message] of [
    [[RECKLESS, shipped("pendulum-agent")], /A was made for lava, and B for pendulum/],
    [
      [RECKLESS, shipped("pendulum-agent"), "--env", "lava"],
      /pendulum-agent.safetensors: .*pendulum/,
    ],
    [[rules, rules], /name one with --env/],
    [[rules, "--env", "cartpole"], /no policy comes with cartpole; name a second one/],
    [[RECKLESS, rules], /other.txt: line 1: /],
    [[RECKLESS, "absent.json"], /absent.json: no such file/],
  ])
    assertBadInput(whyrl("compare", ...words), message);
});
