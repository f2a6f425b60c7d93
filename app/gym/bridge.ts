/**
 * Asks Python and waits for its answer, so that a world's `step` stays a plain function. The thread
 * that asks writes to Python and reads from it directly, so a trip wakes no third party.
 */
import { execFileSync, fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, mkdtempSync, openSync, rmSync, unlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import * as v from "valibot";
import { FailedCheck, InputError } from "../../lib/errors.ts";
import { type Message, receiver, send } from "./message.ts";
import type { Watch } from "./timer.ts";

const DEFAULT_SECONDS = 60;

/** The seconds that a user's world may take to start or to answer. */
export function timeLimit(): number {
  const seconds = Number(process.env.WHYRL_TIMEOUT || DEFAULT_SECONDS);
  if (seconds > 0) return seconds;
  throw new InputError("WHYRL_TIMEOUT must be a number of seconds above 0");
}

/** Two pipes, each as the files to read and to write. Node's own never block, so these are FIFOs. */
function fifos(): number[][] {
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), "whyrl-"));
    const paths = [join(folder, "requests"), join(folder, "answers")];
    execFileSync("mkfifo", paths, { stdio: "ignore" });
    return paths.map((path) => {
      // Opening one end waits for the other, unless both are open already.
      const both = openSync(path, "r+");
      const ends = [openSync(path, "r"), openSync(path, "w")];
      closeSync(both);
      // `rmSync` would stat it. After a stat of a FIFO, Node 20's `import` follows no symbolic link.
      unlinkSync(path);
      return ends;
    });
  } catch (error) {
    throw new InputError(
      `cannot make a pipe to Python in ${tmpdir()} (${(error as Error).message}); it needs mkfifo, and TMPDIR set to a folder that you can write`,
    );
  } finally {
    if (folder) rmSync(folder, { recursive: true });
  }
}

/** The same on Windows, where the timer's thread joins the clients of a named pipe in pairs. */
function namedPipes(name: string, isListening: Int32Array): number[][] {
  Atomics.wait(isListening, 0, 0, 1000 * DEFAULT_SECONDS);
  return [0, 1].map(() => [openSync(name, "r+"), openSync(name, "r+")]);
}

const complaint = v.object({ error: v.string(), failedCheck: v.optional(v.boolean()) });
const shared = () => new Int32Array(new SharedArrayBuffer(4));

/** Starts `whyrl.py serve`, which lives as long as this thread, or until its first fault. */
export function connect(source: string, seconds = timeLimit()) {
  const pipe = process.platform === "win32" ? `\\\\.\\pipe\\whyrl-${randomUUID()}` : undefined;
  const [turn, pid, isLate, isListening] = [shared(), shared(), shared(), shared()];
  const workerData: Watch = { seconds, turn, pid, isLate, pipe, isListening };
  // FIFOs come first, so that a fault leaves no timer behind. Named pipes need the timer's thread.
  const made = pipe ? undefined : fifos();
  const timer = new Worker(new URL("timer.js", import.meta.url), { workerData, execArgv: [] });
  timer.unref();
  const [[stdin, requests], [answers, stdout]] = made ?? namedPipes(pipe!, isListening);
  // Detached, so that Ctrl-C reaches whyrl alone, which may want to save its work first.
  const keeper = fork(new URL("keeper.js", import.meta.url), [source], {
    detached: true,
    stdio: [stdin, stdout, "ignore", "ipc"],
    execArgv: [],
  });
  // If it cannot be started, its end of the pipe closes, and the first request says so.
  keeper.on("error", () => {}).unref();
  keeper.channel?.unref();
  Atomics.store(pid, 0, keeper.pid ?? 0);
  [stdin, stdout].forEach(closeSync);
  const receive = receiver(answers);

  function answer(json: unknown, rows?: Uint8Array): Message {
    Atomics.add(turn, 0, 1);
    try {
      send(requests, json, rows);
    } catch {
      // A write fails only if Python has ended, and then the keeper's answer says why.
    }
    const message = receive();
    Atomics.add(turn, 0, 1);
    if (Atomics.load(isLate, 0))
      throw new InputError(`no answer within ${seconds} s; WHYRL_TIMEOUT sets this limit`);
    if (!message) throw new InputError("Python ended");
    if (!message.json || Array.isArray(message.json) || !v.is(complaint, message.json))
      return message;
    throw new (message.json.failedCheck ? FailedCheck : InputError)(message.json.error);
  }

  let fault: Error | undefined;
  return (json: unknown, rows?: Uint8Array): Message => {
    // After a fault, a late answer could be taken for that of the next request.
    if (fault) throw fault;
    try {
      return answer(json, rows);
    } catch (error) {
      fault = error as Error;
      [requests, answers].forEach(closeSync);
      keeper.kill();
      void timer.terminate();
      throw fault;
    }
  };
}
