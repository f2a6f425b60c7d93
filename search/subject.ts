/** What is explained, and caches that keep its models from scoring any state twice. */
import type { Key, Policy, RewardModel, Transition, World } from "../lib/contracts.ts";
import { InputError } from "../lib/errors.ts";
import { guarded, isDistribution } from "../lib/policies.ts";
import { checkedRewards, trueReward } from "../lib/rollout.ts";

/** A reward, the policy that was trained on it, and what the search needs of their world. */
export interface Subject<S, A = number> extends Pick<World<S, A>, WorldPart> {
  readonly policy: Policy<S, A>;
  readonly reward: RewardModel<S, A>;
}

type WorldPart = "environment" | "key" | "memoKey" | "distance" | "withLuck";

/** A cache is emptied at this size. That costs time, and changes no result. */
export const MEMO_LIMIT = 50_000;

/** Caches a batch function, which is then called only on items with new keys. */
export function memoise<In, Out>(
  keyOf: (item: In) => string,
  compute: (batch: readonly In[]) => readonly Out[],
) {
  const cache = new Map<string, Out>();
  return (batch: readonly In[]): Out[] => {
    if (cache.size >= MEMO_LIMIT) cache.clear();
    // A search asks for one item at a time, and needs none of the lists below.
    if (batch.length === 1) {
      const key = keyOf(batch[0]);
      let result = cache.get(key);
      if (result === undefined) cache.set(key, (result = compute(batch)[0]));
      return [result];
    }
    const keys = batch.map(keyOf);
    const known = keys.map((key) => cache.get(key));
    if (!known.includes(undefined)) return known as Out[];

    const missing = new Map<string, In>();
    keys.forEach((key, i) => known[i] ?? missing.set(key, batch[i]));
    const results = compute([...missing.values()]);
    [...missing.keys()].forEach((key, i) => cache.set(key, results[i]));
    return keys.map((key) => cache.get(key)!);
  };
}

/** The policy, which now refuses to give anything but a distribution for each state. */
export function checkedPolicy<S, A>({
  policy,
  environment,
}: Pick<Subject<S, A>, "policy" | "environment">): Policy<S, A> {
  const { actions, space } = environment;
  const isOutput = (row: unknown) =>
    space ? "sample" in Object(row) : isDistribution(row as number[], actions.length);
  return (states) => {
    const rows = policy(states);
    if (rows.length === states.length && rows.every(isOutput)) return rows;
    const output = space ? "a distribution" : `${actions.length} probabilities that add up to 1`;
    throw new InputError(`the policy must give each state ${output}`);
  };
}

function memoisedReward<S, A>(
  { reward, environment }: Subject<S, A>,
  key: Key<S>,
): RewardModel<S, A> {
  // The step's own reward is in the key, since it may depend on a clock that states' keys omit.
  const keyOf = (t: Transition<S, A>) =>
    JSON.stringify([key(t.state), t.action, key(t.next), t.reward, t.status]);
  const checked = (batch: readonly unknown[]) =>
    checkedRewards(reward.score(batch as never), batch.length);
  if (reward.of === "states") return { of: "states", score: memoise(key, checked) };
  // In a box an action is seldom taken twice, and its key would cost more than most rewards. The
  // world's own reward costs nothing.
  const isDirect = environment.space?.bounds || reward === trueReward<S, A>();
  return { of: "transitions", score: isDirect ? checked : memoise(keyOf, checked) };
}

/**
 * The same subject, with its models checked and memoised. One MCTO explanation scores thousands of
 * candidates, but meets only a few hundred distinct states.
 */
export const memoised = <S, A>(subject: Subject<S, A>): Subject<S, A> => ({
  ...subject,
  policy: memoise(subject.memoKey ?? subject.key, checkedPolicy(subject)),
  reward: memoisedReward(subject, subject.memoKey ?? subject.key),
});

/** The subject as a search sees it: memoised, masked, and with a Q-network's soft policy for its greedy one. */
export function forSearch<S, A>(subject: Subject<S, A> & { isMemoised?: true }): Subject<S, A> {
  const { policy, environment } = subject;
  const masked = { ...subject, policy: guarded(policy.soft ?? policy, environment.actionMask) };
  // Calibration shares one set of tables among its searches, and a second would hold the same.
  return subject.isMemoised ? masked : memoised({ ...masked, isMemoised: true } as Subject<S, A>);
}
