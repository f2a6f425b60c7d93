/** The job of the Explain view. */
import { emergency } from "../../../env/emergency/index.ts";
import { playMany } from "../../../lib/rollout.ts";
import { Random } from "../../../lib/random.ts";
import { policyOf } from "../../../nn/model.ts";
import { shipped } from "../models.ts";

export function* explainMap({ seed }: { seed: number }) {
  const policy = policyOf(shipped("emergency-policy"), emergency);
  const options = { count: 1, random: new Random(seed) };
  return yield* playMany(emergency.environment, policy, options, emergency.describe);
}
