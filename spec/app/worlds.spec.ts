import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { assertBadInput, file, folder, json, whyrl } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

mkdirSync(join(folder, "node_modules"));
symlinkSync(process.cwd(), join(folder, "node_modules/whyrl"));

/** A corridor with only the parts that are required, and with `changes` after them. */
const corridor = (name, changes = "", prelude = "") =>
  file(
    `${name}.mjs`,
    `${prelude}
    const move = ({ at, time }, action) => ({ at: at + 2 * action - 1, time: time + 1 });
    const stepTo = (next) => ({ next, reward: next.at, status: next.time < 6 ? "running" : "truncated" });
    export default {
      actions: ["back", "on"], horizon: 6, observe: ({ at }) => at,
      reset: (random) => ({ at: random.integer(3), time: 0 }),
      step: (state, action) => stepTo(move(state, action)),
      ${changes}
    };`,
  );

test("defaults stand in for all that is optional", () => {
  const line = `explain --env ${corridor("bare", "", "await null;")} --count 40 --weights diversity=0 --method dac`;
  const found = json(`${line} --threads 1 --out bare`);
  assert.equal(found.explanations.length, 40);
  const again = json(
    "explain --env bare.mjs --episodes bare/episodes.jsonl --bounds bare/bounds.json --weights diversity=0 --method dac --threads 1",
  );
  assert.deepEqual(again.explanations, found.explanations);
  assertBadInput(
    whyrl("rules --env bare.mjs"),
    /no policy comes with bare; give one with --policy/,
  );
  const { meanReturn, successRate } = json(
    `evaluate --count 300 --env ${corridor("onward", "policy: () => 1")}`,
  );
  assert.ok(Math.abs(meanReturn - 27) < 1 && successRate === null);
});

test("a reward that reads the clock is not remembered by the observation alone", () => {
  const timed = corridor("timed", "reward: (state, action, next) => next.at * next.time");
  for (const { start, original, counterfactual } of json(
    `explain --count 20 --method random --env ${timed}`,
  ).explanations) {
    const [was, would] = [original, counterfactual].map(({ rewards }) => rewards[0] / (start + 1));
    assert.equal(would - was, 2 * (counterfactual.actions[0] - original.actions[0]));
  }
});

test("nor is one that reads a Set, and EPIC is skipped where a reward cannot be asked", () => {
  const changes = `reset: () => ({ at: 0, time: 0, seen: new Set() }), observe: () => 0,
    step: (state, action) => stepTo({ at: 0, time: state.time + 1, seen: new Set([...state.seen, action]) }),
    writeStart: () => 0, readStart: () => ({ at: 0, time: 0, seen: new Set() }),
    policy: () => 0, reward: (state) => state.seen.size`;
  assert.equal(
    json(`explain --count 1 --method exact --env ${corridor("set", changes)}`).explanations.length,
    1,
  );
  const strict = corridor(
    "strict",
    "reward: (state, action, next) => Math.abs(next.at - state.at) === 1 ? next.at : next.no.such",
  );
  assert.match(
    JSON.parse(whyrl(`audit --json --budget 5000 --env ${strict}`).stdout).epic.skipped,
    /only for real steps/,
  );
});

test("an experiment is not resumed in a module that has changed", () => {
  const line = `experiment trade-offs --count 10 --repeats 2 --threads 1 --out edited --env ${corridor("edited")}`;
  json(line);
  corridor("edited", "policy: () => 1");
  assertBadInput(whyrl(`${line} --resume`), /that run has module/);
});

const BROKEN = {
  "states never change": [
    "step(state, action) { Object.assign(state, move(state, action)); return stepTo(state); }",
  ],
  "a reused buffer": [
    "step(state, action) { seen[0] = action; return stepTo({ ...move(state, action), seen }); }",
    "const seen = [0];",
    /a state changed/,
  ],
  "episodes end within the horizon": ["horizon: 5"],
  "the same seed gives the same episode": ["reset: () => ({ at: Math.random(), time: 0 })"],
  "a branch is faithful": [
    "reset: () => ({ at: (steps = 0), time: 0 }), step: (state, action) => stepTo({ ...move(state, action), at: steps++ })",
    "let steps;",
  ],
  "equal keys look alike to models": ['key: () => ""'],
  "a start can be saved and read": [
    "reset: () => ({ at: 0, time: 0, bag: new Set([1]) }), observe: ({ bag }) => bag?.size ?? 0",
  ],
  "states are plain data": ["reset: () => ({ at: 0, time: 0, tell() {} })"],
};

