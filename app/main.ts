#!/usr/bin/env node
/** The command line. Exit codes: 0 done, 1 a check failed, 2 bad input. */
import { Command, CommanderError } from "commander";
import { FailedCheck, InputError } from "../lib/errors.ts";
import { description, runRecorded, version } from "./runs/folder.ts";
import { refuseOverrides } from "./commands/options.ts";
import { printable } from "./text/words.ts";

const COMMANDS: Record<string, () => Promise<(program: Command) => void>> = {
  explain: async () => (await import("./commands/explain.ts")).addExplain,
  audit: async () => (await import("./commands/audit.ts")).addAudit,
  rules: async () => (await import("./commands/rules.ts")).addRules,
  evaluate: async () => (await import("./commands/evaluate.ts")).addEvaluate,
  train: async () => (await import("./commands/train.ts")).addTrain,
  experiment: async () => (await import("./commands/experiment.ts")).addExperiment,
  inspect: async () => (await import("./commands/inspect.ts")).addInspect,
  verify: async () => (await import("./commands/verify.ts")).addVerify,
  trace: async () => (await import("./commands/trace.ts")).addTrace,
  playground: async () => (await import("./commands/playground.ts")).addPlayground,
  python: async () => (await import("./commands/python.ts")).addPython,
};

const complain = (message: string) => console.error(`whyrl: ${printable(message.trim())}`);

const program = new Command("whyrl")
  .description(description)
  .version(version)
  .exitOverride()
  .configureOutput({ outputError: (message) => complain(message.replace(/^error: /, "")) });
// A command starts sooner without the others' modules. Help, and a misspelt name, need them all.
const named = process.argv[2];
const needed = Object.hasOwn(COMMANDS, named) ? [COMMANDS[named]] : Object.values(COMMANDS);
for (const add of await Promise.all(needed.map((load) => load()))) add(program);
// Only here: a manifest that `verify` reruns may record an option that was overridden.
refuseOverrides(program);

// A reader that has seen enough, such as `head`, closes the pipe. That is no fault.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") return;
  complain(`cannot write the output: ${error.message}`);
  process.exitCode = 2;
});

try {
  await runRecorded(program);
} catch (error) {
  if (error instanceof InputError) complain(error.message);
  else if (!(error instanceof CommanderError)) throw error;
  const isHelp = error instanceof CommanderError && error.exitCode === 0;
  process.exitCode = isHelp ? 0 : error instanceof FailedCheck ? 1 : 2;
}
