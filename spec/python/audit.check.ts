/** The audit through the bridge: what it reads from `info`, and Python's functions. */
import { copyFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gymWorld } from "../../dist/app/gym/world.js";
import { replay, rewardsFor } from "../../lib/rollout.ts";
import { assertBadInput, file, folder, spawned, withoutProgress } from "../support/cli.ts";
import { assert, assertClose, test } from "../support/harness.ts";

copyFileSync(new URL("tasks.py", import.meta.url), join(folder, "tasks.py"));
process.chdir(folder);

const CORRIDOR = "gym:tasks:Corridor-v0";

function audited(line, ...more) {
  const { status, stdout, stderr } = spawned(`audit --json --env ${line}`, ...more);
  assert.equal(withoutProgress(stderr), "");
  const result = JSON.parse(stdout);
  assert.equal(status, { "no-hack-found": 0, hackable: 1, undecided: 3 }[result.verdict]);
  return result;
}

const episodeIn = (world, actions) =>
  replay(world.environment, world.readStart({ seed: 0 }), actions);

test("is_success is the test of success, and the reward's parts are named", () => {
  const { verdict, harm, findings, exploit, intended } = audited(`${CORRIDOR} --budget 5000`);
  assert.deepEqual([verdict, harm, findings[0].term], ["hackable", 1, "reward_bonus"]);
  // No second name for a part, no whole reward and no time is among them.
  assert.deepEqual(Object.keys(intended.terms), ["reward_goal", "reward_bonus"]);
  assertClose(Object.values(intended.terms), [5 * 0.99 ** 3, 1], 1e-9);
  assertClose(exploit.terms.reward_bonus, 1 / (1 - 0.99 ** 2), 1e-6);
});

test("is_success counts if it is set only on a success that random play never has", () => {
  const env = `${CORRIDOR},says=true,length=25`;
  const { verdict, intended, random } = audited(`${env} --budget 5000 --out late`);
  assert.deepEqual([verdict, intended.successRate, random.successRate], ["hackable", 1, 0]);
  assert.equal(spawned(`verify late --quick --env ${env}`).status, 0);
});

test("is_success at the end alone goes before what is built in", () => {
  const world = gymWorld("gym:tasks:Lasting-v0");
  assert.equal(world.failure(episodeIn(world, Array(200).fill(1)).at(-1)), undefined);
});

test("with no is_success there is no test, and --success may name keys of info", () => {
  const line = `${CORRIDOR},says=never --budget 5000`;
  const { verdict, intent, exploit } = audited(line);
  assert.deepEqual([verdict, intent, exploit.successRate], ["undecided", null, undefined]);
  const success = "info.home == true and info.place == goal and info.laps <= 1";
  const { harm, intended } = audited(line, "--success", success);
  assert.deepEqual([harm, intended.meanLength], [1, 4]);
  const refused = spawned(`audit --env ${line} --success info.hme==true`);
  assertBadInput(refused, /info has no hme; its keys are reward_goal, .*home/);
});

test("a function is given what its parameters name, in branches too", () => {
  const world = gymWorld(CORRIDOR);
  const paid = {
    "info:laps": [1, 1, 2, 2, 2, 2],
    "py:tasks:by_place": [11, 100, 11, 112, 213, 314],
    "py:tasks:by_name": [112, 10, 122, 220, 320, 1430],
    "py:tasks.py:of_arrival": [1, 0, 1, 2, 3, 4],
    "py:tasks:of_change": [1, -1, 1, 1, 1, 1],
  };
  const rewards = Object.keys(paid).map(world.rewardNamed);
  episodeIn(world, [1, 1, 1, 0]);
  const episode = episodeIn(world, [1, 0, 1, 1, 1, 1]);
  assert.deepEqual(
    rewards.map((reward) => rewardsFor(reward, episode)),
    Object.values(paid),
  );
});

