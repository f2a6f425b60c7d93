/** MCTO's rounds and trees as trace events, which are copies that a listener may keep. */
import { range } from "../lib/numbers.ts";
import type { RoundEvent, TracedNode } from "../lib/trace.ts";
import type { Round } from "./mcto.ts";
import { type Path, WAIT } from "./problem.ts";

const movesOf = <S>({ steps, transitions }: Path<S>) =>
  range(steps).map((i) => transitions[i]?.action ?? WAIT);

function statisticsOf({ move, visits, value, pruned }: TracedNode) {
  return { move, visits, value, pruned };
}

export function copyOfTree(node: TracedNode): TracedNode {
  return { ...statisticsOf(node), children: node.children.map(copyOfTree) };
}

export const roundEvent = <S>(episode: number, round: Round<S>): RoundEvent => ({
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
