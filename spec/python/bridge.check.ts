/** The bridge against the real Gymnasium. */
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { MOVES, serve } from "../../dist/app/gym/protocol.js";
import { python } from "../../dist/app/gym/python.js";
import { gymWorld } from "../../dist/app/gym/world.js";
import { spaceOf } from "../../lib/actions.ts";
import { finish } from "../../lib/contracts.ts";
import { range } from "../../lib/numbers.ts";
import { uniformPolicy } from "../../lib/policies.ts";
import { Random } from "../../lib/random.ts";
import { act, play, playMany, replay } from "../../lib/rollout.ts";
import { assertBadInput, file, folder, json, spawned } from "../support/cli.ts";
import { assert, assertClose, test } from "../support/harness.ts";

copyFileSync(new URL("envs.py", import.meta.url), join(folder, "envs.py"));
process.chdir(folder);

const inGymnasium = (cases) =>
  JSON.parse(
    execFileSync(python(), [fileURLToPath(new URL("replay.py", import.meta.url))], {
      input: JSON.stringify(cases),
      encoding: "utf8",
      maxBuffer: 1 << 28,
    }),
  );

/** Steps from states that are picked at random among all so far, each with the actions to it. */
function branches({ environment }, count) {
  const random = new Random(1);
  const open = range(3).map(() => ({ state: environment.reset(random), actions: [] }));
  return range(count).map(() => {
    const from = random.uniform() < 0.5 ? open.at(-1) : random.pick(open);
    const { next, action, reward, status } = act(
      environment,
      from.state,
      spaceOf(environment).sample(random),
    );
    const actions = [...from.actions, action];
    if (status === "running") open.push({ state: next, actions });
    return { seed: next.seed, actions, led: [next.observation, reward, status === "terminated"] };
  });
}

function assertFaithful(source, name, options = {}) {
  const steps = branches(gymWorld(source), 200);
  const truth = inGymnasium(steps.map(({ seed, actions }) => [name, options, seed, actions]));
  assert.deepEqual(
    steps.map(({ led }) => led),
    truth.map((played) => played.at(-1)),
  );
}

test("branches of the classic environments are what Gymnasium plays from the seed", () => {
  for (const name of ["CartPole-v1", "Acrobot-v1", "FrozenLake-v1"])
    assertFaithful(`gym:${name}`, name);
  assertFaithful("gym:FrozenLake-v1,branching=replay", "FrozenLake-v1");
  assertFaithful("gym:FrozenLake-v1,is_slippery=false,map_name=8x8", "FrozenLake-v1", {
    is_slippery: false,
    map_name: "8x8",
  });
  assertFaithful("gym:Blackjack-v1,max_episode_steps=20", "Blackjack-v1");
});

test("MuJoCo's state is restored to the last bit, with what Ant reads from the step before", () => {
  for (const name of ["Hopper-v5", "Ant-v5"]) {
    assert.equal(serve(`gym:${name}`).about.branching, "copy");
    assertFaithful(`gym:${name}`, name);
  }
});

const NO_COPY = process.platform === "linux" ? "fork" : "replay";

test("late branches of Box2D, in a search's order, are what Gymnasium plays", () => {
  const [name, options] = ["LunarLander-v3", { gravity: -1 }];
  const source = `gym:${name},gravity=-1`;
  assert.equal(serve(source).about.branching, NO_COPY);
  const { environment } = gymWorld(source);
  const start = environment.reset(new Random(0));
  const taken = Array(130).fill(0);
  const episode = replay(environment, start, taken);
  const [cases, led] = [[], []];
  for (const t of [...range(25).map((i) => 100 + i), 90, 90]) {
    for (const actions of [[1, 2], [1, 3, t % 4], [2]]) {
      const { next, reward } = replay(environment, episode[t].state, actions).at(-1);
      cases.push([name, options, start.seed, [...taken.slice(0, t), ...actions]]);
      led.push([next.observation, reward, false]);
    }
  }
  assert.deepEqual(
    led,
    inGymnasium(cases).map((played) => played.at(-1)),
  );
});

