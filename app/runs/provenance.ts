/** What a command has read and written, for its manifest; and all that a rerun may touch. */
import { InputError } from "../../lib/errors.ts";

/** A rerun reads only these files of its folder, and writes only to memory. */
export interface Confines {
  readonly folder: string;
  readonly inputs: readonly string[];
  /** The one world that is not ours and that may run, since the user has named it. */
  readonly world?: string;
}

/** It is plain data, so that a thread can keep its own and send it back. */
export interface Ledger {
  /** For each file that was asked for by name: it and the files that it brought along, by path. */
  readonly read: Map<string, Map<string, Uint8Array>>;
  /** By path. Only a rerun keeps the bytes. */
  readonly written: Map<string, Uint8Array | undefined>;
  /** A user's module, or an environment of Gymnasium. */
  world?: string;
  readonly confines?: Confines;
}

/** This thread's ledger, while a command that needs one runs. */
export let ledger: Ledger | undefined;

/** Begins a new ledger. */
export const openLedger = (confines?: Confines): Ledger =>
  (ledger = { read: new Map(), written: new Map(), confines });

/** Stops noting, and lets go of the bytes. */
export const closeLedger = (): void => (ledger = undefined);

/** Notes an input. `owner` is the file that led to it, or itself. */
export function noteRead(owner: string, path: string, bytes: Uint8Array): void {
  if (!ledger) return;
  const files = ledger.read.get(owner) ?? new Map<string, Uint8Array>();
  if (Buffer.compare(files.get(path) ?? bytes, bytes) !== 0)
    throw new InputError("it changed between two readings; a pipe can be read only once");
  ledger.read.set(owner, files.set(path, bytes));
}

/** Notes a world whose code is about to run. A rerun refuses any that the user has not named. */
export function noteWorld(source: string): void {
  if (ledger?.confines && ledger.confines.world !== source)
    throw new InputError(`the run asks for the world ${source}, which was not named with --env`);
  if (ledger) ledger.world = source;
}

/** Adds what another thread has noted. */
export function mergeLedger({ read, written, world }: Ledger): void {
  for (const [owner, files] of read)
    for (const [path, bytes] of files) noteRead(owner, path, bytes);
  for (const [path, bytes] of written) ledger?.written.set(path, bytes);
  if (world !== undefined) noteWorld(world);
}
