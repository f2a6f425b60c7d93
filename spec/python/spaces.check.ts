/** The bridge's action spaces, masks, nested observations, arguments and frames. */
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import { parseChecksummed, saveChecksummed } from "../../app/runs/checksummed.ts";
import { newRun } from "../../app/run.ts";
import { gymWorld } from "../../dist/app/gym/world.js";
import { range, sum } from "../../lib/numbers.ts";
import { uniformPolicy } from "../../lib/policies.ts";
import { Random } from "../../lib/random.ts";
import { act, play, statesOf } from "../../lib/rollout.ts";
import { folder, json } from "../support/cli.ts";
import { forge } from "../support/forge.ts";
import { assert, assertClose, test } from "../support/harness.ts";

for (const name of ["envs.py", "spaces.py"])
  copyFileSync(new URL(name, import.meta.url), join(folder, name));
process.chdir(folder);

const randomPlay = ({ environment }, count = 8) =>
  play(
    environment,
    uniformPolicy(environment),
    range(count).map((i) => new Random(i)),
  );

test("actions arrive with their space's dtype, shape and start", () => {
  for (const [name, [action, seen]] of Object.entries({
    Square: [
      [0.1, 2, -1, 3.5],
      [Math.fround(0.1), 2, -1, 3.5],
    ],
    Scalar: [[0.1], [0.1]],
    Whole: [
      [-2.7, 0.6],
      [-3, 1],
    ],
    Heads: [
      [1, 0],
      [6, -1],
    ],
    Switches: [
      [1, 0, 1],
      [1, 0, 1],
    ],
  })) {
    const { environment } = gymWorld(`gym:spaces:${name}-v0`);
    const { next } = act(environment, environment.reset(new Random(0)), action);
    assert.deepEqual(next.observation, seen, name);
  }
});

test("a bad action never reaches Python, and the world goes on", () => {
  const { environment } = gymWorld("gym:Pendulum-v1");
  const start = environment.reset(new Random(0));
  for (const [action, message] of [
    [[NaN], /a list of 1 finite number, not \[NaN]/],
    [[0, 0], /a list of 1 finite number, not \[0, 0]/],
    [[2.5], /"torque" is 2.5, outside -2 to 2/],
  ])
    assert.throws(() => environment.prefetch([start, start], [[1], action]), message);
  assert.equal(act(environment, start, [1]).status, "running");
});

test("spaces that cannot be served get one line", () => {
  for (const [name, message] of Object.entries({
    Free: /its actions are unbounded/,
    Stuck: /"action_1" goes from 0 to 0/,
    Pair: /Tuple actions are not supported/,
    Worded: /Text observations are not supported/,
    Ragged: /an observation has 2 numbers, but its space has 1/,
  }))
    assert.throws(() => gymWorld(`gym:spaces:${name}-v0`), message);
});

test("Hopper takes its arguments, and its reward's terms add up", () => {
  const world = gymWorld("gym:Hopper-v5,healthy_reward=-5,max_episode_steps=10");
  const [episode] = randomPlay(world, 1);
  assert.deepEqual([episode.length, episode[9].status], [10, "truncated"]);
  for (const { state, action, next, reward } of episode) {
    const terms = world.terms(state, action, next);
    assert.deepEqual(Object.keys(terms), ["reward_forward", "reward_ctrl", "reward_survive"]);
    assertClose([terms.reward_survive, sum(Object.values(terms))], [-5, reward], 1e-6);
  }
});

test("a mask from action_masks() holds, and the key tells masks apart", () => {
  const world = gymWorld("gym:spaces:Fenced-v0");
  const steps = randomPlay(world).flat();
  const running = steps.filter(({ status }) => status === "running");
  for (const { action, next } of running)
    assert.deepEqual(world.environment.actionMask(next), [true, action === 0]);
  const distinct = (nameOf) => new Set(running.map(nameOf)).size;
  assert.equal(
    distinct(({ next }) => world.key(next)),
    distinct(({ next, action }) => `${next.observation[0]} ${action}`),
  );
  const { next } = running.find(({ action }) => action === 1);
  assert.throws(() => world.environment.step(next, 1), /the action mask forbids "action_1"/);
});

