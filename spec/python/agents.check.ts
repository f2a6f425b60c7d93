/** Each kind of Stable-Baselines3 agent does in whyrl what it does in its own library. */
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gymWorld } from "../../app/gym/world.ts";
import { loadModel } from "../../app/load/model-files.ts";
import { newRun } from "../../app/run.ts";
import { episodeOf } from "../../eval/returns.ts";
import { box, multiDiscrete } from "../../lib/actions.ts";
import { mean, range, sum } from "../../lib/numbers.ts";
import { uniformPolicy } from "../../lib/policies.ts";
import { Random } from "../../lib/random.ts";
import { onnxPolicy } from "../../nn/onnx/index.ts";
import { folder, json, spawned, whyrl } from "../support/cli.ts";
import { assert, assertClose, note, test } from "../support/harness.ts";

// The library plays the seeds that `evaluate` does.
const cart = gymWorld("gym:CartPole-v1");
const seeds = range(3).map(
  (i) => cart.writeStart(episodeOf(cart, uniformPolicy(cart.environment), i, 0)[0].state).seed,
);
for (const name of ["probes.py", "reward_nets.py", "make_agents.py"])
  copyFileSync(new URL(name, import.meta.url), join(folder, name));
const made = spawned(`python run make_agents.py ${seeds.join(" ")}`);
assert.equal(made.status, 0, made.stderr);
const text = (name) => readFileSync(join(folder, name), "utf8");
const jsonLines = (name) =>
  text(name)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const { facts, refusals } = JSON.parse(text("made.json"));
const load = (name) => loadModel(newRun(), join(folder, `${name}.onnx`));

for (const [name, { env, returns }] of Object.entries(facts)) {
  test(`${name}: it exports to 1e-4, and earns the library's return`, () => {
    const found = json(`evaluate --env gym:${env} --policy ${name}.onnx --greedy --count 3`);
    const { largestGap } = found.models.policy.parity;
    if (!env.includes("Probe"))
      note(
        `${name}: gap ${largestGap.toExponential(1)}, return ${found.meanReturn} against ${mean(returns)}`,
      );
    assert.ok(largestGap <= 1e-4, `they differ by ${largestGap}`);
    assertClose(found.meanReturn / mean(returns), 1, 1e-4);
  });
}

/** A model's distribution in one raw observation. */
function distributionIn(name, state) {
  const { bounds, heads } = JSON.parse(text(`${name}.recorded.json`));
  const actions = ["a", "b", "c"];
  const space = bounds
    ? box(actions, bounds.low, bounds.high)
    : multiDiscrete(
        actions,
        heads.map((count) => range(count).map(String)),
      );
  const encoders = { raw: { shape: [3], write: (numbers, out) => out.set(numbers) } };
  const { model } = load(name);
  const world = { name: model.world, encoders, environment: { actions, space } };
  return onnxPolicy(model, world)([state])[0];
}

for (const [name, fact] of Object.entries(facts).filter(([, { state }]) => state)) {
  test(`${name}: its draws are distributed as the library's`, () => {
    const [{ sample }, random] = [distributionIn(name, fact.state), new Random(0)];
    const ours = fact.draws.map(() => sample(random));
    const shareBelow = (draws, i, cut) => mean(draws.map((action) => Number(action[i] < cut)));
    // Kolmogorov and Smirnov's test at a level of 1e-4, with cuts beside some of the draws.
    for (const action of fact.draws.slice(0, 20))
      action.forEach((x, i) => {
        for (const cut of [x - 1e-4, x + 1e-4])
          assertClose(shareBelow(ours, i, cut), shareBelow(fact.draws, i, cut), 0.05);
      });
  });
}

test("SAC's log-probability is the library's, less the logarithm of the stretch to the bounds", () => {
  const { state, actions, logs } = facts.sac;
  const stretch = sum([2, 0.25, 0.25].map(Math.log));
  const found = actions.map(distributionIn("sac", state).logProbability);
  assertClose(
    found,
    logs.map((log) => log - stretch),
    1e-3,
  );
});

