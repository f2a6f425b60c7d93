/** Pairs of episodes for a person to choose between. It shows no reward, and sends nothing anywhere. */
import { writeComparison } from "../../eval/comparisons/answers.ts";
import type { Choice, Comparison, Pair } from "../../lib/comparisons.ts";
import type { Trajectory, World } from "../../lib/contracts.ts";
import { counted } from "../../lib/words.ts";
import { digestOf } from "../runs/digest.ts";
import { savedAfter } from "../text/comparisons.ts";
import { printableJson } from "../text/words.ts";
import { type Html, html, section } from "./html.ts";
import { pairOf } from "./pair.ts";
import type { Report } from "./report/document.ts";

const WORDS: Record<Choice, string> = {
  first: "A is better",
  second: "B is better",
  "cannot tell": "I cannot tell",
};

/** A world's own drawing or description might add up its steps' rewards. */
const unpaid = <S, A>(steps: Trajectory<S, A>) => steps.map((step) => ({ ...step, reward: 0 }));

function question<S, A>(world: World<S, A>, pair: Pair<S, A>, index: number): Html {
  const title = `Pair ${index + 1}`;
  const ways = [
    { title: "A", transitions: unpaid(pair.first) },
    { title: "B", transitions: unpaid(pair.second) },
  ];
  const told = ({ title, transitions }: (typeof ways)[number]) => {
    const how = transitions.at(-1)!.status === "terminated" ? "Ended" : "Stopped by the time limit";
    return html`<p>
      <strong>${title}</strong> ${world.describe(transitions)}.
      <span class="aside">${how} after ${counted(transitions.length, "step")}.</span>
    </p>`;
  };
  const option = ([choice, words]: [string, string]) =>
    html`<label
      ><input type="radio" name="pair-${index}" value="${choice}" autocomplete="off" />
      ${words}</label
    >`;
  return html`<fieldset data-pair="${printableJson(writeComparison(world, pair))}">
    <legend>${title}</legend>
    ${pairOf(world, ways, title)}
    <div class="pair">${ways.map(told)}</div>
    <div class="choices">${Object.entries(WORDS).map(option)}</div>
  </fieldset>`;
}

/** The section. The file that it saves begins with the `earlier` answers. */
function questionsOn<S, A>(
  world: World<S, A>,
  pairs: readonly Pair<S, A>[],
  earlier: readonly Comparison<S, A>[] = [],
): Html {
  const [asked, answered] = [pairs, earlier].map((all) =>
    printableJson(all.map((pair) => writeComparison(world, pair))),
  );
  return html`<div
    id="questions"
    data-key="whyrl ${digestOf(asked)}"
    data-earlier="${answered}"
    data-file="${savedAfter(earlier.length)}"
  >
    ${section(
      "Which episode is better?",
      html`<p>
        Both episodes of a pair begin alike. Choose the one that is closer to what you want of the
        agent. You need not answer every pair, and this browser keeps your choices. Then save them,
        and give the file to <code class="option">npx whyrl repair --comparisons</code>.
        ${earlier.length > 0 && `It will also hold the ${counted(earlier.length, "earlier answer")}.`}
        <a href="#after-questions">The rest of the report</a> follows the pairs.
      </p>`,
      pairs.map((pair, i) => question(world, pair, i)),
      html`<p class="saving">
        <button type="button" disabled>Save the answers</button>
        <span role="status">Saving needs JavaScript.</span>
      </p>`,
    )}
    <span id="after-questions"></span>
  </div>`;
}

/** What the section adds to a page's style and script. A browser may refuse storage; saving works without. */
const QUESTIONS = {
  style: `fieldset { min-width: 0; margin: 1em 0; padding: 0 0.7em 0.7em; border: 1px solid var(--line); }
legend { font-weight: bold; }
.choices { display: flex; flex-wrap: wrap; gap: 0.5em; }
.choices label, .saving button { padding: 0.4em 0.8em; border: 2px solid var(--line); border-radius: 0.3em; font: inherit; cursor: pointer; }
.choices label:has(:checked), .saving button:enabled { border-color: var(--accent); background: var(--accent-wash); }
.saving { position: sticky; bottom: 0; padding: 0.5em 0; background: var(--paper); border-top: 1px solid var(--line); }
html { scroll-padding-bottom: 6em; }
`,
  script: `
const questions = document.getElementById("questions");
const { key, earlier, file } = questions.dataset;
const pairs = [...questions.querySelectorAll("fieldset")];
const [button, notice] = questions.querySelector(".saving").children;
const choices = () => pairs.map((pair) => pair.querySelector(":checked")?.value);
function count() {
  const answered = choices().filter(Boolean).length;
  button.disabled = answered === 0;
  notice.textContent = answered + " of " + pairs.length + " answered";
}
try {
  const kept = JSON.parse(localStorage.getItem(key) ?? "[]");
  pairs.forEach((pair, i) => {
    for (const input of pair.querySelectorAll("[type=radio]")) input.checked = input.value === kept[i];
  });
} catch {}
count();
questions.addEventListener("change", () => {
  count();
  try {
    localStorage.setItem(key, JSON.stringify(choices()));
  } catch {
    notice.textContent += ". This browser keeps nothing, so save before you leave";
  }
});
button.addEventListener("click", () => {
  const answers = choices().flatMap((choice, i) => (choice ? { choice, ...JSON.parse(pairs[i].dataset.pair) } : []));
  const lines = [...JSON.parse(earlier), ...answers].map((answer) => JSON.stringify(answer) + "\\n");
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  Object.assign(document.createElement("a"), { href, download: file }).click();
});`,
};

/** A report with the pairs first, before anything that says what the reward pays. */
export const withQuestions = <S, A>(
  report: Report,
  world: World<S, A>,
  pairs: readonly Pair<S, A>[] = [],
  earlier?: readonly Comparison<S, A>[],
): Report =>
  pairs.length === 0
    ? report
    : {
        ...report,
        body: [questionsOn(world, pairs, earlier), ...report.body],
        extra: {
          style: (report.extra?.style ?? "") + QUESTIONS.style,
          script: (report.extra?.script ?? "") + QUESTIONS.script,
        },
      };
