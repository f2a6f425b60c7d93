/** A trace that is read slowly, or not to its end. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { digestOf } from "../../app/runs/digest.ts";
import { folder, json, MAIN } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

const start = (line) => spawn(process.execPath, [MAIN, ...line.split(" ")], { cwd: folder });
const textOf = async (stream) => Buffer.concat(await stream.toArray()).toString();

json("train ppo --env cartpole --steps 1 --out trained");

test("a slow reader gets every line", async () => {
  const child = start("trace trained");
  await once(child.stdout, "readable");
  await setTimeout(300);
  const [stdout, stderr] = await Promise.all([child.stdout, child.stderr].map(textOf));
  const { events, trace, reproduced } = json("trace trained");
  assert.deepEqual(
    [stdout.split("\n").length - 1, digestOf(stdout), reproduced],
    [events, trace, true],
  );
  assert.match(stderr, /^[\d,]+ events. The traced run's digest equals the folder's.\n$/);
});

test("a closed pipe ends the trace", async () => {
  const child = start("trace trained");
  const closed = once(child, "close");
  await once(child.stdout, "readable");
  child.stdout.destroy();
  assert.match(await textOf(child.stderr), /^Stopped after [\d,]+ events?, before/);
  assert.deepEqual(await closed, [0, null]);
});
