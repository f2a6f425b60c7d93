/** From an undecided audit to a patch, by files of answers. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { jsonLines } from "../../app/load/files.ts";
import { boatRace } from "../../env/index.ts";
import { repair } from "../../eval/repair/repair.ts";
import { finish } from "../../lib/contracts.ts";
import { choiceIn, CORRIDOR, linesOf } from "../support/answers.ts";
import { file, folder, whyrl } from "../support/cli.ts";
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

test("a reference reaches a simulated repair only through the answers", () => {
  // Both rank all episodes alike, so they give the same answers. To an audit they differ.
  const finishing = {
    of: "transitions",
    score: (steps) => steps.map(({ next }) => +(next.progress === 8)),
  };
  const plain = { world: { ...boatRace, failure: undefined }, reference: finishing };
  const tested = { world: boatRace, reference: null };
  const [a, b] = [plain, tested].map((subject) =>
    finish(repair(subject, { budget: 5000, steps: 1, simulate: 20 })),
  );
  assert.deepEqual(
    [a.artifacts.before.intent, b.artifacts.before.intent],
    ["reference", "success"],
  );
  assert.ok(a.patch.length > 0);
  assert.deepEqual([a.patch, a.artifacts.comparisons], [b.patch, b.artifacts.comparisons]);
  assert.deepEqual(a.artifacts.pairs, b.artifacts.pairs);
  assert.match(a.summary, /20 simulated answers/);
});
