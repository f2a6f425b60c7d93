/** Finds the models that a command works on, and puts them to use in a world. */
import { fileURLToPath } from "node:url";
import type { Action, Policy } from "../../lib/contracts.ts";
import { blame, InputError } from "../../lib/errors.ts";
import { uniformPolicy, wrapPolicy } from "../../lib/policies.ts";
import { statesOf, trueReward } from "../../lib/rollout.ts";
import type { AuditedReward } from "../../eval/audit/subject.ts";
import { encoderNamed } from "../../nn/world.ts";
import { onnxEncoder } from "../../nn/onnx/run.ts";
import { onnxSaliency } from "../../nn/onnx/saliency.ts";
import { saliency, transitionSaliency } from "../../nn/saliency.ts";
import { policyOf, rewardOf } from "../../nn/model.ts";
import { type AnyModel, onnxPolicy, onnxReward } from "../../nn/onnx/index.ts";
import { guardOf, type Guardrail, parseGuardrails } from "../../rules/guardrails.ts";
import { isNamedReward, namedReward } from "../gym/info.ts";
import { readText } from "./files.ts";
import { loadModel, type ModelFile } from "./model-files.ts";
import { loadGivenPatch, type PatchFile, usePatch } from "./patches.ts";
import { chooseWorld, WORLD_NAMES, worldNamed } from "./worlds.ts";
import { backendOf } from "./backend.ts";
import type { AnyWorld, Run } from "../run.ts";

export { loadModel, type ModelFile };

/** A model, and what a fault in it is blamed on. */
type NamedModel = Pick<ModelFile, "model" | "path">;

/** The models that come with whyrl, by world. */
const SHIPPED: Record<string, Partial<Record<Role, string>>> = {
  emergency: { expert: "emergency-expert", policy: "emergency-policy", reward: "emergency-reward" },
  lava: { expert: "lava-agent", policy: "lava-agent" },
  pendulum: { expert: "pendulum-agent", policy: "pendulum-agent" },
};

/** The option that names a model. */
export type Role = "expert" | "policy" | "reward";

/** The policy that an option names, if it is given. */
export const loadGiven = (run: Run, name: string | undefined): ModelFile | undefined =>
  name === undefined ? undefined : loadModel(run, name, "policy");

/** The same for a reward, where `true`, `info:KEY` and `py:MODULE:NAME` name no file. */
export const loadGivenReward = (run: Run, name: string | undefined): ModelFile | undefined =>
  name === undefined || name === "true" || isNamedReward(name)
    ? undefined
    : loadModel(run, name, "reward");

/** The shipped model for a role, if the world has one. */
export function loadShipped(run: Run, world: AnyWorld, role: Role): ModelFile | undefined {
  const name = SHIPPED[world.source]?.[role];
  if (name === undefined) return undefined;
  return loadModel(run, fileURLToPath(import.meta.resolve(`#models/${name}.safetensors`)));
}

/** The given policy, or else the world's shipped one. There is no file if the world brings its own. */
export function givenOrShipped(
  run: Run,
  given: ModelFile | undefined,
  world: AnyWorld,
  role: Role,
): ModelFile | undefined {
  const file = given ?? loadShipped(run, world, role);
  if (file ?? world.policy) return file;
  throw new InputError(`no ${role} comes with ${world.name}; give one with --${role}`);
}

/** A `gym:` world's id, with no module, and whether its actions are sent from 0. */
const identityOf = (name: string) =>
  `${name.split(",")[0].split(":").at(-1)} ${name.includes(",first_action=0")}`;

/**
 * A file's model. If its shapes fit, one from Gymnasium also runs under other arguments of its
 * environment, in a user's module, and in our copies of Gymnasium's worlds.
 */
export function modelIn({ model }: NamedModel, { source }: AnyWorld): AnyModel {
  if (!model.world?.startsWith("gym:")) return model;
  const fits = source.startsWith("gym:")
    ? identityOf(source) === identityOf(model.world)
    : ["cartpole", "pendulum"].includes(source) || !WORLD_NAMES.includes(source);
  return fits ? { ...model, world: undefined } : model;
}

