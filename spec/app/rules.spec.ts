import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { digestOf } from "../../app/runs/digest.ts";
import { manifestAsText, readManifest } from "../../app/runs/manifest.ts";
import { playGuarded } from "../../eval/guarding.ts";
import {
  finish,
  lava,
  parseGuardrails,
  parseRules,
  policyOf,
  predict,
  readModel,
} from "../../index.ts";
import { sum } from "../../lib/numbers.ts";
import { assertBadInput, file, folder, json, shipped, whyrl } from "../support/cli.ts";
import { forge } from "../support/forge.ts";
import { assert, test } from "../support/harness.ts";
import { steps } from "../support/log.ts";

const read = (name) => readFileSync(join(folder, name), "utf8");

test("the shipped agent's rules turn at lava, stay near their ceiling, and play", () => {
  const { stages, play } = json("rules --count 200 --out lava");
  assert.deepEqual(
    stages.map(({ positive }) => positive),
    [["left", "right"], "right"],
  );
  const ahead = (forward) =>
    predict(parseRules(read("lava/rules.txt")), { forward, left: "empty", right: "empty" }).action;
  assert.deepEqual([ahead("lava") === "forward", ahead("goal")], [false, "forward"]);
  assert.ok(stages[0].rules[0].agreement > 0.95 && stages[0].rules[0].support > 20);
  for (const { train, optimal } of stages)
    assert.ok(optimal && train.ceiling - train.accuracy < 0.02);
  assert.ok(play.policy.successRate > 0.96 && play.rules.failures.stuck > 0);
  assert.match(read("lava/rules.ts"), /^export function decide/m);
  const again = json("rules --count 200 --rules lava/rules.json");
  assert.deepEqual([again.stages[1].test, again.play], [stages[1].test, play]);
});

const csv = (rows, names) =>
  [names, ...rows.map((row) => names.map((name) => row[name]))].join("\n");
const LOG = file("log.csv", csv(steps, ["episode", "speed", "action", "reward"]));

test("a log alone gives its rule, without the columns that follow from the action", () => {
  const { stages, test: held, notices, features, digest } = json(`rules ${LOG}`);
  assert.deepEqual(features, ["speed"]);
  assert.match(whyrl(`rules ${LOG}`).stdout, /^Target: action\. Features: speed\. /m);
  const [[column, operator, cut]] = stages[0].rules[0].conditions;
  assert.deepEqual(
    [stages[0].positive, column, operator, held.rows, held.accuracy],
    ["brake", "speed", ">", 100, 1],
  );
  assert.ok(cut >= 6.2 && cut < 6.3);
  assert.match(notices.join(), /follows from the action: reward/);
  const lines = steps.map(({ episode, speed, action }) =>
    JSON.stringify({ episode, speed, action }),
  );
  assert.equal(json("rules", file("log.jsonl", lines.join("\n"))).digest, digest);
  const european = `Log of Monday\r\n\r\n${read(LOG).replaceAll(",", ";").replaceAll(".", ",")}`;
  assert.equal(
    json("rules", file("excel.csv", Buffer.from(`\ufeff${european}`, "utf16le"))).digest,
    digest,
  );
  assert.equal(
    json(`rules ${LOG} --features reward`).stages[0].rules[0].conditions[0][0],
    "reward",
  );
});

test("the first line says whether the rules can play, and the report where a stage applies", () => {
  const firstOf = (line) => whyrl(line).stdout.split("\n")[0];
  const { random, policy, rules, share } = JSON.parse(read("lava/result.json")).play;
  const [zero, one, own] = [random, policy, rules].map(({ meanReturn }) => meanReturn);
  assert.equal(share, (own - zero) / (one - zero));
  assert.match(
    read("lava/report.html"),
    /The rules cannot play as well as the policy[^]*do next[^]*--distill[^]*Only where stage 1 gives left or right/,
  );
  const world = (policyRow) =>
    file(
      "pick.mjs",
      `export default { actions: ["a", "b"], horizon: 20, reset: () => 0, observe: (t) => [t], features: (t) => ({ t }),
        step: (t, action) => ({ next: t + 1, reward: action, status: t === 9 ? "terminated" : "running" }),
        policy: () => ${policyRow} };`,
    );
  const scored = (row, text) =>
    firstOf(`rules --count 30 --env ${world(row)} --rules ${file("given.txt", text)}`);
  assert.match(
    scored("[0, 1]", "if true, then b\notherwise a"),
    /^The rules can play: they earn 10\.00, 100% of the way/,
  );
  assert.match(
    scored("[0, 1]", "if true, then a\notherwise b"),
    /^The rules cannot play: .* no more than random play/,
  );
  assert.match(
    scored("[0.5, 0.5]", "if true, then a\notherwise b"),
    /not clearly better than random play/,
  );
  assert.match(firstOf(`rules ${LOG}`), /^Whether these rules can play is unknown/);
});

