/**
 * Runs test files, each in its own process. uvu alone exits with 0 when it finds no test or when
 * one throws a string, and waits for ever on one that hangs. Here all of those fail.
 */
import { fork } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";

async function runFile(file, { seconds, args = [] }) {
  const began = Date.now();
  const child = fork(file, args, { silent: true, timeout: 1000 * seconds, killSignal: "SIGKILL" });
  const counts = { declared: 0, passed: 0, failed: 0 };
  const notes = [];
  let output = "";
  child.on("message", ({ event, note }) => (note ? notes.push(note) : counts[event]++));
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const [code, signal] = await once(child, "close");

  const { declared, passed } = counts;
  const failed = Math.max(declared - passed, Number(code !== 0 || declared === 0));
  console.log(
    `${failed > 0 ? "FAIL" : "ok  "} ${relative(".", file)} (${passed}/${declared}, ${Math.round((Date.now() - began) / 1000)} s)`,
  );
  for (const note of notes) console.log(`       ${note}`);
  if (failed > 0)
    console.log(signal ? `${output}\nStopped by ${signal}.` : output || "No test ran.");
  return { passed, failed };
}

export async function runFiles(files, options) {
  const waiting = [...files];
  const total = { passed: 0, failed: 0 };
  const lane = async () => {
    while (waiting.length > 0) {
      const { passed, failed } = await runFile(waiting.shift(), options);
      total.passed += passed;
      total.failed += failed;
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, lane));
  console.log(`${total.passed} passed, ${total.failed} failed`);
  process.exitCode = total.failed > 0 || total.passed === 0 ? 1 : 0;
}

/** The checks in the folder at a URL; with `filters`, only those whose names hold one. */
export const checksIn = (url, filters = []) =>
  readdirSync(url)
    .filter((name) => name.endsWith(".check.ts"))
    .filter((name) => filters.length === 0 || filters.some((filter) => name.includes(filter)))
    .map((name) => join(fileURLToPath(url), name));
