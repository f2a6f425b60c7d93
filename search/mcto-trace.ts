/** MCTO's rounds and trees as trace events, which are copies that a listener may keep. */
import { range } from "../lib/numbers.ts";
import type { RoundEvent, TracedNode } from "../lib/trace.ts";
import type { Round } from "./mcto.ts";
import { WAIT } from "./moves.ts";
import type { Path } from "./problem.ts";

const movesOf = <S, A>({ steps, transitions }: Path<S, A>) =>
  range(steps).map((i) => transitions[i]?.action ?? WAIT);

function statisticsOf<A>({ move, visits, value, pruned }: TracedNode<A>) {
  return { move, visits, value, pruned };
}

export function copyOfTree<A>(node: TracedNode<A>): TracedNode<A> {
  return { ...statisticsOf(node), children: node.children.map(copyOfTree) };
}

export const roundEvent = <S, A>(episode: number, round: Round<S, A>): RoundEvent<A> => ({
  kind: "round",
  episode,
  start: round.line[0].path.start,
  fixed: movesOf(round.line[0].path),
  selected: round.selected.slice(1).map(({ move }) => move!),
  expanded: round.line[round.selected.length]?.move,
  simulated: movesOf(round.candidate.counterfactual),
  quality: round.candidate.quality,
  merit: round.rho,
  backedUp: round.line.map(statisticsOf),
});
