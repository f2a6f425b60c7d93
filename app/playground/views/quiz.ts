/** The Quiz view: a person takes the proxy's place, on the contrastive task (first paper, 4.2). */
import { emergency } from "../../../env/emergency/index.ts";
import { replay, statesOf } from "../../../lib/rollout.ts";
import { sentenceOn } from "../../../eval/explain/sentence.ts";
import { keyTo } from "../../page/board.ts";
import { explanationView } from "../../page/explanation.ts";
import { type Html, html, table } from "../../page/html.ts";
import { pairOf } from "../../page/pair.ts";
import {
  button,
  dim,
  download,
  onPress,
  partOf,
  progressBar,
  seedField,
  show,
  tracked,
} from "../controls.ts";
import type { ResultOf } from "../runner.ts";
import type { Shell, View } from "../view.ts";

type Quiz = ResultOf<"setQuiz">;
type Marked = ResultOf<"markQuiz">;

const SIDES = ["A", "B"];

/** A page of the quiz: what a screen reader is told, and what is drawn under it. */
type Page = readonly [heading: string, words: string, content: Html];

function lessonPage({ lessons }: Quiz, index: number): Page {
  const lesson = lessons[index];
  return [
    `Study ${index + 1} of ${lessons.length}`,
    sentenceOn(lesson, emergency),
    html`${explanationView(lesson, emergency, "the explanation")}
    ${keyTo(emergency.grid!, statesOf(lesson.original.transitions))}`,
  ];
}

function pairPage({ pairs }: Quiz, index: number): Page {
  const { state, actions } = pairs[index];
  const ways = actions.map((side, i) => ({
    title: SIDES[i],
    transitions: replay(emergency.environment, state, side),
  }));
  const deeds = ways.map(({ title, transitions }, i) => {
    const moves = actions[i].map((action) => emergency.environment.actions[action]).join(", ");
    return `${title} ${emergency.describe(transitions)} (${moves}).`;
  });
  return [
    `Pair ${index + 1} of ${pairs.length}`,
    `${deeds.join(" ")} Which is paid more?`,
    html`${pairOf(emergency, ways, "the pair")}${keyTo(emergency.grid!, [state])}`,
  ];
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
  return [
    `Your score is ${score} of ${answers.length}`,
    `Guessing gets ${answers.length / 2} on average. Always choosing what the agent really did would get ${loyal.length}.`,
    table([["Pair", "A is paid", "B is paid", "You chose", "Mark"], ...rows], "Your answers"),
  ];
}

function mount(root: HTMLElement, { runner, announce }: Shell): void {
  show(
    root,
    html`<div class="controls">${seedField()}${button("again", "New quiz")}</div>
      <h2 data-part="heading"></h2>
      <p class="lead" data-part="words"></p>
      <div class="controls">
        ${button("first", "Next")}${button("second", "B is paid more")}${button("back", "Back")}
      </div>
      ${progressBar()}
      <div data-part="result"></div>`,
  );
  const [worker, field] = [runner(), partOf<HTMLInputElement>(root, "seed")];
  const [first, second] = [partOf(root, "first"), partOf(root, "second")];
  let [seed, page] = [0, 0];
  let choices: number[] = [];
  let quiz: Quiz | undefined;
  let marked: Marked | undefined;

  /** The buttons stay and change their labels, so that the focus is never lost. */
  function draw([heading, words, content]: Page, action: string, isPair = false): void {
    show(partOf(root, "heading"), heading);
    show(partOf(root, "words"), words);
    show(partOf(root, "result"), content);
    show(first, action);
    if (!isPair && document.activeElement === second) first.focus();
    second.hidden = !isPair;
    dim(root, "first", !quiz && !marked);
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
      { seed, choices },
      tracked(root, (result) => draw(scorePage((marked = result)), "Save the answers")),
    );
  }

  function begin(): void {
    [seed, choices, quiz, marked] = [field.valueAsNumber, [], undefined, undefined];
    draw(["Setting the quiz", "Playing episodes, and explaining them…", html``], "Next");
    worker.start(
      "setQuiz",
      { seed },
      tracked(root, (result) => {
        quiz = result;
        turnTo(0);
      }),
    );
  }

  function choose(side: number): void {
    if (page >= quiz!.lessons.length) choices[page - quiz!.lessons.length] = side;
    turnTo(page + 1);
  }

  const save = () =>
    download(`quiz-${seed}.json`, "application/json", `${JSON.stringify(marked)}\n`);
  onPress(root, "first", () => (marked ? save() : choose(0)));
  onPress(root, "second", () => choose(1));
  onPress(root, "back", () => turnTo(page - 1));
  onPress(root, "again", () => {
    field.stepUp();
    begin();
  });
  field.addEventListener("change", begin);
  begin();
}

export const quizView: View = {
  name: "Quiz",
  title: "Do the explanations teach you the reward?",
  lesson: `The paper measures explanations by training a small model on them, as a proxy for a person,
    and testing it on pairs that it has not seen. Here you take its place: study some explanations,
    then judge pairs from other maps. Choose the side that the learned reward pays more on average,
    which may not be the side that you would.`,
  style: `[data-view="quiz"] .lead { min-height: 3.7em; margin: 0.6em 0; }
    [data-view="quiz"] .pair { grid-template-columns: repeat(2, minmax(0, 18em)); }`,
  mount,
};
