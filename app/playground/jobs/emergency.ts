/** What the jobs on Emergency's reward share: the subject, the episodes and the bounds of `whyrl explain`. */
import type { EmergencyState } from "../../../env/emergency/dynamics.ts";
import { emergency } from "../../../env/emergency/index.ts";
import type { Trajectory, Work } from "../../../lib/contracts.ts";
import { blame } from "../../../lib/errors.ts";
import { playMany } from "../../../lib/rollout.ts";
import { check, wholeNumber } from "../../../lib/schema.ts";
import { policyOf, rewardOf } from "../../../nn/model.ts";
import { calibrate } from "../../../search/calibrate.ts";
import type { Bounds } from "../../../search/criteria.ts";
import type { Subject } from "../../../search/subject.ts";
import { CALIBRATION_EPISODES, originalsStream } from "../../explanation-result.ts";
import { shipped } from "../models.ts";

interface Setting {
  readonly seed: number;
  readonly subject: Subject<EmergencyState>;
  readonly episodes: readonly Trajectory<EmergencyState>[];
  readonly bounds: Bounds;
}

let latest: Setting | undefined;

/** Calibration takes far longer than one search, so the last seed's is kept. */
export function* settingFor(seed: number): Work<Setting> {
  blame("The seed", () => check(wholeNumber(0), seed));
  if (latest?.seed === seed) return latest;
  const policy = policyOf(shipped("emergency-policy"), emergency);
  const reward = rewardOf(shipped("emergency-reward"), emergency);
  const subject = { ...emergency, policy, reward };
  const playing = { count: CALIBRATION_EPISODES, random: originalsStream(seed) };
  const episodes = yield* playMany(emergency.environment, policy, playing, (episode) => episode);
  const bounds = yield* calibrate(subject, episodes, { seed });
  return (latest = { seed, subject, episodes, bounds });
}
