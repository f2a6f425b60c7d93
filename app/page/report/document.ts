/** What every report shares: one file that asks for nothing else, the conclusion first, and how to check it. */
import { WORLD_NAMES } from "../../load/worlds.ts";
import type { AnyWorld, Run } from "../../run.ts";
import { pageFile } from "../file.ts";
import { SLIDER_SCRIPT } from "../frames.ts";
import { bullets, code, type Content, html, preformatted, section } from "../html.ts";
import { STYLE } from "../style.ts";
import { type Fact, factsOf, type Used } from "./what-was-run.ts";

/** How grave a conclusion is. Each has a sign and words, so that colour only helps. */
const GRAVITIES = {
  bad: ["✕", "Serious problem"],
  caution: ["!", "Needs attention"],
  good: ["✓", "No problem found"],
  neutral: ["i", "For information"],
};

export type Gravity = keyof typeof GRAVITIES;

/** A report's parts. All but the body should fit one screen. */
export interface Report {
  readonly title: string;
  readonly gravity?: Gravity;
  /** A few words in place of the gravity's own, such as "Too short to judge". */
  readonly verdict?: string;
  /** The conclusion, in a sentence or two. */
  readonly summary: Content;
  /** What would mislead a reader who missed it. */
  readonly warnings?: readonly Content[];
  readonly findings: readonly Content[];
  /** How far to trust the conclusion, and what to do next. */
  readonly trust?: Content;
  readonly next?: Content;
  /** Rows of "What was run" that the command line does not show. */
  readonly facts?: readonly Fact[];
  readonly body: readonly Content[];
  /** What a part of the body adds to the page's style and script. */
  readonly extra?: { readonly style: string; readonly script: string };
}

/** The option that names a world in a command on a page, which holds no path. */
export const envOption = ({ source }: AnyWorld): string =>
  `--env ${WORLD_NAMES.includes(source) || /^gym:[\w:.,=-]+$/.test(source) ? source : "WORLD"}`;

const definitions = (facts: readonly Fact[]) =>
  html`<dl>
    ${facts.map(
      ([name, value]) =>
        value &&
        html`<dt>${name}</dt>
          <dd>${value}</dd>`,
    )}
  </dl>`;

function opening({ gravity = "neutral", verdict, summary, warnings = [], ...report }: Report) {
  const [sign, words] = GRAVITIES[gravity];
  return html`<div class="lead ${gravity}">
    <p class="verdict"><span aria-hidden="true">${sign}</span> ${verdict ?? words}</p>
    <p class="conclusion">${summary}</p>
    ${warnings.map((warning) => warning && html`<p class="warning">Warning: ${warning}</p>`)}
    ${bullets(report.findings)}
    ${definitions([
      ["How far to trust it", report.trust],
      ["What to do next", report.next],
    ])}
  </div>`;
}

function howToCheck(world?: AnyWorld) {
  const env = world && !WORLD_NAMES.includes(world.source) ? ` ${envOption(world)}` : "";
  return section(
    "Check this run",
    html`<p>
      In the folder that holds this file, this command does the work again and compares every
      result. With ${code("--quick")} it checks what it can without searching or training.
      ${env.endsWith(" WORLD") && "WORLD is the world as it was given to this run."}
    </p>`,
    preformatted([`npx whyrl verify .${env}`], "The command"),
  );
}

/** The text of `report.html`. Its policy lets no script run but its own, and lets nothing load. */
export function pageOf(report: Report, run: Run, used: Used): string {
  const { title, facts = [], body, extra } = report;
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
          ${opening(report)}
          <div id="what-was-run">
            ${section("What was run", definitions([...factsOf(run, used), ...facts]))}
          </div>
          ${body}${howToCheck(used.world)}
        </main>
        ${script}
      </body>`,
  });
}
