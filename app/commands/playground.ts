/** `whyrl playground`: one HTML file in which the library runs live. */
import { resolve } from "node:path";
import { digestOf } from "../runs/digest.ts";
import { type Command, type CommonOptions, refuseOptions } from "../usage/options.ts";
import { deliver, folderFor } from "../runs/output.ts";
import { playgroundPage } from "../playground/document.ts";

const PAGE = "playground.html";

export function runPlayground(options: CommonOptions, command: Command): void {
  const { run } = command;
  refuseOptions(command, ["env"], "does not apply to the playground");
  const out = folderFor(run, options, "playground");
  const page = playgroundPage(options.seed);
  deliver(
    run,
    { ...options, out },
    {
      result: { seed: options.seed, page: digestOf(page) },
      remarks: { out },
      text: [`The playground is ${resolve(out, PAGE)}`],
      files: { [PAGE]: page },
    },
  );
}
