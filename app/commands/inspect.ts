/** `whyrl inspect`: what a model is, and whether a world keeps its contracts. */
import { checksOf } from "../../env/custom/checks.ts";
import { spaceOf } from "../../lib/actions.ts";
import { InputError } from "../../lib/errors.ts";
import { showShape } from "../../lib/tensor.ts";
import { digits } from "../../lib/words.ts";
import type { Command, CommonOptions } from "../usage/options.ts";
import { claimFolder, deliver } from "../runs/output.ts";
import { indented, printable, wrapped } from "../text/words.ts";
import { openWorld, WORLD_NAMES, worldNamed } from "../load/worlds.ts";
import type { AnyWorld } from "../run.ts";

const isWorld = (name: string): boolean =>
  /^gym:|\.[cm]?[jt]s$/i.test(name) || WORLD_NAMES.includes(name.toLowerCase());

function inspectWorld(world: AnyWorld) {
  const { actions, horizon, space, actionMask } = world.environment;
  const { kind, bounds, heads } = spaceOf(world.environment);
  function withRange(name: string, i: number): string {
    if (bounds) return `${name} (${digits(bounds.low[i])} to ${digits(bounds.high[i])})`;
    return kind === "discrete" ? name : `${name} (${heads![i].join(", ")})`;
  }
  const checks = checksOf(world.unwatched ?? world);
  const encoders = Object.entries(world.encoders).map(([name, { shape }]) => ({ name, shape }));
  const features = Object.entries(world.features.kinds).map(([name, kind]) =>
    kind === "number" ? name : `${name} (${kind.join(", ")})`,
  );
  const extras = (
    ["policy", "reward", "failure", "grid", "events", "rewardFor", "withLuck"] as const
  ).filter((part) => world[part]);
  const facts = [
    `actions: ${actions.map(withRange).join(", ")}${actionMask ? "; a mask forbids some" : ""}`,
    `horizon: ${horizon} steps`,
    `encoders: ${encoders.map(({ name, shape }) => `${name} ${showShape(shape)}`).join(", ")}`,
    `features: ${features.join(", ") || "none"}`,
    `it also has: ${extras.join(", ") || "none of the optional parts"}`,
  ];
  const verdicts = checks.map(({ promise, fault }) =>
    fault ? `FAILED  ${promise}: ${fault}` : `ok      ${promise}`,
  );
  const lines = (all: string[]) => indented(all.flatMap((line) => wrapped(printable(line), 98)));
  return {
    result: {
      name: world.name,
      actions,
      space: space && { kind, bounds, heads },
      masked: actionMask && true,
      horizon,
      encoders,
      features: world.features.kinds,
      extras,
      checks,
    },
    text: [`The world ${world.name}`, ...lines(facts), "", "In a few episodes", ...lines(verdicts)],
    passed: checks.every(({ fault }) => !fault),
  };
}

export async function runInspect(
  file: string | undefined,
  options: CommonOptions,
  { run }: Command,
): Promise<void> {
  claimFolder(run, options);
  const path = file !== undefined && !isWorld(file) ? file : undefined;
  if (file !== path && options.env !== undefined) throw new InputError("name one world, not two");
  if (file !== path) await openWorld(run, file);
  const source = options.env ?? (path === undefined ? (file ?? WORLD_NAMES[0]) : undefined);
  const { inspectModel } = await import("../text/model.ts");
  const model = path === undefined ? undefined : inspectModel(run, path);
  const world = source === undefined ? undefined : inspectWorld(worldNamed(run, source));
  const passed = (model?.passed ?? true) && (world?.passed ?? true);
  deliver(run, options, {
    result: { model: model?.result, world: world?.result, passed },
    text: [...(model?.text ?? []), ...(model && world ? [""] : []), ...(world?.text ?? [])],
  });
  if (!passed) run.exitCode = 1;
}
