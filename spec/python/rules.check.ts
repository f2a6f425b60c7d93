/** rules.py and guardrails.py do what whyrl does, on any row and in the real Gymnasium. */
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { guardrailFiles, rulesAsFiles } from "../../dist/app/export/files.js";
import { python } from "../../dist/app/gym/python.js";
import { gymWorld } from "../../dist/app/gym/world.js";
import { cartPole, defineWorld } from "../../dist/env/index.js";
import { episodeOf } from "../../dist/eval/returns.js";
import { spaceOf } from "../../dist/lib/actions.js";
import { argmax, mean, range } from "../../dist/lib/numbers.js";
import { greedy, uniformPolicy } from "../../dist/lib/policies.js";
import { Random } from "../../dist/lib/random.js";
import { zeros } from "../../dist/lib/tensor.js";
import { writeModel } from "../../dist/nn/index.js";
import * as whyrl from "../../dist/rules/index.js";
import { printClause, printLabel } from "../../dist/rules/print.js";
import { file, folder, spawned } from "../support/cli.ts";
import { assert, assertClose, fc, test } from "../support/harness.ts";
import { rulesAndRows } from "../support/rules.ts";

const { applyGuardrails, parseGuardrails, parseRules, predict, printRules, rulePolicy } = whyrl;

for (const name of ["envs.py", "spaces.py", "exported.py"])
  copyFileSync(new URL(name, import.meta.url), join(folder, name));
process.chdir(folder);

/** Runs the cases in one Python, and compares each with what it `expected`. */
function assertAgree(cases) {
  const options = { input: JSON.stringify(cases), maxBuffer: 1e8 };
  const found = JSON.parse(execFileSync(python(), ["-Wignore", "exported.py"], options).toString());
  cases.forEach(
    ({ expected, source }, i) => expected && assert.deepEqual(found[i], expected, source),
  );
  return found;
}

const samples = fc.sample(rulesAndRows, { seed: 2, numRuns: 200 });
const sourceOf = (rules, world) => rulesAsFiles(rules, world)["rules.py"];

function deciding(rules, rows) {
  const toFloat32 = (cell) => (typeof cell === "number" ? Math.fround(cell) : cell);
  const narrow = rows
    .map((row) => Object.entries(row).map(([name, cell]) => [name, toFloat32(cell)]))
    .filter((cells) => cells.every(([, cell]) => Math.abs(cell) !== Infinity))
    .map(Object.fromEntries);
  const answer = (row) =>
    rules.dimensions?.map((one) => predict(one, row).action) ?? predict(rules, row).action;
  const source = sourceOf(parseRules(printRules(rules)));
  return { job: "decide", source, rows, narrow, expected: [...rows, ...narrow].map(answer) };
}

test("decide answers as predict does: at a threshold, under any names, and in float32", () => {
  const lists = range(20).map((i) => samples.slice(3 * i, 3 * i + 3));
  const chain = range(150).map((i) => {
    const rest = range(150 - i).map((k) => i + k + 1);
    return { form: "dnf", clauses: [[["x", ">", i]]], positive: rest, negative: [i] };
  });
  assertAgree([
    ...samples.map(({ rules, rows }) => deciding(rules, rows)),
    ...lists.map((three) =>
      deciding(
        { actions: three[0].names, stages: [], dimensions: three.map(({ rules }) => rules) },
        three.flatMap(({ rows }) => rows),
      ),
    ),
    deciding({ actions: range(151), stages: chain }, [{ x: 0 }, { x: 70 }, { x: 149 }, { x: 150 }]),
    deciding(
      parseRules('if a == "true" and b != 1, then x\nif a + 1 > 0, then x\notherwise y'),
      [true, false, "true", 1, null].flatMap((a) => [true, 1, null].map((b) => ({ a, b }))),
    ),
  ]);
});

/** A world whose state is a row and a mask. */
const worldOf = (names, environment) => ({
  name: '"""\n# coding: rot13',
  encoders: {},
  environment: { ...environment, actionMask: ([, mask]) => mask },
  features: {
    kinds: Object.fromEntries(names.map((name, i) => [name, i > 0 ? "number" : []])),
    of: ([row]) => row,
  },
});

function maskOf(random, size) {
  const open = random.integer(size);
  return range(size).map((i) => i === open || random.integer(2) === 0);
}

test("under a mask, act and action_mask answer as rulePolicy and applyGuardrails do", () => {
  const random = new Random(0);
  const cases = samples.slice(0, 80).flatMap(({ rules, rows, names }) => {
    const actions = [...rules.actions.map(String), "one that the rules lack"];
    const world = worldOf(names, { actions });
    const states = rows.map((row) => [row, maskOf(random, actions.length)]);
    const lines = rules.stages.flatMap(({ form, clauses, positive }) =>
      clauses
        .filter((clause) => clause.every(([name, , value]) => name !== names[0] || value === null))
        .map(
          (clause) =>
            `${printClause(form, clause)}, ${random.pick(["then", "never"])} ${printLabel(String(positive[0]))}`,
        ),
    );
    const guardrails = lines.length > 0 ? parseGuardrails(lines.join("\n"), world) : [];
    return [
      {
        job: "act",
        source: sourceOf(rules, world),
        states,
        expected: rulePolicy(rules, world)(states).map(argmax),
      },
      {
        job: "mask",
        source: guardrailFiles(guardrails, world)["guardrails.py"],
        states,
        expected: states.map((state) => applyGuardrails(guardrails, world, state).allowed),
      },
    ];
  });
  const heads = samples.filter(({ rules }) => rules.actions.length > 2).slice(0, 2);
  const options = heads.map(({ rules }) => rules.actions.map(String));
  const { environment } = defineWorld({
    actions: { heads: options },
    horizon: 1,
    reset: () => 0,
    step: () => ({ next: 0, reward: 0, status: "terminated" }),
    observe: () => [0],
  });
  const world = worldOf([], environment);
  const rules = {
    actions: environment.actions,
    stages: [],
    dimensions: heads.map((one) => one.rules),
  };
  const states = heads
    .flatMap(({ rows }) => rows)
    .map((row) => [row, options.flatMap(({ length }) => maskOf(random, length))]);
  const expected = rulePolicy(rules, world)(states).map(({ mode }) => mode);
  assertAgree([...cases, { job: "act", source: sourceOf(rules, world), states, expected }]);
});

