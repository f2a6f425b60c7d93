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

/** A feature `info.KEY` exists because the test of success names it, and so would give that test away. */
export function withoutInfoIn<S, A>(setting: Setting<S, A>, success = ""): Setting<S, A> {
  const { kinds, of } = setting.world.features;
  const isNamed = (name: string) => name.startsWith("info.") && success.includes(name);
  if (!Object.keys(kinds).some(isNamed)) return setting;
  const rest = <T>(all: Readonly<Record<string, T>>) =>
    Object.fromEntries(Object.entries(all).filter(([name]) => !isNamed(name)));
  const features = { kinds: rest(kinds), of: (state: S) => rest(of(state)) };
  return { ...setting, world: { ...setting.world, features } };
}
