/** Replays each explanation, and works out its criteria and its quality again. */
import * as v from "valibot";
import { planExplanations } from "../../../eval/explain/plan.ts";
import { resultOf } from "../../../eval/explain/result.ts";
import { type Action, finish } from "../../../lib/contracts.ts";
import { FailedCheck } from "../../../lib/errors.ts";
import { check, finiteNumber, wholeNumber } from "../../../lib/schema.ts";
import { counted } from "../../../lib/words.ts";
import { checkedBounds, explain } from "../../../search/explain.ts";
import { isUndrawn, OTHER, WAIT } from "../../../search/moves.ts";
import type { Candidate, Path, Problem } from "../../../search/problem.ts";
import { type ExplainCommand, explainOptions } from "../../commands/explain.ts";
import { readEpisodes, writeEpisodes } from "../../load/episodes.ts";
import { readJson, readResult } from "../../load/files.ts";
import { asJson, type Checks, demandSame, failing } from "./difference.ts";
import type { Run } from "../../run.ts";
import { version } from "../../version.ts";
import { subjectFiles, subjectOf } from "../../load/models.ts";

const claim = v.looseObject({
  episode: wholeNumber(0),
  start: wholeNumber(0),
  steps: wholeNumber(1),
  counterfactual: v.looseObject({
    actions: v.array(v.union([wholeNumber(0), v.array(finiteNumber())])),
  }),
  sentence: v.string(),
  proven: v.optional(v.boolean()),
  provenSteps: v.optional(v.number()),
});

const schema = v.looseObject({
  explanations: v.array(claim),
  noneFound: v.array(v.looseObject({ episode: wholeNumber(0) })),
});

/** Whether a search could extend a path by this move. */
function allows<S>(problem: Problem<S, Action>, path: Path<S, Action>, move: Action): boolean {
  const { space, maskAt, fits } = problem.actions;
  return problem.moves(path).some((open) => {
    if (!isUndrawn(open)) return JSON.stringify(open) === JSON.stringify(move);
    space.check(move);
    const avoided = open === OTHER ? problem.episode[path.start].action : undefined;
    return fits(move, maskAt(problem.stateOf(path)), avoided);
  });
}

/** Replays the claimed actions. Each must be one that a search could have taken. */
function follow<S>(
  problem: Problem<S, Action>,
  claimed: v.InferOutput<typeof claim>,
): Candidate<S, Action> {
  const { start, steps, counterfactual } = claimed;
  if (!problem.starts.includes(start)) throw new FailedCheck(`it cannot start at step ${start}`);
  let path = problem.original(start, 0);
  for (let t = 0; t < steps; t++) {
    const move = counterfactual.actions.at(t) ?? WAIT;
    if (!allows(problem, path, move)) throw new FailedCheck(`its move ${t} is not allowed`);
    path = problem.extend(path, move);
  }
  const candidate = problem.judge(path);
  if (candidate.contrasts) return candidate;
  throw new FailedCheck("its mean reward does not differ from the original's as it must");
}

/** The quick check of `explain`. */
export function checkExplanations(
  run: Run,
  options: ExplainCommand,
  _: string[],
  madeBy: string,
): Checks {
  // Another release may put the same explanation in other words.
  const isReworded = madeBy !== version;
  const subject = subjectOf(run, subjectFiles(run, options));
  const { world } = subject;
  const stored = readResult(run, "result.json", (json) => check(schema, json));
  const bounds = readJson(run, options.bounds ?? "bounds.json", checkedBounds);
  failing("bounds.json", () => demandSame(readJson(run, "bounds.json", checkedBounds), bounds));
  const episodes = readEpisodes(run, options.episodes ?? "episodes.jsonl", world);
  if (
    writeEpisodes(episodes, world) !==
    writeEpisodes(readEpisodes(run, "episodes.jsonl", world), world)
  )
    throw new FailedCheck("episodes.jsonl: they are not the episodes that were given");

  const claims = new Map(stored.explanations.map((one, i) => [one.episode, { ...one, i }]));
  const indices = new Map(episodes.map((episode, i) => [episode as unknown, i]));
  const replaying = <S>(problem: Problem<S, Action>) => {
    const claimed = claims.get(indices.get(problem.episode)!);
    return claimed && failing(`explanation ${claimed.i + 1}`, () => follow(problem, claimed));
  };
  const plan = finish(
    planExplanations({ ...subject, episodes }, { ...explainOptions(run, options), bounds }),
  );
  failing("result.json", () => {
    // Release 0.1 made as many replays even where each costs a whole episode.
    const replays = madeBy.startsWith("0.1.") ? 1000 : undefined;
    const found = finish(
      explain(plan.subject, episodes, { ...plan.search, replays, method: replaying }),
    );
    const { artifacts: _, explanations, noneFound, ...settings } = resultOf(plan, found);
    const fresh = {
      ...stored,
      ...settings,
      explanations: explanations.map((one) => {
        const { proven, provenSteps, sentence } = claims.get(one.episode)!;
        return { ...one, proven, provenSteps, ...(isReworded && { sentence }) };
      }),
      noneFound: noneFound.map(({ episode }, i) => ({ ...stored.noneFound[i], episode })),
    };
    demandSame(stored, asJson(fresh));
  });
  return {
    checked: [
      `${counted(claims.size, "explanation")} replayed: the same rewards, criteria${isReworded ? " and quality" : ", quality and sentence"}`,
    ],
    notChecked: [
      "that each is the search's result, or the best, or that there is none where none was found",
      ...(isReworded ? [`the sentences, which are those of whyrl ${madeBy}`] : []),
      ...(options.episodes === undefined ? ["that the policy played the originals"] : []),
      ...(options.bounds === undefined ? ["the calibration of the bounds"] : []),
    ],
  };
}
