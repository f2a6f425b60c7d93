#!/usr/bin/env node
/** The command line. Exit codes: 0 done, 1 a check failed, 2 bad input, 3 undecided. */
import { closeSync } from "node:fs";
import { CommanderError } from "commander";
import { FailedCheck, InputError } from "../lib/errors.ts";
import { RERUNNABLE } from "./usage/index.ts";
import { Command, refuseOverrides } from "./usage/options.ts";
import { newProvenance, newRun } from "./run.ts";
import { description, version } from "./version.ts";
import { printable } from "./text/words.ts";

const COMMANDS = new Map([
  ...RERUNNABLE,
  ["verify", async () => (await import("./usage/verify.ts")).addVerify],
  ["trace", async () => (await import("./usage/trace.ts")).addTrace],
  ["python", async () => (await import("./usage/python.ts")).addPython],
]);

const complain = (message: string) => console.error(`whyrl: ${printable(message.trim())}`);

const run = newRun({ provenance: newProvenance(), timesOut: true });
const program = new Command(run, "whyrl")
  .description(description)
  .version(version)
  .exitOverride()
  .configureOutput({ outputError: (message) => complain(message.replace(/^error: /, "")) });
// Only help, and a misspelt name, need every command's options.
const [, , first] = process.argv;
const named = COMMANDS.get(first);
const needed = named ? [named] : first === "--version" ? [] : [...COMMANDS.values()];
for (const add of await Promise.all(needed.map((load) => load()))) add(program);
// Only here: a manifest that `verify` reruns may record an option that was overridden.
refuseOverrides(program);

// A reader that has seen enough, such as `head`, closes the pipe. That is no fault.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") return;
  complain(`cannot write the output: ${error.message}`);
  process.exitCode = 2;
});

// The watchdog of a world's module raises this, through the inspector.
process.on("hang", (message: string) => {
  complain(message);
  run.unlock?.();
  // Node would add a line about the inspector.
  closeSync(2);
  process.exit(2);
});

try {
  await program.parseAsync();
  if (run.exitCode) process.exitCode = run.exitCode;
} catch (error) {
  if (error instanceof InputError) complain(error.message);
  else if (!(error instanceof CommanderError)) throw error;
  const isHelp = error instanceof CommanderError && error.exitCode === 0;
  process.exitCode = isHelp ? 0 : error instanceof FailedCheck ? 1 : 2;
} finally {
  run.unlock?.();
}
