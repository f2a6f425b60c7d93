/** Against the networks that came with the first paper, and values measured with its code. */
import { join } from "node:path";
import { readEpisodes } from "../../app/load/episodes.ts";
import { readJson, readJsonLines } from "../../app/load/files.ts";
import { loadModel } from "../../app/load/models.ts";
import { emergency } from "../../env/index.ts";
import { finish } from "../../lib/contracts.ts";
import { plain } from "../../lib/kernels/plain.ts";
import { mean } from "../../lib/numbers.ts";
import { statesOf } from "../../lib/rollout.ts";
import { policyOf, rewardOf } from "../../nn/model.ts";
import { exact, explain, History, PAPER_WEIGHTS, Problem } from "../../search/index.ts";
import { memoised } from "../../search/subject.ts";
import { json } from "../support/cli.ts";
import { assert, assertClose, note, test } from "../support/harness.ts";
import { newRun } from "../../app/run.ts";

const path = (name) => join(process.argv[2], "emergency", name);
const rows = (name) => readJsonLines(newRun(), path(name), (row) => row);
const FILES = ["episodes.jsonl", "random-walks.jsonl"];
const recorded = FILES.flatMap(rows);
const episodes = FILES.flatMap((name) => readEpisodes(newRun(), path(name), emergency));

const subjectOn = (backend) => ({
  ...emergency,
  reward: rewardOf(loadModel(newRun(), path("reward.json")).model, emergency, { backend }),
  policy: policyOf(loadModel(newRun(), path("policy.json")).model, emergency, { backend }),
});
const subject = subjectOn();

test("all 120 episodes replay exactly", () => {
  assert.equal(episodes.length, 120);
  episodes.forEach((episode, i) => {
    const boards = statesOf(episode).map(emergency.writeStart);
    assert.deepEqual(
      boards.map(({ player }) => player),
      recorded[i].players,
    );
    assert.deepEqual(
      boards.map(({ humans }) => humans.length),
      recorded[i].humansLeft,
    );
    assert.deepEqual(
      episode.map(({ reward }) => reward),
      recorded[i].trueRewards,
    );
    assert.equal(episode.at(-1).status, "truncated");
  });
});

test("the released networks' outputs match to 1e-4, with equal bits on both back ends", () => {
  let compared = 0;
  episodes.map(statesOf).forEach((states, i) => {
    const { learnedRewards, probabilities } = recorded[i];
    assertClose(subject.reward.score(states), learnedRewards, 1e-4);
    if (!probabilities) return;
    assertClose(
      subject.policy(states.slice(0, probabilities.length)).flat(),
      probabilities.flat(),
      1e-4,
    );
    compared++;
  });
  assert.ok(compared >= 5);
  const [states, slow] = [statesOf(episodes[0]), subjectOn(plain)];
  assert.deepEqual(slow.reward.score(states), subject.reward.score(states));
  assert.deepEqual(slow.policy(states), subject.policy(states));
});

test("all 200 rows of criteria match to 1e-4", () => {
  const bounds = readJson(newRun(), path("bounds.json"), (value) => value);
  const objective = {
    bounds,
    maxSteps: Infinity,
    weights: { ...PAPER_WEIGHTS, diversity: 0 },
    history: new History(),
  };
  const remembering = memoised(subject);
  const cases = rows("criteria.jsonl");
  assert.equal(cases.length, 200);
  for (const row of cases) {
    const problem = new Problem(remembering, episodes[row.episode], objective);
    const found = problem.judge(
      row.actions.reduce(
        (path, action) => problem.extend(path, action),
        problem.original(row.start, 0),
      ),
    );
    const means = [found.original, found.counterfactual].map(({ rewards }) => mean(rewards));
    assertClose(
      [...means, found.quality],
      [row.originalMean, row.counterfactualMean, row.quality],
      1e-4,
    );
    for (const [name, value] of Object.entries(row.criteria))
      assertClose(found.criteria[name], value, 1e-4, name);
  }
});

test("exact search proves the optima: of 1 to 4 actions in all episodes, and of 5 in every fifth", () => {
  const bounds = readJson(newRun(), path("bounds.json"), (value) => value);
  const remembering = memoised(subject);
  const optima = rows("optima.jsonl");
  assert.equal(optima.length, 100);
  for (const { episode, best } of optima) {
    assert.equal(best.length, 5);
    for (const { maxSteps, quality } of best.slice(0, episode % 5 === 0 ? 5 : 4)) {
      const options = { bounds, maxSteps, method: exact(), weights: { diversity: 0 } };
      const [found] = finish(explain(remembering, [episodes[episode]], options)).explanations;
      assert.equal(found.proven, true);
      assertClose(found.quality, quality, 1e-4, `episode ${episode}, ${maxSteps} actions`);
    }
  }
});

test("MCTO's mean quality is at least 2.64, DaC and Random follow, and none passes the optimum", () => {
  const files = ["reward.json", "policy.json", "episodes.jsonl", "bounds.json"].flatMap((name) => [
    `--${name.split(".")[0]}`,
    path(name),
  ]);
  const optima = rows("optima.jsonl").map(
    ({ best }) => best.find(({ maxSteps }) => maxSteps === 4).quality,
  );
  const [mcto, dac, random] = ["mcto", "dac", "random"].map((method) => {
    const { explanations } = json(`explain --weights diversity=0 --method ${method}`, ...files);
    assert.equal(explanations.length, 100);
    assert.ok(explanations.every(({ episode, quality }) => quality <= optima[episode] + 1e-4));
    return mean(explanations.map(({ quality }) => quality));
  });
  note(
    `mean quality: MCTO ${mcto.toFixed(3)}, DaC ${dac.toFixed(3)}, Random ${random.toFixed(3)}, optimum ${mean(optima).toFixed(3)}`,
  );
  assert.ok(mcto >= 2.64 && mcto > dac && dac > random);
});
