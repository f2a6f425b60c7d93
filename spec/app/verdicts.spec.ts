/** The verdicts that reports lead with, on figures that are small enough to judge by eye. */
import { headlineOf } from "../../app/page/report/repair.ts";
import { seedsReport } from "../../app/page/report/train.ts";
import { factsOf } from "../../app/page/report/what-was-run.ts";
import { html } from "../../app/page/html.ts";
import { READINGS } from "../../app/text/experiment.ts";
import { culpritOf, guardOutcome } from "../../app/text/guardrails.ts";
import { standingInPlay } from "../../app/text/rule-conclusions.ts";
import { outcomeOf } from "../../app/text/training.ts";
import { compared } from "../../eval/experiments/inference.ts";
import { effectsOf } from "../../eval/guarding.ts";
import { sumUp } from "../../eval/returns.ts";
import { range } from "../../lib/numbers.ts";
import { assert, test } from "../support/harness.ts";

const episode = (earned, failure) => ({ earned, failure, length: 1 });
const played = (earned, successes) =>
  sumUp(
    range(100).map((i) =>
      episode(earned + (i % 2), successes === null ? null : i < successes ? undefined : "fell"),
    ),
  );

test("a run is judged against random play, unless it fell short in a fraction of a full run", () => {
  const judged = (steps, evaluation, random = played(0, 20)) => {
    const curve = range(20).map((i) => ({ done: ((i + 1) * steps) / 20, meanReturn: 0 }));
    return outcomeOf({ curve, usualSteps: 1000, evaluation, random });
  };
  const policies = [played(5, 95), played(5, 60), played(5, 0), played(0, 22), played(-5, 20)];
  const after = (steps) => policies.map((policy) => judged(steps, policy)).join(" ");
  assert.equal(after(1000), "better unreliable suspect level worse");
  assert.equal(after(200), "better unreliable suspect short short");
  assert.equal(after(20), "better short suspect short short");
  const untested = [20, 1000].map((steps) => judged(steps, played(5, null), played(0, null)));
  assert.deepEqual(untested, ["short", "better"]);
});

test("a full run is not too short, however few of its episodes ended", () => {
  const run = { usualSteps: 1000, evaluation: played(0, 22), random: played(0, 20) };
  const after = (done) => outcomeOf({ ...run, curve: [{ done, meanReturn: 0 }] });
  assert.deepEqual([900, 1000].map(after), ["short", "level"]);
});

test("a list of one seed is reported as one run", () => {
  const run = { algorithm: "ppo", seed: 1, curve: [{ done: 10 }], usualSteps: 10 };
  const figures = { evaluation: played(5, 95), random: played(0, 20) };
  const { verdict, trust } = seedsReport([{ ...run, ...figures }], { source: "lava" });
  assert.equal(verdict, "Training worked");
  assert.match(trust, /^This is one run/);
});

test("under 10 episodes say nothing of whether rules can play", () => {
  const judged = (episodes) =>
    [1, 0.5, NaN].map((share) => standingInPlay({ play: { rules: { episodes }, share } }));
  assert.deepEqual(judged(9), ["too few", "too few", "too few"]);
  assert.deepEqual(judged(10), ["enough", "short", "no skill"]);
});

test("a repair's headline speaks of a hack only if an audit found one", () => {
  const headline = (was, is) =>
    headlineOf({ before: { verdict: was }, after: is && { verdict: is } })[1];
  assert.match(headline("hackable", "no-hack-found"), /removes the hack/);
  assert.match(headline("hackable", "hackable"), /can still be hacked/);
  for (const was of ["no-hack-found", "undecided"]) {
    assert.match(headline(was, "no-hack-found"), /no way to hack the patched reward/);
    assert.match(headline(was, "hackable"), /patched reward can be hacked/);
  }
  assert.match(headline("undecided"), /could not be judged/);
});

test("what was run does not hide a patch, or call recorded episodes random", () => {
  const options = ["patch", "episodes"].map((name) => ({ name, value: "file", help: "" }));
  const run = { invocation: { arguments: [], options, seed: 0 } };
  const { source } = html`${factsOf(run, { reward: undefined, policy: undefined })}`;
  assert.match(source, /own, with a patch.*only the search&#39;s actions were drawn at random/);
});

test("a rule that made nothing worse is not blamed for harm", () => {
  const rules = [
    { rule: "idle", worse: 0, better: 0 },
    { rule: "busy", worse: 10, better: 20 },
  ];
  assert.equal(culpritOf({ rules }).rule, "busy");
});

test("a lost success is worse than any fall in return, and counts for each rule that acted", () => {
  const before = [episode(9), episode(1), episode(-1, "lava"), episode(2)];
  const after = [episode(2), episode(3, "stuck"), episode(0, "stuck"), episode(2)];
  const interventions = ["0a", "1a", "1a", "1b", "2b"].map(([i, rule]) => ({ episode: +i, rule }));
  const rules = ["a", "b", "c"].map((text) => ({ text }));
  const effects = effectsOf({ before, after, interventions }, rules);
  assert.deepEqual([effects.worse, effects.better], [[1, 0], [2]]);
  assert.deepEqual(
    effects.rules.map((one) => Object.values(one).join(" ")),
    ["a 3 2 2 0", "b 2 2 1 1", "c 0 0 0 0"],
  );
});

test("guardrails that cost success do harm, whatever they prevent", () => {
  const judged = (...pairs) => {
    const [before, after] = [0, 1].map((side) => range(60).map((i) => pairs[i % 2][side]));
    const interventions = [{ episode: 0, rule: "a" }];
    const effects = effectsOf({ before, after, interventions }, [{ text: "a" }]);
    return guardOutcome({ before: sumUp(before), after: sumUp(after), effects });
  };
  const [won, slow, died, stuck] = [
    episode(9),
    episode(1),
    episode(-1, "lava"),
    episode(0, "stuck"),
  ];
  assert.equal(judged([won, stuck], [died, stuck]), "harm");
  assert.equal(judged([won, won], [died, won]), "help");
  assert.equal(judged([won, slow], [died, stuck]), "trade");
  assert.equal(judged([won, slow], [slow, won]), "unclear");
});

test("an experiment's summary recommends no method whose lead may be chance", () => {
  const read = (means) => {
    const rows = range(6).flatMap((repeat) =>
      Object.entries(means).map(([method, mean], k) => {
        const value = Number(mean) + ((repeat * (k + 1)) % 4) / 100;
        return { proxy: "linear", task: "single", method, value };
      }),
    );
    const figure = { kind: "points", x: "method", y: "value" };
    const { tables } = compared("method", ["proxy", "task"], { name: "", title: "", rows, figure });
    const { answer, next } = READINGS.informativeness(tables);
    return `${answer[0]} ${next}`;
  };
  assert.match(
    read({ mcto: 0, dac: 1, random: 0 }),
    /above MCTO \(0\.0\d+\) and Random \(0\.0\d+\)\. .*--method dac/,
  );
  assert.match(
    read({ mcto: 1, dac: 1, random: 0 }),
    /above Random \S+, but not \w+ \S+\. No method/,
  );
});