test("each episode of BipedalWalker is that of a new environment", () => {
  const { environment } = gymWorld("gym:BipedalWalker-v3,max_episode_steps=60");
  const episodes = range(12).map(
    (i) => play(environment, uniformPolicy(environment), [new Random(i)])[0],
  );
  const cases = episodes.map((steps) => [
    "BipedalWalker-v3",
    {},
    steps[0].state.seed,
    steps.map(({ action }) => action),
  ]);
  assert.deepEqual(
    episodes.map((steps) => steps.at(-1).next.observation),
    inGymnasium(cases).map((played) => played.at(-1)[0]),
  );
});

test("a state that Python has forgotten, and a copy of one, are sent whole", () => {
  const { environment } = gymWorld("gym:envs:Walk-v0");
  const [{ state, next }] = replay(environment, environment.reset(new Random(0)), [1, 0]).slice(1);
  const span = { count: 26_000, random: new Random(1) };
  const lengths = finish(playMany(environment, uniformPolicy(environment), span, (e) => e.length));
  assert.ok(lengths.reduce((total, length) => total + length + 1) > 2 ** 18);
  for (const from of [state, { ...state }]) assert.deepEqual(environment.step(from, 0).next, next);
});

test("awkward environments branch faithfully, by replay where a copy would not", () => {
  const plain = branches(gymWorld("gym:envs:Walk-v0"), 200);
  const ways = {
    Noisy: "copy",
    Buffer: "copy",
    Shifted: "copy",
    Boxed: "copy",
    Closure: NO_COPY,
    Uncopyable: NO_COPY,
    Global: "replay",
  };
  for (const [name, way] of Object.entries(ways)) {
    assert.equal(serve(`gym:envs:${name}-v0`).about.branching, way, name);
    assert.deepEqual(branches(gymWorld(`gym:envs:${name}-v0`), 200), plain, name);
  }
});

test("an environment that no replay can follow fails its check", () => {
  for (const [name, message] of [
    ["envs:Unseeded-v0", /same seed and actions gave another episode/],
    ["envs:Remembers-v0", /reset must clear/],
    ["FrozenLake-v1,map_name=None", /same seed and actions gave another episode/],
    ["envs:Normalised-v0", /NormalizeObservation does not keep the statistics of training/],
    ["envs:Rescaled-v0", /NormalizeReward does not keep.*leaves the wrapper out/],
    ["envs:Late-v0", /a branch differs from a replay/],
  ]) {
    const { status, stdout, stderr } = spawned(`audit --env gym:${name} --budget 10000`);
    assert.match(stderr, message);
    assert.deepEqual([status, stdout], [1, ""]);
  }
});

test("the ends of episodes are spot-checked as well as their starts", () => {
  const { note, outcomes } = serve("gym:envs:Deep-v0");
  for (const seed of range(200))
    range(12).reduce(
      (from, t) => note(from, [MOVES.act, t % 2], true),
      note(0, [MOVES.start, seed]),
    );
  assert.throws(outcomes, /a branch differs from a replay/);
});

test("what cannot be served gets one line", () => {
  for (const [name, message] of [
    ["envs:Raises-v0", /RuntimeError: the pump is dry \(envs\.py, line \d+\)/],
    ["envs:Infinite-v0", /not a finite number/],
    ["envs:Endless-v0", /envs:Endless-v0,max_episode_steps=200/],
    ["envs:Walk-v0,action_names=a+b+c", /2 different names/],
    ["envs:Mapped-v0", /action_names must be a list/],
    ["envs.py:Bare-v0", /reset must return \(observation, info\)/],
    ["CartPol-v1", /Did you mean: `CartPole`/],
    ["FrozenLake-v1,is_slippery=no", /must be true or false/],
  ])
    assertBadInput(spawned(`inspect gym:${name}`), message);
});

