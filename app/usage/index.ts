/** The commands that write a folder which `verify` can rerun. Each loads only when it is needed. */
import type { Command } from "./options.ts";

export const RERUNNABLE = new Map<string, () => Promise<(program: Command) => void>>([
  ["explain", async () => (await import("./explain.ts")).addExplain],
  ["audit", async () => (await import("./audit.ts")).addAudit],
  ["repair", async () => (await import("./repair.ts")).addRepair],
  ["rules", async () => (await import("./rules.ts")).addRules],
  ["compare", async () => (await import("./compare.ts")).addCompare],
  ["evaluate", async () => (await import("./evaluate.ts")).addEvaluate],
  ["train", async () => (await import("./train.ts")).addTrain],
  ["experiment", async () => (await import("./experiment.ts")).addExperiment],
  ["inspect", async () => (await import("./inspect.ts")).addInspect],
  ["playground", async () => (await import("./playground.ts")).addPlayground],
]);
