/** The statistics of a Monte Carlo search tree, whatever its nodes stand for. */
import { log, pow } from "../lib/maths.ts";
import { argmax } from "../lib/numbers.ts";

/** A node with its visits N and its value Q. */
export interface Statistics<Node> {
  visits: number;
  value: number;
  readonly children: Node[];
}

/** UCT (Kocsis and Szepesvari, 2006): the child of highest Q + c sqrt(ln N / n), or the first. */
function upperConfidenceChild<Node extends Statistics<Node>>(node: Node, c: number): Node {
  const logVisits = log(node.visits);
  const scores = node.children.map(
    ({ value, visits }) => value + c * Math.sqrt(logVisits / visits),
  );
  return node.children[argmax(scores)];
}

/** Selection: the path from `root` to the first node that has an untried move, or no children. */
export function select<Node extends Statistics<Node>>(
  root: Node,
  c: number,
  isOpen: (node: Node) => boolean,
): Node[] {
  const line = [root];
  for (let node = root; !isOpen(node) && node.children.length > 0; line.push(node)) {
    node = upperConfidenceChild(node, c);
  }
  return line;
}

/** Progressive widening (Coulom, 2007; Couetoux et al., 2011): a new child while there are at most N^alpha. */
export const mayWiden = ({ children, visits }: Statistics<unknown>, alpha: number): boolean =>
  children.length <= pow(visits, alpha);

/** Back-propagation: Q += (rho - Q) / N up the line, with rho discounted once for each level. */
export function backUp(line: readonly Statistics<unknown>[], rho: number, gamma: number): void {
  for (let depth = line.length - 1; depth >= 0; depth--, rho *= gamma) {
    const node = line[depth];
    node.visits++;
    node.value += (rho - node.value) / node.visits;
  }
}

/** The same with Q = max(Q, rho), for a search in which one good outcome is all that counts. */
export function backUpBest(line: readonly Statistics<unknown>[], rho: number, gamma: number): void {
  for (let depth = line.length - 1; depth >= 0; depth--, rho *= gamma) {
    const node = line[depth];
    node.visits++;
    node.value = node.visits === 1 ? rho : Math.max(node.value, rho);
  }
}

/** The child of highest Q, or the first of several. */
export const bestChild = <Node extends Statistics<Node>>({ children }: Node): Node =>
  children[argmax(children.map(({ value }) => value))];
