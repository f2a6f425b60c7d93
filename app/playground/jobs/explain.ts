/** The job of the Explain view: what `whyrl explain` does, on maps that may have been edited. */
import type { EmergencyState } from "../../../env/emergency/dynamics.ts";
import { emergency } from "../../../env/emergency/index.ts";
import { play } from "../../../lib/rollout.ts";
import type { Criteria } from "../../../search/criteria.ts";
import { checkedWeights, DEFAULT_MAX_STEPS, explain } from "../../../search/explain.ts";
import { digestOfResult } from "../../runs/digest.ts";
import { explainResult, originalsStream } from "../../explanation-result.ts";
import { shipped } from "../models.ts";
import { settingFor } from "./emergency.ts";

/** What to explain. */
export interface ExplainInput {
  readonly seed: number;
  readonly weights: Criteria;
  /** For each episode: its map, or nothing for the seed's own. */
  readonly maps: readonly (EmergencyState | undefined)[];
}

/** An explanation for each map, and the digest of them all. */
export function* explainMaps({ seed, weights, maps }: ExplainInput) {
  const { subject, bounds, episodes: usual } = yield* settingFor(seed);
  const episodes = maps.map((map, i) => {
    if (!map) return usual[i];
    const edited = { ...emergency.environment, reset: () => map };
    return play(edited, subject.policy, [originalsStream(seed).fork(i)])[0];
  });
  const search = { bounds, seed, maxSteps: DEFAULT_MAX_STEPS, weights: checkedWeights(weights) };
  const found = yield* explain(subject, episodes, search);
  const reward = { of: subject.reward.of, about: shipped("emergency-reward").about! };
  const result = explainResult(found, emergency, reward, { ...search, method: "mcto" });
  return { ...found, episodes, bounds, digest: digestOfResult(result) };
}
