/** A patch's exports pay what whyrl pays, to the last bit, in the real Gymnasium. */
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { patchFiles } from "../../dist/app/export/files.js";
import { withInfoIn } from "../../dist/app/gym/info.js";
import { python } from "../../dist/app/gym/python.js";
import { gymWorld } from "../../dist/app/gym/world.js";
import { parsePatch, patchedReward, printPatch } from "../../dist/eval/workflows.js";
import { spaceOf } from "../../dist/lib/actions.js";
import { Random } from "../../dist/lib/random.js";
import { act, rewardsFor, trueReward } from "../../dist/lib/rollout.js";
import { assertBadInput, file, folder, spawned } from "../support/cli.ts";
import { assert, note, test } from "../support/harness.ts";
import { compiled, conditionsOn, stepFor, sumsOn } from "../support/patches.ts";

for (const name of ["envs.py", "spaces.py", "tasks.py", "patched.py"])
  copyFileSync(new URL(name, import.meta.url), join(folder, name));
process.chdir(folder);

/** Random episodes, whose actions are float32, as an agent's in Python are. */
const episodesIn = ({ environment, readStart }, count) =>
  Array.from({ length: count }, (_, seed) => {
    const [random, steps] = [new Random(seed), []];
    for (let state = readStart({ seed }); (steps.at(-1)?.status ?? "running") === "running";) {
      const action = spaceOf(environment).sample(random, environment.actionMask?.(state));
      steps.push(act(environment, state, action.map?.(Math.fround) ?? action));
      state = steps.at(-1).next;
    }
    return steps;
  });

function paidByWrapper(source, id, parameters, episodes, given = []) {
  const played = episodes.map((steps) => [steps[0].state.seed, steps.map(({ action }) => action)]);
  const input = JSON.stringify({ source, id, arguments: parameters, episodes: played, given });
  return JSON.parse(execFileSync(python(), ["-Wignore", "patched.py"], { input }).toString());
}

const sourceOf = (id, parameters) =>
  [`gym:${id}`, ...Object.entries(parameters).map(([k, v]) => `${k}=${JSON.stringify(v)}`)].join();

const short = (steps) => ({ max_episode_steps: steps });

/** `names` are the rewards to patch, and `keys` and `parts` what to read from info. */
const CASES = [
  { id: "CartPole-v1", parameters: short(15), names: ["true", "py:tasks:scribbles"] },
  { id: "Pendulum-v1", parameters: short(8) },
  { id: "Taxi-v3", parameters: short(40) },
  { id: "FrozenLake-v1", parameters: { desc: ["SFF", "FHG"], ...short(6) } },
  {
    id: "tasks:Corridor-v0",
    parameters: { says: "if so", ...short(12) },
    names: ["true", "info:laps", "py:tasks:by_name", "py:tasks.py:by_place", "py:tasks:of_change"],
    keys: "info.laps info.home info.place info.is_success",
    parts: ["reward_goal", "reward_bonus", "goal_reward", "laps"],
  },
  { id: "Blackjack-v1" },
  ...["Buffer", "Shifted"].map((name) => ({ id: `envs:${name}-v0` })),
  ...["Nested", "Square", "Heads", "Fenced"].map((name) => ({ id: `spaces:${name}-v0` })),
];

let compared = 0;
for (const { id, parameters = {}, names = ["true"], keys = "", parts = [] } of CASES) {
  test(`${id}: every condition, at its threshold too`, async () => {
    const world = withInfoIn(gymWorld(sourceOf(id, parameters)), keys);
    const rewards = names.map((name) => (name === "true" ? trueReward() : world.rewardNamed(name)));
    const episodes = episodesIn(world, 30);
    const steps = episodes.flat();
    const some = [...steps.slice(0, 3), ...episodes.slice(0, 12).map((one) => one.at(-1))];
    const lines = [...conditionsOn(world, some), ...sumsOn(world, some, 40)].map((one, i) => ({
      clause: [one],
      amount: Math.sqrt(i + 2),
    }));
    for (const [i, reward] of rewards.entries()) {
      const factors = parts.map((term, k) => ({ term, factor: k / 10 }));
      const text = printPatch(i === 0 ? [...factors, ...lines] : lines.slice(0, 9), world);
      const patch = parsePatch(text, world);
      const files = patchFiles({ out: ".", reward: names[i] }, { world, reward, patch });
      const expected = rewardsFor(patchedReward(world, patch, reward), steps);
      assert.deepEqual(paidByWrapper(files["patch.py"], id, parameters, episodes), expected);
      const [pay, base] = [await compiled(files["patch.ts"]), rewardsFor(reward, steps)];
      assert.deepEqual(
        steps.map((step, t) => pay(stepFor(world, step, base[t]))),
        expected,
      );
      compared += steps.length;
    }
  });
}

test("what Python cannot know is an argument, which it cannot do without", () => {
  note(`${compared} steps compared in each language`);
  const { server: _, ...gym } = gymWorld("gym:CartPole-v1");
  const world = { ...gym, name: '"""\n# coding: rot13', failure: () => "fell" };
  const score = (steps) =>
    steps.map(({ state, action, next }) => state.observation[0] * action - next.observation[1]);
  const reward = { about: "py:os:abort\n", of: "transitions", score };
  const episodes = episodesIn(world, 5);
  const angle = episodes[0][1].state.observation[2].toPrecision(9);
  const text = `if angle <= ${angle}, add 2\nif angle >= ${angle}, add 4\nif outcome == fell, add 8`;
  const patch = parsePatch(text, world);
  const source = patchFiles({ out: "." }, { world, reward, patch })["patch.py"];
  assert.match(source, /def __init__\(self, env, features, base_reward\):/);
  assert.deepEqual(
    paidByWrapper(source, "CartPole-v1", {}, episodes, ["features", "base_reward"]),
    rewardsFor(patchedReward(world, patch, reward), episodes.flat()),
  );
});

test("a patch may name keys of info, in threads and in a rerun too", () => {
  const env = "--env gym:tasks:Corridor-v0";
  file("laps.txt", "# info.nothing\nif next.info.laps > 1, subtract 3\n");
  const line = `explain ${env} --patch laps.txt --count 40 --method random --weights diversity=0 --json`;
  const [one, two] = ["--threads 1", "--threads 2 --out laps"].map((more) =>
    JSON.parse(spawned(`${line} ${more}`).stdout),
  );
  assert.equal(one.digest, two.digest);
  assert.ok(one.explanations.some(({ original }) => original.rewards.includes(-3)));
  assert.match(readFileSync("laps/patch.py", "utf8"), /number\(info\.get\("laps"\)\)/);
  assert.equal(spawned(`verify laps --quick ${env}`).status, 0);
  const typo = file("typo.txt", "always add 1\nif info.lap > 1, add 1");
  assertBadInput(spawned(`audit ${env} --patch ${typo}`), /typo\.txt: line 2: .*has no lap;/);
});
