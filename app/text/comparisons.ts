/** Comparisons for the terminal: what the answers changed, and how to go on. */
import type { Repair } from "../../eval/repair/result.ts";
import type { Standing } from "../../eval/repair/standing.ts";
import type { Action } from "../../lib/contracts.ts";
import { counted, wholePercent } from "../../lib/words.ts";
import { openingOf } from "./audit-tables.ts";
import { repairTable } from "./repair.ts";
import { digits, indented, many, textTable, wrapped } from "./words.ts";

type AnyRepair = Repair<unknown, Action>;

/** The name under which a repair writes all the answers that it used. */
export const ANSWERS = "comparisons.jsonl";
/** The name under which a page saves. Each round has its own, or a browser would rename the file. */
export const savedAfter = (earlier: number): string =>
  earlier === 0 ? ANSWERS : `comparisons-after-${earlier}.jsonl`;
/** The pairs that the page shows, for answering by other means. */
export const PAIRS = "pairs.jsonl";

/** How to go on from a report with so many pairs. */
const howToAnswer = (pairs: number, saved: string, earlier = 0): string[] =>
  pairs === 0
    ? ["There is no new pair to ask about: the search found no other episodes that differ."]
    : [
        ...wrapped(
          `To go on, open the report, choose the better episode in its ${counted(pairs, "pair")}, and save ${saved}. Then run this, with the same --env and any --reward, --patch, --gamma or --success:`,
        ),
        `  npx whyrl repair --comparisons ${savedAfter(earlier)}`,
      ];

/** For an undecided audit, which has `pairs` only if it has a folder for its report. */
export const invitation = (pairs?: number): string[] =>
  pairs === undefined
    ? ["", "To repair it by comparing episodes, add --out DIR: the report asks which you prefer."]
    : ["", ...howToAnswer(pairs, "your answers")];

/** The reward without the patch and with it: by the answers, and by any intent. */
export function comparisonsTable(found: AnyRepair): string[][] {
  const { before, after, answers, artifacts } = found;
  const { agreement } = answers!;
  const sides = after ? [before, after] : [before];
  const row = (name: string, cell: (side: Standing<unknown, Action>, i: number) => string) => [
    name,
    ...sides.map(cell),
  ];
  const agreeing = (name: string, share: number) =>
    row(name, (_, i) => wholePercent(i === 0 ? agreement!.before : share));
  const byIntent = artifacts.before.intent !== null;
  return [
    row("", (_, i) => ["before", "after"][i]),
    ...(agreement ? [agreeing("choices that the reward agrees with", agreement.after)] : []),
    ...(agreement && after ? [agreeing("  when held out of the fit", agreement.heldOut)] : []),
    ...(byIntent && after ? repairTable(found).slice(1) : []),
    ...(byIntent && after
      ? []
      : [row("steps of the best-paid behaviour", ({ exploit }) => digits(exploit.meanLength))]),
    ...(!byIntent && before.fresh
      ? [
          row(`steps of PPO, after ${many(before.fresh.steps)} of training`, ({ fresh }) =>
            digits(fresh!.meanLength),
          ),
        ]
      : []),
  ];
}

/** What the behaviours do, a sentence for the reward as it was and one for the patched reward. */
export const exampleLines = ({ before, after }: AnyRepair): string[] =>
  (after ? [before, after] : [before]).map(({ examples }, i) => {
    const { bestPaid, fresh } = examples!;
    const opening = after
      ? ["Before, in one episode", "After, in one episode"][i]
      : "In one episode";
    return `${opening}, the best-paid behaviour ${bestPaid}.${fresh ? ` PPO ${fresh}.` : ""}`;
  });

/** How many answers there are of each kind. */
export function tallyLine({ answers }: AnyRepair): string {
  const { count, cannotTell } = answers!;
  return `Of ${counted(count, "answer")}, ${count - cannotTell} chose a side and ${cannotTell} could not tell.`;
}

/** A repair from comparisons, whose patch is written to `path`. `notices` name contradictory answers. */
export function comparisonsAsText(
  found: AnyRepair,
  path: string,
  notices: readonly string[],
): string[] {
  const { summary, lines, before, after = before, artifacts } = found;
  const blocks = [
    wrapped(summary),
    lines.length > 0 && indented(lines),
    notices.length > 0 && notices.flatMap((notice) => wrapped(notice)),
    [...textTable(comparisonsTable(found)), tallyLine(found)],
    exampleLines(found).flatMap((line) => wrapped(line)),
    after.cause && wrapped(`What is still wrong: ${after.cause}`),
    wrapped(
      `${openingOf(artifacts.before)} ${(artifacts.after ?? artifacts.before).effort.sentence}`,
    ),
    lines.length > 0 && [`Apply it in audit, explain or train ppo with --patch ${path}`],
    howToAnswer(
      artifacts.pairs!.length,
      "your answers, which the page adds to the earlier ones",
      found.answers!.count,
    ),
  ];
  return blocks.flatMap((block) => (block ? ["", ...block] : [])).slice(1);
}
