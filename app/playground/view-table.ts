/** Every view, by its address, in the order of the links. */
import type { View } from "./view.ts";
import { explainView } from "./views/explain.ts";
import { mctoView } from "./views/mcto.ts";
import { quizView } from "./views/quiz.ts";

export const VIEWS: Readonly<Record<string, View>> = {
  explain: explainView,
  mcto: mctoView,
  quiz: quizView,
};
