/** Checks a folder's files against its manifest, and then its results. */
import { readdirSync } from "node:fs";
import { blame, FailedCheck, InputError } from "../../../lib/errors.ts";
import { counted } from "../../../lib/words.ts";
import { withFiles } from "../../load/files.ts";
import { ATTRIBUTES } from "../folder.ts";
import { FROM_LIBRARY, MANIFEST } from "../manifest.ts";
import { version } from "../../version.ts";
import { compare } from "./compare.ts";
import type { Checks } from "./difference.ts";
import { functionsIn } from "./functions.ts";
import { quickly } from "./quick.ts";
import { commandOf, openFolder, otherVersion, rerun } from "./rerun.ts";
import type { RerunOptions, RunFolder } from "./rerun.ts";

/** What `whyrl verify --json` prints. */
export interface Verification extends Checks {
  readonly command: string;
  /** The version that made the folder. */
  readonly whyrl: string;
  /** Present if the results are neither confirmed nor refuted. It says why. */
  readonly undecided?: string;
}

/** The files in the folder that the manifest does not list. */
function straysIn({ folder, manifest: { inputs, results } }: RunFolder): string[] {
  const names = [MANIFEST, ATTRIBUTES, ...[...inputs, ...results].map(({ name }) => name)];
  const below = (start: string): string[] =>
    blame(folder, () => withFiles(() => readdirSync(`${folder}/${start}`))).flatMap((entry) => {
      const name = start + entry;
      if (names.includes(name)) return [];
      return names.some((one) => one.startsWith(`${name}/`)) ? below(`${name}/`) : [name];
    });
  return below("");
}

/** Reruns the work. Where this version cannot, it makes the quick check and leaves the rest open. */
async function thoroughly(
  opened: RunFolder,
  options: RerunOptions,
): Promise<Checks & { undecided?: string }> {
  const { whyrl, command } = opened.manifest;
  if (command === FROM_LIBRARY) {
    const undecided = "a program wrote this folder, so only that program can confirm its results";
    return { ...(await quickly(opened, options)), undecided };
  }
  // A manifest that may not run is bad input in any version.
  await commandOf(opened, options);
  try {
    return compare(opened, await rerun(opened, options));
  } catch (error) {
    if (whyrl === version || !(error instanceof InputError)) throw error;
    const { checked, notChecked } = await quickly(opened, options);
    const skipped = `the rerun, which needs whyrl ${whyrl}, the version that made the folder`;
    const undecided = otherVersion(opened, error.message);
    return { checked, notChecked: [skipped, ...notChecked], undecided };
  }
}

/** Throws `FailedCheck` at the first difference. */
export async function verify(
  folder: string,
  options: RerunOptions & { readonly quick?: boolean },
): Promise<Verification> {
  const opened = openFolder(folder);
  const { whyrl, command, inputs, shipped, results, world } = opened.manifest;
  const work: typeof thoroughly = options.quick ? quickly : thoroughly;
  const { checked, notChecked, undecided } = await work(opened, options).catch((error: unknown) => {
    if (error instanceof FailedCheck && whyrl !== version)
      error.message += ` (the folder is from whyrl ${whyrl}, and this is ${version})`;
    throw error;
  });
  const strays = straysIn(opened);
  const files = `${counted(inputs.length + shipped.length, "input")} and ${counted(results.length, "result")}`;
  return {
    command,
    whyrl,
    checked: [`the manifest, ${files} meet their digests`, ...checked],
    notChecked: [
      ...notChecked,
      ...(world === undefined ? [] : [`the code that ${world} imports`]),
      ...functionsIn(opened.manifest).map(({ name }) => `the code of ${name}`),
      ...(strays.length > 0 ? [`no part of this run: ${strays.join(", ")}`] : []),
    ],
    ...(undecided && { undecided }),
  };
}
