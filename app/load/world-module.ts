/** A user's own world: a module whose default export is what `defineWorld` takes. */
import { statSync } from "node:fs";
import { parse, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import * as v from "valibot";
import { policyFrom, rewardFrom } from "../../env/custom/agent-parts.ts";
import { defineWorld, type WorldParts } from "../../env/custom/define.ts";
import type { Action, World } from "../../lib/contracts.ts";
import { blame, FailedCheck, InputError } from "../../lib/errors.ts";
import { check } from "../../lib/schema.ts";
import { withFiles } from "./files.ts";
import { Watchdog } from "./watchdog.ts";

/** What the user's code threw, as one line with its place. */
function errorFrom(error: unknown, url: string, part: string): InputError {
  const { name, message, stack } = error instanceof Error ? error : new Error(String(error));
  // The module may have its own copy of whyrl, whose classes are not ours.
  if (name === "FailedCheck") return new FailedCheck(message);
  const line = /^:(\d+)/.exec(stack?.split(url)[1] ?? "")?.[1];
  const what = name === "InputError" || name === "Error" ? message : `${name}: ${message}`;
  return new InputError(`${part}${line ? `, line ${line}` : ""}: ${what}`);
}

/** The same parts, with each function watched, and its errors blamed on the file. */
function guardedParts<T extends object>(
  parts: T,
  path: string,
  url: string,
  watchdog: Watchdog,
): T {
  const guard = (name: string, part: unknown): unknown => {
    if (typeof part === "object" && part !== null && !Array.isArray(part))
      return guardedParts(part, path, url, watchdog);
    if (typeof part !== "function") return part;
    const number = watchdog.register(`${path}: ${name}`);
    return (...values: unknown[]) => {
      watchdog.enter(number);
      try {
        return Reflect.apply(part, parts, values) as unknown;
      } catch (error) {
        throw errorFrom(error, url, `${path}: ${name}`);
      } finally {
        watchdog.leave();
      }
    };
  };
  return Object.fromEntries(
    Object.entries(parts).map(([name, part]) => [name, guard(name, part)]),
  ) as T;
}

/**
 * A module may also export a whole world, such as one of ours with a part replaced. Its `policy`
 * and `reward` are then either those that `defineWorld` made, or parts as `defineWorld` takes them.
 */
function completed(world: World<unknown, Action>, isBatched: boolean): World<unknown, Action> {
  const { policy, reward } = world as unknown as WorldParts<unknown, Action>;
  const parts = v.object({
    policy: v.optional(v.function()),
    reward: v.optional(v.union([v.function(), v.object({ score: v.function() })])),
  });
  check(parts, { policy, reward });
  return {
    ...world,
    ...(policy && !isBatched && { policy: policyFrom(policy, world.environment) }),
    ...(typeof reward === "function" && { reward: rewardFrom(reward) }),
  };
}

/** Runs the module, and completes its world. */
export async function importWorld(
  path: string,
  timesOut?: boolean,
): Promise<World<unknown, Action>> {
  const url = pathToFileURL(resolve(path)).href;
  const { mtimeMs } = blame(path, () => withFiles(() => statSync(path)));
  // The query defeats Node's module cache, so that a long-lived process sees edits to the file.
  const versioned = `${url}?${mtimeMs}`;
  const watchdog = new Watchdog(timesOut);
  const module = (await watchdog
    .wait(`${path}: its import`, import(versioned))
    .catch((error: unknown) => {
      throw errorFrom(error, versioned, path);
    })) as { default?: unknown };
  const exported = module.default ?? { ...module };
  if (typeof exported !== "object")
    throw new InputError(`${path}: its default export must be an object with the world's parts`);
  const parts = guardedParts(exported, path, versioned, watchdog);
  const isBatched = "isBatched" in Object((exported as World<unknown, Action>).policy);
  return blame(path, () =>
    "environment" in parts
      ? completed(parts as World<unknown, Action>, isBatched)
      : defineWorld({ name: parse(path).name, ...(parts as WorldParts<unknown, Action>) }),
  );
}
