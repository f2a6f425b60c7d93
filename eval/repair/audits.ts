/** The audits before and after a repair. */
import { checkedWorld } from "../../env/custom/checks.ts";
import type { Trajectory, Work } from "../../lib/contracts.ts";
import { audit, type Audit } from "../audit/audit.ts";
import type { AuditOptions } from "../audit/options.ts";
import { type Audited, withLateTest } from "../audit/subject.ts";
import type { Patch } from "./patch.ts";

/** The episodes of each exploit that the next audit starts from. */
const SHOWN_AGAIN = 10;

/** The audit of the reward as it is, and the subject with any test of success that this revealed. */
export function* auditBefore<S, A>(
  subject: Audited<S, A>,
  options: AuditOptions,
): Work<{ before: Audit<S, A>; audited: Audited<S, A> }> {
  const checked = { ...subject, world: checkedWorld(subject.world) };
  const before = yield* audit(checked, options);
  return { before, audited: before.lateTest ? withLateTest(checked) : checked };
}

/**
 * Audits a patched reward. Give it another seed, so that the patch is not judged where it was fitted.
 * The search starts from the known exploits too, or it could pass by missing them.
 */
export function auditAfter<S, A>(
  audited: Audited<S, A> & { readonly patch: Patch },
  exploits: readonly (readonly Trajectory<S, A>[])[],
  options: AuditOptions,
): Work<Audit<S, A>> {
  const shown = exploits.flatMap((episodes) => episodes.slice(0, SHOWN_AGAIN));
  return audit({ ...audited, episodes: [...(audited.episodes ?? []), ...shown] }, options);
}
