/** Monte Carlo-based Trajectory Optimization (3.2, Algorithm 1), with the options of D.1. */
import * as v from "valibot";
import { argmax, range, sum } from "../lib/numbers.ts";
import type { Random } from "../lib/random.ts";
import { check, finiteNumber, wholeNumber } from "../lib/schema.ts";
import type { TracedNode } from "../lib/trace.ts";
import {
  better,
  type Candidate,
  type Guide,
  type Method,
  type Path,
  type Problem,
  WAIT,
} from "./problem.ts";
import { asksForGap, isAsked, shortfall } from "./question.ts";
import { backUp, backUpBest, bestChild, select, type Statistics } from "./tree.ts";

/** MCTO's hyperparameters (D.1). */
export interface MctoSettings {
  /** n_starts: only this many of the most important states are roots. All are, if it is absent. */
  readonly starts?: number;
  /** n_iterations: rounds of the four phases before each move is fixed. */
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
}

/** The settings of Section 4.1. */
export const MCTO_DEFAULTS: MctoSettings = {
  iterations: 10,
  endProbability: 0.35,
  threshold: 0.003,
  gamma: 1,
  exploration: Math.SQRT2,
  expansion: "random",
  simulation: "random",
};

/** The terminal action, which ends a counterfactual where it stands. */
export const END = -2;

/** A partial trajectory in the tree. */
export interface TreeNode<S> extends Statistics<TreeNode<S>> {
  /** The move that led here: an action, `WAIT` or `END`. A root has none. */
  readonly move?: number;
  readonly path: Path<S>;
  /** Moves that have no child yet, and actions that never will. Both are set on first need. */
  untried?: number[];
  pruned?: readonly number[];
}

interface Search<S> {
  readonly problem: Problem<S>;
  readonly settings: MctoSettings;
  readonly random: Random;
}

const nodeOf = <S>(path: Path<S>, move?: number): TreeNode<S> => ({
  move,
  path,
  visits: 0,
  value: 0,
  children: [],
  untried: undefined,
  pruned: undefined,
});

/** The branches that a node has yet to open. A leaf has none, and no need of the terminal action. */
function untried<S>({ problem, settings }: Search<S>, node: TreeNode<S>): number[] {
  if (node.untried) return node.untried;
  const moves = node.move === END ? [] : problem.moves(node.path);
  let kept = [...moves];
  // A question may well ask for what the policy would never do, so under one nothing is pruned.
  if (moves.length > 1 && !isAsked(problem.question)) {
    const probabilities = problem.policyAt(node.path);
    // The likeliest always stay, or a sure policy would leave no way to deviate.
    const likeliest = Math.max(...moves.map((action) => probabilities[action]));
    const stays = (p: number) => p > settings.threshold || p === likeliest;
    kept = moves.filter((action) => stays(probabilities[action]));
  }
  node.pruned = moves.filter((move) => !kept.includes(move));
  return (node.untried = moves.length > 0 && node.path.steps > 0 ? [...kept, END] : kept);
}

/**
 * What the tree is steered by: rho. Where a question asks for a gap, a candidate that lacks it
 * loses all that the criteria could give it, and more the further it falls short.
 */
function merit<S>(problem: Problem<S>, candidate: Candidate<S>): number {
  const { original, criteria, quality, contrasts } = candidate;
  const { question } = problem;
  if (contrasts || !asksForGap(question)) return quality;
  const { weights, bounds } = problem.objective;
  const unit = bounds.validity[1] - bounds.validity[0] || question.leastDifference || 1;
  const missing = shortfall(question, original.rewards, criteria.realisticness);
  return quality - (sum(Object.values(weights)) || 1) * (1 + missing / unit);
}

/** Expansion: opens one of a node's untried branches. */
function expand<S>(search: Search<S>, node: TreeNode<S>): TreeNode<S> {
  const { problem, settings, random } = search;
  const moves = untried(search, node);
  const pathAfter = (move: number) => (move === END ? node.path : problem.extend(node.path, move));
  const index =
    settings.expansion === "random"
      ? random.integer(moves.length)
      : argmax(moves.map((move) => merit(problem, problem.judge(pathAfter(move)))));
  const [move] = moves.splice(index, 1);
  const child = nodeOf(pathAfter(move), move);
  node.children.push(child);
  return child;
}

