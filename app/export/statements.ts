/** A patch as the statements of a program, in any language that says how it reads a step. */
import { NEXT, stepFeatures } from "../../eval/audit/step-features.ts";
import { cellIn, type Patch, printPatchLine, withAnyTest } from "../../eval/repair/patch.ts";
import type { Action, World } from "../../lib/contracts.ts";
import type { Condition } from "../../rules/condition.ts";
import { compared, literal, type Operand, summed, type Syntax } from "./syntax.ts";

/** The state before a step, or the one after it. */
export type Side = "before" | "after";

/** How a language reads a step. It notes what is asked for, and declares only that. */
export interface Reader {
  readonly feature: (side: Side, name: string, type: Operand["type"]) => Operand;
  /** The agent's row (0) or column (1) in a grid. */
  readonly place: (side: Side, axis: number) => string;
  /** A discrete action's index, or one number of a list. */
  readonly action: (dimension: number) => string;
  readonly event: (name: string) => string;
  readonly unchanged: () => string;
  readonly status: () => string;
  readonly outcome: () => string;
  /** What a part of the reward pays, or 0. */
  readonly part: (name: string) => string;
}

/** Gives each condition's test. The cases are those of `stepFeatures`. */
function tester(world: World<unknown, Action>, read: Reader, syntax: Syntax) {
  const { words } = syntax;
  const features = stepFeatures(withAnyTest(world));
  const events = Object.keys(world.events ?? {});
  const sure = (code: string): Operand => ({ code, type: "number", isAlwaysPresent: true });

  function about(name: string) {
    const feature = features.find((one) => one.name === name)!;
    const { role } = feature;
    const own = Object.keys(world.features.kinds).find((own) =>
      (role === "change" ? [`change.${own}`] : [own, NEXT + own]).includes(name),
    )!;
    const isAfter = role === "place" ? name.includes(NEXT) : name !== own;
    const index = features.filter((one) => one.role === role).indexOf(feature);
    return { ...feature, own, index, side: isAfter ? "after" : "before" } as const;
  }

  /** A feature that holds numbers. */
  function numberOf(name: string): Operand {
    const { role, own, index, side } = about(name);
    if (role === "action") return sure(read.action(index));
    if (role === "place") return sure(read.place(side, Number(name.endsWith("column"))));
    const is = read.feature(side, own, "number");
    if (role === "state") return is;
    return { ...is, code: `${is.code} - ${read.feature("before", own, "number").code}` };
  }
  const termOf = (name: string) => {
    const { code } = numberOf(name);
    return about(name).role === "change" ? `(${code})` : code;
  };

  return (condition: Condition): string => {
    const [name, operator, value] = condition;
    const test = (operand: Operand, against = value) =>
      compared(syntax, operand, [name, operator, against]);
    if (typeof name !== "string") return test(summed(syntax, name, termOf));
    const { role, kind, own, index, side } = about(name);
    if (kind === "number") return test(numberOf(name));
    switch (role) {
      case "state":
      case "change":
        return test(read.feature(side, own, String(kind) === "false,true" ? "boolean" : "text"));
      case "action":
        return test(sure(read.action(index)), value === null ? null : kind.indexOf(String(value)));
      case "status":
        return test(sure(read.status()));
      case "outcome":
        return test({ code: read.outcome(), type: "text" });
      case "event": {
        if (value === null) return test(sure(""));
        const code = index < events.length ? read.event(events[index]) : read.unchanged();
        return (value === "yes") === (operator === "==") ? code : words.not + code;
      }
      case "place": {
        if (value === null) return test(sure(""));
        const axes = cellIn(value)!.map((at, axis) => test(sure(read.place(side, axis)), at));
        return operator === "==" ? axes.join(words.and) : `(${axes.join(words.or)})`;
      }
    }
  };
}

/** Statements that change `reward` as `patchedReward` does, in the same order and so to the same bits. */
export function statementsOf(
  world: World<unknown, Action>,
  patch: Patch,
  read: Reader,
  syntax: Syntax,
): string[] {
  const { words, when, end } = syntax;
  const testOf = tester(world, read, syntax);
  return patch.flatMap((line) => {
    const comment = `${words.comment} ${printPatchLine(line)}`;
    if ("term" in line)
      return [comment, `reward += (${literal(line.factor)} - 1) * ${read.part(line.term)}${end}`];
    const change = `reward ${line.amount < 0 ? "-" : "+"}= ${literal(Math.abs(line.amount))}${end}`;
    const tests = line.clause.map(testOf);
    return [comment, ...(tests.length > 0 ? when(tests, change) : [change])];
  });
}
