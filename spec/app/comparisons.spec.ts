/** Files of answers, on the command line. spec/system has whole rounds. */
import { jsonLines } from "../../app/load/files.ts";
import { CORRIDOR } from "../support/answers.ts";
import { assertBadInput, contentsOf, file, whyrl } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

const run = (line) => whyrl(`${line} --budget 5000 --env`, CORRIDOR);

test("answers that cannot be used are refused in one line", () => {
  const side = { start: { x: 0, time: 0 }, actions: [2] };
  const good = { world: "no-intent", choice: "first", first: side, second: side };
  const refused = (change, message) => {
    file("bad.jsonl", jsonLines([{ ...good, ...change }]));
    assertBadInput(run("repair --comparisons bad.jsonl --out bad"), message);
  };
  refused(
    { world: "lava" },
    /line 1: this answer is for the world "lava", and this is "no-intent"/,
  );
  refused({ choice: "A" }, /"choice": it must be "first", "second" or "cannot tell"/);
  refused({ choice: null }, /bad.jsonl: it holds no answer/);
  refused({ "whyrl.version": 2 }, /version 2/);
  refused({ second: { ...side, actions: [3] } }, /"second" cannot be played in this world/);
  assertBadInput(run("repair --noise 0.1 --out bad"), /--noise needs --simulate/);
  assertBadInput(run("repair --simulate 20 --out bad"), /need a reference reward or a test/);
});

test("--force loses none of a person's answers", () => {
  const [first, ...others] = [0, 1, 2].map((action) => ({
    start: { x: 0, time: 0 },
    actions: [action],
  }));
  const answers = others.map((second) => ({ world: "no-intent", choice: "first", first, second }));
  answers.forEach((answer, i) => file(`${i}.jsonl`, jsonLines([answer])));
  const repair = (more) => run(`repair --steps 1 --out kept --force${more}`);
  assert.equal(repair(" --comparisons 0.jsonl").status, 3);
  const contents = contentsOf("kept");
  for (const more of ["", " --comparisons 1.jsonl"])
    assertBadInput(repair(more), /1 answer would be lost; add this file to --comparisons/);
  assert.deepEqual(contentsOf("kept"), contents);
  assert.equal(repair(" --comparisons kept/comparisons.jsonl 1.jsonl").status, 3);
  assert.equal(whyrl("verify kept --env", CORRIDOR).status, 0);
});
