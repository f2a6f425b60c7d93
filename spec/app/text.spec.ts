/** Users' text stays text on the terminal, and any name is an ordinary name. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { file, folder, json, whyrl } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

const LOUD = "\u001b[2J\u009b1m\u202e";
const world = file(
  "loud.mjs",
  `const LOUD = ${JSON.stringify(LOUD)};
  export default {
    name: LOUD, legend: LOUD, actions: ["__proto__", LOUD], names: [LOUD], horizon: 3,
    reset: (random) => ({ at: random.integer(4), time: 0 }),
    step: ({ at, time }, action) => ({ next: { at: at + action, time: time + 1 }, reward: action, status: time < 2 ? "running" : "truncated" }),
    observe: ({ at }) => [at],
    features: ({ at }) => ({ ["__proto__"]: at % 2 ? LOUD : "constructor", ...(at > 1 && { toString: at }) }),
    events: { [LOUD]: ({ next }) => next.at === 2 },
    failure: ({ next }) => ["__proto__", "constructor", LOUD][next.at % 3],
    draw: () => [LOUD], describe: () => LOUD,
    policy: ({ at }) => at % 2,
    reward: (state, action, next) => action - 5 * Number(next.at === 2),
  };`,
);
file("guard.txt", `if __proto__ == constructor, never __proto__\n`);

const LINES = [
  "inspect",
  "explain",
  "rules --count 50",
  "audit --budget 5000 --fail-on disagreement",
  "evaluate --count 50 --guard guard.txt",
  "train ppo --steps 100",
];

for (const line of LINES) {
  test(`${line} prints no control character, as text or as JSON`, () => {
    for (const more of ["", " --json"]) {
      const { status, stdout, stderr } = whyrl(`${line} --env ${world}${more}`);
      assert.deepEqual([status, stderr], [Number(line.startsWith("audit")), ""]);
      assert.match(stdout, /\[2J/);
      assert.doesNotMatch(stdout, /[^\P{Cc}\n]|\p{Bidi_Control}|NaN|native code|\[object/u);
    }
  });
}

test("such names are counted and asked about as any others are", () => {
  const { failures } = json(`evaluate --count 50 --env ${world}`);
  assert.deepEqual(
    Object.keys(failures).sort(),
    [LOUD, "__proto__", "constructor"]
      .filter((kind) => kind !== "constructor" || Object.hasOwn(failures, kind))
      .sort(),
  );
  const { last } = json(`train ppo --steps 100 --env ${world}`);
  assert.equal(
    Object.values(last.failures).reduce((a, b) => a + b),
    64 * Math.floor(74 / 3),
  );
  const { stages } = json(`rules --count 50 --env ${world} --out rules`);
  assert.equal(stages[0].rules[0].conditions[0][0], "__proto__");
  assert.doesNotMatch(
    readFileSync(join(folder, "rules/rules.ts"), "utf8"),
    /[^\P{Cc}\n]|\p{Bidi_Control}/u,
  );
});
