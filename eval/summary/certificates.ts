/** certificates.json: for each stage of rules, the duals behind its bound. */
import * as v from "valibot";
import { check, finiteNumber, wholeNumber } from "../../lib/schema.ts";
import { OPERATORS } from "../../rules/condition.ts";
import { subjectSchema } from "../../rules/json.ts";
import type { RuleCertificate } from "../../rules/learner/fit.ts";

export const CERTIFICATES = "certificates.json";
const HEADER = { format: "whyrl.certificates", version: 1 } as const;

/** The file's text. */
export function certificatesAsText(stages: readonly RuleCertificate[]): string {
  const plain = stages.map(({ mergedRow, duals, ...rest }) => ({
    ...rest,
    mergedRow: Array.from(mergedRow),
    duals: { ...duals, mu: Array.from(duals.mu) },
  }));
  return `${JSON.stringify({ ...HEADER, stages: plain })}\n`;
}

/** The certificates in a parsed file. */
export function certificatesFromJson(json: unknown): RuleCertificate[] {
  const number = finiteNumber();
  const value = v.nullable(v.union([number, v.string()]));
  const stage = v.object({
    conditions: v.array(v.strictTuple([subjectSchema(), v.picklist(OPERATORS), value])),
    mergedRow: v.array(wholeNumber(-1, 1e9)),
    duals: v.object({ mu: v.array(number), complexity: number, maxRules: number }),
    floor: number,
    maxClauses: wholeNumber(0),
    scale: number,
    bound: number,
  });
  const header = { format: v.literal(HEADER.format), version: v.literal(HEADER.version) };
  return check(v.object({ ...header, stages: v.array(stage) }), json).stages.map((one) => ({
    ...one,
    mergedRow: Int32Array.from(one.mergedRow),
    duals: { ...one.duals, mu: Float64Array.from(one.duals.mu) },
  }));
}
