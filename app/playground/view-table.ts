/** Every view, by its address, in the order of the links. */
import type { View } from "./view.ts";
import { autodiffView } from "./views/autodiff.ts";
import { explainView } from "./views/explain.ts";
import { generationView } from "./views/generation.ts";
import { guardrailsView } from "./views/guardrails.ts";
import { hackView } from "./views/hack.ts";
import { logView } from "./views/log.ts";
import { mctoView } from "./views/mcto.ts";
import { quizView } from "./views/quiz.ts";
import { trainingView } from "./views/training.ts";

export const VIEWS: Readonly<Record<string, View>> = {
  hack: hackView,
  explain: explainView,
  mcto: mctoView,
  quiz: quizView,
  generation: generationView,
  autodiff: autodiffView,
  training: trainingView,
  guardrails: guardrailsView,
  log: logView,
};
