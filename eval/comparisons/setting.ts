/** What a repair from comparisons may know. It holds no intent, which reaches it only by the answers. */
import type { RewardModel, World } from "../../lib/contracts.ts";
import type { AuditOptions } from "../audit/options.ts";
import { type Audited, judgeFor } from "../audit/subject.ts";

/** The world, with no test of success, and the reward with any earlier patch. */
export interface Setting<S, A>
  extends
    Pick<Audited<S, A>, "policy" | "episodes" | "backend">,
    Pick<AuditOptions, "gamma" | "budget"> {
  readonly world: World<S, A>;
  readonly reward: RewardModel<S, A>;
}

/** The setting for a subject whose world has been checked. */
export function settingFor<S, A>(audited: Audited<S, A>, options: AuditOptions): Setting<S, A> {
  const { judge, player, hasPolicy, terms } = judgeFor(audited, options);
  return {
    world: { ...audited.world, terms, failure: undefined, lateTest: undefined },
    reward: judge.reward,
    policy: hasPolicy ? player : undefined,
    episodes: audited.episodes,
    backend: audited.backend,
    gamma: options.gamma,
    budget: options.budget,
  };
}