test("SAC's bare actor fails parity until its actions are stretched, and then plays as ours", () => {
  const line = "evaluate --env gym:Pendulum-v1 --count 3 --policy actor.onnx";
  assert.match(whyrl(line).stderr, /parity .* fails.*#output=scaledAction/);
  const { meanReturn } = json(`${line}#output=scaledAction`);
  assertClose(meanReturn / mean(facts["sac-pendulum"].returns), 1, 1e-4);
});

test("an agent keeps to a mask, in whyrl as in `record`", () => {
  const env = "gym:probes:Probe-v0,does=discrete,masked=true";
  const { meanReturn } = json(`evaluate --env ${env} --policy masked.onnx --greedy --count 1`);
  assertClose(meanReturn, sum(jsonLines("masked.jsonl").map(({ reward }) => reward)), 1e-6);
  assert.equal(jsonLines("drawn.jsonl").length, 40);
});

test("a log names each dimension, key and frame", () => {
  const header = (name) => text(`${name}.csv`).split("\n")[0];
  assert.match(header("sac-pendulum"), /^episode,cos,sin,spin,action,reward,/);
  assert.match(header("ppo-hopper"), /,foot_spin,action.thigh,action.leg,action.foot,reward,/);
  assert.match(header("heads"), /,action.0,action.1,action.2,reward,/);
  assert.match(
    header("dict-normalised-then-stacked"),
    /^episode,speed_lag_2,speed_lag_1,speed,grid_0_lag_2,grid_1_lag_2,grid_2_lag_2,grid_0_lag_1,/,
  );
});

for (const name of ["sac-pendulum", "ppo-hopper"]) {
  test(`${name}: rules beat the mean action, from the policy and from its log`, () => {
    const played = json(`rules --policy ${name}.onnx --count 10 --budget 2e7`);
    const logged = json(`rules ${name}.csv --budget 2e7`);
    assert.ok(Number.isFinite(played.play.rules.meanReturn));
    assert.equal(logged.dimensions.length, played.dimensions.length);
    for (const { test: held } of played.dimensions) assert.ok(held.error < held.baselineError);
    for (const { train } of logged.dimensions) assert.ok(train.error < train.baselineError);
  });
}

test("rewards take a Dict, and an action as real numbers, as indices or one-hot", () => {
  for (const name of ["real", "indices", "one-hot", "imitation"])
    assert.ok(load(name).parity.largestGap <= 1e-4, name);
});

test("what cannot be reproduced is refused by name", () => {
  for (const [name, message] of Object.entries({
    unsaid: /does not show whether.*--vec-normalize none/,
    unstacked: /for VecFrameStack, add ,frame_stack=3 to --env/,
    bounds: /trained on the actions Box\(-2.0, 2.0/,
    zeros: /all zeros cannot be told from VecFrameStack's padding/,
    indices: /frame_stack needs a Box or a Dict of them/,
    shifted: /ignores the start of Discrete\(5, start=1\)/,
  }))
    assert.match(refusals[name], message);
});

for (const name of ["sac-pendulum", "ppo-hopper"]) {
  test(`${name}: explain and audit run on it`, () => {
    const policy = `--policy ${name}.onnx`;
    const { explanations } = json(`explain ${policy} --count 1`);
    const [{ original, counterfactual }] = explanations;
    assert.notDeepEqual(counterfactual.actions, original.actions);
    const { stdout, stderr } = whyrl(`audit ${policy} --budget 5000 --json`);
    assert.match(stdout, /"verdict":"(undecided|no-hack-found|hackable)"/, stderr);
  });

  test(`${name}: its recorded episodes replay`, () => {
    const line = `explain --policy ${name}.onnx --episodes ${name}.jsonl --method random`;
    assert.equal(json(line).explanations.length, 1);
  });
}

test("an audit searches around an exported agent", () => {
  for (const [name, env] of [
    ["sac-pendulum", "Pendulum-v1"],
    ["ppo-hopper", "Hopper-v5"],
  ]) {
    const line = `--env gym:${env},max_episode_steps=30 --policy ${name}.onnx --budget 5000`;
    const { effort, exploit, random } = JSON.parse(whyrl(`audit --json ${line}`).stdout);
    assert.match(effort.optimisers.join(), /around the given policy/);
    assert.ok(exploit.value > random.value);
  }
});
