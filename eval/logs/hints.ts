/** What the names of a log's columns suggest. A hint counts only if the data does not decide. */
import type { Column } from "../../rules/table.ts";

/** A name as lower-case words between spaces: `nextObs[0]` is "next obs 0", and `x'` "x next". */
const wordsOf = ({ name }: Column): string =>
  name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/['′’]/g, " next ")
    .toLowerCase()
    .match(/\p{L}+|\d+/gu)
    ?.join(" ") ?? name;

const named = (pattern: RegExp) => (column: Column) => pattern.test(wordsOf(column));

/** Each tells whether a column's name suggests the role. */
export const suggests = {
  action: named(/\b(actions?|act|move|decision|choice)\b/),
  episode: named(/^(episode|ep|trajectory|traj|rollout) ?(id|index|idx|number|num|no)?$/),
  ending: named(/^(is )?(dones?|terminals?|terminated|truncated)$/),
  identifier: named(/\b(id|uuid|idx|index|row id|timestamp|seed|run|game|match|trial|session)$/),
  /** Something from before the action, such as `prev_action` or `action_mask`. */
  past: named(/\b(prev|previous|last|old|lag|prior|before|past|history|masks?|legal|valid)\b/),
  /** The reward, the next state or the policy's own output, or a part nested in one of them. */
  consequence: ({ name }: Column) =>
    /^(rew|rewards?|logits|log_?probs?|q_?values|(next|new)[ _]?(obs|observations?|states?|s))($|[.[]|_\d)/i.test(
      name,
    ),
  /** Words that are common in the name of a reward or a policy's output, and rare in a feature's. */
  rewardOrOutput: named(
    /\b(rew|rewards?|returns?|advantages?|logits?|logp|(log)?probs?|q ?values?)\b/,
  ),
  /** Words that may name either a consequence or a feature. */
  outcome: named(/^[rq]( \d+)*$|\b(cost|penalty|next|new|after|prime)\b/),
};

/** The columns that are named after another. For `x`: `next_x` and `x'` are next, and `x2` is numbered. */
export function variantsAmong(
  columns: readonly Column[],
): Record<"next" | "numbered", Set<Column>> {
  const names = new Set(columns.map(wordsOf));
  const marked = (mark: RegExp) =>
    new Set(columns.filter((one) => named(mark)(one) && names.has(wordsOf(one).replace(mark, ""))));
  return {
    next: marked(/^(next|new) | (next|new|prime|tp 1)\b/),
    numbered: marked(/ (t )?[12]\b/),
  };
}

/** Whether a name is the target's with a suffix, as `action_name` is, also beside `action_0`. */
export const suggestsFormOf = (column: Column, target: Column): boolean =>
  wordsOf(column).startsWith(`${wordsOf(target).replace(/^(actions?|act) .*/, "$1")} `);

/** Whether two names differ only in their numbers, as those of stacked frames do. */
export const suggestsOneArray = (a: Column, b: Column): boolean =>
  wordsOf(a).replace(/\d+/g, "0") === wordsOf(b).replace(/\d+/g, "0");
