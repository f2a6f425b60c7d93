/** The MCTO view: the four phases of each round (first paper, 3.2), forwards and back. */
import { emergency } from "../../../env/emergency/index.ts";
import { range } from "../../../lib/numbers.ts";
import { statesOf } from "../../../lib/rollout.ts";
import { MCTO_DEFAULTS } from "../../../search/mcto.ts";
import { keyTo } from "../../page/board.ts";
import { html, scrolling } from "../../page/html.ts";
import {
  button,
  dial,
  dim,
  menu,
  onPress,
  partOf,
  progressBar,
  show,
  tracked,
} from "../controls.ts";
import { seedField, seedOf } from "../seed.ts";
import { stepper, stepThrough } from "../stepper.ts";
import type { Shell, View } from "../view.ts";
import { EMERGENCY } from "../worlds.ts";
import { TREE_STYLE } from "./mcto-tree.ts";
import { frameOf, type Traced } from "./mcto-frames.ts";

function mount(root: HTMLElement, { runner, announce }: Shell): void {
  show(
    root,
    html`<div class="controls">
        ${seedField()}
        <div class="controls" data-part="settings">
          ${menu("exploration", "Exploration c", { [MCTO_DEFAULTS.exploration]: "√2", "0.0": "0", "0.3": "0.3", "5.0": "5" })}
          ${menu("threshold", "Prune if no likelier than", { [MCTO_DEFAULTS.threshold]: "0.3%", "0.05": "5%", "0.0": "0%" })}
          ${dial("iterations", "Rounds for each move", { min: 2, max: 20, step: 1, value: MCTO_DEFAULTS.iterations })}
        </div>
      </div>
      ${stepper("Phase", button("round", "Next round"))} ${progressBar()}
      <div data-part="result">
        <p class="lead" data-part="story">Playing episodes, and finding each criterion's range…</p>
        <div class="search">
          <div data-part="boards"></div>
          ${scrolling(html``, "The search tree")}
          <div class="scores" role="region" aria-label="UCT scores" tabindex="0">
            <p data-part="formula">
              <strong>UCT = Q + c √(ln N<sub>parent</sub> / N)</strong>
            </p>
            <p class="key">
              N counts a node's visits, and Q is their mean quality. The bonus favours what is
              little tried.
            </p>
            <div data-part="scores"></div>
          </div>
          <div data-part="key"></div>
          <p class="key">
            In the tree, a thick line is this round's way, or at the end the answer's. Filled nodes
            are fixed: counting stops above them, and the branches that lost to them are folded.
          </p>
        </div>
      </div>`,
  );
  const [worker, slider] = [runner(), partOf<HTMLInputElement>(root, "position")];
  const pane = root.querySelector(".scrolling")!;
  const seed = seedOf(root, { changed: search });
  let traced: Traced;
  let frames: number[] = [];

  const showFrames = stepThrough<number>(root, (_, frame) => {
    const { title, story, tree, boards, scores } = frameOf(traced, frame);
    slider.ariaValueText = title;
    show(partOf(root, "story"), html`<strong>${title}.</strong> ${story}`);
    show(partOf(root, "boards"), boards);
    show(
      partOf(root, "scores"),
      scores.length > 0
        ? scores
        : html`<p class="aside">
            No choice is made by UCT here: it chooses only once all of a node's branches are open.
          </p>`,
    );
    show(pane, tree);
    // A tree that outgrows its pane follows the search.
    const tip = [...pane.querySelectorAll("g.taken")].at(-1)!.getBoundingClientRect();
    const { left, top } = pane.getBoundingClientRect();
    pane.scrollBy(
      tip.left + tip.width / 2 - left - pane.clientWidth / 2,
      tip.top - top - pane.clientHeight / 2,
    );
    dim(root, "round", frame === frames.length - 1);
    announce(`${title}. ${story}`);
  });

  function search(): void {
    const read = (name: string) => parseFloat(partOf<HTMLInputElement>(root, name).value);
    const changes = {
      exploration: read("exploration"),
      threshold: read("threshold"),
      iterations: read("iterations"),
    };
    worker.start(
      "traceTree",
      { seed: seed.value, changes },
      tracked(root, (result) => {
        traced = result;
        show(partOf(root, "key"), keyTo(emergency.grid!, statesOf(result.original)));
        frames = range(4 * result.rounds.length + 1);
        showFrames(frames, 0);
      }),
    );
  }

  partOf(root, "settings").addEventListener("change", search);
  onPress(root, "round", () => showFrames(frames, 4 * Math.ceil(slider.valueAsNumber / 4)));
  search();
}

export const mctoView: View = {
  name: "MCTO",
  title: "How is a counterfactual found?",
  lesson: {
    world: `${EMERGENCY} A counterfactual is something else that it could have done.`,
    method: `MCTO (Monte Carlo-based Trajectory Optimization) is a tree search. Each round selects a node
      by UCT (upper confidence bounds for trees), expands it, simulates to an end, and backs up the
      quality. After some rounds, it fixes the move of highest Q.`,
    lookFor: `Press Next, and see visits gather where the quality is high: where a small, short change
      makes a wide gap in reward. With c = 0 the search is greedy, and with c = 5 it tries all alike.`,
  },
  // The result's height is fixed, or a shorter page would scroll the buttons from under the pointer.
  style: `${TREE_STYLE}
    [data-view="mcto"] [name="position"] { flex: 1 1 12em; height: 2em; }
    [data-view="mcto"] [data-part="place"] { display: inline-block; min-width: 5.5em; }
    [data-view="mcto"] [data-part="result"] { min-height: 100vh; }
    [data-view="mcto"] .lead { min-height: 5.1em; margin: 0 0 0.5em; font-size: 0.92em; }
    .controls > [data-part="settings"] { margin: 0; }
    .search { display: grid; grid-template-columns: minmax(0, 1fr); gap: 0 1.2em; }
    .search > .scrolling { margin: 0; max-height: 26em; overflow: auto; }
    .search p { margin: 0 0 0.3em; }
    .search [data-part="boards"] { display: grid; grid-template-columns: 1fr 1fr; align-content: start; gap: 0.3em 1em; line-height: 1.2; }
    .scores { font-size: 0.85em; line-height: 1.25; }
    .scores table { width: 100%; }
    .scores :is(th, td) { padding: 0.1em 0.3em; }
    @media (min-width: 56rem) {
      [data-view="mcto"] [data-part="result"] { min-height: 38em; }
      .search { grid-template: 26em auto / 9.5em minmax(0, 1fr) 19em; }
      .search [data-part="boards"] { grid-template-columns: 1fr; }
      .search > :is(.scores, [data-part="boards"]) { overflow-y: auto; }
      .search > [data-part="key"] { grid-area: 2 / 1 / 3 / 3; }
      .search > .key { grid-area: 2 / 3; }
    }`,
  mount,
};
