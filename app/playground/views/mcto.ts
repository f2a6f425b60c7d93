/** The MCTO view: the four phases of each round (first paper, 3.2), forwards and back. */
import { emergency } from "../../../env/emergency/index.ts";
import { range } from "../../../lib/numbers.ts";
import { replay, statesOf } from "../../../lib/rollout.ts";
import type { RoundEvent } from "../../../lib/trace.ts";
import { listed } from "../../../lib/words.ts";
import { MCTO_DEFAULTS } from "../../../search/mcto.ts";
import { END } from "../../../search/moves.ts";
import { sentenceOn } from "../../../eval/explain/sentence.ts";
import { board } from "../../page/board.ts";
import { figure, type Html, html, scrolling, table } from "../../page/html.ts";
import {
  button,
  dial,
  dim,
  menu,
  onPress,
  partOf,
  progressBar,
  seedField,
  show,
  tracked,
} from "../controls.ts";
import type { ResultOf } from "../runner.ts";
import { stepper, stepThrough } from "../stepper.ts";
import type { Shell, View } from "../view.ts";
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
function storyOf(round: RoundEvent, phase: number, moment: Moment): string {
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
    return `${way}. Against the original, its quality is ${quality.toFixed(2)}.`;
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
  return html`<div class="pair">${boards}</div>`;
}

/** Frame 4r + p is phase p of round r. One more, at the end, shows the outcome. */
function frameOf(traced: Traced, frame: number) {
  const { rounds, best, settings } = traced;
  const [index, phase] = [Math.floor(frame / 4), frame % 4];
  if (index === rounds.length) {
    const moment = momentOf(rounds, 3);
    const actions = best?.counterfactual.transitions.map(({ action }) => action) ?? [];
    const story = best
      ? `The answer is the best that any simulation met, of quality ${best.quality.toFixed(2)}. ${sentenceOn(best, emergency)}`
      : "No simulation's reward differed from the original's.";
    const tree = treePicture({ ...moment, line: moment.line.slice(0, 1), opened: undefined }, []);
    return { title: "The search is over", story, tree, beside: boardsOf(traced, actions) };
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
    story: fixing + storyOf(round, phase, moment),
    tree: treePicture(moment, actions.slice(actionsTo(moment).length)),
    beside: [boardsOf(traced, actions), phase === 0 && choiceTables(moment, settings.exploration)],
  };
}

function mount(root: HTMLElement, { runner, announce }: Shell): void {
  show(
    root,
    html`<div class="controls" data-part="settings">
        ${seedField()}
        ${menu("exploration", "Exploration c", { [MCTO_DEFAULTS.exploration]: "√2", "0.0": "0", "0.3": "0.3", "5.0": "5" })}
        ${menu("threshold", "Prune if no likelier than", { [MCTO_DEFAULTS.threshold]: "0.3%", "0.05": "5%", "0.0": "0%" })}
        ${dial("iterations", "Rounds for each move", { min: 2, max: 20, step: 1, value: MCTO_DEFAULTS.iterations })}
      </div>
      ${stepper("Phase", button("round", "Next round"))} ${progressBar()}
      <div data-part="result">
        <p class="lead" data-part="story">Playing episodes, and finding each criterion's range…</p>
        <div class="search">
          <div data-part="beside"></div>
          <div>
            ${scrolling(html``, "The search tree")}
            <p class="key">
              N counts visits, and Q is their mean quality. UCT is Q + c √(ln N of the parent / N).
              A thick line marks this round's way. Black nodes are fixed, and the branches that lost
              to them are folded.
            </p>
          </div>
        </div>
      </div>`,
  );
  const [worker, slider] = [runner(), partOf<HTMLInputElement>(root, "position")];
  const pane = root.querySelector(".scrolling")!;
  let traced: Traced;
  let frames: number[] = [];

  const showFrames = stepThrough<number>(root, (_, frame) => {
    const { title, story, tree, beside } = frameOf(traced, frame);
    slider.ariaValueText = title;
    show(partOf(root, "story"), html`<strong>${title}.</strong> ${story}`);
    show(partOf(root, "beside"), beside);
    show(pane, tree);
    // On a narrow screen, the tree follows the search.
    const tip = [...pane.querySelectorAll("g.taken")].at(-1)!.getBoundingClientRect();
    pane.scrollLeft +=
      tip.left + tip.width / 2 - pane.getBoundingClientRect().left - pane.clientWidth / 2;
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
      { seed: read("seed"), changes },
      tracked(root, (result) => {
        traced = result;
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
  lesson: `MCTO grows a tree of other things that the agent could have done from one step. Each round
    selects a promising node, expands it by one branch, simulates to an end, and propagates that
    counterfactual's quality back up. After some rounds the best move is fixed, and the search goes on
    below it.`,
  style: `${TREE_STYLE}
    [data-view="mcto"] [name="position"] { flex: 1 1 12em; height: 2em; }
    [data-view="mcto"] .lead { min-height: 3.7em; margin: 0.6em 0; }
    .search { display: grid; grid-template-columns: minmax(0, 1fr); gap: 0 2em; }
    @media (min-width: 56rem) { .search { grid-template-columns: minmax(0, 2fr) minmax(0, 3fr); } }`,
  mount,
};
