/** Where an exported wrapper finds what a patch asks about, as Python source. */
import { spaceOf } from "../../lib/actions.ts";
import type { Action, Status, Transition, World } from "../../lib/contracts.ts";
import { quoted } from "../../rules/print.ts";
import type { Wrappable } from "../gym/world.ts";
import type { Operand } from "./syntax.ts";

/** The reward that is patched. */
export interface Base {
  readonly about: string;
  /** `true` if it is what the steps pay; or `info:KEY` or `py:MODULE:NAME`; or none, for a model. */
  readonly name?: string;
}

/** A feature's name, and its source. */
type Named = readonly [name: string, source: string];

/** What is absent here is known only to the wrapper's user, and so is `given`. */
export interface Sources {
  readonly reward: string;
  readonly importsReward?: string;
  readonly given: (name: string, type?: Operand["type"]) => Named;
  readonly feature: (name: string, type: Operand["type"]) => string;
  readonly place: (axis: number) => Named;
  readonly action: (dimension: number) => string;
  readonly part?: (name: string) => string;
  /** The outcome of a step that ends the episode. */
  readonly ending?: string;
  readonly key?: { readonly of: string; readonly isMasked: boolean };
}

const AXES = ["row", "column"];

const byStatus = (terminated: string, truncated: string) =>
  `${quoted(terminated)} if terminated else ${quoted(truncated)}`;

/** For a world in JavaScript, of which Python knows only the actions and how an episode ends. */
function givenSources(world: World<unknown, Action>, { name }: Base): Sources {
  const { kind } = spaceOf(world.environment);
  const given: Sources["given"] = (name, type) => {
    const source = `given[${quoted(name)}]`;
    return [name, type === "number" ? `number(${source})` : source];
  };
  const prefix = (name: string) => (Object.hasOwn(world.features.kinds, name) ? "step." : "");
  return {
    reward: `number(${name === "true" ? "reward" : "self.base_reward(self.last_obs, action, obs)"})`,
    given: (name, type) => given(prefix(name) + name, type),
    feature: (name, type) => given(name, type)[1],
    place: (axis) => given(`${prefix(`agent.${AXES[axis]}`)}agent.${AXES[axis]}`),
    action: (i) => (kind === "discrete" ? "action" : `float(action[${i}])`),
    ending: (world.failure ?? world.lateTest) ? undefined : byStatus("terminated", "truncated"),
  };
}

/** As `failure` in gym/info.ts, gym/discrete.ts or gym/world.ts. */
function endingIn({ failure, grid, server }: World<unknown, Action> & Wrappable): string {
  if (server.about.hasSuccess || !failure)
    return `"success" if number(info.get("is_success")) > 0 else ${byStatus("failure", "out of time")}`;
  const tiles = grid && quoted(server.about.map!.join(""));
  if (tiles) return `{"G": "success", "H": "fell in"}.get(${tiles}[int(obs)], "out of time")`;
  // The other classic tasks go by the status alone.
  const at = (status: Status) => failure({ status } as Transition<unknown, Action>) ?? "success";
  return byStatus(at("terminated"), at("truncated"));
}

/** An import statement cannot spell every module's name, such as `2d_reward`. */
const importOf = (module: string, name: string): string =>
  /^[a-z_]\w*(\.[a-z_]\w*)*:[a-z_]\w*$/i.test(`${module}:${name}`)
    ? `from ${module} import ${name} as base_reward`
    : [
        "from importlib import import_module",
        "",
        `base_reward = getattr(import_module(${quoted(module)}), ${quoted(name)})`,
      ].join("\n");

/** In a world from Gymnasium, the bridge says how it reads each thing. */
export function sourcesFor(
  world: World<unknown, Action> & Partial<Wrappable>,
  base: Base,
): Sources {
  const { server } = world;
  const [usual, common] = [givenSources(world, base), server?.expressions([])];
  if (!server || !common) return usual;
  const named = (name: string) => server.expressions([name])!.named[0];
  const [, module, name] = /^py:(.+?)(?:\.py)?:(.+)$/.exec(base.name ?? "") ?? [];
  return {
    ...usual,
    ...(base.name !== undefined && base.name !== "true" && { reward: named(base.name) }),
    importsReward: module && importOf(module, name),
    feature: named,
    place: (axis) => [AXES[axis], named(AXES[axis])],
    action: (i) => common.actions[i],
    part: (name) => named(`term:${name}`),
    ending: endingIn({ ...world, server }),
    key: { of: common.key, isMasked: server.about.masked },
  };
}
