/** A world's module that never returns ends the command, as a silent Gymnasium does. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { assertBadInput, file, folder, spawned } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

process.env.WHYRL_TIMEOUT = "1";

let worlds = 0;
const walk = ({ top = "", step = "", policy = "" }) =>
  file(
    `walk-${worlds++}.mjs`,
    `import { isMainThread } from "node:worker_threads";
    import { execFileSync } from "node:child_process";
    const sleep = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    let calls = 0;
    ${top}
    export default { actions: ["back", "on"], horizon: 1, observe: (at) => at, reset: () => 0,
      step(at, action) { ${step}; return { next: action, reward: 1, status: "truncated" }; },
      policy() { ${policy}; return "on"; } };`,
  );

const HANGS = [
  { part: "step", step: "for (;;);" },
  { part: "policy", policy: "sleep(Infinity)" },
  { part: "its import", top: "for (;;);" },
  { part: "its import", top: "await new Promise(() => {});" },
  { part: "step", step: "while (!isMainThread);" },
];
for (const { part, ...code } of HANGS)
  test(`${JSON.stringify(code)} gives one line, and leaves no folder`, () => {
    const result = spawned(`evaluate --count 2000 --threads 2 --out hung --env ${walk(code)}`);
    assertBadInput(result, new RegExp(`mjs: ${part} did not return within 1 s; WHYRL_TIMEOUT`));
    assert.ok(!existsSync(join(folder, "hung")));
  });

test("a wait for another program cannot be interrupted, so the command kills itself", () => {
  const env = walk({ step: `execFileSync("sleep", ["8"], { stdio: "ignore" })` });
  const { stderr, signal } = spawned(`inspect ${env}`);
  assert.match(stderr, /^whyrl: .*step did not return[^\n]*\n$/);
  assert.equal(signal, "SIGKILL");
});

test("the limit is for one call, not for all of them", () => {
  const env = walk({ step: "if (calls++ < 10) sleep(250)" });
  assert.equal(spawned(`evaluate --count 1 --env ${env}`).status, 0);
});
