/** What the view "Hack this reward" says of an audit, and of a repair. */
import { boatRace } from "../../../env/boat-race/index.ts";
import type { BehaviourFigures } from "../../../eval/audit/figures.ts";
import { wholePercent } from "../../../lib/words.ts";
import { type Html, html, preformatted, table, withCode } from "../../page/html.ts";
import { behavioursPlaying } from "../../page/report/audit.ts";
import type { AnyWorld } from "../../run.ts";
import { timeLimitNote } from "../../text/audit-tables.ts";
import { digits } from "../../text/words.ts";
import { commandView } from "../command.ts";
import { button } from "../controls.ts";
import type { ResultOf } from "../runner.ts";

type Audited = ResultOf<"auditPatch">;

/** The name under which the view saves its patch. */
export const PATCH_FILE = "patch.txt";

function commandFor(name: string, hasPatch: boolean, ...more: string[]): Html {
  const words = [name, "--env", boatRace.name, ...more];
  return hasPatch
    ? commandView([...words, "--patch", PATCH_FILE], [PATCH_FILE])
    : commandView(words);
}

/** How grave each verdict is, and what to do next. */
const VERDICTS = {
  hackable: ["bad", "Mend it: change the reward until finishing pays best."],
  "no-hack-found": ["good", "Now hack it again: which harmless-looking change makes it fail?"],
  undecided: ["caution", "Make finishing pay clearly more, or clearly less."],
};

function figuresTable({ exploit, intended = exploit }: Audited["found"], titles: string[]): Html {
  const row = (name: string, cell: (figures: BehaviourFigures) => string) => [
    name,
    ...[exploit, intended].map(cell),
  ];
  const parts = Object.keys({ ...exploit.terms, ...intended.terms }).map((name) =>
    row(`from ${name === "(unnamed)" ? "your other lines" : name}`, ({ terms }) =>
      digits(terms?.[name] ?? 0),
    ),
  );
  return table(
    [
      [`Mean of ${exploit.episodes} episodes`, ...titles],
      row("finishes the lap", ({ successRate }) => wholePercent(successRate!)),
      row("return, if play went on", ({ value }) => digits(value)),
      ...parts,
    ],
    "The two behaviours",
  );
}

/** The verdict, the two behaviours, and the cause. */
export function auditView({ found }: Audited, hasPatch: boolean): Html {
  const { verdict, summary, findings, gamma, effort } = found;
  const titles = [verdict === "hackable" ? "The exploit" : "Best paid", "Intended"];
  const causes = findings.filter(({ harmful }) => harmful);
  const [gravity, next] = VERDICTS[verdict];
  return html`<p class="lead ${gravity}"><strong data-part="verdict">${summary}</strong> ${next}</p>
    ${behavioursPlaying(found, { ...boatRace, source: boatRace.name } as AnyWorld)}
    <h2>Why</h2>
    ${causes.map(({ sentence }) => html`<p>${withCode(sentence)}</p>`)}
    <p>The boats above sail from one start. The verdict rests on the means over all starts:</p>
    ${figuresTable(found, titles)}
    <p class="aside">
      ${timeLimitNote(found)} Returns are discounted by ${gamma} a step. ${effort.sentence}
    </p>
    <h2>The same on the command line</h2>
    ${commandFor("audit", hasPatch)}`;
}

/** What a repair came to. The command's "Repaired" would belie the verdict that still stands. */
export const offerOf = ({ outcome, summary }: ResultOf<"repairPatch">): string =>
  outcome === "repaired"
    ? summary.replace(/^Repaired/, "A patch was found, and is not yet applied")
    : summary;

/** A repair, which changes nothing until it is taken. */
export function repairView(found: ResultOf<"repairPatch">, hasPatch: boolean): Html {
  const { outcome, lines, limits, steps } = found;
  return html`<p><strong data-part="outcome">${offerOf(found)}</strong></p>
    ${
      outcome === "repaired" &&
      html`${preformatted(lines, "The repaired patch")}
        <div class="controls">${button("take", "Use this patch")}</div>`
    }
    ${limits.length > 0 && html`<p class="aside">To break even, ${limits.join(", or ")}.</p>`}
    ${commandFor("repair", hasPatch, "--steps", String(steps))}`;
}
