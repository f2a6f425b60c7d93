/** A command that gives what a view shows, as it is typed in a checkout after `npm ci`. */
import { type Html, html } from "../page/html.ts";
import { button } from "./controls.ts";

/** A word as a POSIX shell takes it. */
const quoted = (word: string): string =>
  /^[\w.,=/:-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;

/** The command, after a button for each file that it reads. A button is named after its file. */
export const commandView = (words: readonly string[], files: readonly string[] = []): Html =>
  html`<div class="command">
    ${files.map((name) => button(name, `Save ${name}`))}
    <span class="aside"
      >${files.length > 0 ? "into whyrl's folder, and there run" : "In whyrl's folder, run"}</span
    >
    <code data-part="command"
      >npx whyrl${words.map((word) => [" ", html`<span>${quoted(word)}</span>`])}</code
    >
  </div>`;
