/** The jobs of the view "Hack this reward": `whyrl audit` and `whyrl repair`, on a patched boat race. */
import { boatRace } from "../../../env/boat-race/index.ts";
import { audit } from "../../../eval/audit/audit.ts";
import { parsePatch } from "../../../eval/repair/patch.ts";
import { patchedReward } from "../../../eval/repair/patched.ts";
import { repair } from "../../../eval/repair/repair.ts";
import { rewardsFor } from "../../../lib/rollout.ts";

/** A repair's time goes into training PPO, which the view does not show. So that is kept short. */
const REPAIR_STEPS = 10_000;

/** The audit of the reward with this patch, and an episode of each behaviour with its rewards. */
export function* auditPatch(text: string) {
  const patch = parsePatch(text, boatRace);
  const found = yield* audit({ world: boatRace, patch });
  const { proofs, exploit, intended = exploit } = found.artifacts;
  const episodes =
    found.verdict === "hackable" ? [proofs[1], proofs[0]] : [exploit[0], intended[0]];
  const reward = patchedReward(boatRace, patch);
  const ways = episodes.map((transitions) => ({
    transitions,
    rewards: [...rewardsFor(reward, transitions)],
  }));
  return { patch, found, ways };
}

/** What `repair` makes of that reward. Its lines include the given patch. */
export function* repairPatch(text: string) {
  const patch = parsePatch(text, boatRace);
  const found = yield* repair({ world: boatRace, patch }, { steps: REPAIR_STEPS });
  const { outcome, summary, lines, breakEven } = found;
  const limits = breakEven.map(({ sentence }) => sentence);
  return { outcome, summary, lines, limits, steps: REPAIR_STEPS };
}