test("a mask that random play does not meet names both remedies, and each works", () => {
  const highest = (more) => {
    const { environment } = gymWorld(`gym:spaces:Late-v0${more}`);
    const [steps] = play(environment, (states) => states.map(() => [0, 1]), [new Random(0)]);
    return Math.max(...steps.map(({ next }) => next.observation[0]));
  };
  assert.throws(() => highest(""), /gym:spaces:Late-v0: .*action_mask=true.*action_mask=false/);
  assert.deepEqual([highest(",action_mask=true"), highest(",action_mask=false")], [25, 30]);
});

test("a run that 0.1.0 began resumes and verifies without masks, and a new one with them", () => {
  const train = (more, out) => json(`train ppo --env gym:Taxi-v3${more} --steps 1 --out ${out}`);
  const [masked, unmasked] = [train("", "masked"), train(",action_mask=false", "unmasked")];
  assert.notDeepEqual(masked.evaluation, unmasked.evaluation);
  assert.deepEqual(train(" --resume", "masked").evaluation, masked.evaluation);
  // This is the checkpoint that 0.1.0 writes: no masks, under the plain name.
  const saved = parseChecksummed(readFileSync("unmasked/checkpoint.safetensors"));
  saved.recipe.world = "gym:Taxi-v3";
  saveChecksummed(newRun(), "old/checkpoint.safetensors", saved);
  assert.deepEqual(train(" --resume", "old").evaluation, unmasked.evaluation);
  json("verify old --env gym:Taxi-v3");
  forge("old", () => {}, { whyrl: "0.1.0", ignoresMasks: undefined });
  json("verify old --env gym:Taxi-v3");
});

test("Taxi's mask holds, unless it is turned off", () => {
  const isFined = (source) =>
    randomPlay(gymWorld(source), 2).some((steps) => steps.some(({ reward }) => reward === -10));
  assert.deepEqual(
    [isFined("gym:Taxi-v3"), isFined("gym:Taxi-v3,action_mask=false")],
    [false, true],
  );
});

test("a nested observation is flat in its space's order, under its keys", () => {
  const { environment, features, encoders } = gymWorld("gym:spaces:Nested-v0");
  const start = environment.reset(new Random(0));
  assert.deepEqual(start.observation.slice(1), [5, 6, 3, 1, 0]);
  assert.equal(
    Object.keys(features.of(start)).join(" "),
    "robot_speed robot_joints_0 robot_joints_1 goal_0 goal_1_0 goal_1_1",
  );
  assert.deepEqual(
    encoders.observation.parts.map(({ name, shape }) => `${name} ${shape.join("x")}`),
    ["robot_speed 1", "robot_joints 1x2", "goal_0 1", "goal_1 2"],
  );
});

test("arguments may hold inf and JSON's words, at any depth", () => {
  gymWorld('gym:spaces:Arguments-v0,f=inf,g={"k":false,"m":[-Infinity,null]},word=infinite');
});

test("frames show the states that were asked for, in any order, or are absent", () => {
  const world = gymWorld("gym:spaces:Painted-v0");
  const states = randomPlay(world, 2).flatMap(statesOf);
  states.push(...states.slice(0, 4).reverse());
  world.render(states).forEach((url, i) => {
    const png = Buffer.from(url.replace("data:image/png;base64,", ""), "base64");
    assert.deepEqual([png.readUInt32BE(16), png.readUInt32BE(20)], [300, 200]);
    const pixels = inflateSync(png.subarray(41, -16));
    assert.deepEqual([...pixels.subarray(-3)], [100 + states[i].observation[0], 1, 2]);
  });
  assert.deepEqual(gymWorld("gym:spaces:Painted-v0,fails=true").render([states[0]]), [undefined]);
  assert.equal(gymWorld("gym:envs:Walk-v0").render, undefined);
});
