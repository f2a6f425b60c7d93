/** Files of answers, on the command line. spec/system has whole rounds. */
import { jsonLines } from "../../app/load/files.ts";
import { CORRIDOR } from "../support/answers.ts";
import { assertBadInput, file, whyrl } from "../support/cli.ts";
import { test } from "../support/harness.ts";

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
