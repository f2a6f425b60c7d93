/** In a stochastic world, an explanation is one sample. This checks whether it holds on others. */
import { distributionOf } from "../lib/distributions.ts";
import { mean } from "../lib/numbers.ts";
import type { Random } from "../lib/random.ts";
import { act, rewardsFor } from "../lib/rollout.ts";
import { BUDGET } from "./budget.ts";
import { movesIn } from "./moves.ts";
import type { Candidate, Path } from "./problem.ts";
import { roundingOf } from "./question.ts";
import type { Subject } from "./subject.ts";

/** How often an explanation holds under new randomness. In the remaining replays, the sides tie. */
export interface Robustness {
  readonly replays: number;
  /** The share of replays in which the same side has the higher reward. */
  readonly holds: number;
  /** The share in which the other side has. */
  readonly reverses: number;
}

/** Enough that a share's standard error is at most 0.016. */
const REPLAYS = 1000;

/**
 * The rewards of one side's actions, replayed from `state`. The policy acts where one of them is now
 * masked, or the episode now outlasts them. A truncation ends the replay.
 */
function replayed<S, A>(
  subject: Subject<S, A>,
  side: Path<S, A>,
  state: S,
  random: Random,
): number[] {
  const { fits, maskAt } = movesIn(subject.environment, {});
  const transitions = [];
  let status = "running";
  for (let t = 0; t < side.steps && status === "running"; t++) {
    const own = side.transitions.at(t);
    const action =
      own && fits(own.action, maskAt(state))
        ? own.action
        : distributionOf<A>(subject.policy([state])[0]).sample(random.fork(t));
    transitions.push(act(subject.environment, state, action));
    ({ next: state, status } = transitions[t]);
  }
  const rewards = rewardsFor(subject.reward, transitions);
  while (status === "terminated" && rewards.length < side.steps) rewards.push(0);
  return rewards;
}

/** Replays both sides' actions from their first state, with common random numbers. */
export function robustnessOf<S, A>(
  subject: Subject<S, A>,
  { original, counterfactual, criteria }: Candidate<S, A>,
  asked: number | undefined,
  random: Random,
): Robustness | undefined {
  // Where a branch replays its episode, both sides together get half of a search's budget.
  const cost = subject.environment.branchesByReplay ? original.start + original.steps : 1;
  const replays = asked ?? Math.min(REPLAYS, Math.ceil(BUDGET / 4 / cost));
  if (!subject.withLuck || replays === 0) return undefined;
  let [held, reversed] = [0, 0];
  for (let i = 0; i < replays; i++) {
    const stream = random.fork(i);
    const state = subject.withLuck(original.transitions[0].state, stream.fork("world"));
    const sides = [original, counterfactual].map((side) => replayed(subject, side, state, stream));
    const steps = Math.min(sides[0].length, sides[1].length);
    const [originalMean, counterfactualMean] = sides.map((rewards) =>
      mean(rewards.slice(0, steps)),
    );
    const lead = Math.sign(criteria.realisticness) * (counterfactualMean - originalMean);
    if (lead > roundingOf(sides[0])) held++;
    if (lead < -roundingOf(sides[0])) reversed++;
  }
  return { replays, holds: held / replays, reverses: reversed / replays };
}
