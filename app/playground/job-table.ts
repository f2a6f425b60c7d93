/** Every job that a worker can run, by name. */
import * as explain from "./jobs/explain.ts";
import * as mcto from "./jobs/mcto.ts";
import * as quiz from "./jobs/quiz.ts";

export const JOBS = {
  ...explain,
  ...mcto,
  ...quiz,
};
