/** MCTO's tree at any moment, rebuilt from the traced rounds, and its picture. */
import { emergency } from "../../../env/emergency/index.ts";
import { log } from "../../../lib/maths.ts";
import type { RoundEvent } from "../../../lib/trace.ts";
import { END } from "../../../search/moves.ts";
import { bestChild } from "../../../search/tree.ts";
import { type Html, html } from "../../page/html.ts";

/** The phases of a round, in order. */
export const PHASES = ["Selection", "Expansion", "Simulation", "Back-propagation"] as const;

/** A node as it stands at one moment. */
export interface Node {
  readonly move?: number;
  visits: number;
  value: number;
  pruned?: readonly number[];
  readonly children: Node[];
}

/** The tree in one phase of one round. */
export interface Moment {
  readonly tree: Node;
  /** The nodes of the fixed moves, from the root to where the round begins. */
  readonly fixed: readonly Node[];
  /** From there down, as far as the round has come. */
  readonly line: readonly Node[];
  readonly opened?: Node;
  /** Once the search is over, `line` is the answer's nodes, from the root. */
  readonly isOver?: boolean;
}

/** A move's name. The root has no move. */
export const nameOf = (move?: number): string =>
  move === undefined ? "start" : move === END ? "end" : emergency.environment.actions[move];

/** UCT's exploration bonus for a child. */
export const bonusOf = (parent: Node, child: Node, c: number): number =>
  c * Math.sqrt(log(parent.visits) / child.visits);

/** Replays these rounds, and stops the last one at the phase with this index. */
export function momentOf(rounds: readonly RoundEvent[], phase: number): Moment {
  const tree: Node = { visits: 0, value: 0, children: [] };
  const follow = (from: Node, moves: readonly number[]) =>
    moves.reduce(
      (nodes, move) => [...nodes, nodes.at(-1)!.children.find((child) => child.move === move)!],
      [from],
    );
  const play = (round: RoundEvent, until: number): Moment => {
    const fixed = follow(tree, round.fixed);
    const line = follow(fixed.at(-1)!, round.selected);
    line.forEach((node, i) => (node.pruned = round.backedUp[i].pruned));
    let opened: Node | undefined;
    if (until >= 1 && round.expanded !== undefined) {
      opened = { move: round.expanded, visits: 0, value: 0, children: [] };
      line.at(-1)!.children.push(opened);
      line.push(opened);
    }
    if (until >= 3) line.forEach((node, i) => Object.assign(node, round.backedUp[i]));
    return { tree, fixed, line, opened };
  };
  return rounds.map((round, i) => play(round, i < rounds.length - 1 ? 3 : phase)).at(-1)!;
}

/** The tree once its last move is fixed, with as much of the answer as has nodes. */
export function endOf(rounds: readonly RoundEvent[], answer: readonly number[]): Moment {
  const { tree, fixed } = momentOf(rounds, 3);
  const line = [tree];
  for (const move of answer) {
    const child = line.at(-1)!.children.find((one) => one.move === move);
    if (!child) break;
    line.push(child);
  }
  return { tree, fixed: [...fixed, bestChild(fixed.at(-1)!)], line, isOver: true };
}

const [WIDTH, HEIGHT, COLUMN, ROW] = [122, 38, 146, 44];

