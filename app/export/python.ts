/** A patch as the source of a Gymnasium wrapper, which has only the lines that this patch needs. */
import type { Patch } from "../../eval/repair/patch.ts";
import type { Action, World } from "../../lib/contracts.ts";
import { quoted } from "../../rules/print.ts";
import { type Reader, statementsOf } from "./statements.ts";
import { type Base, type Sources, sourcesFor } from "./python-sources.ts";
import { block, def, type Lines, SYNTAX } from "./python-syntax.ts";

const NUMBER = [
  "def number(value, missing=math.nan):",
  '    """A plain float, since NumPy would round a threshold to compare it with a float32."""',
  "    value = np.asarray(value, float).item()",
  "    return value if math.isfinite(value) else missing",
];

const STATUS = 'status = "terminated" if terminated else "truncated" if truncated else "running"';

/** The patch's statements, and what they need: the features to read, and the lines to run first. */
function bodyOf(world: World<unknown, Action>, patch: Patch, sources: Sources) {
  const features = new Map<string, string>();
  const first = new Set<string>();
  const sides = new Set<string>();
  function kept(side: string, [name, source]: readonly [string, string]): string {
    sides.add(side);
    features.set(name, source);
    return `${side}[${quoted(name)}]`;
  }
  /** What the environment does not say is among the features that its user gives. */
  const given = (name: string) => kept("after", sources.given(name));
  function variable(name: string, line: string): string {
    first.add(line);
    return name;
  }
  const read: Reader = {
    feature(side, name, type) {
      const source = sources.feature(name, type);
      const isAlwaysPresent = !/\b(info|given)\b/.test(source);
      return { code: kept(side, [name, source]), type, isAlwaysPresent };
    },
    place: (side, axis) => kept(side, sources.place(axis)),
    action: sources.action,
    event: given,
    unchanged: () =>
      sources.key === undefined
        ? given("unchanged")
        : variable("unchanged", "unchanged = key == self.last_key"),
    status: () => variable("status", STATUS),
    outcome() {
      const ending = sources.ending ?? given("outcome");
      return variable("outcome", `outcome = (${ending}) if terminated or truncated else None`);
    },
    part: (name) => sources.part?.(name) ?? kept("after", sources.given(`part.${name}`, "number")),
  };
  const statements = statementsOf(world, patch, read, SYNTAX);
  return { statements, features, first: [...first], sides };
}

/** The source of `PatchedReward`. What Python cannot read by itself, its constructor asks for. */
export function patchToPython(world: World<unknown, Action>, patch: Patch, base: Base): string {
  const sources = sourcesFor(world, base);
  const { statements, features, first, sides } = bodyOf(world, patch, sources);
  const { reward, importsReward } = sources;
  const [looksBack, keepsObs] = [sides.has("before"), reward.includes("self.last_obs")];
  const key = first.some((line) => line.startsWith("unchanged")) && sources.key?.of;
  const asksFeatures = features.size > 0 && sources.key === undefined;
  const asked = {
    ...(asksFeatures && {
      features: `a function of (obs, info) that gives a dict with ${[...features.keys()].map(quoted).join(", ")}`,
    }),
    ...(reward.includes("self.base_reward") && {
      base_reward: `a function of (obs, action, next_obs) that pays as ${quoted(base.about)} does`,
    }),
  };
  const parameters = Object.keys(asked);

  const init = def(`__init__(self, env, ${parameters.join(", ")})`, [
    "super().__init__(env)",
    ...parameters.map((name) => `self.${name} = ${name}`),
  ]);
  const remember = (info: string): Lines => [
    looksBack && `self.last_features = ${info}`,
    keepsObs && "self.last_obs = deepcopy(obs)",
  ];
  const reset = def("reset(self, **options)", [
    "obs, info = self.env.reset(**options)",
    // The bridge reads nothing from the info of a reset.
    ...remember(`self.read(obs, ${asksFeatures ? "info" : "{}"})`),
    key && `self.last_key = ${key}`,
    "return obs, info",
  ]);
  const step = def("step(self, action)", [
    "obs, reward, terminated, truncated, info = self.env.step(action)",
    `reward = ${reward}`,
    looksBack && "before = self.last_features",
    features.size > 0 && "after = self.read(obs, info)",
    ...remember("after"),
    key &&
      `key, self.last_key = self.last_key, ${sources.key?.isMasked ? "None if terminated else " : ""}${key}`,
    ...first,
    "",
    ...statements,
    "return obs, reward, terminated, truncated, info",
  ]);
  const read = def("read(self, obs, info)", [
    asksFeatures && "given = self.features(obs, info)",
    "return {",
    ...block([...features].map(([name, source]) => `${quoted(name)}: ${source},`)),
    "}",
  ]);
  const methods = [
    ...(parameters.length > 0 ? init : []),
    ...(looksBack || keepsObs || key ? reset : []),
    ...step,
    ...(features.size > 0 ? read : []),
  ];

  const code = methods.filter((line) => !line.trimStart().startsWith("#")).join("\n");
  const hasNumber = /\bnumber\(/.test(code);
  const imports = [
    [
      (hasNumber || code.includes("math.")) && "import math",
      code.includes("deepcopy(") && "from copy import deepcopy",
    ],
    ["import gymnasium as gym", (hasNumber || code.includes("np.")) && "import numpy as np"],
    [importsReward],
  ].map((group) => group.filter(Boolean).join("\n"));
  const heading = [
    `"""A patch to a reward. To apply it: env = PatchedReward(${["env", ...parameters].join(", ")})"""`,
    "",
    `# whyrl made it for the world ${quoted(world.name)}.`,
    ...(parameters.length > 0 ? ["# Python cannot know all that it needs, so you must give"] : []),
    ...Object.entries(asked).map(([name, what]) => `# - ${name}, ${what}.`),
  ];
  const blocks = [
    [heading.join("\n"), ...imports.filter(Boolean)].join("\n\n"),
    ["class PatchedReward(gym.Wrapper):", ...block(methods.slice(1))].join("\n"),
    ...(hasNumber ? [NUMBER.join("\n")] : []),
  ];
  return `${blocks.join("\n\n\n")}\n`;
}
