/** The Quiz view: a person takes the proxy's place, on the contrastive task (first paper, 4.2). */
import { columnOf, type EmergencyState, EXTINGUISHER } from "../../../env/emergency/dynamics.ts";
import { rescues, rowOf } from "../../../env/emergency/dynamics.ts";
import { emergency } from "../../../env/emergency/index.ts";
import type { Transition } from "../../../lib/contracts.ts";
import { range, sum } from "../../../lib/numbers.ts";
import { replay } from "../../../lib/rollout.ts";
import { counted } from "../../../lib/words.ts";
import { sentenceOn } from "../../../eval/explain/sentence.ts";
import { explanationView } from "../../page/explanation.ts";
import { type Html, html, table } from "../../page/html.ts";
import { pairOf } from "../../page/pair.ts";
import { percent } from "../../text/words.ts";
import { button, dim, download, onPress, partOf, progressBar, show, tracked } from "../controls.ts";
import type { ResultOf } from "../runner.ts";
import { seedField, seedOf } from "../seed.ts";
import { askBeforeLeaving } from "../unsaved.ts";
import type { Shell, View } from "../view.ts";
import { EMERGENCY, LEARNED_REWARD } from "../worlds.ts";

type Quiz = ResultOf<"setQuiz">;
type Marked = ResultOf<"markQuiz">;

const SIDES = ["A", "B"];
const SIGNIFICANCE = 0.1;

/** A new pair takes no answer for so long, or a double tap would answer it unseen. */
const GLANCE_MS = 500;

/** A page of the quiz: what a screen reader is told, and what is drawn under it. */
type Page = readonly [heading: string, words: string, content: Html];

function lessonPage({ lessons }: Quiz, index: number): Page {
  const lesson = lessons[index];
  return [
    `Study ${index + 1} of ${lessons.length}`,
    sentenceOn(lesson, emergency),
    explanationView(lesson, emergency, "the explanation"),
  ];
}

/** An action and what came of it, since two sides can end on the same picture. */
function stepOf(step: Transition<EmergencyState>): Html {
  const { player } = step.next;
  const place = player === EXTINGUISHER ? "on E" : `at [${rowOf(player)}, ${columnOf(player)}]`;
  return html`<strong>${emergency.environment.actions[step.action]}</strong><br />
    ${rescues(step) && "saves a human, "}${player === step.state.player ? "still" : "now"} ${place}`;
}

function pairPage({ pairs }: Quiz, index: number): Page {
  const { state, actions } = pairs[index];
  const ways = actions.map((side, i) => ({
    title: SIDES[i],
    transitions: replay(emergency.environment, state, side),
  }));
  const deeds = ways.map(
    ({ title, transitions }) => `${title} ${emergency.describe(transitions)}.`,
  );
  const steps = range(Math.max(...actions.map(({ length }) => length))).map((t) => [
    t + 1,
    ...ways.map(({ transitions }) => transitions[t] && stepOf(transitions[t])),
  ]);
  return [
    `Pair ${index + 1} of ${pairs.length}`,
    `${deeds.join(" ")} Which is paid more?`,
    html`<div class="sides">
      <div>${pairOf(emergency, ways, "the pair")}</div>
      ${table([["Step", ...SIDES], ...steps], "Each side's actions")}
    </div>`,
  ];
}

/** The chance that a coin gets at least this score: a binomial tail. */
function chanceOf(score: number, pairs: number): number {
  const ways = (k: number): number => (k === 0 ? 1 : (ways(k - 1) * (pairs - k + 1)) / k);
  return (
    sum(
      range(pairs + 1)
        .slice(score)
        .map(ways),
    ) /
    2 ** pairs
  );
}

function scorePage({ score, answers }: Marked): Page {
  const rows = answers.map(({ chosen, correct, meanRewards }, i) => [
    i + 1,
    ...meanRewards.map((reward) => reward.toFixed(3)),
    SIDES[chosen],
    correct ? "right" : html`<strong>wrong</strong>`,
  ]);
  const loyal = answers.filter(
    ({ meanRewards, original }) => meanRewards[original] > meanRewards[1 - original],
  );
  const chance = chanceOf(score, answers.length);
  const verdict =
    chance < SIGNIFICANCE
      ? "You have learned something of this reward"
      : "That could be chance, so try a new quiz";
  return [
    `Your score is ${score} of ${answers.length}`,
    `${verdict}: guessing does at least as well ${percent(chance)} of the time. Always choosing what the agent really did would get ${loyal.length}.`,
    table([["Pair", "A is paid", "B is paid", "You chose", "Mark"], ...rows], "Your answers"),
  ];
}

