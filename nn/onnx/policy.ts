/** An ONNX model as a policy: what each kind of output means in each kind of action space. */
import { spaceOf } from "../../lib/actions.ts";
import type { ActionSpace, Distribution, Policy, PolicyOutput } from "../../lib/contracts.ts";
import {
  deterministic,
  multiCategorical,
  squashedGaussian,
  unscaled,
} from "../../lib/distributions.ts";
import { InputError } from "../../lib/errors.ts";
import { exp } from "../../lib/maths.ts";
import { sum } from "../../lib/numbers.ts";
import { guarded } from "../../lib/policies.ts";
import { counted } from "../../lib/words.ts";
import { checkGuard, policyFromOutputs, type PolicyOptions } from "../model.ts";
import type { ModelWorld } from "../world.ts";
import { isGaussian, isScores, type Meaning, needsBox, Undecided } from "./choose.ts";
import { need } from "./limits.ts";
import type { OnnxModel } from "./model.ts";
import { actionsOf, lengthOfAction, runnerIn } from "./run.ts";

type List = readonly number[];

/** A row's part for each head of so many options. The last head takes all that is left. */
export function byHead(row: List, heads: List = [row.length]): List[] {
  let end = 0;
  return heads.map((size, i) => row.slice(end, i < heads.length - 1 ? (end += size) : undefined));
}

/** How an output gives a distribution over a box. Every action ends within the bounds. */
export function continuousReader(
  meaning: Meaning,
  { size, bounds, distribution, clip }: ActionSpace<List>,
): (row: List) => Distribution<List> {
  if (meaning === "gaussian") return (row) => distribution(row);
  if (meaning === "squashedGaussian")
    return (row) => squashedGaussian(row.slice(0, size), row.slice(size).map(exp), bounds!);
  return (row) => deterministic(meaning === "scaledAction" ? unscaled(row, bounds!) : clip(row));
}

/** Probabilities in float32, made to add up to 1 in float64. */
function renormalised(row: List): List {
  const total = sum(row);
  if (Math.abs(total - 1) < 1e-2 && row.every((p) => p >= 0)) return row.map((p) => p / total);
  throw new InputError("its outputs are no probabilities; add #output=logits or #output=values");
}

/** How probabilities, or the indices of one sure action, give a distribution over discrete actions. */
function discreteReader<S, A>(meaning: Meaning, world: ModelWorld<S, A>) {
  const { kind, heads, certainly } = spaceOf(world.environment);
  const sizes = heads!.map(({ length }) => length);
  return (row: List): PolicyOutput<A> => {
    if (meaning === "probabilities") {
      const parts = byHead(row, sizes).map(renormalised);
      return (kind === "discrete" ? parts[0] : multiCategorical(parts)) as PolicyOutput<A>;
    }
    if (row.every((index, i) => Number.isInteger(index) && index >= 0 && index < sizes[i]))
      return certainly((kind === "discrete" ? row[0] : row) as A);
    throw new InputError(`it chose the action ${row.join(", ")}, but ${actionsOf(world)}`);
  };
}

/** Refuses an output of `width` numbers that is not of the world's kind of action, or of its size. */
function checkFit<S, A>({ output, doubt }: OnnxModel, width: number, world: ModelWorld<S, A>) {
  const { kind, size } = spaceOf(world.environment);
  if (doubt && kind !== "box") throw new Undecided(doubt);
  need(
    kind === "box" ? !isScores(output) : !needsBox(output),
    `its actions are ${kind === "box" ? "discrete" : "continuous"}, but ${actionsOf(world)}`,
  );
  const wanted = isGaussian(output) ? 2 * size : isScores(output) ? size : lengthOfAction(world);
  const advice =
    doubt && width === 2 * size
      ? "; for means and log standard deviations, add #output=gaussian or #output=squashedGaussian"
      : "";
  need(width === wanted, `it gives ${counted(width, "number")}, but ${actionsOf(world)}${advice}`);
}

/**
 * A model as a policy, under the world's action mask. Logits, probabilities and Gaussians give a
 * stochastic policy; Q-values and actions give a deterministic one.
 */
export function onnxPolicy<S, A = number>(
  model: OnnxModel,
  world: ModelWorld<S, A>,
  options: PolicyOptions<S> = {},
): Policy<S, A> {
  const [{ output }, { environment }] = [model, world];
  need(output !== "reward", "it is a reward, not a policy");
  checkGuard(model, options);
  const { run, width } = runnerIn(model, world, options.backend);
  checkFit(model, width, world);
  const maskFor = model.mask === undefined ? undefined : environment.actionMask;
  const outputs = (states: readonly S[]) =>
    states.map((state) => run({ state, allowed: maskFor?.(state) }));
  if (output === "logits" || output === "values")
    return guarded(policyFromOutputs(outputs, environment, output === "values"), options.guard);
  const space = spaceOf(environment);
  const read =
    space.kind === "box" ? continuousReader(output, space as never) : discreteReader(output, world);
  const policy: Policy<S, A> = (states) =>
    outputs(states).map((row) => read([...row]) as PolicyOutput<A>);
  return guarded(guarded(policy, environment.actionMask), options.guard);
}
