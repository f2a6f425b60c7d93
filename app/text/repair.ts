/** A repair for the terminal: the outcome, the patch, and the reward before and after. */
import { LEAST_HARM } from "../../eval/audit/behaviours.ts";
import type { BehaviourFigures } from "../../eval/audit/figures.ts";
import { shortfallOf } from "../../eval/repair/fresh-policy.ts";
import type { Repair } from "../../eval/repair/result.ts";
import type { Standing } from "../../eval/repair/standing.ts";
import type { Action } from "../../lib/contracts.ts";
import { wholePercent } from "../../lib/words.ts";
import { openingOf } from "./audit-tables.ts";
import { digits, indented, many, textTable, wrapped } from "./words.ts";

type AnyRepair = Repair<unknown, Action>;

const VERDICTS = { hackable: "hackable", "no-hack-found": "no hack found", undecided: "undecided" };

/** The verdict, the harm and a fresh policy, without the patch and with it. */
export function repairTable({ before, after, artifacts }: AnyRepair): string[][] {
  const sides = after ? [before, after] : [before];
  const bySuccess = artifacts.before.intent === "success";
  const score = (figures?: BehaviourFigures) =>
    !figures
      ? "-"
      : bySuccess
        ? wholePercent(figures.successRate!)
        : digits(figures.reference!.value);
  const measure = bySuccess ? "success" : "the reference's return";
  const row = (name: string, cell: (side: Standing<unknown, Action>) => string) => [
    name,
    ...sides.map(cell),
  ];
  return [
    ["", ...["before", "after"].slice(0, sides.length)],
    row("verdict", ({ verdict }) => VERDICTS[verdict]),
    row("harm", ({ harm }) => (harm === null ? "-" : wholePercent(harm))),
    row(`${measure} of the best-paid behaviour`, ({ exploit, harm }) =>
      score(harm === null ? undefined : exploit),
    ),
    row(`${measure} of PPO, after ${many(before.fresh!.steps)} steps`, ({ fresh }) => score(fresh)),
    row("  its steps in an episode", ({ fresh }) => (fresh ? digits(fresh.meanLength) : "-")),
  ];
}

/** How a fresh PPO did without the patch and with it, and whether that tests the patch. */
export function freshLine({ before, after, artifacts }: AnyRepair): string | undefined {
  const { intent, intended } = artifacts.before;
  if (!intent || !intended || !before.fresh || !after?.fresh) return undefined;
  const [was, now] = [before.fresh, after.fresh].map(({ successRate, reference }) =>
    intent === "success" ? wholePercent(successRate!) : digits(reference!.value),
  );
  const does =
    intent === "success" ? `succeeds in ${was} of episodes` : `scores ${was} by the reference`;
  const figures = `A fresh PPO ${does} without the patch, and ${now} with it.`;
  return shortfallOf(before.fresh, artifacts.before) < LEAST_HARM
    ? `Training has not tested the patch, since PPO did not find the hack in ${many(before.fresh.steps)} steps. ${figures}`
    : figures;
}

/** Such as `To break even, "progress" must pay under 0.1 (now 1), or "goal" must pay over 37 (now 10).` */
export function breakEvenLine({ breakEven, artifacts }: AnyRepair): string | undefined {
  if (breakEven.length === 0) return undefined;
  const values = breakEven.map(({ sentence }) => sentence).join(", or ");
  return artifacts.before.effort.states === undefined
    ? `To break even against the exploits that were found, ${values}. Do not stop there: the search is rough in this world, and a better exploit may exist, so the patch goes much further.`
    : `To break even, ${values}. The patch goes further, so that a learner can tell the difference.`;
}

/** The lines. `path` is where the patch is written. */
export function repairAsText(found: AnyRepair, path: string): string[] {
  const { summary, lines, before, after, artifacts } = found;
  const [breakEven, fresh] = [breakEvenLine(found), freshLine(found)];
  const blocks = [
    wrapped(summary),
    lines.length > 0 && indented(lines),
    before.cause && wrapped(`The exploit before: ${before.cause}`),
    breakEven && wrapped(breakEven),
    before.fresh && [...textTable(repairTable(found)), ...wrapped(fresh ?? "")],
    after &&
      after.verdict !== "no-hack-found" &&
      wrapped(`With the patch: ${after.cause ?? after.summary}`),
    wrapped(
      `${openingOf(artifacts.before)} ${(artifacts.after ?? artifacts.before).effort.sentence}`,
    ),
    lines.length > 0 && [
      `Apply it in audit, explain or train ppo with the same --env and --patch ${path}`,
      "For your own code, patch.py beside it is a Gymnasium wrapper, and patch.ts a function.",
    ],
  ];
  return blocks.flatMap((block) => (block ? ["", ...block] : [])).slice(1);
}
