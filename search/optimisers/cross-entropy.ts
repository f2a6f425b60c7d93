/**
 * The cross-entropy method (Szita and Lőrincz, 2006): sample linear policies from a Gaussian, play
 * them, and fit the Gaussian to the best. It never needs to meet a state twice.
 */
import { spaceOf } from "../../lib/actions.ts";
import type { Policy, Work } from "../../lib/contracts.ts";
import { clamp, mean, range, standardDeviation } from "../../lib/numbers.ts";
import type { Random } from "../../lib/random.ts";
import { linearPolicies } from "./linear-policies.ts";
import {
  type ControlTask,
  type Objective,
  type Optimiser,
  payments,
  rollOut,
} from "./optimiser.ts";
import { returnsOf, totalOf } from "./returns.ts";

const POPULATION = 32;
const ELITE = 6;
const [LEAST_GENERATIONS, MOST_GENERATIONS] = [8, 40];
/** Added to the deviations, and divided by the generation, so that the search does not settle too soon. */
const NOISE = 0.5;

/** The optimiser for one task. With a `base` policy for a box, it searches for corrections to that. */
export function crossEntropy<S, A>(task: ControlTask<S, A>, base?: Policy<S, A>): Optimiser<S, A> {
  const { environment } = task;
  const { certainly, bounds } = spaceOf(environment);
  const { first, choose } = linearPolicies(task, base);
  const isEndless = task.randomPlay.every((steps) => steps.at(-1)!.status !== "terminated");
  const policyOf =
    (weights: readonly number[]): Policy<S, A> =>
    (states) =>
      states.map((state) => certainly(choose(weights, state)));
  /** The policies for earlier objectives, which compete in the first generation of the next. In a box, so does doing nothing new. */
  const earlier: (readonly number[])[] = bounds ? [first] : [];

  function* maximise(objective: Objective, budget: number, random: Random): Work<Policy<S, A>[]> {
    const trials = clamp(Math.floor(budget / 10 / POPULATION / environment.horizon), 1, 8);
    // Where nothing ends an episode, its late steps count for little, and more generations do more.
    const affordable = Math.max(budget / POPULATION / LEAST_GENERATIONS, 1 / (1 - task.gamma));
    const longest = bounds && isEndless ? affordable : Infinity;
    let [centre, spread, best] = [first, first.map(() => 1), first];
    for (
      let generation = 1, spent = 0;
      generation <= MOST_GENERATIONS && spent < budget;
      generation++
    ) {
      const drawn = () => centre.map((weight, j) => weight + spread[j] * random.normal());
      const kept = generation === 1 ? earlier : [best];
      const members = range(POPULATION).map((i) => kept.at(i) ?? drawn());
      // Common random numbers: all members meet the same starts.
      const startsOf = () =>
        range(trials).map((i) => environment.reset(random.fork(generation).fork(i)));
      const episodes = rollOut(environment, members.flatMap(startsOf), (i, state, { length }) =>
        length < longest ? choose(members[Math.floor(i / trials)], state) : undefined,
      );
      const values = members.map((_, m) => {
        const own = episodes.slice(m * trials, (m + 1) * trials);
        const paid = own.map((episode) => payments(task, objective, episode));
        return mean(returnsOf(task, own, paid).map(totalOf));
      });
      const elite = range(POPULATION)
        .sort((a, b) => values[b] - values[a])
        .slice(0, ELITE)
        .map((m) => members[m]);
      const columns = first.map((_, j) => elite.map((weights) => weights[j]));
      [best, centre] = [elite[0], columns.map(mean)];
      spread = columns.map((column) => standardDeviation(column) + NOISE / generation);
      spent += episodes.flat().length;
      yield { done: spent, total: budget };
    }
    earlier.push(best, centre);
    return [best, centre].map(policyOf);
  }
  return { name: `the cross-entropy method${base ? " around the given policy" : ""}`, maximise };
}
