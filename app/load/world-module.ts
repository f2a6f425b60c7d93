/** A user's own world: a module whose default export is what `defineWorld` takes. */
import { statSync } from "node:fs";
import { parse, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { serialize } from "node:v8";
import * as v from "valibot";
import { defineWorld, type WorldParts } from "../../env/custom/define.ts";
import type { Policy, RewardModel, Status, Transition, World } from "../../lib/contracts.ts";
import { blame, FailedCheck, InputError } from "../../lib/errors.ts";
import { isDistribution } from "../../lib/policies.ts";
import { check } from "../../lib/schema.ts";
import { readBytes, withFiles, readUnnoted } from "./files.ts";
import { digestOf } from "../runs/digest.ts";
import { ledger } from "../runs/provenance.ts";
import type { AnyWorld } from "./worlds.ts";

interface Exported extends WorldParts<unknown> {
  /** An action's index, or each action's probability. */
  readonly policy?: (state: unknown) => unknown;
  /** The reward to explain, where `step` gives the true one. */
  readonly reward?: (
    state: unknown,
    action: number,
    next: unknown,
    done: boolean,
    status: Status,
  ) => number;
}

/** What the user's code threw, as one line with its place. */
function complaintOf(error: unknown, url: string, part: string): InputError {
  const { name, message, stack } = error instanceof Error ? error : new Error(String(error));
  // The module may have its own copy of whyrl, whose classes are not ours.
  if (name === "FailedCheck") return new FailedCheck(message);
  const line = /^:(\d+)/.exec(stack?.split(url)[1] ?? "")?.[1];
  const what = name === "InputError" || name === "Error" ? message : `${name}: ${message}`;
  return new InputError(`${part}${line ? `, line ${line}` : ""}: ${what}`);
}

/** The same parts, with each function's errors blamed on the file. */
function guardedParts<T extends object>(parts: T, path: string, url: string): T {
  const guard = (name: string, part: unknown): unknown => {
    if (typeof part === "object" && part !== null && !Array.isArray(part))
      return guardedParts(part, path, url);
    if (typeof part !== "function") return part;
    return (...values: unknown[]) => {
      try {
        return Reflect.apply(part, parts, values) as unknown;
      } catch (error) {
        throw complaintOf(error, url, `${path}: ${name}`);
      }
    };
  };
  return Object.fromEntries(
    Object.entries(parts).map(([name, part]) => [name, guard(name, part)]),
  ) as T;
}

function policyFrom(
  choose: (state: unknown) => unknown,
  actions: readonly string[],
): Policy<unknown> {
  return (states) =>
    states.map((state) => {
      const answer = choose(state);
      const row =
        typeof answer === "object" && answer !== null
          ? Array.from(answer as ArrayLike<number>)
          : actions.map((name, action) => Number(answer === action || answer === name));
      if (isDistribution(row, actions.length)) return row;
      throw new InputError(
        `the world's policy gave ${JSON.stringify(answer)}, not an action, nor ${actions.length} probabilities that add up to 1`,
      );
    });
}

function rewardFrom(pay: NonNullable<Exported["reward"]>): RewardModel<unknown> {
  const score = ({ state, action, next, status }: Transition<unknown>) =>
    pay(state, action, next, status !== "running", status);
  return {
    about: "the reward that the world's module exports",
    of: "transitions",
    score: (batch) => batch.map(score),
  };
}

/** Runs the module, and completes its world. */
export async function importWorld(path: string): Promise<AnyWorld> {
  const url = pathToFileURL(resolve(path)).href;
  const { mtimeMs } = blame(path, () => withFiles(() => statSync(path)));
  // The manifest notes this read. In a rerun the file is the one that the user named, not an input.
  const bytes = blame(path, () => (ledger?.confines ? readUnnoted(path) : readBytes(path)));
  // The query makes a process that lives on see the file's newest text.
  const versioned = `${url}?${mtimeMs}`;
  const module = (await import(versioned).catch((error: unknown) => {
    throw complaintOf(error, versioned, path);
  })) as { default?: unknown };
  const exported = module.default ?? { ...module };
  if (typeof exported !== "object")
    throw new InputError(`${path}: its default export must be an object with the world's parts`);
  const { policy, reward, ...parts } = guardedParts(exported as Exported, path, versioned);
  const world = blame(path, (): World<unknown> => {
    check(v.object({ policy: v.optional(v.function()), reward: v.optional(v.function()) }), {
      policy,
      reward,
    });
    // What `defineWorld` has made already, such as one of our worlds with a part replaced.
    return "environment" in parts
      ? (parts as unknown as World<unknown>)
      : defineWorld({ name: parse(path).name, ...parts });
  });
  return {
    ...world,
    source: path,
    digest: digestOf(bytes),
    // These two see the whole state, and so may tell apart what the default key does not.
    memoKey:
      (policy ?? reward) && !parts.key ? (state) => serialize(state).toString("latin1") : undefined,
    policy: policy && policyFrom(policy, world.environment.actions),
    reward: reward && rewardFrom(reward),
  };
}
