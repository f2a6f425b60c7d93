import { chmodSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { file, folder, spawned } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

test("an export's files are replaced together or not at all, and a private one stays so", () => {
  const path = join(folder, file("first", "old"));
  chmodSync(path, 0o600);
  const write = (second) => {
    const call = `whyrl.write({Path("first"): b"new", Path("${second}"): b"new"})`;
    file("writing.py", `from pathlib import Path\nimport whyrl\n${call}\n`);
    spawned("python run writing.py");
    return [readFileSync(path, "utf8"), statSync(path).mode & 0o777];
  };
  assert.deepEqual(write("absent/second"), ["old", 0o600]);
  assert.deepEqual(write("second"), ["new", 0o600]);
});
