/** Episode files: JSON Lines of `start` and `actions`. Other keys are ignored. */
import * as v from "valibot";
import { MOST_STEPS } from "../../eval/played.ts";
import type { Trajectory, World } from "../../lib/contracts.ts";
import { blame, InputError } from "../../lib/errors.ts";
import { within } from "../../lib/limits.ts";
import { replay } from "../../lib/rollout.ts";
import { check, finiteNumber, wholeNumber } from "../../lib/schema.ts";
import { jsonLines, readJsonLines } from "./files.ts";
import type { Run } from "../run.ts";

/** The episodes of a file, each replayed in the world. */
export function readEpisodes<S, A>(run: Run, path: string, world: World<S, A>): Trajectory<S, A>[] {
  const action = world.environment.space ? v.array(finiteNumber()) : wholeNumber(0);
  const schema = v.object({
    start: v.unknown(),
    actions: v.pipe(v.array(action), v.nonEmpty("an episode needs at least one action")),
  });
  let steps = 0;
  const episodes = readJsonLines(run, path, (json) => {
    const { start, actions } = check(schema, json);
    within((steps += actions.length), MOST_STEPS, "steps so far");
    const state = blame('"start"', () => world.readStart(start));
    return replay(world.environment, state, actions as A[]);
  });
  if (episodes.length === 0) throw new InputError(`${path}: it holds no episode`);
  return episodes;
}

/** The text of an episode file. */
export const writeEpisodes = <S, A>(
  episodes: readonly Trajectory<S, A>[],
  world: World<S, A>,
): string =>
  jsonLines(
    episodes.map((episode) => ({
      start: world.writeStart(episode[0].state),
      actions: episode.map(({ action }) => action),
    })),
  );
