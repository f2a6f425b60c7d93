/** The Column generation view: the rule learner's rounds on a table of 16 rows. */
import { counted } from "../../../lib/words.ts";
import { lineChart } from "../../page/charts.ts";
import { type Html, html, table } from "../../page/html.ts";
import { isUseful } from "../../text/bound.ts";
import { dial, partOf, show } from "../controls.ts";
import type { ShownClause, ShownRound } from "../jobs/generation.ts";
import { stepper, stepThrough } from "../stepper.ts";
import { askBeforeLeaving } from "../unsaved.ts";
import type { View } from "../view.ts";

/** What lies ahead, to the left and to the right, and whether to turn. A greedy start fails on it. */
const EXAMPLE = [
  ["empty", "empty", "empty", 0],
  ["empty", "lava", "empty", 0],
  ["empty", "lava", "lava", 0],
  ["empty", "wall", "wall", 1],
  ["lava", "empty", "empty", 1],
  ["lava", "lava", "lava", 1],
  ["lava", "lava", "wall", 1],
  ["lava", "wall", "empty", 1],
  ["wall", "empty", "empty", 0],
  ["wall", "empty", "lava", 1],
  ["wall", "lava", "empty", 1],
  ["wall", "lava", "lava", 1],
  ["wall", "lava", "wall", 0],
  ["wall", "wall", "empty", 1],
  ["wall", "wall", "lava", 1],
  ["wall", "wall", "wall", 1],
] as const;
const ROWS = EXAMPLE.map(([ahead, left, right]) => ({ ahead, left, right }));

const cost = (value: number): string => String(Number(value.toFixed(3)));

function storyOf({ phase, added }: ShownRound): string {
  const clauses = counted(added.length, "clause");
  if (phase === "selection")
    return "Selection chooses whole clauses from all that have been generated.";
  if (phase === "listing")
    return `Listing finds ${clauses} whose reduced cost is within the gap, and selects among them.`;
  const search = phase === "beam" ? "A quick beam search" : "An exact search";
  if (added.length > 0) return `${search} finds ${clauses} of negative reduced cost for the LP.`;
  return phase === "beam"
    ? `${search} finds no clause of negative reduced cost. That proves nothing yet.`
    : `${search} proves that no clause has a negative reduced cost, so the LP's value is a bound.`;
}

function clausesTable(clauses: readonly ShownClause[], label: string, figure?: string): Html {
  if (clauses.length === 0) return html`<p>None.</p>`;
  const rows = clauses.map((clause) => [
    html`<code>${clause.text}</code>`,
    clause.covers.map((row) => row + 1).join(", "),
    ...(clause.figure === undefined ? [] : [cost(clause.figure)]),
  ]);
  return table([["Clause", "covers rows", ...(figure ? [figure] : [])], ...rows], label);
}

/** How some rules go wrong in each row, if they do. */
const errorsOf = (rules: readonly ShownClause[], labels: readonly number[]) =>
  labels.map((label, row) => {
    const isCovered = rules.some(({ covers }) => covers.includes(row));
    return isCovered === (label === 1) ? undefined : isCovered ? "covered" : "missed";
  });

function roundView(
  rounds: readonly ShownRound[],
  at: number,
  wrong: readonly number[],
  price: number,
): Html {
  const round = rounds[at];
  const { lpValue, objective, lowerBound } = round;
  const soFar = (key: "objective" | "lpValue" | "lowerBound") =>
    rounds.slice(0, at + 1).map((one, i) => [i + 1, one[key]] as const);
  const curves = [
    ["best rules", soFar("objective")],
    ["master LP", soFar("lpValue")],
    ["bound", soFar("lowerBound")],
  ] as const;
  const proven = isUseful(lowerBound, objective)
    ? `No rules can cost less than ${cost(lowerBound)}${lowerBound >= objective ? ", so these are optimal" : ""}`
    : "No useful lower bound is proven yet";
  return html`<p class="lead">
      <span data-part="story">${storyOf(round)}</span>
      <strong data-part="bound">The best rules so far cost ${cost(objective)}. ${proven}.</strong>
    </p>
    <h2>The best rules so far: turn if any clause holds</h2>
    ${clausesTable(round.best, "The best rules")}
    <p data-part="errors">
      ${wrong.length > 0 ? `They get ${counted(wrong.length, "row")} wrong: ${wrong.join(", ")}.` : "They get every row right."}
    </p>
    <h2>The master LP has the value ${cost(lpValue)}</h2>
    ${clausesTable(round.used, "The master LP's clauses", "weight")}
    <h2>Priced in this round</h2>
    <p class="aside">
      A clause costs ${price}, plus ${price} for each condition: ${cost(2 * price)} with one
      condition. Its reduced cost is that, plus 1 for each unticked row that it covers, minus the
      duals of the ticked ones.
    </p>
    ${clausesTable(round.added, "The priced clauses", "reduced cost")}
    ${at > 0 && lineChart(curves, { x: "round", y: "cost, in rows" })}`;
}

