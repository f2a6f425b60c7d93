/** Every job that a worker can run, by name. */
import * as explain from "./jobs/explain.ts";
import * as generation from "./jobs/generation.ts";
import * as autodiff from "./jobs/autodiff.ts";
import * as training from "./jobs/training.ts";
import * as guardrails from "./jobs/guardrails.ts";
import * as log from "./jobs/log.ts";

export const JOBS = {
  ...explain,
  ...generation,
  ...autodiff,
  ...training,
  ...guardrails,
  ...log,
};
