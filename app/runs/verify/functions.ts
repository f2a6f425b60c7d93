/** A reward that is a Python function is code, so a manifest alone cannot make it run. */
import { InputError } from "../../../lib/errors.ts";
import type { Manifest } from "../manifest.ts";

/** The functions that the user has named again, by their options. */
export interface NamedFunctions {
  readonly reward?: string;
  readonly against?: string;
}

/** The functions among a manifest's options. Of an option that is repeated, the last counts. */
export const functionsIn = ({ options }: Manifest) =>
  (["reward", "against"] as const).flatMap((option) => {
    const start = `--${option}=`;
    const name = options.findLast((word) => word.startsWith(start))?.slice(start.length);
    return name?.startsWith("py:") ? [{ option, name }] : [];
  });

/** Refuses unless the user has named just the functions that the run used. */
export function checkFunctions(manifest: Manifest, named: NamedFunctions): void {
  for (const option of ["reward", "against"] as const) {
    const name = functionsIn(manifest).find((used) => used.option === option)?.name;
    if (named[option] === name) continue;
    throw new InputError(
      name === undefined
        ? `--${option}: that run gave it no Python function`
        : `that run used ${name}, which is not whyrl's code; if you trust it, name it with --${option}`,
    );
  }
}