/** The tree, from left to right. `tail` is a play-out's moves, which make no nodes. */
export function treePicture(moment: Moment, tail: readonly number[]): Html {
  const { tree, fixed, line, opened, isOver } = moment;
  const answerDepth = isOver ? line.length - 1 + tail.length : 0;
  const [edges, boxes]: Html[][] = [[], []];
  let [rows, columns] = [0, 0];
  const box = (kind: string, depth: number, row: number, from: number, ...words: string[]) => {
    const [x, y] = [COLUMN * depth, ROW * row];
    [rows, columns] = [Math.max(rows, row + 1), Math.max(columns, depth + 1)];
    const bend = `M${x - COLUMN + WIDTH},${ROW * from + HEIGHT / 2}h12V${y + HEIGHT / 2}H${x}`;
    // Edges share their first stretch, so the heavy ones are drawn last.
    const isHeavy = /taken|fixed/.test(kind);
    const isAnswer = depth > 0 && depth === answerDepth && /taken|played/.test(kind);
    if (depth > 0) edges[isHeavy ? "push" : "unshift"](html`<path class="${kind}" d="${bend}" />`);
    boxes.push(
      html`<g class="${kind}" transform="translate(${x},${y})">
        <rect width="${WIDTH}" height="${HEIGHT}" rx="6" />
        <text x="7" y="16" class="move">${isAnswer && "★ "}${words[0]}</text>
        <text x="7" y="32">${words[1]}</text>
      </g>`,
    );
  };
  const place = (node: Node, depth: number, row: number, from: number, isLeft: boolean) => {
    const isPast = fixed.includes(node) && (isOver || node !== line[0]);
    const standing = isPast ? "fixed" : isLeft ? "left" : "other";
    const kind = line.includes(node) ? (isPast ? "taken fixed" : "taken") : standing;
    const figures = `N ${node.visits}${node.visits > 0 ? `, Q ${node.value.toFixed(2)}` : ""}`;
    box(kind, depth, row, from, nameOf(node.move), node === opened ? `${figures}, new` : figures);
    let next = row;
    if (node === line.at(-1) && tail.length > 0) {
      tail.forEach((move, i) => box("played", depth + 1 + i, row, row, nameOf(move), "play-out"));
      next = rows;
    }
    // The search never returns to a branch that lost to a fixed move, so that is folded away.
    const shown = node.children.filter((child) => !isLeft || line.includes(child));
    // But an answer that goes on in such a branch needs a row of its own, below the rest.
    const goesOn = (child: Node) =>
      isPast && line.includes(child) && line.indexOf(child) < answerDepth;
    const rank = (child: Node) => (fixed.includes(child) ? 0 : goesOn(child) ? 2 : 1);
    for (const child of shown.toSorted((a, b) => rank(a) - rank(b))) {
      const hasLost = isLeft || (isPast && !fixed.includes(child));
      place(child, depth + 1, rank(child) === 2 ? rows : next, row, hasLost);
      // Folded branches need only their own column, so they can stand beside the fixed one's children.
      next = isPast ? next + 1 : rows;
    }
    if (!isOver && line.includes(node) && node.pruned?.length)
      box("pruned", depth + 1, next, row, `${node.pruned.length} pruned`, "too unlikely");
  };
  place(tree, 0, 0, 0, false);
  const [width, height] = [COLUMN * (Math.max(columns, 5) - 1) + WIDTH + 6, ROW * rows];
  return html`<svg
    class="tree"
    style="--rows: ${rows}"
    viewBox="-3 -3 ${width} ${height}"
    preserveAspectRatio="xMinYMin"
    role="img"
    aria-label="The search tree"
  >
    ${edges}${boxes}
  </svg>`;
}

/** Kinds of node differ in line and weight, not only in colour. A tall tree shrinks, while it can be read. */
export const TREE_STYLE = `
.tree { display: block; width: 100%; min-width: 36em; max-height: max(26em, var(--rows) * 1.75em); }
.tree text { font: 13px system-ui, sans-serif; fill: var(--ink); stroke: none; }
.tree .move { font-weight: bold; font-size: 12.5px; }
.tree > * { fill: var(--paper); stroke: var(--soft); }
.tree > path { fill: none; }
.tree .taken { stroke: var(--accent); stroke-width: 4; }
.tree g.taken { fill: var(--accent-wash); }
.tree .fixed { stroke: var(--ink); stroke-width: 2; }
.tree g.fixed { fill: var(--ink); }
.tree .taken.fixed { stroke: var(--accent); stroke-width: 4; }
.tree .fixed text { fill: var(--paper); }
.tree .played { stroke: var(--orange); stroke-width: 2; stroke-dasharray: 6 4; }
.tree .left, .tree .pruned { stroke: var(--line); }
.tree g.left { fill: var(--wash); stroke: none; }
.tree .pruned { stroke: var(--soft); stroke-dasharray: 1 4; }
.tree .left text, .tree .pruned text { fill: var(--soft); font-weight: normal; }
`;
