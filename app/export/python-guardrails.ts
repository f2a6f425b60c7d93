/** Guardrails as a Python module: an action mask, and a Gymnasium wrapper that enforces it. */
import { namesAsked } from "../../rules/condition.ts";
import type { Guardrail } from "../../rules/guardrails.ts";
import { quoted } from "../../rules/print.ts";
import { type Exported, firesOnRow, helpersFor, interfaceOf, moduleOf } from "./python-rows.ts";
import type { Interface } from "./python-rows.ts";
import { block, def, listOf } from "./python-syntax.ts";

/** As `applyGuardrails`. */
const FORBID = def("forbid(mask, *names)", [
  '"""An agent must do something, so a guardrail that would leave no action is overruled."""',
  "left = [is_open and name not in names for name, is_open in zip(ACTIONS, mask)]",
  "return left if any(left) else mask",
]);

/** As `World.mask` in app/python/whyrl/world.py. */
const OWN_MASK = [
  'allowed = info.get("action_mask")',
  'if self.env.has_wrapper_attr("action_masks"):',
  '    allowed = self.env.get_wrapper_attr("action_masks")',
  "    allowed = allowed() if callable(allowed) else allowed",
];

function wrapperOf({ features, sent, index }: Interface, heedsMask: boolean): string[] {
  const given = features ? "obs" : "self.features(obs, info)";
  const methods = [
    ...def(`__init__(self, env, ${features ? "" : "features, "}strict=False)`, [
      `gym.utils.RecordConstructorArgs.__init__(self, ${features ? "" : "features=features, _disable_deepcopy=True, "}strict=strict)`,
      "gym.Wrapper.__init__(self, env)",
      !features && "self.features = features",
      "self.strict = strict",
      "self.mask = None",
      "# Its own generator, so that the environment's draws stay as they were.",
      "self.random = np.random.default_rng()",
    ]),
    ...def("action_masks(self)", [
      '"""Whether each action is allowed now, as sb3-contrib\'s MaskablePPO asks."""',
      "if self.mask is None:",
      '    raise gym.error.ResetNeeded("call reset first")',
      "return np.array(self.mask, bool)",
    ]),
    ...def("reset(self, *, seed=None, options=None)", [
      "obs, info = self.env.reset(seed=seed, options=options)",
      "if seed is not None:",
      "    self.random = np.random.default_rng([seed, 1])",
      "return obs, self.observe(obs, info)",
    ]),
    ...def("step(self, action)", [
      `mask, index = self.action_masks(), int(${index})`,
      "if not 0 <= index < len(mask):",
      '    raise ValueError(f"there is no action {action}")',
      "intervened = not mask[index]",
      "if intervened:",
      "    if self.strict:",
      '        raise ValueError(f"the action {ACTIONS[index]!r} is forbidden here")',
      "    action = int(self.random.choice(np.flatnonzero(mask)))",
      sent !== "action" && `    action = ${sent}`,
      "obs, reward, terminated, truncated, info = self.env.step(action)",
      'info = {**self.observe(obs, info), "intervened": intervened, "action_taken": action}',
      "return obs, reward, terminated, truncated, info",
    ]),
    ...def("observe(self, obs, info)", [
      ...(heedsMask ? OWN_MASK : []),
      `self.mask = action_mask(${given}${heedsMask ? ", allowed" : ""})`,
      "# action_space.sample takes a mask only as int8.",
      'return {**info, "action_mask": np.array(self.mask, np.int8)}',
    ]),
  ];
  const about = [
    '"""Offers the mask as action_masks() and as info["action_mask"], and enforces it.',
    "",
    'A forbidden action is replaced by a random allowed one: see info["intervened"] and',
    'info["action_taken"]. With strict=True it raises ValueError instead.',
    '"""',
  ];
  return [
    "",
    "class Guardrails(gym.Wrapper, gym.utils.RecordConstructorArgs):",
    ...block([...about, ...methods]),
  ];
}

/** The source of `action_mask` and `Guardrails`. If Python cannot read the features, they ask for them. */
export function guardrailsToPython(guardrails: readonly Guardrail[], world: Exported): string {
  const { actions } = world.environment;
  const conditions = guardrails.flatMap(({ clause }) => clause);
  const reading = interfaceOf(world, conditions);
  const { features } = reading;
  const mask = def(`action_mask(${features ? "obs" : "row"}, allowed=None)`, [
    '"""Whether each action is allowed. The environment\'s own mask comes first, then each line."""',
    features && "row = features(obs)",
    "mask = [True] * len(ACTIONS) if allowed is None else [bool(x) for x in np.ravel(allowed)]",
    ...guardrails.flatMap(({ text, form, clause, forbids }) => [
      `# ${text}`,
      `if ${firesOnRow(form, clause)}:`,
      `    mask = forbid(${["mask", ...actions.filter((_, i) => forbids[i]).map(quoted)].join(", ")})`,
    ]),
    "return mask",
  ]);
  const asked = [
    "# Python cannot know its features, so you must give `features`, a function of (obs, info)",
    `# that gives a dict with ${namesAsked(conditions).map(quoted).join(", ") || "nothing"}.`,
  ];
  const heading = [
    `"""Guardrails. To apply them: env = Guardrails(env${features ? "" : ", features"})"""`,
    "",
    `# whyrl made them for the world ${quoted(world.name)}.`,
    ...(features ? [] : asked),
    ...(conditions.length > 0 ? ["", "import math"] : []),
    "",
    "import gymnasium as gym",
    "import numpy as np",
    "",
    `ACTIONS = ${listOf(actions)}`,
  ];
  return moduleOf(heading, [
    mask,
    // Even a mask that whyrl never met is heeded, unless the user has said to ignore it.
    wrapperOf(reading, !/,\s*action_mask=false/i.test(world.name)),
    features ?? [],
    FORBID,
    ...helpersFor(conditions),
  ]);
}
