/** The workflows: each does what its command does. They run wherever the core does. */
export { audit, type Audit } from "./audit/audit.ts";
export type { AuditOptions } from "./audit/options.ts";
export type { Audited } from "./audit/subject.ts";
export { explainReward } from "./explain/explain-reward.ts";
export type { ExplainedReward, ExplainRewardOptions } from "./explain/plan.ts";
export type { RewardExplanation } from "./explain/result.ts";
export type {
  Log,
  LoggedRow,
  LogSummary,
  LogSummaryOptions,
  SummarisedLog,
} from "./summary/log.ts";
export { summariseLog } from "./summary/log.ts";
export type { PolicySummary, PolicySummaryOptions, SummarisedPolicy } from "./summary/policy.ts";
export { summarisePolicy } from "./summary/policy.ts";
export type { Distillation, DistillationRound } from "./distill/dagger.ts";
export {
  type DistilledPolicy,
  type DistillOptions,
  distillPolicy,
} from "./distill/distill-policy.ts";
export { comparePolicies } from "./policy-diff/compare-policies.ts";
export type { ComparedPolicies, PolicyDiffOptions } from "./policy-diff/compare-policies.ts";
export type { DifferenceRule, EpisodePair, PolicyDiff } from "./policy-diff/result.ts";
export { parsePatch, type Patch, type PatchLine, printPatch } from "./repair/patch.ts";
export { patchedReward } from "./repair/patched.ts";
export { repair, type RepairOptions } from "./repair/repair.ts";
export type { Repair } from "./repair/result.ts";
export type { Choice, Comparison, Pair } from "../lib/comparisons.ts";
export { readComparison, writeComparison } from "./comparisons/answers.ts";
export { pairsToCompare } from "./comparisons/repair.ts";
