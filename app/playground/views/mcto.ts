/** The MCTO view: the four phases of each round (first paper, 3.2), forwards and back. */
import { emergency } from "../../../env/emergency/index.ts";
import { range } from "../../../lib/numbers.ts";
import { replay, statesOf } from "../../../lib/rollout.ts";
import type { RoundEvent } from "../../../lib/trace.ts";
import { listed } from "../../../lib/words.ts";
import { MCTO_DEFAULTS } from "../../../search/mcto.ts";
import { END } from "../../../search/moves.ts";
import { sentenceOn } from "../../../eval/explain/sentence.ts";
import { board, keyTo } from "../../page/board.ts";
import { figure, type Html, html, scrolling, table } from "../../page/html.ts";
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
import type { ResultOf } from "../runner.ts";
import { seedField, seedOf } from "../seed.ts";
import { stepper, stepThrough } from "../stepper.ts";
import type { Shell, View } from "../view.ts";
import { EMERGENCY } from "../worlds.ts";
import {
  bonusOf,
  type Moment,
  momentOf,
  nameOf,
  PHASES,
  TREE_STYLE,
  treePicture,
} from "./mcto-tree.ts";

type Traced = ResultOf<"traceTree">;

const quoted = (moves: readonly number[]) => moves.map((move) => `"${nameOf(move)}"`);
const inTurn = (moves: readonly number[]) => quoted(moves).join(", then ");

/** The actions that lead to the end of a moment's line. */
const actionsTo = ({ fixed, line }: Moment): number[] =>
  [...fixed.slice(1), ...line.slice(1)].map(({ move }) => move!).filter((move) => move !== END);

/** What happens in one phase, in words. */
function storyOf(round: RoundEvent, phase: number, moment: Moment, contrasts: boolean): string {
  const { selected, expanded, simulated, quality } = round;
  if (phase === 0) {
    const way =
      selected.length > 0
        ? `The highest UCT scores lead to ${inTurn(selected)}`
        : `The search stays at "${nameOf(moment.line[0].move)}"`;
    return `${way}, which ${expanded === undefined ? "is a leaf" : "has a branch still to open"}.`;
  }
  if (phase === 1) {
    if (expanded === undefined) return "A leaf has no branch to open.";
    const pruned = moment.line.at(-2)!.pruned ?? [];
    const never =
      pruned.length > 0
        ? ` Pruned, since the policy hardly ever takes them here: ${listed(quoted(pruned))}.`
        : "";
    return `Of the untried branches, "${nameOf(expanded)}" is drawn.${never}`;
  }
  if (phase === 2) {
    const tail = simulated.slice(actionsTo(moment).length);
    const way =
      tail.length > 0 ? `Random play adds ${inTurn(tail)}` : "The counterfactual ends here";
    const flaw = contrasts
      ? ""
      : " But it is paid the same as the original, so it explains nothing and cannot be the answer.";
    return `${way}. Its quality is ${quality.toFixed(2)}.${flaw}`;
  }
  return `Each node on the way counts one more visit N, and takes ${quality.toFixed(2)} into its mean Q.`;
}

/** The scores behind each choice of a selection. */
const choiceTables = ({ line }: Moment, c: number): Html[] =>
  line.slice(1).map((chosen, i) => {
    const rows = line[i].children.map((child) => {
      const bonus = bonusOf(line[i], child, c);
      const figures = [child.value, bonus, child.value + bonus].map((x) => x.toFixed(2));
      const name = nameOf(child.move);
      return [
        child === chosen ? html`<strong>${name} (chosen)</strong>` : name,
        child.visits,
        ...figures,
      ];
    });
    const from = `From "${nameOf(line[i].move)}"`;
    return table([[from, "N", "Q", "bonus", "UCT"], ...rows], `UCT scores. ${from}`);
  });

function boardsOf({ original, start }: Traced, actions: readonly number[]): Html {
  const { state } = original[0];
  const sides = [original.slice(0, actions.length), replay(emergency.environment, state, actions)];
  const boards = sides.map((side, i) => {
    const title = ["Original", "Counterfactual"][i];
    const moves = side.map(({ action }) => nameOf(action)).join(", ") || `at step ${start}`;
    const picture = board(
      emergency.grid!,
      side.length > 0 ? statesOf(side) : [state],
      `${title}: ${moves}`,
    );
    return figure(picture, html`<strong>${title}</strong> ${moves}`);
  });
  return html`${boards}`;
}

/** Frame 4r + p is phase p of round r. One more, at the end, shows the outcome. */
function frameOf(traced: Traced, frame: number) {
  const { rounds, contrasts, best, settings } = traced;
  const [index, phase] = [Math.floor(frame / 4), frame % 4];
  if (index === rounds.length) {
    const moment = momentOf(rounds, 3);
    const actions = best?.counterfactual.transitions.map(({ action }) => action) ?? [];
    const top = Math.max(...rounds.map(({ quality }) => quality));
    const passed =
      best && top > best.quality
        ? ` One scored ${top.toFixed(2)}, but was paid the same as the original.`
        : "";
    const story = best
      ? `The answer has quality ${best.quality.toFixed(2)}, the best of the simulations that change the reward, on the fixed path or off it.${passed} ${sentenceOn(best, emergency)}`
      : "No simulation's reward differed from the original's.";
    const tree = treePicture({ ...moment, line: moment.line.slice(0, 1), opened: undefined }, []);
    return {
      title: "The search is over",
      story,
      tree,
      boards: boardsOf(traced, actions),
      scores: [],
    };
  }
  const round = rounds[index];
  const moment = momentOf(rounds.slice(0, index + 1), phase);
  const actions = phase >= 2 ? round.simulated : actionsTo(moment);
  const hasFixed = phase === 0 && index > 0 && round.fixed.length > rounds[index - 1].fixed.length;
  const fixing = hasFixed
    ? `The move of highest Q, "${nameOf(round.fixed.at(-1))}", is now fixed. `
    : "";
  return {
    title: `Round ${index + 1} of ${rounds.length}: ${PHASES[phase]}`,
    story: fixing + storyOf(round, phase, moment, contrasts[index]),
    tree: treePicture(moment, actions.slice(actionsTo(moment).length)),
    boards: boardsOf(traced, actions),
    scores: choiceTables(momentOf(rounds.slice(0, index + 1), 0), settings.exploration),
  };
}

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
            In the tree, a thick line is this round's way. Filled nodes are fixed, and the branches
            that lost to them are folded.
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
      quality. After some rounds, it fixes the best move.`,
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
