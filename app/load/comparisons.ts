/** Files of answers: JSON Lines, a comparison on each line. */
import { existsSync } from "node:fs";
import { pooled, readComparison, writeComparison } from "../../eval/comparisons/answers.ts";
import { MOST_STEPS } from "../../eval/played.ts";
import type { Comparison, Pair } from "../../lib/comparisons.ts";
import type { World } from "../../lib/contracts.ts";
import { blame, InputError } from "../../lib/errors.ts";
import { within } from "../../lib/limits.ts";
import { counted } from "../../lib/words.ts";
import { newRun, type Run } from "../run.ts";
import { jsonLines, readJsonLines } from "./files.ts";

/** The answers of some files, each once, and a notice for each pair that is answered both ways. */
export function readComparisons<S, A>(run: Run, paths: readonly string[], world: World<S, A>) {
  let steps = 0;
  const read = paths.flatMap((path) => {
    const lines = readJsonLines(run, path, (json, line) => {
      const comparison = readComparison(world, json);
      if (!comparison) return [];
      const { first, second, leadIns = [] } = comparison;
      within((steps += [first, second, ...leadIns].flat().length), MOST_STEPS, "steps so far");
      return [{ comparison, place: `line ${line} of ${path}` }];
    }).flat();
    if (lines.length === 0) throw new InputError(`${path}: it holds no answer`);
    return lines;
  });
  const { comparisons, contradictions } = pooled(
    world,
    read.map(({ comparison }) => comparison),
  );
  const notices = contradictions.map(
    ([one, other]) =>
      `Contradictory answers: ${read[one].place} and ${read[other].place} choose opposite sides ` +
      "of the same pair. Both are kept, and cancel out. Delete the wrong one to settle it.",
  );
  return { comparisons, notices };
}

/** Refuses to replace a file that holds a person's answers beyond those `given`. It is no input. */
export function refuseToLose<S, A>(
  path: string,
  given: readonly Comparison<S, A>[],
  world: World<S, A>,
): void {
  if (!existsSync(path)) return;
  const held = blame("choose another folder, as this one's answers would be lost", () =>
    readJsonLines(newRun(), path, (json) =>
      Object(json).simulated ? [] : (readComparison(world, json) ?? []),
    ).flat(),
  );
  const { comparisons } = pooled(world, [...given, ...held]);
  const lost = comparisons.filter((answer) => held.includes(answer));
  if (lost.length > 0)
    throw new InputError(
      `${path}: ${counted(lost.length, "answer")} would be lost; add this file to --comparisons, or choose another folder`,
    );
}

/** The text of a file of answers, or of pairs that await theirs. */
export const writeComparisons = <S, A>(
  comparisons: readonly Pair<S, A>[],
  world: World<S, A>,
): string => jsonLines(comparisons.map((comparison) => writeComparison(world, comparison)));
