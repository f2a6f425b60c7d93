/** The peer: scikit-learn's decision trees, with the labels, trials and choice that our rules get. */
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import type { Policy, Random, World } from "whyrl";
import { python } from "../../app/gym/python.ts";
import { choose, type Tried } from "../../eval/distill/choice.ts";
import { Labels } from "../../eval/distill/labels.ts";
import { playUntil, type scaleOf, verdictOn } from "../../eval/distill/trials.ts";
import { argmax, range } from "../../lib/numbers.ts";
import { ranked } from "../../lib/policies.ts";
import { type Row, rowOf } from "../../rules/table.ts";

type Tree = Record<"left" | "right" | "feature" | "threshold" | "classes", number[]> & {
  readonly shares: number[][];
};

/** A Python that fits trees, until it is closed. */
export function startTrees() {
  const script = fileURLToPath(new URL("trees.py", import.meta.url));
  const child = spawn(python(), [script], { stdio: ["pipe", "pipe", "inherit"] });
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  const fit = async (request: object): Promise<Tree> => {
    child.stdin.write(`${JSON.stringify(request)}\n`);
    return JSON.parse((await answers.next()).value);
  };
  return { fit, close: () => child.kill() };
}

/** A row as a tree's input: categories one-hot and, as in INTERPRETER, the difference of each pair of numbers. */
function inputOf({ features: { kinds } }: World<unknown>, row: Row, pairwise: boolean): number[] {
  const entries = Object.entries(kinds);
  const numbers = entries.flatMap(([name, kind]) => (kind === "number" ? [Number(row[name])] : []));
  return [
    ...numbers,
    ...entries.flatMap(([name, kind]) =>
      kind === "number" ? [] : kind.map((one) => Number(row[name] === one)),
    ),
    ...(pairwise ? numbers.flatMap((x, i) => numbers.slice(0, i).map((y) => x - y)) : []),
  ];
}

/** The actions, ranked by their shares in the leaf that an input reaches. */
function outputOf(
  { left, right, feature, threshold, shares, classes }: Tree,
  input: number[],
  actions: number,
) {
  let node = 0;
  while (left[node] >= 0)
    node = (Math.fround(input[feature[node]]) <= threshold[node] ? left : right)[node];
  return ranked(range(actions).map((action) => shares[node][classes.indexOf(action)] ?? 0));
}

interface Setting extends ReturnType<typeof scaleOf<unknown, number>> {
  readonly fit: ReturnType<typeof startTrees>["fit"];
  readonly leaves: number;
  readonly pairwise: boolean;
  readonly rounds: number;
  readonly random: Random;
}

/** VIPER: the first tree that plays as well as the policy, or else the best. */
export async function viper(
  world: World<unknown>,
  policy: Policy<unknown>,
  { fit, leaves, pairwise, scale, states, random, rounds }: Setting,
): Promise<Policy<unknown>> {
  const { environment, features } = world;
  const labels = new Labels(world, policy, states);
  const tried: { player: Policy<unknown>; size: number; trial: Tried }[] = [];
  while (tried.length < rounds && tried.at(-1)?.trial.verdict !== "as well") {
    const [{ table, regrets }] = labels.byDimension();
    const tree = await fit({
      leaves,
      rows: range(table.rows).map((i) => inputOf(world, rowOf(table, i), pairwise)),
      labels: regrets.map((row) => argmax(row.map((regret) => -regret))),
      weights: regrets.map((row) => Math.max(...row)),
    });
    const player: Policy<unknown> = (batch) =>
      batch.map((state) =>
        outputOf(tree, inputOf(world, features.of(state), pairwise), environment.actions.length),
      );
    const trial = playUntil(environment, player, random.fork(tried.length), (returns) =>
      verdictOn(returns, scale),
    );
    labels.add(trial.states);
    tried.push({
      player,
      size: leaves,
      trial: { ...trial.returns, verdict: verdictOn(trial.returns, scale)! },
    });
  }
  return tried[choose(environment, tried, scale, random).chosen].player;
}