const rowsTable = (): Html =>
  table(
    [
      ["Row", "ahead", "left", "right", "turn", "dual", "wrong"],
      ...EXAMPLE.map(([ahead, left, right, label], i) => [
        i + 1,
        ahead,
        left,
        right,
        html`<input
          type="checkbox"
          aria-label="Turn in row ${i + 1}"
          ${label === 1 && "checked"}
        />`,
        html`<b data-part="dual"></b>`,
        html`<b data-part="error"></b>`,
      ]),
    ],
    "The table, and each row's dual",
  );

export const generationView: View = {
  name: "Column generation",
  title: "How are the rules found?",
  lesson: {
    world: `16 decisions: what lay ahead, left and right, and a tick if the agent turned. Rules should
      cover just the ticked rows. An uncovered ticked row costs 1, so does each covering of an unticked
      row, and each clause and each condition has a price.`,
    method: `There are too many clauses to try, so a linear program, the master LP, chooses among a few. Its
      duals say what covering each ticked row is worth. A clause that is worth more than it costs joins
      for the next round.`,
    lookFor: `Press Next. The cost of the best rules falls, and a proven bound rises: once they meet, no
      rules are better. Raise the price, and short rules that get some rows wrong win.`,
  },
  style: `
[data-view="generation"] .controls { position: sticky; top: 0; z-index: 1; padding: 0.3em 0; background: var(--paper); }
[data-view="generation"] :focus { scroll-margin-top: 6em; }
[data-view="generation"] :is(th, td) { padding-inline: 0.4em; }
[data-view="generation"] [type="checkbox"] { width: 1.2em; height: 1.2em; margin: 0; vertical-align: middle; }
@media (min-width: 56rem) { [data-view="generation"] .columns { grid-template-columns: minmax(26em, 1fr) minmax(0, 2fr); } }
[data-part="error"] { color: var(--bad); }
[data-view="generation"] tr:has([data-part="error"]:not(:empty)) { background: var(--bad-wash); }
[data-part="round"] table { width: 100%; }`,
  mount(root, { runner, announce }) {
    show(
      root,
      stepper("Round"),
      html`<div class="columns">
        <div>
          ${rowsTable()}
          ${dial("price", "Price: a clause costs this, plus this for each condition. A wrong row costs 1.", { min: 0.05, max: 1, step: 0.05, value: 0.25 })}
          <p class="aside">Tick other rows, or move the price, and the search starts again.</p>
        </div>
        <div data-part="round"></div>
      </div>`,
    );
    const price = partOf<HTMLInputElement>(root, "price");
    const labels = () =>
      Array.from(root.querySelectorAll<HTMLInputElement>("[type=checkbox]"), (box) =>
        Number(box.checked),
      );
    const showRounds = stepThrough<ShownRound>(root, (rounds, at) => {
      const ticks = labels();
      root
        .querySelectorAll("[data-part=dual]")
        .forEach((cell, i) => show(cell, ticks[i] === 1 && cost(rounds[at].duals[i])));
      const errors = errorsOf(rounds[at].best, ticks);
      root.querySelectorAll("[data-part=error]").forEach((cell, i) => show(cell, errors[i]));
      const wrong = errors.flatMap((error, i) => (error ? i + 1 : []));
      show(partOf(root, "round"), roundView(rounds, at, wrong, price.valueAsNumber));
      announce(`Round ${at + 1}. ${storyOf(rounds[at])}`);
    });
    const worker = runner();
    const learn = () =>
      worker.start(
        "generationRounds",
        { rows: ROWS, labels: labels(), price: price.valueAsNumber },
        { done: (rounds) => showRounds(rounds, 0) },
      );
    root.querySelector(".columns")!.addEventListener("input", learn);
    const given = String(labels());
    askBeforeLeaving(() => String(labels()) !== given && "your ticks");
    learn();
  },
};
