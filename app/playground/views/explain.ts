/** The Explain view: edit a map, move the weights, and see the counterfactual change. */
import type { EmergencyState } from "../../../env/emergency/dynamics.ts";
import { emergency } from "../../../env/emergency/index.ts";
import { mean } from "../../../lib/numbers.ts";
import { CRITERIA, PAPER_WEIGHTS } from "../../../search/criteria.ts";
import { sentenceOn } from "../../../eval/explain/sentence.ts";
import { criteriaTable, explanationView, lessonView, MEANINGS } from "../../page/explanation.ts";
import { type Html, html } from "../../page/html.ts";
import { many } from "../../text/words.ts";
import { commandView } from "../command.ts";
import {
  button,
  dial,
  download,
  menu,
  onPress,
  partOf,
  progressBar,
  show,
  tracked,
} from "../controls.ts";
import type { ExplainInput } from "../jobs/explain.ts";
import type { ResultOf } from "../runner.ts";
import { seedField, seedOf } from "../seed.ts";
import { askBeforeLeaving, mayDiscard } from "../unsaved.ts";
import type { Shell, View } from "../view.ts";
import { EMERGENCY, LEARNED_REWARD } from "../worlds.ts";
import { EDITOR_STYLE, mapEditor } from "./map-editor.ts";

type Found = ResultOf<"explainMaps">;

/** As many as `whyrl explain` explains. */
const EPISODES = [0, 1, 2];

const [EPISODES_FILE, BOUNDS_FILE] = ["episodes.jsonl", "bounds.json"];

const dials = () =>
  CRITERIA.map((name) =>
    dial(name, html`${name} <span class="aside">${MEANINGS[name]}</span>`, {
      min: 0,
      max: 1,
      step: 0.02,
      value: PAPER_WEIGHTS[name],
    }),
  );

/** The command that gives the same digest. */
function commandFor({ seed, weights, maps }: ExplainInput): Html {
  const moved = CRITERIA.filter((name) => weights[name] !== PAPER_WEIGHTS[name]);
  const words = ["explain", "--json", "--seed", String(seed)];
  if (moved.length > 0)
    words.push("--weights", moved.map((name) => `${name}=${weights[name]}`).join(","));
  if (!maps.some(Boolean)) return commandView(words);
  return commandView(
    [...words, "--episodes", EPISODES_FILE, "--bounds", BOUNDS_FILE],
    [EPISODES_FILE, BOUNDS_FILE],
  );
}

const episodesFile = ({ episodes }: Found): string =>
  episodes
    .map((episode) => {
      const start = emergency.writeStart(episode[0].state);
      return `${JSON.stringify({ start, actions: episode.map(({ action }) => action) })}\n`;
    })
    .join("");

/** One episode's explanation: a sentence for screen readers, and the full view. */
function accountOf(found: Found, input: ExplainInput, episode: number): [string, Html] {
  const one = found.explanations.find((other) => other.episode === episode);
  if (!one) {
    const { reason } = found.noneFound.find((other) => other.episode === episode)!;
    const sentence = `No counterfactual was found: ${reason}.`;
    return [sentence, html`<p class="lead">${sentence}</p>`];
  }
  const tried = found.tried[episode];
  const sentence = `From step ${one.original.start}. ${sentenceOn(one, emergency)}`;
  return [
    sentence,
    html`<p class="lead">${sentence}</p>
      ${lessonView(one, emergency)} ${explanationView(one, emergency, "the explanation")}
      <h2>Why this one</h2>
      <p>
        <strong
          >Its quality is ${one.quality.toFixed(2)}, where the search's ${many(tried.length)} tries
          average ${mean(tried).toFixed(2)}.</strong
        >
        It is the best of those that change the reward.
      </p>
      ${criteriaTable(one, input.weights, found.bounds)}`,
  ];
}

const digestView = ({ digest }: Found, input: ExplainInput): Html =>
  html`<h2>The same bits on the command line</h2>
    <p>
      The Episode menu shows 3 explanations, one at a time. Together, their digest is
      <code data-part="digest">${digest}</code>, and the command prints it too.
    </p>
    ${commandFor(input)}`;

