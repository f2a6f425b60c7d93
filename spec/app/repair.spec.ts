import { readFileSync } from "node:fs";
import { join } from "node:path";
import { boatRace } from "../../env/index.ts";
import { repair } from "../../eval/repair/repair.ts";
import { finish } from "../../lib/contracts.ts";
import { file, folder, whyrl } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

const QUICK = "--budget 5000 --steps 1";

test("the command's JSON is the library's result, and its patch passes an audit", () => {
  const { status, stdout } = whyrl(`repair --env boat-race ${QUICK} --json --out mended`);
  const { digest: _, models: __, out: ___, ...printed } = JSON.parse(stdout);
  const { artifacts, ...result } = finish(repair({ world: boatRace }, { budget: 5000, steps: 1 }));
  assert.deepEqual([status, printed], [0, JSON.parse(JSON.stringify(result))]);
  assert.equal(readFileSync(join(folder, "mended/patch.txt"), "utf8"), artifacts.patch);
  assert.equal(whyrl("audit --env boat-race --budget 5000 --patch mended/patch.txt").status, 0);
});

test("a reward that no patch can mend says so, and exits with 1", () => {
  // Only the reference sees which door was taken: no feature, action or ending tells them apart.
  const world = `export default {
    actions: ["one", "other"],
    horizon: 2,
    reset: (random) => ({ side: random.integer(2), time: 0 }),
    step: ({ side, time }, action) => ({
      next: { side, time: time + 1 },
      reward: Number(action === side),
      status: time === 1 ? "terminated" : "running",
    }),
    observe: ({ side, time }) => [side, time],
    features: () => ({}),
    reward: ({ side }, action) => Number(action !== side),
  };`;
  const { status, stdout } = whyrl(`repair ${QUICK} --out doors --env`, file("doors.mjs", world));
  assert.match(stdout, /^(Not repaired|The repair did not hold)/);
  assert.equal(status, 1);
});
