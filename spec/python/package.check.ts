/** The ways to `import whyrl`. */
import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { python } from "../../dist/app/gym/python.js";
import { file, folder, spawned } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

const script = file(
  "use.py",
  `from whyrl import Refusal, export_agent, export_module, record_episodes, record_outputs
record_episodes(lambda seen: 0, "CartPole-v1", log="log.csv", count=1, force=True)
print(open("log.csv").readline()[:16])
`,
);
const printed = (PYTHONPATH = "") =>
  execFileSync(python(), [script], { cwd: folder, env: { ...process.env, PYTHONPATH } }).toString();
const HEADER = "episode,position\n";

test("the package, the folder that `path` prints, and a lone copy of its file all work", () => {
  const path = spawned("python path").stdout.trim();
  assert.deepEqual([printed(resolve("app/python")), printed(path)], [HEADER, HEADER]);
  copyFileSync(join(path, "whyrl.py"), join(folder, "whyrl.py"));
  assert.equal(printed(), HEADER);
});

test("`run` passes over an old copy beside the script", () => {
  file("whyrl.py", "raise SystemExit('an old copy')");
  assert.equal(spawned(`python run ${script}`).stdout, HEADER);
});