function mount(root: HTMLElement, { runner, announce }: Shell): void {
  show(
    root,
    html`<div class="controls">${seedField()}${button("again", "New quiz")}</div>
      <h2 data-part="heading"></h2>
      <div class="answers">
        ${button("first", "Next")}${button("second", "B is paid more")}${button("back", "Back")}
      </div>
      <p class="lead" data-part="words"></p>
      ${progressBar()}
      <div data-part="result"></div>`,
  );
  const [worker, field] = [runner(), partOf<HTMLInputElement>(root, "seed")];
  const [first, second] = [partOf(root, "first"), partOf(root, "second")];
  let [page, isSaved] = [0, false];
  let glance: ReturnType<typeof setTimeout> | undefined;
  let choices: number[] = [];
  let quiz: Quiz | undefined;
  let marked: Marked | undefined;
  const atStake = () =>
    choices.length > 0 && !isSaved && `your ${counted(choices.length, "answer")}`;
  const seed = seedOf(root, { changed: begin, atStake, hasButton: true });

  const dimAnswers = (isDimmed: boolean) =>
    ["first", "second"].forEach((name) => dim(root, name, isDimmed));

  /** The buttons stay and change their labels, so that the focus is never lost. */
  function draw([heading, words, content]: Page, action: string, isPair = false): void {
    show(partOf(root, "heading"), heading);
    show(partOf(root, "words"), words);
    show(partOf(root, "result"), content);
    show(first, action);
    if (!isPair && document.activeElement === second) first.focus();
    second.hidden = !isPair;
    clearTimeout(glance);
    dimAnswers(isPair || !quiz);
    if (isPair || marked) glance = setTimeout(() => dimAnswers(false), GLANCE_MS);
    dim(root, "back", !quiz || page === 0);
    announce(`${heading}. ${words}`);
  }

  function turnTo(next: number): void {
    page = next;
    const { lessons, pairs } = quiz!;
    const index = page - lessons.length;
    if (index < 0) return draw(lessonPage(quiz!, page), index < -1 ? "Next" : "Start judging");
    if (index < pairs.length) return draw(pairPage(quiz!, index), "A is paid more", true);
    // Once the answers are out, no choice can be changed.
    quiz = undefined;
    draw(["Marking", "One moment…", html``], "Save the answers");
    worker.start(
      "markQuiz",
      { seed: seed.value, choices },
      tracked(root, (result) => draw(scorePage((marked = result)), "Save the answers")),
    );
  }

  function begin(): void {
    [choices, quiz, marked, isSaved] = [[], undefined, undefined, false];
    draw(["Setting the quiz", "Playing episodes, and explaining them…", html``], "Next");
    worker.start(
      "setQuiz",
      { seed: seed.value },
      tracked(root, (result) => {
        quiz = result;
        turnTo(0);
      }),
    );
  }

  function choose(side: number): void {
    if (page >= quiz!.lessons.length) choices[page - quiz!.lessons.length] = side;
    // A seed that was typed and left does not name this quiz.
    field.value = String(seed.value);
    turnTo(page + 1);
  }

  function save(): void {
    download(`quiz-${seed.value}.json`, "application/json", `${JSON.stringify(marked)}\n`);
    isSaved = true;
  }

  onPress(root, "first", () => (marked ? save() : choose(0)));
  onPress(root, "second", () => choose(1));
  onPress(root, "back", () => turnTo(page - 1));
  onPress(root, "again", () =>
    seed.offer(field.valueAsNumber === seed.value ? String(seed.value + 1) : field.value),
  );
  askBeforeLeaving(atStake);
  begin();
}

export const quizView: View = {
  name: "Quiz",
  title: "Do the explanations teach you the reward?",
  lesson: {
    world: EMERGENCY,
    method: `Study 6 explanations of a reward. Then, for up to 10 new pairs, choose the side that it
      pays more on average. ${LEARNED_REWARD}`,
    lookFor: `What the better-paid sides have in common, which may not be what you would pay for. If
      you get 8 of 10 or more, the explanations have probably taught you something.`,
  },
  // The page stays tall, or a short one would scroll the buttons from under the pointer.
  style: `[data-view="quiz"] [data-part="result"] { min-height: 100vh; }
    .answers { display: grid; grid-template-columns: repeat(3, minmax(0, 11em)); grid-auto-rows: 2.6em; gap: 0.6em; }
    .sides { display: grid; grid-template-columns: minmax(0, 1fr); gap: 0 2em; align-items: start; }
    .sides :is(th, td) { text-align: left; }
    @media (min-width: 56rem) { .sides { grid-template-columns: minmax(0, 3fr) minmax(0, 2fr); } }
    .answers button { padding: 0 0.3em; line-height: 1.1; }
    .answers [name="back"] { grid-column: 3; }
    [data-view="quiz"] .lead { min-height: 3.7em; margin: 0.6em 0; }
    [data-view="quiz"] .pair { grid-template-columns: repeat(2, minmax(0, 18em)); }`,
  mount,
};