test("a counter-example is rounded, but stays on its side of a threshold", () => {
  const log = file(
    "long.csv",
    "x,y,action\n0.50000123,0.123456789,b\n0.1,0.2,b\n0.9,0.7,a\n0.2,1234.5678,a\n",
  );
  const { stdout } = whyrl(
    `rules ${log} --test ${log} --rules ${file("cut.txt", "if x > 0.5, then a\notherwise b")}`,
  );
  assert.match(
    stdout,
    /but b at line 2: x 0\.500001, y 0\.123457\n +otherwise b\n.*\n +but a at line 5: x 0\.2, y 1235\n/,
  );
});

test("a chosen penalty and a rare action's weight are rechecked, and a forged one fails", () => {
  const rows = Array.from({ length: 1000 }, (_, i) => ({
    x: i % 31,
    action: +(i % 31 === 4 && i % 5 < 2),
  }));
  const { stages } = json(`rules ${file("rare.csv", csv(rows, ["x", "action"]))} --out rare`);
  assert.deepEqual([stages[0].rules.length, stages[0].validation.classWeights[0]], [1, 1]);
  for (const mode of ["", " --quick"]) assert.equal(whyrl(`verify rare${mode}`).status, 0);
  forge("rare", (result) => (result.stages[0].validation.lambda /= 2));
  assert.match(whyrl("verify rare --quick").stderr, /the objective is/);
});

test("with a test log all of the first is fitted, and an unseen action is an error", () => {
  const other = file("other.csv", "action,speed\nbrake,9\ncoast,1\nswerve,1\ncoast,\n");
  const { train, test: held, notices } = json(`rules ${LOG} --test ${other} --thresholds labels`);
  assert.deepEqual([train.rows, held.rows, held.accuracy], [500, 4, 0.75]);
  assert.match(notices.join(), /new to the rules, and count as errors: swerve \(1 row\)/);
});

test("the text has each figure, counter-examples by line, and a sweep", () => {
  const edited = file("edited.txt", "IF Speed > 5, THEN Brake\r\notherwise coast\r\n");
  const { stdout } = whyrl(`rules ${LOG} --rules ${edited} --sweep`);
  assert.match(
    stdout,
    /if speed > 5, then brake\n +support \d+, agreement [\d.]+%, disagreement [\d.]+%/,
  );
  const [, line, speed] = /but coast at line (\d+): speed ([\d.]+)/.exec(stdout);
  assert.match(read(LOG).split("\n")[line - 1], new RegExp(`,${speed},coast,`));
  assert.match(stdout, /accuracy +F1 +baseline +ceiling/);
  assert.match(
    stdout,
    /Both lambdas +rules +conditions +fitted +held out\n0.03 +1 +1 +100.0% +100.0%/,
  );
});

test("other forms of the action and of what followed it are left out, also inside arrays", () => {
  const lines = steps.map(({ coin, speed }) =>
    JSON.stringify({
      obs: [speed],
      action: coin,
      action_name: `a${coin}`,
      obs_next: [coin],
      rew: coin,
    }),
  );
  const { notices, test: held } = json(
    "rules --complexity 2",
    file("leaky.jsonl", lines.join("\n")),
  );
  assert.match(notices.join(), /action_name, obs_next\[0\], rew\./);
  assert.ok(held.accuracy < 0.7);
});

test("a log in another encoding is read, and a column with a comma in its name is ignored", () => {
  const text = 'caf\xe9,"cost, \x80",action\nyes,1,stop\nno,0,go\n';
  const log = file("latin.csv", Buffer.from(text, "latin1"));
  assert.deepEqual(json(`rules ${log} --encoding cp1252 --ignore`, "cost, €").features, ["café"]);
});

test("an empty result says why, beside the baseline", () => {
  const { stdout } = whyrl(`rules ${LOG} --lambda0 0.9`);
  assert.match(stdout, /if false, then brake[^]*baseline[^]*No rule: /);
});

const GUARD = file("guard.txt", "if forward == lava, never forward\n");

test("a guardrail saves the reckless agent, and its interventions are logged", () => {
  const result = json(
    `evaluate --count 300 --guard ${GUARD} --out guarded --policy`,
    shipped("lava-reckless"),
  );
  assert.ok(result.before.failures.lava > 0 && result.failures.lava === undefined);
  assert.equal(read("guarded/interventions.jsonl").trim().split("\n").length, result.interventions);
});

