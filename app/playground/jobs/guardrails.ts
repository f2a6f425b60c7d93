/** The jobs of the Guardrails view. Maps are those of `whyrl evaluate`, by their index. */
import type { LavaState } from "../../../env/lava/dynamics.ts";
import { lava } from "../../../env/lava/index.ts";
import { type Intervention, playGuarded } from "../../../eval/guarding.ts";
import { episodeOf, type Evaluation, sumUp } from "../../../eval/returns.ts";
import { part, type Trajectory, type Work } from "../../../lib/contracts.ts";
import { guarded } from "../../../lib/policies.ts";
import { policyOf } from "../../../nn/model.ts";
import { guardOf, parseGuardrails } from "../../../rules/guardrails.ts";
import { shipped } from "../models.ts";

const SEED = 0;

/** The first test maps in which each agent steps into lava. To search for them takes too long. */
const DEATHS = {
  "lava-half-trained": [1170, 1490, 1869, 3279, 3383, 4088],
  "lava-reckless": [32, 34, 77, 78, 106, 109],
};

/** An agent, and the text of its guardrails. */
export interface GuardedAgent {
  readonly agent: keyof typeof DEATHS;
  readonly text: string;
}

/** One map, played without the guardrails and with them. */
export interface Replayed {
  readonly map: number;
  readonly before: Trajectory<LavaState>;
  readonly after: Trajectory<LavaState>;
  readonly interventions: readonly Intervention[];
}

/** Plays again each map in which the agent died. */
export function* replayDeaths({ agent, text }: GuardedAgent): Work<Replayed[]> {
  const [guardrails, policy] = [parseGuardrails(text, lava), policyOf(shipped(agent), lava)];
  const safer = guarded(policy, guardOf(guardrails, lava));
  const replays: Replayed[] = [];
  for (const map of DEATHS[agent]) {
    const trial = playGuarded(lava, policy, guardrails, { first: map, count: 1, seed: SEED });
    const { interventions } = yield* part(replays.length, DEATHS[agent].length, trial);
    const [before, after] = [policy, safer].map((one) => episodeOf(lava, one, map, SEED));
    replays.push({ map, before, after, interventions });
  }
  return replays;
}

/** What `whyrl evaluate --guard` finds in `count` maps. */
export function* guardedTrial({
  agent,
  text,
  count,
}: GuardedAgent & { readonly count: number }): Work<
  Record<"before" | "after", Evaluation> & Record<"interventions" | "overruled", number>
> {
  const [guardrails, policy] = [parseGuardrails(text, lava), policyOf(shipped(agent), lava)];
  const trial = yield* playGuarded(lava, policy, guardrails, { count, seed: SEED });
  return {
    before: sumUp(trial.before),
    after: sumUp(trial.after),
    interventions: trial.interventions.length,
    overruled: trial.overruled,
  };
}
