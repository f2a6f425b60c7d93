/** `whyrl trace`: a folder's work again, with a line of JSON for each thing that is computed. */
import { createHash } from "node:crypto";
import { closeSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import type { Action } from "../../lib/contracts.ts";
import { blame, FailedCheck, InputError } from "../../lib/errors.ts";
import { check, parseJson } from "../../lib/schema.ts";
import { type TraceEvent, type TraceFilter, tracer } from "../../lib/trace.ts";
import { counted } from "../../lib/words.ts";
import { DRAFT } from "../runs/draft.ts";
import { readBytes, readUnrecorded, withFiles } from "../load/files.ts";
import type { Run } from "../run.ts";
import { MANIFEST } from "../runs/manifest.ts";
import { version } from "../version.ts";
import { type Command, type CommonOptions, refuseOptions } from "../usage/options.ts";
import { claimFolder, deliver, leaveUndecided } from "../runs/output.ts";
import type { NamedFunctions } from "../runs/verify/functions.ts";
import { openFolder, otherVersion, rerun, type RunFolder } from "../runs/verify/rerun.ts";

interface Options extends CommonOptions, TraceFilter, NamedFunctions {
  readonly limit?: number;
}

const [RESULT, TRACE, STDOUT] = ["result.json", "trace.jsonl", 1];

/** JSON has no NaN and no infinity, so those become text. */
const lineOf = (event: TraceEvent<Action>): string =>
  `${JSON.stringify(event, (_, part: unknown) => {
    if (part instanceof Float64Array) return [...part];
    return typeof part === "number" && !Number.isFinite(part) ? String(part) : part;
  })}\n`;

/**
 * Writes a line, and says whether anyone still reads. The work cannot pause for a stream to drain,
 * so this waits for a slow reader itself, and nothing piles up.
 */
function send(file: number, line: string): boolean {
  for (let bytes = Buffer.from(line); bytes.length > 0;) {
    try {
      bytes = bytes.subarray(writeSync(file, bytes));
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "EPIPE" || code === "ECONNRESET") return false;
      if (code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
  return true;
}

const digestInResult = (bytes?: Uint8Array): string =>
  blame(RESULT, () => {
    const json = parseJson(Buffer.from(bytes ?? []).toString());
    return check(v.object({ digest: v.string() }), json).digest;
  });

/** Reruns the work, with each event's line written to `file` if there is one. */
async function follow({ timesOut }: Run, opened: RunFolder, options: Options, file?: number) {
  const { env, reward, against, backend, limit } = options;
  if (!opened.manifest.results.some(({ name }) => name === RESULT))
    throw new InputError(`the manifest lists no ${RESULT}`);
  const recorded = digestInResult(readUnrecorded(join(opened.folder, RESULT)));
  const [hash, enough] = [createHash("sha256"), new Error("the trace has ended")];
  const kinds: Record<string, number> = {};
  let events = 0;
  let reproduced: boolean | null = null;
  const trace = tracer<Action>((event) => {
    const line = lineOf(event);
    const write = () => file === undefined || send(file, line);
    if (!blame("cannot write the trace", () => withFiles(write))) throw enough;
    hash.update(line);
    kinds[event.kind] = (kinds[event.kind] ?? 0) + 1;
    if (++events === limit) throw enough;
  }, options);
  try {
    const files = await rerun(opened, {
      env,
      reward,
      against,
      backend,
      threads: 1,
      trace,
      timesOut,
    });
    reproduced = digestInResult(files.get(RESULT)) === recorded;
  } catch (error) {
    if (error !== enough) throw error;
  }
  return { events, kinds, trace: hash.digest("hex"), reproduced };
}

/** The same into a folder's draft. */
async function followInto(run: Run, out: string, opened: RunFolder, options: Options) {
  // The manifest is the trace's input: it tells what was traced, and not where that lay.
  const [manifest, path] = [join(opened.folder, MANIFEST), join(out, DRAFT, TRACE)];
  blame(manifest, () => readBytes(run, manifest));
  run.invocation!.arguments = [manifest];
  run.provenance!.written.set(path, undefined);
  const file = blame(path, () => withFiles(() => openSync(path, "w")));
  return follow(run, opened, options, file).finally(() => closeSync(file));
}

export async function runTrace(folder: string, options: Options, command: Command): Promise<void> {
  const [{ out, json }, { run }] = [options, command];
  refuseOptions(command, ["seed"], "cannot change: the folder has its own");
  const opened = openFolder(folder);
  claimFolder(run, options);
  const streams = out === undefined && !json;
  // On a terminal, a progress bar would cut into the lines.
  if (streams && process.stdout.isTTY) process.stderr.isTTY = false;
  const result = await (out === undefined
    ? follow(run, opened, options, streams ? STDOUT : undefined)
    : followInto(run, out, opened, options));

  const events = counted(result.events, "event");
  const text = result.reproduced
    ? `${events}. The traced run's digest equals the folder's.`
    : `Stopped after ${events}, before there was a digest to compare.`;
  const differs = result.reproduced === false;
  if (!streams) deliver(run, options, { result, text: [differs ? `${events}.` : text] });
  const difference = "the traced run's digest differs from the folder's";
  if (differs && opened.manifest.whyrl === version) throw new FailedCheck(difference);
  if (differs) leaveUndecided(run, otherVersion(opened, difference));
  else if (streams) console.error(text);
}
