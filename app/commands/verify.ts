/** `whyrl verify`: checks a folder against its manifest, and does its work again. */
import { deliver, leaveUndecided } from "../runs/output.ts";
import { verify } from "../runs/verify/verify.ts";
import { indented, printable, wrapped } from "../text/words.ts";
import type { Command } from "../usage/options.ts";

export async function runVerify(folder: string, options: object, { run }: Command): Promise<void> {
  const { undecided, ...result } = await verify(folder, { ...options, timesOut: run.timesOut });
  const section = (title: string, lines: readonly string[]) =>
    lines.length > 0
      ? [title, ...indented(lines.flatMap((line) => wrapped(printable(line), 98)))]
      : [];
  const text = [
    ...section("Checked", result.checked),
    ...section("Not checked", result.notChecked),
  ];
  deliver(run, options, { result, text });
  if (undecided) leaveUndecided(run, undecided);
}
