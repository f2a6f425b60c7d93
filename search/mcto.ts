/**
 * Monte Carlo-based Trajectory Optimization: "Explaining Learned Reward Functions with
 * Counterfactual Trajectories", Section 3.2 and Algorithm 1, with the options of D.1.
 */
import * as v from "valibot";
import { argmax } from "../lib/numbers.ts";
import type { Random } from "../lib/random.ts";
import { check, finiteNumber, wholeNumber } from "../lib/schema.ts";
import { type Grown, type Lead, propose, sequentialHalving } from "./mcto-budget.ts";
import { strategyFor } from "./mcto-question.ts";
import { copyOfTree, roundEvent } from "./mcto-trace.ts";
import { END, isUndrawn, type Move } from "./moves.ts";
import { better, bestOf } from "./problem.ts";
import type { Method } from "./methods.ts";
import type { Candidate, Guide, Path, Problem } from "./problem.ts";
import { bestChild, mayWiden, select, type Statistics } from "./tree.ts";

/** MCTO's hyperparameters (D.1). */
export interface MctoSettings {
  /** n_starts: only this many of the most important states are roots. All are, if it is absent. */
  readonly starts?: number;
  /** n_iterations: the rounds of the four phases before the search commits to each move. */
  readonly iterations: number;
  /** p(end): the chance that a simulation ends, at each step. */
  readonly endProbability: number;
  /** threshold_a: an action that the policy gives no more than this gets no branch. */
  readonly threshold: number;
  readonly gamma: number;
  /** UCT's constant. */
  readonly exploration: number;
  /** Which branch to open: any, or the one that would score best if it ended there. */
  readonly expansion: "random" | "heuristic";
  readonly simulation: Guide;
  /** Where actions cannot be listed: the exponent of progressive widening. */
  readonly widening: number;
}

/** The settings of Section 4.1, which has no widening. */
export const MCTO_DEFAULTS: MctoSettings = {
  iterations: 10,
  endProbability: 0.35,
  threshold: 0.003,
  gamma: 1,
  exploration: Math.SQRT2,
  expansion: "random",
  simulation: "random",
  widening: 0.8,
};

/** A partial trajectory in the tree. */
export interface TreeNode<S, A = number> extends Statistics<TreeNode<S, A>> {
  /** The move that led here: an action, `END`, or -1 in the absorbing state. A root has none. */
  readonly move?: Move<A>;
  readonly path: Path<S, A>;
  /** Moves that have no child yet, and actions that never will. Both are set on first need. */
  untried?: Move<A>[];
  pruned?: readonly number[];
}

interface Search<S, A> extends ReturnType<typeof strategyFor<S, A>> {
  readonly problem: Problem<S, A>;
  readonly settings: MctoSettings;
  readonly random: Random;
  /** The best outcome so far from this start, near which new actions are drawn. */
  lead?: Lead<S, A>;
}

/** What one round did. `line` is the selected nodes, then the expanded one if there is one. */
export type Round<S, A = number> = ReturnType<typeof playRound<S, A>>;

/** One round of the four phases: selection, expansion, simulation and back-propagation. */
function playRound<S, A>(search: Search<S, A>, root: TreeNode<S, A>) {
  const { exploration, gamma } = search.settings;
  const selected = select(root, exploration, (node) => isOpen(search, node));
  const last = selected[selected.length - 1];
  const line = isOpen(search, last) ? [...selected, expand(search, last)] : selected;
  const candidate = simulate(search, line[line.length - 1]);
  const rho = search.merit(candidate);
  search.backUp(line, rho, gamma);
  return { selected, line, candidate, rho };
}

/** Expansion: adds a child for one of a node's untried moves. */
function expand<S, A>(search: Search<S, A>, node: TreeNode<S, A>): TreeNode<S, A> {
  const { problem, settings, random } = search;
  const moves = untried(search, node);
  const guide = (path: Path<S, A>) => propose(problem, path, random, search.lead);
  const drawn = moves.map((move) =>
    isUndrawn(move) ? problem.draw(node.path, [move], guide, random) : move,
  );
  const pathAfter = (move: Move<A>) => (move === END ? node.path : problem.extend(node.path, move));
  const index =
    settings.expansion === "random"
      ? random.integer(moves.length)
      : argmax(drawn.map((move) => search.merit(problem.judge(pathAfter(move)))));
  if (!isUndrawn(moves[index])) moves.splice(index, 1);
  const child = nodeOf(pathAfter(drawn[index]), drawn[index]);
  node.children.push(child);
  return child;
}

