/** From an undecided audit to a patch, by files of answers. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { jsonLines } from "../../app/load/files.ts";
import { choiceIn, CORRIDOR, linesOf } from "../support/answers.ts";
import { assertBadInput, file, folder, whyrl } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

const read = (name) => readFileSync(join(folder, name), "utf8");
const run = (line) => whyrl(`${line} --budget 5000 --env`, CORRIDOR);
const answered = (out) =>
  linesOf(read(`${out}/pairs.jsonl`)).map((pair) => ({ ...pair, choice: choiceIn(pair) }));
const flat = (text) => text.replace(/\s+/g, " ");

test("answers add up over rounds and files, mend the reward, and leave the verdict open", () => {
  assert.match(flat(run("audit").stdout), /add --out DIR: the report asks which you prefer/);
  assert.match(run("audit --out asked").stdout, /whyrl repair --comparisons comparisons.jsonl/);
  const first = answered("asked");
  file("first.jsonl", jsonLines(first));
  assert.equal(run("repair --steps 1 --comparisons first.jsonl --out one").status, 3);

  const decided = first.findIndex(({ choice }) => choice === "first");
  const contrary = { ...first[decided], choice: "second" };
  file("second.jsonl", jsonLines([...first, ...answered("one"), contrary]));
  const { stdout } = run("repair --steps 1 --comparisons first.jsonl second.jsonl --out two");
  assert.match(flat(stdout), /fitted to 41 answers\. An audit cannot tell whether it holds/);
  assert.ok(
    flat(stdout).includes(`line ${decided + 1} of first.jsonl and line 41 of second.jsonl`),
  );
  assert.equal(linesOf(read("two/comparisons.jsonl")).length, 41);
  assert.equal(whyrl("verify two --env", CORRIDOR).status, 0);

  const audited = (more) => run(`audit --success x>=8${more}`).status;
  assert.deepEqual([audited(""), audited(" --patch two/patch.txt")], [1, 0]);
});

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
