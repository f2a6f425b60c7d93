/**
 * Runs test files in a process for each core. uvu alone exits with 0 when it finds no test or when
 * one throws a string, and waits for ever on one that hangs. Here all of those fail.
 */
import { fork } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

/** Tests allocate much and keep little, and every core is busy already. */
const QUICK_GC = ["--min-semi-space-size=64", "--max-semi-space-size=64", "--single-threaded-gc"];

function startLane(args = []) {
  const execArgv = [...process.execArgv, ...QUICK_GC];
  const child = fork(new URL("lane.ts", import.meta.url), args, { silent: true, execArgv });
  return { child, closed: once(child, "close") };
}

async function runFile(file, lane, { seconds, shared }) {
  const began = Date.now();
  const { child, closed } = lane;
  const timer = setTimeout(() => child.kill("SIGKILL"), 1000 * seconds);
  const counts = { declared: 0, passed: 0 };
  const notes = [];
  let output = "";
  const keep = (text) => (output += text);
  for (const stream of [child.stdout, child.stderr])
    stream.removeAllListeners("data").on("data", keep);
  const done = new Promise((resolve) =>
    child.removeAllListeners("message").on("message", ({ event, note }) => {
      if (event === "done") resolve(true);
      else if (note) notes.push(note);
      else counts[event]++;
    }),
  );
  child.send(pathToFileURL(file).href);
  const isDone = (await Promise.race([done, closed])) === true;

  const { declared, passed } = counts;
  // No file runs where another has failed.
  const goesOn = shared && isDone && declared > 0 && passed === declared;
  if (isDone && !goesOn) child.send("end");
  const [code, signal] = goesOn ? [0] : await closed;
  clearTimeout(timer);
  const failed = Math.max(declared - passed, Number(code !== 0 || !isDone || declared === 0));
  console.log(
    `${failed > 0 ? "FAIL" : "ok  "} ${relative(".", file)} (${passed}/${declared}, ${Math.round((Date.now() - began) / 1000)} s)`,
  );
  for (const note of notes) console.log(`       ${note}`);
  if (failed > 0)
    console.log(signal ? `${output}\nStopped by ${signal}.` : output || "No test ran.");
  return { passed, failed, goesOn };
}

/** Each file gets a new process, unless they are `shared`: modules then load and warm up only once. */
export async function runFiles(files, options) {
  const waiting = [...files];
  const total = { passed: 0, failed: 0 };
  const work = async () => {
    let lane;
    while (waiting.length > 0) {
      lane ??= startLane(options.args);
      const { passed, failed, goesOn } = await runFile(waiting.shift(), lane, options);
      total.passed += passed;
      total.failed += failed;
      if (!goesOn) lane = undefined;
    }
    lane?.child.send("end");
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  console.log(`${total.passed} passed, ${total.failed} failed`);
  process.exitCode = total.failed > 0 || total.passed === 0 ? 1 : 0;
}

/** The checks in the folder at a URL; with `filters`, only those whose names hold one. */
export const checksIn = (url, filters = []) =>
  readdirSync(url)
    .filter((name) => name.endsWith(".check.ts"))
    .filter((name) => filters.length === 0 || filters.some((filter) => name.includes(filter)))
    .map((name) => join(fileURLToPath(url), name));
