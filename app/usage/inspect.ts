/** The options of `whyrl inspect`. */
import { type Command, commandWithOptions, lazy } from "./options.ts";

export function addInspect(program: Command): void {
  commandWithOptions(program, "inspect", "describe and check a model or a world")
    .argument("[file]", "a model, or a world as --env takes it (default: emergency)")
    .action(lazy(async () => (await import("../commands/inspect.ts")).runInspect));
}
