/** The conclusion of a repair from comparisons, in words. Answers alone never show that it holds. */
import { counted } from "../../lib/words.ts";
import type { AnswerFigures, Repair } from "../repair/result.ts";

type Concluded = Pick<Repair<unknown, unknown>, "outcome" | "patch" | "after"> & {
  readonly answers: AnswerFigures;
};

/** "300 simulated answers", or "40 answers (20 of them simulated)". */
function answersInWords({ count, simulated }: AnswerFigures): string {
  if (simulated === 0) return counted(count, "answer");
  return simulated === count
    ? counted(count, "simulated answer")
    : `${counted(count, "answer")} (${simulated} of them simulated)`;
}

/** Why the reward is left as it is. */
function unchanged(answers: AnswerFigures): string {
  const all = answersInWords(answers);
  if (!answers.agreement) return `no side is chosen in ${all}`;
  return answers.agreement.before === 1
    ? `the reward agrees with every choice in ${all}`
    : `in ${all}, no change explains the choices clearly better than the reward does`;
}

/** The outcome, and what it rests on. */
export function comparisonsSentence({ outcome, patch, after, answers }: Concluded): string {
  if (!after) {
    const why = unchanged(answers);
    if (outcome === "sound") return `Nothing to repair: ${why}, and the audit found no hack.`;
    return outcome === "undecided"
      ? `Nothing is changed: ${why}. That does not show that the reward is sound.`
      : `Not repaired: ${why}, and yet it is hackable.`;
  }
  const fitted = `a patch of ${counted(patch.length, "line")}, fitted to ${answersInWords(answers)}`;
  if (outcome === "repaired") return `Repaired: with ${fitted}, a new audit finds no hack.`;
  return outcome === "undecided"
    ? `Here is ${fitted}. An audit cannot tell whether it holds; the next pairs put it to the test.`
    : `The repair did not hold: with ${fitted}, the reward is still hackable.`;
}
