/** A patch as the source of one TypeScript function, which needs nothing else. */
import type { Patch } from "../../eval/repair/patch.ts";
import { spaceOf } from "../../lib/actions.ts";
import type { Action, World } from "../../lib/contracts.ts";
import { quoted } from "../../rules/print.ts";
import { indented } from "../text/words.ts";
import { type Reader, statementsOf } from "./statements.ts";
import type { Syntax } from "./syntax.ts";

/** A longer statement has a line for each test. */
const WIDTH = 98;

const SYNTAX: Syntax = {
  words: {
    abs: "Math.abs",
    and: " && ",
    or: " || ",
    not: "!",
    "==": "===",
    "!=": "!==",
    true: "true",
    false: "false",
    comment: "//",
  },
  isMissing: ({ code, type }) => (type === "number" ? `Number.isNaN(${code})` : `${code} == null`),
  isPresent: ({ code, type }) => (type === "number" ? `!Number.isNaN(${code})` : `${code} != null`),
  is: ({ code }, value) => `String(${code}) === "${value}"`,
  when(tests, statement) {
    const line = `if (${tests.join(" && ")}) ${statement}`;
    const apart = tests.map((test, i) => (i < tests.length - 1 ? `${test} &&` : test));
    return line.length <= WIDTH ? [line] : ["if (", ...indented(apart), `) ${statement}`];
  },
  end: ";",
};

const TYPES = { number: "number", text: "string", boolean: "boolean | string" };

const isBare = (name: string) => /^[A-Za-z_]\w*$/.test(name);

/** `about` says which reward is patched. */
export function patchToTypeScript(
  world: World<unknown, Action>,
  patch: Patch,
  about: string,
): string {
  /** The fields of `Step`: a comment for each, and its type or its members' types. */
  const fields = new Map<string, { note: string; type: string | Map<string, string> }>();
  function field(name: string, type: string, note: string): string {
    fields.set(name, { note, type });
    return `step.${name}`;
  }
  function member(group: string, name: string, type: string, note: string): string {
    const members = new Map(fields.get(group)?.type as Map<string, string> | undefined);
    fields.set(group, { note, type: members.set(isBare(name) ? name : quoted(name), type) });
    return `step.${group}${isBare(name) ? `.${name}` : `[${quoted(name)}]`}`;
  }

  const { kind, heads = [] } = spaceOf(world.environment);
  const numbered = (names: readonly string[]) =>
    names.map((name, i) => `${i} is ${quoted(name)}`).join(", ");
  const actions = numbered(world.environment.actions);
  const read: Reader = {
    feature(side, name, type) {
      const note = `The features of the state ${side} the step, or null where it has none.`;
      const code = member(side, name, `: ${TYPES[type]} | null`, note);
      // JavaScript would compare null as 0.
      return { code: type === "number" ? `(${code} ?? NaN)` : code, type };
    },
    place(side, axis) {
      const note = `The agent's cell ${side} the step.`;
      const name = side === "after" ? "nextCell" : "cell";
      return `${field(name, "readonly [row: number, column: number]", note)}[${axis}]`;
    },
    action(dimension) {
      if (kind === "discrete") return field("action", "number", `An index: ${actions}.`);
      const note = `${heads.length > 0 ? "An index" : "A number"} for each dimension: ${actions}.`;
      return `${field("action", "ArrayLike<number>", note)}[${dimension}]`;
    },
    event: (name) => member("events", name, ": boolean", "Whether each of these happened."),
    unchanged: () => field("unchanged", "boolean", "Whether both states have the same key."),
    status: () =>
      field("status", '"running" | "terminated" | "truncated"', "Whether the episode goes on."),
    outcome() {
      const hasTest = world.failure ?? world.lateTest;
      const words = hasTest ? '"success" or the kind of failure' : '"terminated" or "truncated"';
      return field("outcome", "string | null", `At an episode's end ${words}, and before it null.`);
    },
    part: (name) => `(${member("parts", name, "?: number", "What the reward's parts pay.")} ?? 0)`,
  };

  field("reward", "number", `What is paid with no patch, by ${quoted(about)}.`);
  const statements = statementsOf(world, patch, read, SYNTAX);
  const declared = [...fields].flatMap(([name, { note, type }]) => {
    const members = typeof type === "string" ? [] : [...type].map((one) => one.join(""));
    const spelt = typeof type === "string" ? type : `{ ${members.join("; ")} }`;
    return [`// ${note}`, `readonly ${name}: ${spelt};`];
  });
  return [
    `// A patch to a reward, made by whyrl for the world ${quoted(world.name)}.`,
    "",
    "/** What the patch needs to know of one step. */",
    "export interface Step {",
    ...indented(declared),
    "}",
    "",
    "/** What the step pays, with the patch. */",
    "export function patchedReward(step: Step): number {",
    ...indented(["let reward = step.reward;", ...statements, "return reward;"]),
    "}",
    "",
  ].join("\n");
}
