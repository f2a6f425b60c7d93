/** The frame of a page that is one file: its own style and one script, and nothing that loads. */
import { createHash } from "node:crypto";
import { Html, html } from "./html.ts";

/** A page's parts. `style` and `script` are our own text, and are not escaped. */
export interface PageParts {
  readonly title: string;
  readonly style: string;
  readonly script: string;
  /** The Content-Security-Policy, given the source expression that names the script. */
  readonly policy: (script: string) => string;
  /** The body, given the script's element. */
  readonly body: (script: Html) => Html;
}

/** The text of an HTML file. */
export function pageFile({ title, style, script, policy, body }: PageParts): string {
  const hash = createHash("sha256").update(script).digest("base64");
  const page = html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${policy(`'sha256-${hash}'`)}" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <link rel="icon" href="data:," />
        <title>${title}</title>
        ${new Html(`<style>${style}</style>`)}
      </head>
      ${body(new Html(`<script>${script}</script>`))}
    </html>`;
  return `${page.source}\n`;
}