/** The guardrails that a model was trained under. */
export function ownGuardrails(file: NamedModel | undefined, world: AnyWorld): Guardrail[] {
  const guard = file?.model.guard;
  return guard === undefined
    ? []
    : blame(`${file?.path}: its guardrails`, () => parseGuardrails(guard, world));
}

/** The guardrails in a text file. */
export const loadGuardrails = (run: Run, path: string, world: AnyWorld): Guardrail[] =>
  blame(path, () => parseGuardrails(readText(run, path), world));

/**
 * A file's policy, under its own guardrails. A fault in it, now or later, names the file. With no
 * file it is the world's own policy, or else one that acts at random.
 */
export function usePolicy(
  run: Run,
  file: NamedModel | undefined,
  world: AnyWorld,
): Policy<unknown, Action> {
  if (!file) return world.policy ?? uniformPolicy(world.environment);
  const guardrails = ownGuardrails(file, world);
  const guard = file.model.guard === undefined ? undefined : guardOf(guardrails, world);
  const [model, options] = [modelIn(file, world), { backend: backendOf(run), guard }];
  const policy = blame(file.path, () =>
    "graph" in model ? onnxPolicy(model, world, options) : policyOf(model, world, options),
  );
  return wrapPolicy(policy, (inner) => (states) => blame(file.path, () => inner(states)));
}

/** A file's reward, or with no file the world's own. */
export function useReward(
  run: Run,
  file: ModelFile | undefined,
  world: AnyWorld,
): AuditedReward<unknown, Action> {
  if (!file) return trueReward<unknown, Action>();
  const [model, backend] = [modelIn(file, world), backendOf(run)];
  const { of, score, about } = blame(file.path, () =>
    "graph" in model ? onnxReward(model, world, { backend }) : rewardOf(model, world, { backend }),
  );
  const blamed = (batch: never) => blame(file.path, () => score(batch));
  const saliencyIn: AuditedReward<unknown, Action>["saliency"] = (episodes) => {
    const states = episodes.flatMap(statesOf);
    if (!("graph" in model))
      return {
        ...(of === "states"
          ? saliency(model, world, states, { backend })
          : transitionSaliency(model, world, episodes.flat(), { backend })),
        parts: encoderNamed(world, model.encoder).parts,
      };
    const samples = of === "states" ? states.map((state) => ({ state })) : episodes.flat();
    return {
      ...onnxSaliency(model, world, samples, { backend }),
      parts: onnxEncoder(model, world).parts,
    };
  };
  return { of, score: blamed, about, saliency: saliencyIn } as AuditedReward<unknown, Action>;
}

/** A world's name and model files, as plain data that any thread can put to use. */
export interface SubjectFiles {
  readonly world: string;
  readonly policy?: ModelFile;
  readonly reward?: ModelFile;
  /** What `--reward` says. With no file, it may be `true`, `info:KEY` or `py:MODULE:NAME`. */
  readonly rewardName?: string;
  readonly patch?: PatchFile;
}

/** The models that the options name, or else the shipped ones. */
export function subjectFiles(
  run: Run,
  options: { env?: string; reward?: string; policy?: string; patch?: string },
): SubjectFiles {
  const [reward, policy] = [loadGivenReward(run, options.reward), loadGiven(run, options.policy)];
  const world = chooseWorld(run, options.env, [reward, policy]);
  return {
    world: world.source,
    policy: policy ?? loadShipped(run, world, "policy"),
    rewardName: options.reward,
    reward: options.reward === undefined ? loadShipped(run, world, "reward") : reward,
    patch: loadGivenPatch(run, options.patch),
  };
}

/** The reward that `--reward` names: a file's, a named one, or else the world's. */
export function chooseReward(run: Run, world: AnyWorld, file?: ModelFile, name?: string) {
  const ofModule = file || name ? undefined : world.reward;
  return namedReward(world, name) ?? ofModule ?? useReward(run, file, world);
}

/** The world, the policy, the reward and any patch of it. With no file, the world's own is used. */
export function subjectOf(run: Run, files: SubjectFiles) {
  const world = worldNamed(run, files.world);
  const reward = chooseReward(run, world, files.reward, files.rewardName);
  return {
    world,
    policy: usePolicy(run, files.policy, world),
    reward,
    ...(files.patch && usePatch(files.patch, world, reward, files.rewardName)),
  };
}
