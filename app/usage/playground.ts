/** The options of `whyrl playground`. */
import { type Command, commandWithOptions, lazy } from "./options.ts";

export function addPlayground(program: Command): void {
  commandWithOptions(
    program,
    "playground",
    "write one HTML file in which to try the algorithms, offline",
  ).action(lazy(async () => (await import("../commands/playground.ts")).runPlayground));
}
