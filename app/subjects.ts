/** Finds the models that a command works on, and puts them to use in a world. */
import { dirname, extname, isAbsolute, join, normalize, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Policy, RewardModel } from "../lib/contracts.ts";
import { blame, InputError } from "../lib/errors.ts";
import type { Backend } from "../lib/kernels/backend.ts";
import { uniformPolicy } from "../lib/policies.ts";
import { trueReward } from "../lib/rollout.ts";
import { readDescribedModel, readModel } from "../nn/model-file.ts";
import { type Model, policyOf, rewardOf } from "../nn/model.ts";
import { guardOf, type Guardrail, parseGuardrails } from "../rules/guardrails.ts";
import { readBytes, readJson, readText } from "./files.ts";
import type { AnyWorld } from "./worlds.ts";

/** The models that come with whyrl, by world. */
const SHIPPED: Record<string, Partial<Record<Role, string>>> = {
  emergency: { expert: "emergency-expert", policy: "emergency-policy", reward: "emergency-reward" },
  lava: { expert: "lava-agent", policy: "lava-agent" },
};

/** The option that names a model. */
export type Role = "expert" | "policy" | "reward";

/** A model, and the file to blame for its faults. */
export interface ModelFile {
  readonly path: string;
  readonly model: Model;
}

/** Reads a model: our safetensors file, or a JSON description with its weights in its folder. */
export function loadModel(path: string): ModelFile {
  if (extname(path).toLowerCase() !== ".json") {
    return { path, model: blame(path, () => readModel(readBytes(path))) };
  }
  const readBeside = (name: string) => {
    if (isAbsolute(name) || normalize(name).split(sep)[0] === "..") {
      throw new InputError("weights must be in the description's folder");
    }
    return readBytes(join(dirname(path), name));
  };
  return { path, model: readJson(path, (json) => readDescribedModel(json, readBeside)) };
}

/** The model that an option names, if it is given. */
export const loadGiven = (path: string | undefined): ModelFile | undefined =>
  path === undefined ? undefined : loadModel(path);

/** The same for `--reward`, where `true` names no file but the world's own reward. */
export const loadGivenReward = (path: string | undefined): ModelFile | undefined =>
  path === "true" ? undefined : loadGiven(path);

/** The shipped model for a role, if the world has one. */
export function loadShipped(world: AnyWorld, role: Role): ModelFile | undefined {
  const name = SHIPPED[world.source]?.[role];
  if (name === undefined) return undefined;
  return loadModel(fileURLToPath(import.meta.resolve(`#models/${name}.safetensors`)));
}

/** Where models run. */
export interface Host {
  readonly world: AnyWorld;
  readonly backend: Backend;
}

/** The given policy, or else the world's shipped one. There is no file if the world brings its own. */
export function givenOrShipped(
  given: ModelFile | undefined,
  world: AnyWorld,
  role: Role,
): ModelFile | undefined {
  const file = given ?? loadShipped(world, role);
  if (file ?? world.policy) return file;
  throw new InputError(`no ${role} comes with ${world.name}; give one with --${role}`);
}

/** The guardrails that a model was trained under. */
export function ownGuardrails(file: ModelFile | undefined, world: AnyWorld): Guardrail[] {
  const guard = file?.model.guard;
  return guard === undefined
    ? []
    : blame(`${file?.path}: its guardrails`, () => parseGuardrails(guard, world));
}

/** The guardrails in a text file. */
export const loadGuardrails = (path: string, world: AnyWorld): Guardrail[] =>
  blame(path, () => parseGuardrails(readText(path), world));

/**
 * A file's policy, under its own guardrails. A fault in it, now or later, names the file. With no
 * file it is the world's own policy, or else one that acts at random.
 */
export function usePolicy(file: ModelFile | undefined, { world, backend }: Host): Policy<unknown> {
  if (!file) return world.policy ?? uniformPolicy(world.environment);
  const guardrails = ownGuardrails(file, world);
  const guard = file.model.guard === undefined ? undefined : guardOf(guardrails, world);
  const policy = blame(file.path, () => policyOf(file.model, world, { backend, guard }));
  return (states) => blame(file.path, () => policy(states));
}

/** A file's reward, or with no file the world's own, and words that say which it is. */
export function useReward(
  file: ModelFile | undefined,
  { world, backend }: Host,
): { reward: RewardModel<unknown>; about: string } {
  if (!file) return { reward: trueReward(), about: "the world's own reward" };
  const { of, score } = blame(file.path, () => rewardOf(file.model, world, { backend }));
  const blamed = (batch: never) => blame(file.path, () => score(batch));
  return {
    reward: { of, score: blamed } as RewardModel<unknown>,
    about: file.model.about ?? "the model's output as it is, with no shaping added",
  };
}
