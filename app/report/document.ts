/** What every report shares: one file that asks for nothing else, the findings first, and how to check them. */
import { createHash } from "node:crypto";
import { SLIDER_SCRIPT } from "../page/frames.ts";
import { type Content, Html, html, preformatted, section } from "../page/html.ts";
import { STYLE } from "../page/style.ts";
import { WORLD_NAMES } from "../worlds.ts";

/** A report's parts. */
export interface Report {
  readonly title: string;
  /** In plain words: one sentence, and then a list. */
  readonly summary: string;
  readonly findings: readonly Content[];
  readonly body: readonly Content[];
  /** The world's source. If it is the user's own, `verify` must be told it again. */
  readonly world?: string;
}

/** The text of `report.html`. Its policy lets no script run but the slider's, and lets nothing load. */
export function pageOf({ title, summary, findings, body, world }: Report): string {
  const isOwn = world !== undefined && !WORLD_NAMES.includes(world.toLowerCase());
  const hash = createHash("sha256").update(SLIDER_SCRIPT).digest("base64");
  const policy = `default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-${hash}'`;
  const check = section(
    "Check this run",
    html`<p>
      In the folder that holds this file, this command does the work again and compares every
      result. With <code class="option">--quick</code> it checks what it can without searching or
      training. ${isOwn && "WORLD is the world as it was given to this run."}
    </p>`,
    preformatted([`whyrl verify .${isOwn ? " --env WORLD" : ""}`], "The command"),
  );
  const page = html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${policy}" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <link rel="icon" href="data:," />
        <title>${title} - whyrl</title>
        ${new Html(`<style>${STYLE}</style>`)}
      </head>
      <body>
        <main>
          <h1>${title}</h1>
          <div class="lead">
            <p>${summary}</p>
            ${
              findings.length > 0 &&
              html`<ul>
                ${findings.map((finding) => html`<li>${finding}</li>`)}
              </ul>`
            }
          </div>
          ${body}${check}
        </main>
        ${new Html(`<script>${SLIDER_SCRIPT}</script>`)}
      </body>
    </html>`;
  return `${page.source}\n`;
}
