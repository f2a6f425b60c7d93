/** No file of a folder holds a cell of a column that was left out, and the folder still verifies. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { range } from "../../lib/numbers.ts";
import { assertBadInput, contentsOf, file, folder, json, whyrl } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

const ROWS = range(60).map((i) => {
  const x = ((i * 37) % 100) / 100;
  const action = x > 0.5 !== (i % 11 === 0) ? "go" : "stop";
  // Two spellings, which a notice would quote.
  const who = `${i % 4 ? "secret" : "SECRET"}${i % 3}`;
  return { episode: Math.floor(i / 4), x, who, action };
});
const lines = (header, row, end = "\n") => [header, ...ROWS.map(row), ""].join(end);
const plain = lines("episode,x,action", (r) => `${r.episode},${r.x},${r.action}`);
const expected = json(`rules ${file("plain.csv", plain)}`);
const CSV = lines("episode,who,x,action", (r) => `${r.episode},${r.who},${r.x},${r.action}`);

const LOGS = {
  "a.csv --ignore WHO --text who": CSV,
  "b.csv --features x": CSV,
  "c.csv --ignore who,when --encoding windows-1252": Buffer.from(
    lines(
      'Café\r\n\r\nepisode;x;"who,when";action',
      (r) => `${r.episode};${String(r.x).replace(".", ",")};"${r.who};\r\n""é""";${r.action}`,
      "\r\n",
    ),
    "latin1",
  ),
  "d.jsonl --ignore user.name,tags[0]": ROWS.map(({ who, ...rest }) =>
    JSON.stringify({ user: { name: who }, tags: [who], ...rest }),
  ).join("\n"),
  "e.tsv --ignore patient --episode patient": lines(
    "patient\tx\taction",
    (r) => `secret${r.episode}\t${r.x}\t${r.action}`,
  ),
  "f.csv --ignore episode": lines(
    "episode,x,action",
    (r) => `secret${r.episode},${r.x},${r.action}`,
  ),
};

function assertKeepsSecrets(out) {
  for (const [name, isFile] of Object.entries(contentsOf(out)))
    if (isFile) assert.doesNotMatch(readFileSync(join(folder, out, name), "utf8"), /secret/i, name);
  for (const mode of ["", " --quick"]) json(`verify ${out}${mode}`);
}

for (const [words, content] of Object.entries(LOGS))
  test(`rules ${words}`, () => {
    const out = `${file(words.split(" ")[0], content)}.out`;
    assert.equal(json(`rules ${words} --out ${out}`).digest, expected.digest);
    assertKeepsSecrets(out);
  });

test("a test log loses the same columns", () => {
  json("rules a.csv --test b.csv --ignore who --out tested");
  assertKeepsSecrets("tested");
});

test("of two names that differ in case, only the one that is given goes", () => {
  const log = lines("episode,X,x,action", (r) => `${r.episode},${r.who},${r.x},${r.action}`);
  assert.equal(json(`rules ${file("g.csv", log)} --ignore X --out cased`).digest, expected.digest);
  assertKeepsSecrets("cased");
});

test("rows keep their lines, and a misspelt column is refused", () => {
  const copy = readFileSync(join(folder, "c.csv.out/inputs/1/c.csv"), "utf8").split("\n");
  assert.deepEqual(copy.slice(2, 6), ["episode;x;action", "0;0;go", "", "0;0,37;stop"]);
  assertBadInput(whyrl("rules a.csv --ignore whom"), /no column whom/);
});
