/** Turns a graph into a program, node by node. */
import { blame, InputError } from "../../lib/errors.ts";
import type { Backend } from "../../lib/kernels/backend.ts";
import type { Shape } from "../../lib/tensor.ts";
import { listed } from "../../lib/words.ts";
import { callOf } from "./call.ts";
import { entrywise } from "./entrywise.ts";
import { allNodes, type Graph, type GraphNode, type OnnxFile, type Value } from "./graph.ts";
import { layers } from "./layers.ts";
import { LIMITS, need } from "./limits.ts";
import { Program } from "./program.ts";
import { reducing } from "./reducing.ts";
import { shaping } from "./shaping.ts";

const operatorTable = () =>
  new Map(Object.entries({ ...entrywise(), ...shaping(), ...reducing(), ...layers() }));

/** The names of the operators that can be run. */
export const supportedOperators = (): string[] => [...operatorTable().keys(), "If"].sort();

/** The operators of these nodes that cannot be run, each once. */
export function unsupportedIn(nodes: readonly GraphNode[]): string[] {
  const known = new Set(supportedOperators());
  return [...new Set(allNodes(nodes).map(({ operator }) => operator))].filter(
    (name) => !known.has(name),
  );
}

/** What to say of a model with a memory. */
export const RECURRENT =
  "recurrent models are not supported, since whyrl asks about one state at a time; train on stacked frames, or log the agent's steps and run `whyrl rules LOG`";

/** Refuses a file whose opset, or any of whose operators, is not supported. */
export function checkSupported({ opset, nodes }: OnnxFile): void {
  need(opset >= 9 && opset <= 20, `its opset is ${opset}; export it with one from 9 to 20`);
  const names = unsupportedIn(nodes);
  const advice = names.some((name) => /^(LSTM|GRU|RNN)$/.test(name))
    ? `; ${RECURRENT}`
    : names.some((name) => /^(Random|Multinomial|Bernoulli)/.test(name))
      ? "; it draws at random, so choose the tensor before the draw with #tensor=NAME"
      : "";
  need(names.length === 0, `it needs operators that are not supported: ${listed(names)}${advice}`);
}

/**
 * The program of a file for inputs of these shapes, and every tensor by its name. With `skipFaults`,
 * a node that fails is left out, and so are those that depend on it.
 */
export function compile(
  file: OnnxFile,
  shapes: ReadonlyMap<string, Shape>,
  backend: Backend,
  { skipFaults = false } = {},
): { program: Program; values: ReadonlyMap<string, Value> } {
  const [program, operators] = [new Program(backend), operatorTable()];
  const values = new Map<string, Value>();
  for (const { name, kind } of file.inputs) {
    const shape = shapes.get(name);
    if (!shape) continue;
    const input = blame(`input "${name}"`, () => program.value(shape, kind));
    values.set(name, input);
  }
  const named = (name: string) => {
    const value = values.get(name);
    need(value, `nothing before it computes "${name}"`);
    need(
      value.kind !== "other" && value.shape.length <= LIMITS.axes,
      `the type or rank of "${name}" is not supported`,
    );
    return value;
  };
  function resultsOf(node: GraphNode): Value[] {
    const inputs = node.inputs.map((name) => (name ? named(name) : undefined));
    const call = callOf(program, node, inputs, file.opset);
    if (node.operator === "If") {
      // Exporters branch on shapes, which are known by now.
      const branch = node.branches.get(call.known(0)?.[0] ? "then_branch" : "else_branch");
      need(branch, "a branch is missing");
      add(branch);
      return branch.outputs.map(({ name }) => named(name));
    }
    const operator = operators.get(node.operator);
    need(operator, "it is not supported");
    return [
      operator(call, node.operator === "Constant" ? program.constant([0]) : call.input(0)),
    ].flat();
  }
  /** Puts a step on either side of a node's own, to tell a trace of its results and gradients. */
  function watched(node: GraphNode): Value[] {
    const tell = backend.trace?.operation;
    if (!tell) return resultsOf(node);
    const xs = node.inputs.filter(Boolean).map(named);
    // Frozen values are constants, which were computed at compile time.
    const live = (all: Value[]) => all.filter(({ frozen }) => !frozen);
    program.steps.push({
      forward() {},
      backward(at) {
        const gradient = (value: Value) => ({ ...value, data: at(value) });
        for (const x of live(xs)) tell("backward", node.operator, ys.map(gradient), gradient(x));
      },
    });
    const ys = resultsOf(node);
    program.steps.push({
      forward: () => live(ys).forEach((y) => tell("forward", node.operator, xs, y)),
      backward() {},
    });
    return ys;
  }
  function add({ nodes, weights }: Graph): void {
    for (const [name, weight] of weights) values.set(name, weight);
    for (const node of nodes) {
      try {
        const results = blame(`${node.operator} "${node.outputs[0]}"`, () => watched(node));
        node.outputs.forEach((name, i) => results[i] && values.set(name, results[i]));
      } catch (error) {
        if (!skipFaults || !(error instanceof InputError)) throw error;
      }
    }
  }
  add(file);
  return { program, values };
}