const STEPS = 30;
const named = (id) => `gym:${id},max_episode_steps=${STEPS}`;
const each = (count, text) =>
  range(count)
    .map((i) => `for action_${i}\n${text}`)
    .join("\n");
const BALANCE = "if angle + 0.5 * spin > 0.02, then push right\notherwise push left";

const PLAYED = {
  "CartPole-v1": BALANCE,
  "Pendulum-v1": "for torque\nif sin + spin / 3 > 0, then -7\notherwise 0.1",
  "Taxi-v3": [
    "if passenger != taxi and row > column, then pick up or north\notherwise south or east",
    "if true, then pick up\notherwise north\nif abs(row - 2) < 2, then east\notherwise south",
  ].join("\n"),
  "envs:Shifted-v0": "if abs(obs_0) < 2, then action_1\notherwise action_0",
  "spaces:Fenced-v0": "always action_1",
  "spaces:Nested-v0": "if robot_speed > goal_0 - 3, then action_1\notherwise action_0",
  "spaces:Square-v0": each(4, "if obs_0 > obs_3 - 0.05, then 2.5\notherwise 0.1"),
  "spaces:Whole-v0": each(2, "if obs_0 > 0, then -1.6\notherwise 2.5"),
  "spaces:Heads-v0": each(2, "if obs_0 > 5, then 0\notherwise 1"),
  "spaces:Scalar-v0": each(1, "always 0.1"),
};

test("act plays whyrl's own episodes in Gymnasium", () => {
  const cases = Object.entries(PLAYED).map(([id, text]) => {
    const world = gymWorld(named(id));
    const { actions, space } = world.environment;
    const dimensions = space && (spaceOf(world.environment).heads ?? actions.map(() => "number"));
    const rules = parseRules(text, { actions, dimensions, kinds: world.features.kinds });
    const episodes = range(5).map((i) => episodeOf(world, greedy(rulePolicy(rules, world)), i, 0));
    const isFlat = !id.includes("Nested");
    return {
      job: "play",
      source: sourceOf(rules, world),
      id,
      steps: STEPS,
      is_flat: isFlat,
      seeds: episodes.map(([{ state }]) => state.seed),
      expected: episodes
        .flat()
        .map(({ reward, next }) => [reward, isFlat ? [...next.observation] : []]),
    };
  });
  // whyrl's own CartPole observes what Gymnasium's does.
  assertAgree([...cases, { ...cases[0], source: sourceOf(parseRules(BALANCE), cartPole) }]);
});

const GUARDED = {
  "CartPole-v1": "if angle + 0.5*spin > 0.02, never push left\nif abs(spin) > 0.2, then push left",
  "Taxi-v3": "if row >= column, never south\nif passenger != taxi, then south or drop off",
  "envs:Shifted-v0": "if obs_0 < -1, never action_0",
  "spaces:Fenced-v0": "if obs_0 < 1, then action_1",
};

/** A model with no preference, whose greedy play takes the first allowed action. */
function indifferentIn({ name, encoders, environment }) {
  const [input, size] = [encoders.observation.shape, environment.actions.length];
  const network = [{ type: "linear", weight: zeros([size, input[0]]), bias: zeros([size]) }];
  const model = { world: name, encoder: "observation", input, output: "logits", network };
  return file("indifferent.safetensors", writeModel(model));
}

test("the wrapper earns what `evaluate --guard` reports, and lets no forbidden action by", () => {
  const cases = Object.entries(GUARDED).map(([id, text], i) => {
    const world = gymWorld(named(id));
    const given = `--policy ${indifferentIn(world)} --guard ${file("guard.txt", text)}`;
    const line = `evaluate --env ${named(id)} ${given} --greedy --count 8 --out guarded-${i}`;
    const { stdout, stderr, status } = spawned(`${line} --json`);
    assert.equal(status, 0, stderr);
    const result = JSON.parse(stdout);
    assert.ok(result.interventions > 0, id);
    const startOf = (i) => episodeOf(world, uniformPolicy(world.environment), i, result.seed)[0];
    const source = readFileSync(`guarded-${i}/guardrails.py`, "utf8");
    const seeds = range(8).map((i) => startOf(i).state.seed);
    return {
      job: "guard",
      source,
      id,
      steps: STEPS,
      seeds,
      asks: false,
      earned: result.meanReturn,
    };
  });
  // Where Python cannot read the features, the wrapper is given them.
  const unread = { ...cartPole, encoders: {} };
  const files = guardrailFiles(parseGuardrails(GUARDED["CartPole-v1"], unread), unread);
  cases.push({ ...cases[0], source: files["guardrails.py"], asks: true });
  assertClose(
    assertAgree(cases).map(mean),
    cases.map(({ earned }) => earned),
    1e-9,
  );
});
