#!/usr/bin/env node
/** The command line. Exit codes: 0 done, 1 a check failed, 2 bad input. */
import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { FailedCheck, InputError } from "../lib/errors.ts";
import { addAudit } from "./commands/audit.ts";
import { addEvaluate } from "./commands/evaluate.ts";
import { addExperiment } from "./commands/experiment.ts";
import { addExplain } from "./commands/explain.ts";
import { addRules } from "./commands/rules.ts";
import { addTrain } from "./commands/train.ts";
import { printable } from "./terminal.ts";

const { version, description } = createRequire(import.meta.url)("whyrl/package.json") as {
  version: string;
  description: string;
};

const complain = (message: string) => console.error(`whyrl: ${printable(message.trim())}`);

const program = new Command("whyrl")
  .description(description)
  .version(version)
  .exitOverride()
  .configureOutput({ outputError: (message) => complain(message.replace(/^error: /, "")) });
for (const add of [addExplain, addAudit, addRules, addEvaluate, addTrain, addExperiment])
  add(program);

// A reader that has seen enough, such as `head`, closes the pipe. That is no fault.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") return;
  complain(`cannot write the output: ${error.message}`);
  process.exitCode = 2;
});
// atomically listens for these, and a listener would have to wait until a computation ends.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.removeAllListeners(signal);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof InputError) complain(error.message);
  else if (!(error instanceof CommanderError)) throw error;
  const isHelp = error instanceof CommanderError && error.exitCode === 0;
  process.exitCode = isHelp ? 0 : error instanceof FailedCheck ? 1 : 2;
}
