/** What the jobs on Emergency's reward share: the subject, the episodes and the bounds of `whyrl explain`. */
import type { EmergencyState } from "../../../env/emergency/dynamics.ts";
import { emergency } from "../../../env/emergency/index.ts";
import {
  CALIBRATION_EPISODES,
  type ExplainPlan,
  planExplanations,
} from "../../../eval/explain/plan.ts";
import type { Work } from "../../../lib/contracts.ts";
import { policyOf, rewardOf } from "../../../nn/model.ts";
import type { Bounds } from "../../../search/criteria.ts";
import { shipped } from "../models.ts";

type Setting = ExplainPlan<EmergencyState> & { readonly bounds: Bounds };

function* prepare(seed: number): Work<Setting> {
  const policy = policyOf(shipped("emergency-policy"), emergency);
  const reward = rewardOf(shipped("emergency-reward"), emergency);
  const options = { seed, count: CALIBRATION_EPISODES };
  const plan = yield* planExplanations({ world: emergency, policy, reward }, options);
  return { ...plan, bounds: plan.search.bounds };
}

let latest: { seed: number; work: Work<Setting>; end?: { value: Setting } } | undefined;

/** Calibration takes far longer than a search, so it is cached. A new job resumes an unfinished one. */
export function* settingFor(seed: number): Work<Setting> {
  if (latest?.seed !== seed) latest = { seed, work: prepare(seed) };
  while (!latest.end) {
    const step = latest.work.next();
    if (step.done) latest.end = step;
    else yield step.value;
  }
  return latest.end.value;
}
