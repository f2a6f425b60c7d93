/** The steps of an explanation whose actions are real numbers, as cells for the terminal or a page. */
import type { Differences } from "../../eval/explain/differences.ts";
import { decimalsFor, dimensionAsText, featureAsText } from "../../eval/explain/sentence.ts";
import type { World } from "../../lib/contracts.ts";
import { mean, range } from "../../lib/numbers.ts";
import type { Candidate, Path } from "../../search/problem.ts";

/** What the columns mean. */
export const BOX_KEY =
  "the action of each step, its reward, and the state that it leads to (only the numbers that differ most)";

/** For each side: the headings, the first state, each step, and the mean reward. */
export function boxTables<S, A>(
  candidate: Candidate<S, A>,
  world: World<S, A>,
  { dimensions, features }: Differences,
): string[][][] {
  const indices = dimensions.map((name) => world.environment.actions.indexOf(name));
  const writers = features.map((name) => featureAsText(candidate, world, name));
  const row = (label: string, action?: A, reward?: number, state?: S) => [
    label,
    ...indices.map((i) => (action === undefined ? "" : dimensionAsText(world, action, i))),
    reward?.toFixed(decimalsFor(candidate)) ?? "",
    ...writers.map((write) => (state === undefined ? "" : write(state))),
  ];
  const tableOf = ({ start, steps, transitions, rewards }: Path<S, A>) => {
    // A reward of states also scores the first state.
    const first = rewards.length - steps;
    return [
      ["step", ...dimensions, "reward", ...features],
      row("(start)", undefined, first > 0 ? rewards[0] : undefined, transitions[0].state),
      ...range(steps).map((t) => {
        const step = transitions.at(t);
        return row(step ? `${start + t}` : "(ended)", step?.action, rewards[first + t], step?.next);
      }),
      row("mean", undefined, mean(rewards)),
    ];
  };
  return [candidate.original, candidate.counterfactual].map(tableOf);
}
