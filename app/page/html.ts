/** Markup in which text stays text: whatever is put into a template is escaped, unless it is markup itself. */
import { escape } from "html-escaper";
import { printable } from "../text/words.ts";

/** Markup that is known to be ours. */
export class Html {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

/** What a template takes. `false` and `undefined` stand for nothing. */
export type Content = Html | string | number | false | undefined | readonly Content[];

function sourceOf(content: Content): string {
  if (content instanceof Html) return content.source;
  if (typeof content === "object") return content.map(sourceOf).join("");
  return content === false || content === undefined ? "" : escape(printable(String(content)));
}

/** A template of markup. Put values between tags, or in attributes that have quotes. */
export const html = (strings: TemplateStringsArray, ...values: Content[]): Html =>
  new Html(strings.map((part, i) => part.replace(/\n\s+/g, "\n") + sourceOf(values[i])).join(""));

/** A table from the markup of its parts. It scrolls where the screen is too narrow. */
export const tableFrom = (head: Content, rows: Content, label: string, foot?: Html): Html =>
  scrolling(
    html`<table>
      <thead>
        <tr>
          ${head}
        </tr>
      </thead>
      <tbody>
        ${rows}
      </tbody>
      ${foot}
    </table>`,
    label,
  );

/** The heading of a column. */
export const heading = (title: Content): Html => html`<th scope="col">${title}</th>`;

/** A table whose first row and first column are headings. */
export function table([head, ...rows]: readonly (readonly Content[])[], label: string): Html {
  const row = ([first, ...cells]: readonly Content[]) =>
    html`<tr>
      <th scope="row">${first}</th>
      ${cells.map((cell) => html`<td>${cell}</td>`)}
    </tr>`;
  return tableFrom(head.map(heading), rows.map(row), label);
}

/** A list with bullets, or nothing if it has no items. */
export const bullets = (items: readonly Content[]): Content =>
  items.length > 0 &&
  html`<ul>
    ${items.map((item) => html`<li>${item}</li>`)}
  </ul>`;

/** A name or a command within a sentence. A short option is not broken at its dashes. */
export const code = (text: string): Html =>
  /^--.{1,24}$/.test(text) ? html`<code class="option">${text}</code>` : html`<code>${text}</code>`;

/** A sentence, with what stands between backticks set as code. */
export const withCode = (sentence: string): Content =>
  sentence.split(/`([^`]*)`/).map((part, i) => (i % 2 === 1 ? code(part) : part));

/** A paragraph for each line that is given. */
export const paragraphs = (...lines: (string | undefined)[]): Html[] =>
  lines.flatMap((line) => (line ? html`<p>${withCode(line)}</p>` : []));

/** A box that scrolls sideways, also by keyboard. */
export const scrolling = (content: Html, label: string): Html =>
  html`<div class="scrolling" role="region" aria-label="${label}" tabindex="0">${content}</div>`;

/** Lines as they are, in a fixed width. */
export const preformatted = (lines: readonly string[], label: string): Html =>
  scrolling(new Html(`<pre>${lines.map(sourceOf).join("\n")}</pre>`), label);

/** A part of a page that opens on a click. */
export const folded = (title: string, ...content: Content[]): Html =>
  html`<details>
    <summary>${title}</summary>
    ${content}
  </details>`;

/** A part of a page under a heading. */
export const section = (title: string, ...content: Content[]): Html =>
  html`<section>
    <h2>${title}</h2>
    ${content}
  </section>`;

/** A picture with words under it. */
export const figure = (picture: Content, caption: Content): Html =>
  html`<figure>
    ${picture}
    <figcaption>${caption}</figcaption>
  </figure>`;

/** Things side by side, which wrap on a narrow screen. */
export const abreast = (...content: Content[]): Html => html`<div class="abreast">${content}</div>`;
