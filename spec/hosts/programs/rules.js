/** Rules and guardrails without the learner, in a world of the user's own. */
import { guarded, guardOf, parseGuardrails, parseRules, predict, rulePolicy } from "whyrl";

const world = {
  environment: { actions: ["coast", "brake"] },
  features: { kinds: { speed: "number", gap: "number" }, of: (state) => state },
};

export function main(ruleText, guardrailText, state) {
  const rules = parseRules(ruleText);
  const guard = guardOf(parseGuardrails(guardrailText, world), world);
  const [probabilities] = guarded(rulePolicy(rules, world), guard)([state]);
  return { unguarded: predict(rules, state).action, probabilities };
}
