/** Runs the built command line as a user would, in a folder of its own. */
import { spawnSync } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { MessageChannel, receiveMessageOnPort, SHARE_ENV, Worker } from "node:worker_threads";
import { digestOf } from "../../app/runs/digest.ts";
import { assert } from "./harness.ts";

export const MAIN = fileURLToPath(new URL("../../dist/app/main.js", import.meta.url));
export const shipped = (name) =>
  fileURLToPath(new URL(`../../app/models/${name}.safetensors`, import.meta.url));

export const folder = mkdtempSync(join(tmpdir(), "whyrl-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
process.on("fileDone", () => (rmSync(folder, { recursive: true }), mkdirSync(folder)));

/** Writes a file in the folder, and gives back its name. */
export function file(name, content) {
  writeFileSync(join(folder, name), content);
  return name;
}

/** In a process of its own. The words of `line` are split at spaces; `more` are passed as they are. */
export const spawned = (line, ...more) =>
  spawnSync(process.execPath, [MAIN, ...line.split(" "), ...more], {
    cwd: folder,
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });

const answered = new Int32Array(new SharedArrayBuffer(4));
let thread;

function startThread() {
  const { port1, port2: port } = new MessageChannel();
  new Worker(new URL("command-thread.js", import.meta.url), {
    workerData: { main: pathToFileURL(MAIN).href, port, answered },
    transferList: [port],
    execArgv: [],
    env: SHARE_ENV,
  }).unref();
  return port1;
}

/** As `spawned`, but in a thread that stays warm: most commands take less time than Node's start. */
export function whyrl(line, ...more) {
  thread ??= startThread();
  const home = process.cwd();
  // A thread has no folder of its own. Nothing else runs here until it answers.
  process.chdir(folder);
  Atomics.store(answered, 0, 0);
  thread.postMessage([...line.split(" "), ...more.map(String)]);
  Atomics.wait(answered, 0, 0);
  process.chdir(home);
  return receiveMessageOnPort(thread).message;
}

export function json(line, ...more) {
  const { status, stdout, stderr } = whyrl(line, ...more, "--json");
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

/** What is left of stderr without the lines of progress, which a slow machine adds. */
export const withoutProgress = (stderr) => stderr.replace(/^[\w ]+: \d+% done.*\n/gm, "");

/** The command ends with code 2 and one line on stderr. */
export function assertBadInput({ status, stdout, stderr }, message) {
  assert.match(stderr, /^whyrl: [^\n]+\n$/);
  assert.match(stderr, message);
  assert.deepEqual([status, stdout], [2, ""]);
}

/** The digest of each file in a folder, by name. */
export const contentsOf = (out) =>
  Object.fromEntries(
    readdirSync(join(folder, out), { recursive: true, encoding: "utf8" }).map((name) => {
      const path = join(folder, out, name);
      return [name, statSync(path).isFile() && digestOf(readFileSync(path))];
    }),
  );