Object.entries(BROKEN).forEach(([promise, [changes, prelude, message]], i) => {
  test(`a world that breaks a promise explains nothing: ${promise}`, () => {
    const name = corridor(`broken-${i}`, changes, prelude);
    const inspected = whyrl(`inspect ${name} --json`);
    const last = JSON.parse(inspected.stdout).world.checks.at(-1);
    if (message) assert.match(last.fault, message);
    else assert.equal(last.promise, promise);
    const { status, stdout, stderr } = whyrl(`explain --env ${name}`);
    assert.deepEqual(
      [inspected.status, status, stdout, stderr],
      [1, 1, "", `whyrl: ${name}: ${last.fault}\n`],
    );
  });
});

for (const [name, fault] of Object.entries({
  "mutates-late": /state changed|changed a state/,
  "random-late": /another episode|step gave two answers/,
  "random-reward": /reward gave two answers/,
})) {
  test(`a world that is broken out of random play's sight proves nothing: ${name}`, () => {
    const world = file(`${name}.mjs`, readFileSync(`spec/fixtures/worlds/${name}.mjs`));
    const { status, stdout, stderr } = whyrl(`explain --method exact --out proof --env ${world}`);
    assert.deepEqual([status, stdout, existsSync(join(folder, "proof"))], [1, "", false]);
    assert.match(stderr, fault);
    assert.equal(whyrl(`inspect ${world}`).status, 1);
  });
}

test("a fault that only the real work meets ends every command, in any thread", () => {
  const rare = corridor(
    "rare",
    `policy: () => [0.5, 0.5], reset: (random) => ({ at: random.integer(50) === 8 ? 100 : 0, time: 0 }),
    step: (state, action) => ({ ...stepTo(move(state, action)), ...(state.at > 50 && { reward: Math.random() }) }),
    valueRange: () => [0, 1]`,
  );
  assert.equal(whyrl(`inspect ${rare}`).status, 0);
  for (const line of [
    "explain --method exact --count 200",
    "evaluate --count 2000 --threads 2",
    "rules",
    "audit",
    "train ppo --steps 5000",
  ]) {
    const { status, stdout, stderr } = whyrl(`${line} --env ${rare}`);
    assert.deepEqual([status, stdout], [1, ""], line);
    assert.match(stderr, /^whyrl: rare.mjs: step gave two answers/, line);
  }
});

test("our own worlds pass", () => {
  for (const name of ["emergency", "lava", "cartpole"])
    assert.equal(json(`inspect ${name}`).world.checks.length, 7);
});

test("a fault in a module is one line, with its place", () => {
  const refuses = (name, changes, message) =>
    assertBadInput(whyrl(`explain --env ${corridor(name, changes)}`), message);
  refuses(
    "throws",
    "step: (state) => state.no.such",
    /throws\.mjs: step, line 8: TypeError: Cannot read/,
  );
  refuses("syntax", "]", /syntax\.mjs: SyntaxError/);
  refuses("misspelt", "polcy: () => 0", /"polcy" is not a known key/);
  refuses(
    "gymlike",
    "step: (state) => ({ next: state, done: true })",
    /what step returns for "\w+" in the state \{.*\}: "done" is not a known key/,
  );
  refuses("blind", "observe: ({ place }) => [place]", /an observation holds undefined/);
  refuses("unsure", "policy: () => [1, 1]", /policy gave \[1,1\]/);
  assertBadInput(whyrl("explain --env ./absent.mjs"), /absent\.mjs: no such file/);
});

test("a file of episode totals is refused by name", () => {
  const rows = "r,l,t\n18.0,18,0.5\n21.0,21,0.6\n";
  for (const text of [
    `#{"t_start": 1.5, "env_id": "CartPole-v1"}\n${rows}`,
    rows,
    rows.replaceAll(",", ";").replaceAll("\n", "\r\n"),
  ])
    assertBadInput(
      whyrl(`rules ${file("0.monitor.csv", text)}`),
      /totals of episodes.*whyrl python record/,
    );
  assert.equal(whyrl(`rules ${file("moves.csv", "r,l,t,action\n1,0,1,a\n0,1,2,b\n")}`).status, 0);
  assertBadInput(whyrl("rules agent.zip"), /whyrl python export/);
});
