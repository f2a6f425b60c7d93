/** What the jobs on Emergency's reward share: the subject, the episodes and the bounds of `whyrl explain`. */
import type { EmergencyState } from "../../../env/emergency/dynamics.ts";
import { emergency } from "../../../env/emergency/index.ts";
import type { Trajectory, Work } from "../../../lib/contracts.ts";
import { blame } from "../../../lib/errors.ts";
import { range } from "../../../lib/numbers.ts";
import { play } from "../../../lib/rollout.ts";
import { check, wholeNumber } from "../../../lib/schema.ts";
import { policyOf, rewardOf } from "../../../nn/model.ts";
import { calibrate } from "../../../search/calibrate.ts";
import type { Bounds } from "../../../search/criteria.ts";
import type { Subject } from "../../../search/subject.ts";
import { CALIBRATION_EPISODES, originalsStream } from "../../explanation-result.ts";
import { shipped } from "../models.ts";

interface Setting {
  readonly subject: Subject<EmergencyState>;
  readonly episodes: readonly Trajectory<EmergencyState>[];
  readonly bounds: Bounds;
}

function* prepare(seed: number): Work<Setting> {
  const policy = policyOf(shipped("emergency-policy"), emergency);
  const reward = rewardOf(shipped("emergency-reward"), emergency);
  const subject = { ...emergency, policy, reward };
  const streams = range(CALIBRATION_EPISODES).map((i) => originalsStream(seed).fork(i));
  const episodes = play(emergency.environment, policy, streams);
  return { subject, episodes, bounds: yield* calibrate(subject, episodes, { seed }) };
}

let latest: { seed: number; work: Work<Setting>; end?: { value: Setting } } | undefined;

/** Calibration takes far longer than a search, so it outlives a job that is replaced, even half done. */
export function* settingFor(seed: number): Work<Setting> {
  blame("The seed", () => check(wholeNumber(0), seed));
  if (latest?.seed !== seed) latest = { seed, work: prepare(seed) };
  while (!latest.end) {
    const step = latest.work.next();
    if (step.done) latest.end = step;
    else yield step.value;
  }
  return latest.end.value;
}
