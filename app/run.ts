/** The state of one run of a command. It is passed down to all that reads, writes or computes. */
import type { Action, World } from "../lib/contracts.ts";
import { InputError } from "../lib/errors.ts";
import type { Backend } from "../lib/kernels/backend.ts";
import type { Trace } from "../lib/trace.ts";

/** A world that was loaded by name. The commands never look inside its states. */
export interface AnyWorld extends World<unknown, Action> {
  /** What `--env` calls it, and so how another thread finds it. */
  readonly source: string;
  /** Of a user's module, so that work is not resumed in a world that has changed. */
  readonly digest?: string;
  /** A user's module without its spot checks, so that the checks beforehand can name a fault. */
  readonly unwatched?: World<unknown, Action>;
}

/** What a run has read and written, for its manifest. It is plain data, which a thread can send back. */
export interface Provenance {
  /** For each file that the user named: its bytes and those of its side files, by path. */
  readonly read: Map<string, Map<string, Uint8Array>>;
  /** By path. Only a rerun keeps the bytes. */
  readonly written: Map<string, Uint8Array | undefined>;
  /** The permissions for results. They quote the inputs, so they are no more open than any input. */
  mode: number;
  /** A user's module, or an environment of Gymnasium. */
  world?: string;
}

/** A command line as it was typed, less any file that a later one replaced. */
export interface Invocation {
  /** Such as `train ppo`. */
  readonly command: string;
  arguments: readonly string[];
  readonly options: readonly { name: string; value?: string; isFile: boolean; help: string }[];
  readonly seed: number | number[];
}

/** The part of a run that its threads are given too. */
export interface RunSettings {
  backend?: Backend["name"];
  /** Set for a rerun, which reads only these inputs, runs no other `world`, and writes only to memory. */
  readonly sandbox?: { folder: string; inputs: readonly string[]; world?: string };
  /** Whether a world's module that hangs ends the process. Only the command line may do that. */
  readonly timesOut?: boolean;
  /** Set to repeat or resume a run of 0.1.0, which knew nothing of Gymnasium's action masks. */
  ignoresMasks?: boolean;
}

/** One run of a command, or one call of `whyrl/node`. */
export interface Run extends RunSettings {
  /** The users' worlds that are open, by their source. */
  readonly worlds: Map<string, AnyWorld>;
  /** Absent if no folder is written, so that the inputs' bytes are not kept. */
  provenance?: Provenance;
  invocation?: Invocation;
  /** Set while the run holds a folder's lock. */
  unlock?: () => void;
  readonly trace?: Trace<Action>;
  exitCode?: number;
}

export const newRun = (parts: Partial<Run> = {}): Run => ({ worlds: new Map(), ...parts });

export const newProvenance = (mode = 0o666): Provenance => ({
  read: new Map(),
  written: new Map(),
  mode,
});

/** Records an input. `owner` is the file that led to it, or itself. */
export function recordRead(run: Run, owner: string, path: string, bytes: Uint8Array): void {
  if (!run.provenance) return;
  const files = run.provenance.read.get(owner) ?? new Map<string, Uint8Array>();
  if (Buffer.compare(files.get(path) ?? bytes, bytes) !== 0)
    throw new InputError("it changed between two readings; a pipe can be read only once");
  run.provenance.read.set(owner, files.set(path, bytes));
}

/** Records a world whose code is about to run. A rerun refuses any that the user has not named. */
export function recordWorld({ sandbox, provenance }: Run, source: string): void {
  if (sandbox && sandbox.world !== source)
    throw new InputError(`the run asks for the world ${source}, which was not named with --env`);
  if (provenance) provenance.world = source;
}

/** Adds what another thread has recorded. */
export function mergeProvenance(run: Run, { read, written, mode, world }: Provenance): void {
  for (const [owner, files] of read)
    for (const [path, bytes] of files) recordRead(run, owner, path, bytes);
  for (const [path, bytes] of written) run.provenance!.written.set(path, bytes);
  run.provenance!.mode &= mode;
  if (world !== undefined) recordWorld(run, world);
}