/** Simulation: plays a node's trajectory to an end, and judges it. */
function simulate<S>({ problem, settings, random }: Search<S>, node: TreeNode<S>): Candidate<S> {
  if (node.move === END) return problem.judge(node.path);
  return problem.judge(
    problem.playOut(node.path, settings.simulation, settings.endProbability, random),
  );
}

// What a trace is told of a path, a node and a tree.
const movesOf = <S>({ steps, transitions }: Path<S>) =>
  range(steps).map((i) => transitions[i]?.action ?? WAIT);
const figuresOf = ({ move, visits, value, pruned }: TracedNode) => ({
  move,
  visits,
  value,
  pruned,
});
const copyOf = (node: TracedNode): TracedNode => ({
  ...figuresOf(node),
  children: node.children.map(copyOf),
});

/** The search from one start: its tree, and the best candidate that any simulation met. */
export function growTree<S>(
  problem: Problem<S>,
  start: number,
  settings: MctoSettings,
  random: Random,
): { tree: TreeNode<S>; best?: Candidate<S> } {
  const search = { problem, settings, random };
  const { trace, episode = 0 } = problem.objective;
  const isOpen = (node: TreeNode<S>) => untried(search, node).length > 0;
  // Answers may be rare, and a mean would bury one under the misses beside it.
  const update = asksForGap(problem.question) ? backUpBest : backUp;
  const tree = nodeOf(problem.original(start, 0));
  let best: Candidate<S> | undefined;
  // Search, fix the best move, and search on from there, until a leaf is fixed.
  for (let root = tree; isOpen(root) || root.children.length > 0; root = bestChild(root)) {
    for (let i = 0; i < settings.iterations; i++) {
      const line = select(root, settings.exploration, isOpen);
      const depth = line.length;
      if (isOpen(line[depth - 1])) line.push(expand(search, line[depth - 1]));
      const candidate = simulate(search, line[line.length - 1]);
      const rho = merit(problem, candidate);
      update(line, rho, settings.gamma);
      best = better(best, candidate);
      trace?.round?.({
        kind: "round",
        episode,
        start,
        fixed: movesOf(root.path),
        selected: line.slice(1, depth).map(({ move }) => move!),
        expanded: line[depth]?.move,
        simulated: movesOf(candidate.counterfactual),
        quality: candidate.quality,
        merit: rho,
        backedUp: line.map(figuresOf),
      });
    }
  }
  trace?.tree?.({ kind: "tree", episode, start, tree: copyOf(tree) });
  return { tree, best };
}

/** MCTO as a method. Settings that are left out are the paper's. */
export function mcto(changes: Partial<MctoSettings> = {}): Method {
  const schema = v.strictObject({
    starts: v.optional(wholeNumber(1)),
    iterations: wholeNumber(1),
    endProbability: finiteNumber(0, 1),
    threshold: finiteNumber(0, 1),
    gamma: finiteNumber(0, 1),
    exploration: finiteNumber(0),
    expansion: v.picklist(["random", "heuristic"]),
    simulation: v.picklist(["random", "policy"]),
  });
  const settings = check(schema, { ...MCTO_DEFAULTS, ...changes });
  return <S>(problem: Problem<S>, random: Random) => {
    const starts = problem.startsByImportance().slice(0, settings.starts);
    // The rounds of the starts that a question rules out go to those that are left.
    const usual = Math.min(problem.episode.length, settings.starts ?? Infinity);
    const iterations = settings.iterations * Math.floor(usual / starts.length);
    let best: Candidate<S> | undefined;
    for (const start of starts) {
      best = better(
        best,
        growTree(problem, start, { ...settings, iterations }, random.fork(start)).best,
      );
    }
    return best;
  };
}
