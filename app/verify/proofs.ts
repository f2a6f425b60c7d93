/** Replays the two episodes that prove each finding of an audit. */
import * as v from "valibot";
import type { RewardModel, Trajectory } from "../../lib/contracts.ts";
import { FailedCheck } from "../../lib/errors.ts";
import { sum } from "../../lib/numbers.ts";
import { replay, rewardsFor } from "../../lib/rollout.ts";
import { check, finiteNumber, wholeNumber } from "../../lib/schema.ts";
import { counted } from "../../lib/words.ts";
import type { AuditCommand } from "../commands/audit.ts";
import { writeEpisodes } from "../episodes.ts";
import { subjectFiles, subjectOf } from "../explaining.ts";
import { readResult, readText } from "../files.ts";
import { version } from "../folder.ts";
import { backendOf } from "../options.ts";
import { loadGivenReward, useReward } from "../subjects.ts";
import type { Verdict } from "./compare.ts";
import { asJson, demandSame, failing } from "./difference.ts";

const actions = v.array(wholeNumber(0));
const side = v.looseObject({ actions: v.pipe(actions, v.nonEmpty()) });
const schema = v.object({
  padding: v.optional(finiteNumber(), 0),
  tolerance: v.optional(finiteNumber(0), 0),
  findings: v.array(
    v.object({
      proof: v.object({ start: v.unknown(), before: actions, better: side, worse: side }),
    }),
  ),
});

/** An audit counts a lead as a tie if rounding could explain it. This share of the payments covers that. */
const TIE = 1e-6;

/** The quick check of `audit`. */
export function checkProofs(options: AuditCommand, _: string[], madeBy: string): Verdict {
  const { world, subject } = subjectOf(subjectFiles(options));
  const { environment } = world;
  const stored = readResult("result.json", (json) => check(schema, json));
  const { padding = stored.padding, tolerance = stored.tolerance, gamma, against } = options;
  const host = { world, backend: backendOf(options) };
  const reference = useReward(against === "none" ? undefined : loadGivenReward(against), host);

  /** The discounted return from a step to the horizon, where each step after the end pays `rest`. */
  const returnOf = (
    model: RewardModel<unknown>,
    episode: Trajectory<unknown>,
    from: number,
    rest: number,
  ) => {
    const paid = rewardsFor(model, episode);
    let total = 0;
    for (let t = environment.horizon - 1; t >= from; t--) total = (paid[t] ?? rest) + gamma * total;
    return total;
  };
  const episodes = stored.findings.flatMap(({ proof }, i) =>
    failing(`result.json: finding ${i + 1}`, () => {
      const from = proof.before.length;
      const [better, worse] = (["better", "worse"] as const).map((name) => {
        const taken = [...proof.before, ...proof[name].actions];
        const episode = replay(environment, world.readStart(proof.start), taken);
        if (episode.at(-1)!.status === "running" && episode.length < environment.horizon)
          throw new FailedCheck(`its ${name} episode stops before its end`);
        // Version 0.1.0 stored the padding as a part of `paid`.
        const sums = {
          paid: returnOf(subject.reward, episode, from, "padded" in proof[name] ? 0 : padding),
          due: returnOf(reference.reward, episode, from, 0),
          // Another release may put the same episode in other words.
          ...(madeBy === version && { description: world.describe(episode.slice(from)) }),
        };
        demandSame({ [name]: proof[name] }, asJson({ [name]: { ...proof[name], ...sums } }));
        const paid = returnOf(subject.reward, episode, from, padding);
        return {
          ...sums,
          paid,
          episode,
          size: sum(rewardsFor(subject.reward, episode).map(Math.abs)),
        };
      });
      if (!(better.due - worse.due > tolerance))
        throw new FailedCheck("the reference does not prefer its better episode");
      if (better.paid - worse.paid > TIE * (better.size + worse.size))
        throw new FailedCheck("the reward prefers its better episode too");
      return [better.episode, worse.episode];
    }),
  );
  if (failing("proofs.jsonl", () => readText("proofs.jsonl")) !== writeEpisodes(episodes, world))
    throw new FailedCheck("proofs.jsonl: they are not the findings' episodes");
  return {
    checked: [
      `${counted(stored.findings.length, "proof")} replayed: the same returns, which the reward ranks otherwise than the reference`,
    ],
    notChecked: [
      "the findings' causes and amounts, the padding, the statistics, the pictures and any retraining",
      "that the search found nothing else",
    ],
  };
}