test("the half-trained agent still steps into lava, and the guardrail stops it", () => {
  const policy = policyOf(readModel(readFileSync(shipped("lava-half-trained"))), lava);
  const trial = finish(
    playGuarded(lava, policy, parseGuardrails(read(GUARD), lava), {
      seed: 0,
      first: 1170,
      count: 1,
    }),
  );
  assert.deepEqual([trial.before[0].failure, trial.after[0].failure === "lava"], ["lava", false]);
});

test("the shipped models stay under 4 MB", () => {
  const models = dirname(shipped("any"));
  assert.ok(sum(readdirSync(models).map((name) => statSync(join(models, name)).size)) < 4e6);
});

test("a model that was trained under guardrails keeps them", () => {
  const { last } = json(
    `train rainbow --encoder compact --steps 2200 --without noisy,double --guard ${GUARD} --out safe`,
  );
  assert.ok(last.failures.lava === undefined && last.interventions > 0 && last.overruled === 0);
  const clash = file("clash.txt", `if left == wall, then forward\n${read(GUARD)}`);
  assert.match(
    whyrl(`train rainbow --encoder compact --steps 1000 --guard ${clash}`).stdout,
    /At \d+ steps? a guardrail would have left no action/,
  );
  assert.equal(
    json("evaluate --count 200 --policy safe/policy.safetensors").failures.lava,
    undefined,
  );
});

test("real actions in a log: the errors lead, the files score alike, and the folder verifies", () => {
  const rows = steps.map(({ episode, speed, coin }, i) => ({
    episode,
    obs: `"[${speed}, ${i % 7}]"`,
    secret: `name${coin}`,
    action: `[${Math.min(1, 0.2 * speed - 0.5).toFixed(3)} ${i % 7 > 3 ? "-1." : "1."}]`,
  }));
  const log = file("lists.csv", csv(rows, ["episode", "obs", "secret", "action"]));
  const { stdout } = whyrl(`rules ${log} --ignore secret --budget 1e7 --sweep --out lists`);
  assert.match(
    stdout,
    /^action\[0]: with \d rules over 3 ranges, the RMS error on held-out rows is 0\.1/m,
  );
  assert.match(stdout, /^action\[1]: with 1 rule, the choice is right in 100\.0%/m);
  assert.match(read("lists/report.html"), /Error against size/);
  assert.match(read("lists/inputs/1/lists.csv"), /^episode,obs,action\n/);
  const figuresOf = ({ dimensions }) => dimensions.map(({ test: held, ranges }) => [held, ranges]);
  const stored = figuresOf(JSON.parse(read("lists/result.json")));
  for (const name of ["rules.txt", "rules.json"])
    assert.deepEqual(figuresOf(json(`rules ${log} --ignore secret --rules lists/${name}`)), stored);
  assert.match(
    json("verify --quick lists").checked.join(),
    /action\[0], stage 2, in exact fractions/,
  );

  const forged = read("lists/result.json").replace('"error":0.', '"error":0.0');
  const manifest = readManifest(join(folder, "lists"));
  manifest.results.find(({ name }) => name === "result.json").sha256 = digestOf(forged);
  file("lists/manifest.json", manifestAsText(manifest));
  file("lists/result.json", forged);
  assert.match(whyrl("verify --quick lists").stderr, /result\.json: .*error/);
});

const BAD = [
  [`rules ${LOG} --target speed --stages 1`, /--stages needs one discrete action/],
  [`rules ${LOG} --target move`, /log.csv: there is no column move; it has episode, speed/],
  [`rules ${file("bare.csv", "a,b\n1,2\n")}`, /bare.csv: name the column of actions with --target/],
  [`rules ${file("gap.csv", "a,action\n1,x\n2,\n")}`, /gap.csv: line 3 has no action/],
  [`rules ${LOG} --test gap.csv`, /gap.csv: there is no column speed/],
  [`rules ${LOG} --env lava`, /--env cannot go with a table/],
  [`rules ${LOG} --rules ${GUARD} --form cnf`, /--form cannot go with --rules/],
  ["rules --target action", /--target needs a table/],
  [`rules ${LOG} --complexity 5 --lambda0 0.1`, /cannot be used with/],
  [`rules ${LOG} --stages swerve`, /--stages: swerve is not one of the actions/],
  [`rules ${LOG} --rules ${GUARD}`, /guard.txt: line 1: forward is not one of the features/],
  [`evaluate --guard ${GUARD}`, /guard.txt: line 1: forward is not one of the features/],
  [
    `rules ${LOG} --rules ${file("slip.txt", "if speed > 6, then brake.\notherwise coast")}`,
    /slip.txt: line 1: brake\. is not one of the actions; write brake,/,
  ],
  ["train rainbow --without colour", /Expected some of double, duelling/],
];
for (const [line, message] of BAD)
  test(`bad input: ${line}`, () => assertBadInput(whyrl(line), message));