function mount(root: HTMLElement, { runner, announce }: Shell): void {
  show(
    root,
    html`${progressBar()}
      <div class="columns">
        <div>
          <div class="controls">
            ${seedField()}
            ${menu("episode", "Episode", Object.fromEntries(EPISODES.map((i) => [i, `${i}`])))}
            ${button("reset", "Reset")}
          </div>
          <div data-part="editor"></div>
          <h2>Weights: what makes a counterfactual good</h2>
          <fieldset data-part="weights" aria-label="Weights">${dials()}</fieldset>
        </div>
        <div data-part="result"><p>Playing episodes, and finding each criterion's range…</p></div>
      </div>`,
  );
  const [worker, result] = [runner(), partOf(root, "result")];
  const chosen = () => Number(partOf<HTMLSelectElement>(root, "episode").value);
  const unedited = () => EPISODES.map((): EmergencyState | undefined => undefined);
  const editedMaps = (): string | false => input.maps.some(Boolean) && "your edits to the maps";
  const edits = () =>
    editedMaps() ||
    (CRITERIA.some((name) => input.weights[name] !== PAPER_WEIGHTS[name]) && "your weights");
  const seed = seedOf(root, {
    atStake: editedMaps,
    changed() {
      usual = unedited();
      putMap();
      search({ seed: seed.value, maps: unedited() });
    },
  });
  let input: ExplainInput = { seed: seed.value, weights: PAPER_WEIGHTS, maps: unedited() };
  let shown: { found: Found; input: ExplainInput } | undefined;
  /** The seed's own maps, once they are known. */
  let usual = unedited();

  const putMap = mapEditor(partOf(root, "editor"), (map, news) => {
    announce(news);
    search({ maps: input.maps.with(chosen(), map) });
  });

  function draw(): void {
    putMap(input.maps[chosen()] ?? usual[chosen()]);
    if (!shown) return;
    const [sentence, account] = accountOf(shown.found, shown.input, chosen());
    show(result, account, digestView(shown.found, shown.input));
    announce(sentence);
  }

  function search(changes: Partial<ExplainInput>): void {
    input = { ...input, ...changes };
    worker.start(
      "explainMaps",
      input,
      tracked(root, (found) => {
        shown = { found, input };
        usual = found.episodes.map(([{ state }], i) => (input.maps[i] ? usual[i] : state));
        draw();
      }),
    );
  }

  partOf(root, "weights").addEventListener("input", ({ target }) => {
    const { name, valueAsNumber } = target as HTMLInputElement;
    search({ weights: { ...input.weights, [name]: valueAsNumber } });
  });
  partOf(root, "episode").addEventListener("change", draw);
  onPress(root, "reset", () => {
    if (!mayDiscard(edits())) return;
    show(partOf(root, "weights"), dials());
    putMap(usual[chosen()]);
    search({ weights: PAPER_WEIGHTS, maps: unedited() });
  });
  onPress(root, EPISODES_FILE, () =>
    download(EPISODES_FILE, "application/jsonl", episodesFile(shown!.found)),
  );
  onPress(root, BOUNDS_FILE, () =>
    download(BOUNDS_FILE, "application/json", JSON.stringify(shown!.found.bounds)),
  );
  askBeforeLeaving(edits);
  search({});
}

export const explainView: View = {
  name: "Explain",
  title: "What does the reward pay for?",
  lesson: {
    world: EMERGENCY,
    method: `The original is what the agent did. A counterfactual acts otherwise from one step on.
      ${LEARNED_REWARD}`,
    lookFor: `What the better-paid side does and the other does not: that is what the reward pays for.
      Would you pay for it? Edit the map or move a weight to get another pair.`,
  },
  style: `${EDITOR_STYLE}
    [data-view="explain"] code { overflow-wrap: anywhere; }
    [data-view="explain"] .pair { grid-template-columns: repeat(2, minmax(0, 18em)); }`,
  mount,
};
