/** A world with no intent, and a person who wants its corridor's end to be reached. */
import { fileURLToPath } from "node:url";

export const CORRIDOR = fileURLToPath(new URL("../fixtures/hacks/no-intent.mjs", import.meta.url));

/** The choice in a pair, as a file has it: the episode that is over sooner. */
export const choiceIn = ({ first, second }) =>
  ["first", "cannot tell", "second"][1 + Math.sign(first.actions.length - second.actions.length)];

/** The values of a JSON Lines text. */
export const linesOf = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
