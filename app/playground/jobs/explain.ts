/** The job of the Explain view: what `whyrl explain` does, on maps that may have been edited. */
import type { EmergencyState } from "../../../env/emergency/dynamics.ts";
import { emergency } from "../../../env/emergency/index.ts";
import { explainReward } from "../../../eval/explain/explain-reward.ts";
import { originalsStream } from "../../../eval/explain/plan.ts";
import { play } from "../../../lib/rollout.ts";
import type { Trace } from "../../../lib/trace.ts";
import type { Criteria } from "../../../search/criteria.ts";
import { digestOfResult } from "../../runs/digest.ts";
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
  const explained = { world: emergency, policy: subject.policy, reward: subject.reward, episodes };
  // A quality says little by itself, so the view sets it against all that its search tried.
  const tried = maps.map((): number[] => []);
  const trace: Trace = { round: ({ episode, quality }) => tried[episode].push(quality) };
  const { artifacts, ...result } = yield* explainReward(explained, {
    bounds,
    seed,
    weights,
    trace,
  });
  return {
    ...artifacts,
    noneFound: result.noneFound,
    bounds,
    tried,
    digest: digestOfResult(result),
  };
}
