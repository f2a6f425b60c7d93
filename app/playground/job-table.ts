/** Every job that a worker can run, by name. */
import * as autodiff from "./jobs/autodiff.ts";
import * as explain from "./jobs/explain.ts";
import * as generation from "./jobs/generation.ts";
import * as guardrails from "./jobs/guardrails.ts";
import * as hack from "./jobs/hack.ts";
import * as log from "./jobs/log.ts";
import * as mcto from "./jobs/mcto.ts";
import * as quiz from "./jobs/quiz.ts";
import * as training from "./jobs/training.ts";

export const JOBS = {
  ...hack,
  ...explain,
  ...mcto,
  ...quiz,
  ...generation,
  ...autodiff,
  ...training,
  ...guardrails,
  ...log,
};
