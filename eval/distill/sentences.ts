/** How distilled rules were chosen, in words. */
import { counted, digits, many } from "../../lib/words.ts";
import type { Distillation } from "./dagger.ts";

/** What a reader should know before the rules. */
export function noticesOf({ rounds, chosen, policy, policyPlays }: Distillation): string[] {
  const { verdict, mean, episodes } = rounds[chosen];
  const tried = `${counted(rounds.length, "rule set")} that distilling tried`;
  const trial = `${digits(mean)} in ${many(episodes)} episodes, against the policy's ${digits(policy.mean)}`;
  return [
    verdict === "as well"
      ? `Of the ${tried}, this is the smallest that played as well as the policy.`
      : `None of the ${tried} was shown to play as well as the policy. This is the smallest of the best, and earned ${trial}.`,
    'All figures here are from new episodes, which had no part in fitting or choosing the rules: even the rows marked "fitted".',
    policyPlays === "greedy"
      ? "The policy plays greedily: it always takes its likeliest action."
      : "The policy draws its actions by their probabilities, since it earns less by always taking the likeliest.",
  ];
}