/** Simulation: rolls a node's trajectory out to an end, and scores it by the six criteria. */
function simulate<S, A>({ problem, settings, random }: Search<S, A>, node: TreeNode<S, A>) {
  if (node.move === END) return problem.judge(node.path);
  const { simulation, endProbability } = settings;
  return problem.judge(problem.playOut(node.path, simulation, endProbability, random));
}

/** The moves that have no child yet. `END` is one of them, except at the start and at a leaf. */
function untried<S, A>(
  { problem, settings, prunes }: Search<S, A>,
  node: TreeNode<S, A>,
): Move<A>[] {
  if (node.untried) return node.untried;
  const moves = node.move === END ? [] : problem.moves(node.path);
  node.pruned = [];
  if (prunes && moves.length > 1) {
    const [actions, probabilities] = [moves, problem.policyAt(node.path)] as number[][];
    // The likeliest always stay, or a deterministic policy would leave no way to deviate.
    const likeliest = Math.max(...actions.map((action) => probabilities[action]));
    const stays = (p: number) => p > settings.threshold || p === likeliest;
    node.pruned = actions.filter((action) => !stays(probabilities[action]));
  }
  const kept = moves.filter((move) => !node.pruned!.includes(move as number));
  return (node.untried = moves.length > 0 && node.path.steps > 0 ? [...kept, END] : kept);
}

/** Whether a node can get another child. Actions that cannot be listed never run out. */
const isOpen = <S, A>(search: Search<S, A>, node: TreeNode<S, A>) =>
  untried(search, node).some(
    (move) => !isUndrawn(move) || mayWiden(node, search.settings.widening),
  );

function nodeOf<S, A>(path: Path<S, A>, move?: Move<A>): TreeNode<S, A> {
  return { move, path, visits: 0, value: 0, children: [], untried: undefined, pruned: undefined };
}

/** The search from one start: its tree, and the best candidate of any simulation. */
export function growTree<S, A = number>(
  problem: Problem<S, A>,
  start: number,
  settings: MctoSettings,
  random: Random,
  lead?: Lead<S, A>,
): Grown<S, A> & { tree: TreeNode<S, A> } {
  const search = { problem, settings, random, lead, ...strategyFor(problem) };
  const { trace, episode = 0 } = problem.objective;
  const tree = nodeOf(problem.original(start, 0));
  let best: Candidate<S, A> | undefined;
  // Play some rounds, commit to the best move, and repeat from there until a leaf is reached.
  for (let root = tree; isOpen(search, root) || root.children.length > 0; root = bestChild(root)) {
    for (let i = 0; i < settings.iterations; i++) {
      const round = playRound(search, root);
      best = better(best, round.candidate);
      if (!search.lead || round.rho > search.lead.rho) search.lead = round;
      trace?.round?.(roundEvent(episode, round));
    }
  }
  trace?.tree?.({ kind: "tree", episode, start, tree: copyOfTree(tree) });
  return { tree, best, lead: search.lead };
}

/** MCTO as a method. Settings that are left out are the paper's. */
export function mcto<A = number>(changes: Partial<MctoSettings> = {}): Method<A> {
  const schema = v.strictObject({
    starts: v.optional(wholeNumber(1)),
    iterations: wholeNumber(1),
    endProbability: finiteNumber(0, 1),
    threshold: finiteNumber(0, 1),
    gamma: finiteNumber(0, 1),
    exploration: finiteNumber(0),
    expansion: v.picklist(["random", "heuristic"]),
    simulation: v.picklist(["random", "policy"]),
    widening: finiteNumber(0, 1),
  });
  const settings = check(schema, { ...MCTO_DEFAULTS, ...changes });
  return <S, A>(problem: Problem<S, A>, random: Random) => {
    const starts = problem.startsByImportance().slice(0, settings.starts);
    if (problem.rollouts < Infinity) {
      const effort = settings.iterations / MCTO_DEFAULTS.iterations;
      return sequentialHalving(problem, starts, effort, (start, iterations, lead) =>
        growTree(problem, start, { ...settings, iterations }, random, lead),
      );
    }
    // If the user's question (question.ts) allows fewer starts, each gets more rounds.
    const usual = Math.min(problem.episode.length, settings.starts ?? Infinity);
    const iterations = settings.iterations * Math.floor(usual / starts.length);
    const bestFrom = (start: number) =>
      growTree(problem, start, { ...settings, iterations }, random.fork(start)).best ?? [];
    return bestOf(starts.flatMap(bestFrom));
  };
}