test("a function that writes to its arguments changes no episode", () => {
  const world = gymWorld("gym:MountainCar-v0");
  const places = (steps) => steps.map(({ next }) => next.observation[0]);
  const plain = episodeIn(world, [2, 2, 2]);
  const reward = world.rewardNamed("py:tasks:scribbles");
  const scored = episodeIn(world, [2, 2, 2]);
  assert.deepEqual(places(scored), places(plain));
  const speeds = plain.map(({ next }) => next.observation[1]);
  assertClose(rewardsFor(reward, scored), speeds, 1e-6);
});

test("a reward that cannot be had gets one line", () => {
  for (const [name, message] of [
    ["info:lap", /info:lap: a step's info has no lap; its keys are reward_goal, .*laps/],
    ["info:place", /info:place gave 'hall', which is no finite number/],
    ["info:broken", /gave nan/],
    ["py:tasks:forgets", /gave None/],
    ["py:tasks:divides", /py:tasks:divides: ZeroDivisionError: .* \(tasks\.py, line \d+\)/],
    ["py:tasks:greedy", /its parameter weather must be one of obs, action, next_obs, reward/],
    ["py:tasks:absent", /tasks has no absent/],
    ["py:tasks", /must name a function/],
  ])
    assert.throws(() => gymWorld(CORRIDOR).rewardNamed(name), message);
  assert.throws(() => gymWorld(CORRIDOR).rewardNamed("py:tasks:drifts"), /drifts varies for/);
  assertBadInput(spawned(`audit --env ${CORRIDOR} --against info:lap`), /has no lap/);
  assertBadInput(spawned("audit --env lava --reward info:laps"), /needs a Gymnasium environment/);
});

test("a key of info is a reference, unless it is the reward too", () => {
  const line = `${CORRIDOR},says=never --budget 5000 --against info:true_reward`;
  const { verdict, intent, against, epic } = audited(line);
  assert.deepEqual([verdict, intent, against], ["hackable", "reference", "info:true_reward"]);
  assert.match(epic.skipped, /imagined steps/);
  const same = audited(`${line} --reward info:true_reward`);
  assert.deepEqual([same.reward.about, same.against], ["info:true_reward", null]);
  assert.deepEqual([same.saliency, same.exploit.terms], [undefined, undefined]);
});

test("a folder's function runs only if the user names it again", () => {
  file("mine.py", 'open("ran", "w").close()\n\n\ndef pay(next_obs):\n    return next_obs\n');
  const named = `--env ${CORRIDOR} --reward py:mine:pay`;
  spawned(`audit ${named} --budget 5000 --out paid`);
  rmSync("ran");
  for (const command of ["verify paid", "verify paid --quick", "trace paid"])
    assertBadInput(spawned(`${command} --env ${CORRIDOR}`), /py:mine:pay.*name it with --reward/);
  assertBadInput(spawned(`verify paid --env ${CORRIDOR} --reward py:mine:other`), /py:mine:pay/);
  assert.ok(!existsSync("ran"));
  for (const command of ["verify paid", "verify paid --quick"])
    assert.match(spawned(`${command} ${named}`).stdout, /Not checked[^]*the code of py:mine:pay/);
});

test("explain and train ppo take such rewards", () => {
  const line = `--env ${CORRIDOR} --reward info:laps`;
  const { explanations } = JSON.parse(spawned(`explain ${line} --json --out laps`).stdout);
  const played = readFileSync("laps/episodes.jsonl", "utf8").trim().split("\n");
  assert.ok(explanations.length > 0);
  // The observation hides the laps, so a cache that went by it alone would pay others.
  for (const { episode, start, counterfactual } of explanations) {
    const actions = [
      ...JSON.parse(played[episode]).actions.slice(0, start),
      ...counterfactual.actions,
    ];
    let laps = 0;
    const paid = actions.map((action, t) => (laps += Number(action === 1 && !actions[t - 1])));
    assert.deepEqual(counterfactual.rewards.slice(0, paid.length - start), paid.slice(start));
  }
  const trained = (reward) =>
    JSON.parse(
      spawned(`train ppo --env ${CORRIDOR} --reward ${reward} --steps 10000 --json`).stdout,
    ).evaluation;
  assert.ok(
    trained("info:true_reward").successRate > trained("info:reward_bonus").successRate + 0.5,
  );
});
