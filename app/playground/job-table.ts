/** Every job that a worker can run, by name. */
import * as explain from "./jobs/explain.ts";

export const JOBS = {
  ...explain,
};
