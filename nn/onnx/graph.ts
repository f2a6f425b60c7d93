/** An ONNX graph as plain data, and which of its nodes a tensor needs. */
import type { Shape, Tensor } from "../../lib/tensor.ts";

/** Every tensor is held in float32. Its kind only says how to cast and divide. */
export type Kind = "float" | "integer" | "boolean" | "other";

/** A tensor of a graph. It is `frozen` if it does not depend on the graph's inputs. */
export interface Value extends Tensor {
  readonly kind: Kind;
}

/** An input or an output, as the file declares it. An axis of free length is null. */
export interface Port {
  readonly name: string;
  readonly kind: Kind;
  readonly shape?: readonly (number | null)[];
}

/** One use of an operator. An input or output that is left out has the name "". */
export interface GraphNode {
  readonly operator: string;
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  readonly attributes: ReadonlyMap<string, number | string | Shape | Value>;
  /** The graphs among its attributes, such as the two sides of an `If`. */
  readonly branches: ReadonlyMap<string, Graph>;
}

/** Nodes in an order in which they can run, with the weights that they start from. */
export interface Graph {
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port[];
  readonly nodes: readonly GraphNode[];
  readonly weights: ReadonlyMap<string, Value>;
}

/** What an ONNX file holds. The opset is the version of the operators' meanings. */
export interface OnnxFile extends Graph {
  readonly opset: number;
  readonly metadata: ReadonlyMap<string, string>;
}

/** The kind of one of ONNX's numbered element types. */
export function kindOf(type: number): Kind {
  if ([1, 10, 11, 16].includes(type)) return "float";
  if ([2, 3, 4, 5, 6, 7, 12, 13].includes(type)) return "integer";
  return type === 9 ? "boolean" : "other";
}

/** The nodes, and those inside their branches. */
export const allNodes = (nodes: readonly GraphNode[]): GraphNode[] =>
  nodes.flatMap((node) => [node, ...[...node.branches.values()].flatMap((b) => allNodes(b.nodes))]);

/** The node that computes a tensor. */
export const producerOf = ({ nodes }: Graph, name: string): GraphNode | undefined =>
  nodes.find(({ outputs }) => outputs.includes(name));

/** The file with only what these tensors need. */
export function pruned(file: OnnxFile, ...tensors: string[]): OnnxFile {
  const needed = new Set(tensors);
  const nodes: GraphNode[] = [];
  for (const node of [...file.nodes].reverse()) {
    if (!node.outputs.some((name) => name && needed.has(name))) continue;
    nodes.push(node);
    for (const { inputs } of allNodes([node])) for (const name of inputs) needed.add(name);
  }
  return {
    ...file,
    inputs: file.inputs.filter(({ name }) => needed.has(name)),
    outputs: [],
    nodes: nodes.reverse(),
    weights: new Map([...file.weights].filter(([name]) => needed.has(name))),
  };
}
