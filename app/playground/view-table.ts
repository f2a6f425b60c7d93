/** Every view, by its address, in the order of the links. */
import type { View } from "./view.ts";
import { explainView } from "./views/explain.ts";

export const VIEWS: Readonly<Record<string, View>> = {
  explain: explainView,
};