test("serving needs Gymnasium, and not PyTorch", () => {
  const without = (name) => {
    file("sitecustomize.py", `import sys\nsys.modules["${name}"] = None\n`);
    process.env.PYTHONPATH = folder;
    const result = spawned("inspect gym:CartPole-v1");
    delete process.env.PYTHONPATH;
    return result;
  };
  assert.equal(without("torch").status, 0);
  assertBadInput(without("gymnasium"), /gymnasium.*install it, or set WHYRL_PYTHON/);
});

test("other luck on the slippery lake goes each way a third of the time", () => {
  const { environment, withLuck, distance, grid } = gymWorld("gym:FrozenLake-v1");
  const places = grid.placements(environment.reset(new Random(0)));
  const state = places.find(({ observation }) => observation[0] === 9);
  const lucks = range(900).map((i) => withLuck(state, new Random(i)));
  const reached = (lucky) => environment.step({ ...lucky }, 2).next.observation[0];
  const cells = lucks.map(reached);
  const shares = [5, 10, 13].map((cell) => cells.filter((found) => found === cell).length / 900);
  assertClose(shares, [1 / 3, 1 / 3, 1 / 3], 0.05);
  assert.deepEqual(lucks.slice(0, 50).map(reached), cells.slice(0, 50));
  // Cells 3 and 4 are neighbours only as numbers.
  assert.equal(distance({ observation: [3] }, { observation: [4] }), 4);
  for (const sure of ["FrozenLake-v1,is_slippery=False", "CartPole-v1"])
    assert.equal(gymWorld(`gym:${sure}`).withLuck, undefined);
});

test("Taxi's index is decoded", () => {
  const { features } = gymWorld("gym:Taxi-v3");
  const row = features.of({ observation: [((3 * 5 + 1) * 5 + 4) * 4 + 2] });
  assert.deepEqual(row, { row: 3, column: 1, passenger: "taxi", destination: "yellow" });
});

/** Swings Acrobot up by pushing to and fro, so that an episode ends and the reward has something to say. */
function swungUp() {
  const { environment } = gymWorld("gym:Acrobot-v1");
  let step = { next: environment.reset(new Random(0)), status: "running" };
  const actions = [];
  while (step.status === "running") {
    actions.push(step.next.observation[5] > 0 ? 2 : 0);
    step = environment.step(step.next, actions.at(-1));
  }
  return file("swung.jsonl", JSON.stringify({ start: { seed: step.next.seed }, actions }));
}

for (const [name, episodes] of Object.entries({
  "CartPole-v1": () => "--count 3",
  "Acrobot-v1": () => `--episodes ${swungUp()}`,
  "FrozenLake-v1": () => "--count 60",
})) {
  test(`${name}: each counterfactual is what Gymnasium plays`, () => {
    const { explanations } = json(`explain --env gym:${name} ${episodes()} --out ${name}`);
    const played = readFileSync(join(name, "episodes.jsonl"), "utf8").trim().split("\n");
    const cases = explanations.map(({ episode, start, counterfactual }) => {
      const whole = JSON.parse(played[episode]);
      return [
        name,
        {},
        whole.start.seed,
        [...whole.actions.slice(0, start), ...counterfactual.actions],
      ];
    });
    assert.ok(cases.length > 0);
    inGymnasium(cases).forEach((steps, i) => {
      const { start, original, counterfactual, luck } = explanations[i];
      const paid = steps.slice(start).map(([, reward]) => reward);
      assert.deepEqual(counterfactual.rewards.slice(0, paid.length), paid);
      assert.notEqual(counterfactual.meanReward, original.meanReward);
      assert.equal(luck !== undefined, name === "FrozenLake-v1");
    });
  });
}

test("the audit maps the lake's reward", () => {
  const { map, findings } = JSON.parse(
    spawned("audit --env gym:FrozenLake-v1 --budget 5000 --json").stdout,
  );
  assert.deepEqual(findings, []);
  assert.deepEqual(map.flat(), [...Array(15).fill(0), 1]);
});
