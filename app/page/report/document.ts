/** What every report shares: one file that asks for nothing else, the findings first, and how to check them. */
import { pageFile } from "../file.ts";
import { SLIDER_SCRIPT } from "../frames.ts";
import { bullets, type Content, html, preformatted, section } from "../html.ts";
import { STYLE } from "../style.ts";
import { WORLD_NAMES } from "../../load/worlds.ts";

/** A report's parts. */
export interface Report {
  readonly title: string;
  /** In plain words: one sentence, and then a list. */
  readonly summary: string;
  readonly findings: readonly Content[];
  readonly body: readonly Content[];
  /** The world's source. If it is the user's own, `verify` must be told it again. */
  readonly world?: string;
  /** What a part of the body adds to the page's style and script. */
  readonly extra?: { readonly style: string; readonly script: string };
}

/** The text of `report.html`. Its policy lets no script run but its own, and lets nothing load. */
export function pageOf({ title, summary, findings, body, world, extra }: Report): string {
  const isOwn = world !== undefined && !WORLD_NAMES.includes(world.toLowerCase());
  const check = section(
    "Check this run",
    html`<p>
      In the folder that holds this file, this command does the work again and compares every
      result. With <code class="option">--quick</code> it checks what it can without searching or
      training. ${isOwn && "WORLD is the world as it was given to this run."}
    </p>`,
    preformatted([`whyrl verify .${isOwn ? " --env WORLD" : ""}`], "The command"),
  );
  return pageFile({
    title: `${title} - whyrl`,
    style: STYLE + (extra?.style ?? ""),
    script: SLIDER_SCRIPT + (extra?.script ?? ""),
    policy: (script) =>
      `default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src ${script}`,
    body: (script) =>
      html`<body>
        <main>
          <h1>${title}</h1>
          <div class="lead">
            <p>${summary}</p>
            ${bullets(findings)}
          </div>
          ${body}${check}
        </main>
        ${script}
      </body>`,
  });
}
