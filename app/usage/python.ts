/** The options of `whyrl python`. */
import { type Command, lazy } from "./options.ts";

export function addPython(program: Command): void {
  program
    .enablePositionalOptions()
    .command("python")
    .description("export agents and rewards, and record episodes; see `whyrl python --help`")
    .argument("[words...]")
    .helpOption(false)
    .allowUnknownOption()
    .passThroughOptions()
    .action(lazy(async () => (await import("../commands/python.ts")).runPython));
}
