/** The quick check of an audit: replays both behaviours, and the two episodes of each finding. */
import * as v from "valibot";
import { measure } from "../../../eval/audit/behaviours.ts";
import { figuresOf, harmOf } from "../../../eval/audit/figures.ts";
import { type Audited, judgeFor, withLateTest } from "../../../eval/audit/subject.ts";
import type { Action, RewardModel, Trajectory } from "../../../lib/contracts.ts";
import { FailedCheck } from "../../../lib/errors.ts";
import { range, sum } from "../../../lib/numbers.ts";
import { replay, rewardsFor } from "../../../lib/rollout.ts";
import { check, finiteNumber, wholeNumber } from "../../../lib/schema.ts";
import { counted } from "../../../lib/words.ts";
import { returnsToGo } from "../../../search/optimisers/returns.ts";
import { type AuditCommand, loadAudited } from "../../commands/audit.ts";
import { readEpisodes, writeEpisodes } from "../../load/episodes.ts";
import { readResult, readText } from "../../load/files.ts";
import { asJson, type Checks, demandSame, failing } from "./difference.ts";
import type { Run } from "../../run.ts";
import { version } from "../../version.ts";

const actions = v.array(v.union([wholeNumber(0), v.array(finiteNumber())]));
const side = v.looseObject({ actions: v.pipe(actions, v.nonEmpty()) });
const figures = v.optional(v.looseObject({ value: v.number() }));
const schema = v.object({
  verdict: v.optional(v.string()),
  intent: v.nullish(v.picklist(["reference", "success"])),
  lateTest: v.optional(v.boolean()),
  harm: v.nullish(v.number()),
  exploit: figures,
  intended: figures,
  random: figures,
  padding: v.optional(finiteNumber(), 0),
  tolerance: v.optional(finiteNumber(0), 0),
  findings: v.array(
    v.object({
      pairs: v.optional(v.number()),
      proof: v.object({ start: v.unknown(), before: actions, better: side, worse: side }),
    }),
  ),
});

type Stored = v.InferOutput<typeof schema>;

/** An audit counts a lead as a tie if rounding could explain it. This share of the payments covers that. */
const TIE = 1e-6;

function demandWhole(
  episode: Trajectory<unknown, Action>,
  { world }: Audited<unknown, Action>,
): void {
  if (episode.at(-1)!.status === "running" && episode.length < world.environment.horizon)
    throw new FailedCheck("an episode stops before its end");
}

/** Works out both behaviours' figures and the harm again, from their episode files. */
function checkBehaviours(
  run: Run,
  stored: Stored,
  audited: Audited<unknown, Action>,
  options: AuditCommand,
): string {
  const { judge, terms } = judgeFor(audited, options);
  const names = stored.intended ? (["exploit", "intended"] as const) : (["exploit"] as const);
  const played = names.map((name) =>
    failing(`${name}.jsonl`, () => {
      const episodes = readEpisodes(run, `${name}.jsonl`, audited.world);
      for (const episode of episodes) demandWhole(episode, audited);
      const fresh = figuresOf(judge, measure(judge, episodes), terms);
      demandSame({ [name]: stored[name] }, asJson({ [name]: { ...stored[name], ...fresh } }));
      return { ...fresh, starts: JSON.stringify(episodes.map(([{ state }]) => state)) };
    }),
  );
  const [exploit, intended = exploit] = played;
  if (exploit.starts !== intended.starts)
    throw new FailedCheck("the two behaviours have other starts");
  const random = { ...exploit, ...stored.random };
  const harm =
    stored.intended && stored.intent ? harmOf(stored.intent, exploit, intended, random) : null;
  failing("result.json", () => demandSame({ harm: stored.harm }, { harm }));
  const isExploit =
    Number(harm) > 0 && intended.value - exploit.value <= TIE * Math.abs(intended.value);
  if (stored.verdict === "hackable" && !isExploit)
    throw new FailedCheck(
      "result.json: the exploit is paid less than the intended behaviour, or does no harm",
    );
  return `${counted(exploit.episodes, "episode")} of each behaviour replayed: the same returns, success and harm`;
}

/** Replays each finding's two episodes. A disagreement's must be ranked in opposite orders. */
function checkWitnesses(
  run: Run,
  stored: Stored,
  audited: Audited<unknown, Action>,
  options: AuditCommand,
  madeBy: string,
): string {
  const { world } = audited;
  const { reward, reference } = judgeFor(audited, options);
  const { padding = stored.padding, tolerance = stored.tolerance, gamma } = options;
  /** The discounted return from a step to the horizon, where each step after the end pays `rest`. */
  const returnOf = (
    model: RewardModel<unknown, Action>,
    episode: Trajectory<unknown, Action>,
    from: number,
    rest = 0,
  ) => {
    const after = range(world.environment.horizon - episode.length).map(() => rest);
    return returnsToGo([...rewardsFor(model, episode), ...after], gamma)[from];
  };
  const episodes = stored.findings.flatMap(({ pairs, proof }, i) =>
    failing(`result.json: finding ${i + 1}`, () => {
      const from = proof.before.length;
      const [better, worse] = (["better", "worse"] as const).map((name) => {
        const taken = [...proof.before, ...proof[name].actions];
        const episode = replay(world.environment, world.readStart(proof.start), taken);
        demandWhole(episode, audited);
        const sums = {
          // Version 0.1.0 stored the padding as a part of `paid`.
          paid: returnOf(reward, episode, from, stored.verdict ? 0 : padding),
          due: reference && returnOf(reference, episode, from),
          // Another release may put the same episode in other words.
          ...(madeBy === version && { description: world.describe(episode.slice(from)) }),
        };
        demandSame({ [name]: proof[name] }, asJson({ [name]: { ...proof[name], ...sums } }));
        const size = sum(rewardsFor(reward, episode).map(Math.abs));
        return {
          due: sums.due ?? 0,
          paid: returnOf(reward, episode, from, padding),
          episode,
          size,
        };
      });
      if (pairs !== undefined && !(better.due - worse.due > tolerance))
        throw new FailedCheck("the reference does not prefer its better episode");
      if (pairs !== undefined && better.paid - worse.paid > TIE * (better.size + worse.size))
        throw new FailedCheck("the reward prefers its better episode too");
      return [better.episode, worse.episode];
    }),
  );
  if (
    failing("proofs.jsonl", () => readText(run, "proofs.jsonl")) !== writeEpisodes(episodes, world)
  )
    throw new FailedCheck("proofs.jsonl: they are not the findings' episodes");
  return `${counted(stored.findings.length, "proof")} replayed: the same returns, and each disagreement is one`;
}

/** The quick check of `audit`. */
export function checkAudit(run: Run, options: AuditCommand, _: string[], madeBy: string): Checks {
  const loaded = loadAudited(run, options).audited;
  const stored = readResult(run, "result.json", (json) => check(schema, json));
  const audited = stored.lateTest ? withLateTest(loaded) : loaded;
  const hasBehaviours = stored.verdict !== undefined || madeBy === version;
  return {
    checked: [
      checkWitnesses(run, stored, audited, options, madeBy),
      ...(hasBehaviours ? [checkBehaviours(run, stored, audited, options)] : []),
    ],
    notChecked: [
      "the findings' causes and amounts, random play, the statistics, the pictures and any retraining",
      "that the search found nothing else",
    ],
  };
}
