/** Each phase of a traced search: its story, its tree, its boards and its UCT scores. */
import { emergency } from "../../../env/emergency/index.ts";
import { replay, statesOf } from "../../../lib/rollout.ts";
import type { RoundEvent } from "../../../lib/trace.ts";
import { listed } from "../../../lib/words.ts";
import { END } from "../../../search/moves.ts";
import { sentenceOn } from "../../../eval/explain/sentence.ts";
import { board } from "../../page/board.ts";
import { figure, type Html, html, table } from "../../page/html.ts";
import type { ResultOf } from "../runner.ts";
import { bonusOf, endOf, type Moment, momentOf, nameOf, PHASES, treePicture } from "./mcto-tree.ts";

export type Traced = ResultOf<"traceTree">;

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

/** Each fixed move's Q when it was fixed, beside its best rival's. */
function fixingsTable({ rounds }: Traced, { fixed }: Moment): Html {
  const rows = fixed.slice(1).map(({ move }, depth) => {
    const before = rounds.filter((round) => round.fixed.length <= depth);
    const { children } = momentOf(before, 3).line[0];
    const rivals = children.filter((child) => child.move !== move).map(({ value }) => value);
    const { value } = children.find((child) => child.move === move)!;
    return [nameOf(move), value.toFixed(3), rivals.length > 0 && Math.max(...rivals).toFixed(3)];
  });
  return table([["Fixed move", "Q then", "next best"], ...rows], "The fixed moves");
}

/** The last frame: the answer, where it came from, and why the tree's figures are not its own. */
function outcomeOf(traced: Traced) {
  const { rounds, contrasts, best } = traced;
  const actions = best?.counterfactual.transitions.map(({ action }) => action) ?? [];
  const moment = endOf(rounds, actions);
  const frame = {
    title: "The search is over",
    tree: treePicture(moment, actions.slice(moment.line.length - 1)),
    boards: boardsOf(traced, actions),
  };
  const fixings = html`<p>
      <strong>A fixed move had the highest Q at the time.</strong> Later rounds begin at it, so its
      N and Q move on, and counting stops above it.
    </p>
    ${fixingsTable(traced, moment)}`;
  if (!best)
    return {
      ...frame,
      story: "No simulation's reward differed from the original's.",
      scores: [fixings],
    };

  const found = rounds.findIndex(({ quality }, i) => contrasts[i] && quality === best.quality);
  const tail = actions.slice(actionsTo(momentOf(rounds.slice(0, found + 1), 2)).length);
  const top = Math.max(...rounds.map(({ quality }) => quality));
  const passed =
    top > best.quality
      ? ` Another simulation scored ${top.toFixed(2)}, but was paid the same as the original.`
      : "";
  const origin = html`<p>
    <strong>The answer is the best single simulation</strong> that changes the reward, fixed or not.
    Round ${found + 1} found it${tail.length > 0 && `, when random play added ${inTurn(tail)}`}. The
    quality scores stopping at ★. The Q there averages other simulations, which may have gone
    further.
  </p>`;
  const story = `The answer (★) is ${inTurn(actions)}, and has quality ${best.quality.toFixed(2)}. ${sentenceOn(best, emergency)}${passed}`;
  return { ...frame, story, scores: [origin, fixings] };
}

/** Frame 4r + p is phase p of round r. One more, at the end, shows the outcome. */
export function frameOf(traced: Traced, frame: number) {
  const { rounds, contrasts, settings } = traced;
  const [index, phase] = [Math.floor(frame / 4), frame % 4];
  if (index === rounds.length) return outcomeOf(traced);
  const round = rounds[index];
  const moment = momentOf(rounds.slice(0, index + 1), phase);
  const actions = phase >= 2 ? round.simulated : actionsTo(moment);
  const hasFixed = phase === 0 && index > 0 && round.fixed.length > rounds[index - 1].fixed.length;
  const fixing = hasFixed
    ? `The move of highest Q, "${nameOf(round.fixed.at(-1))}", is now fixed: counting stops above it. `
    : "";
  return {
    title: `Round ${index + 1} of ${rounds.length}: ${PHASES[phase]}`,
    story: fixing + storyOf(round, phase, moment, contrasts[index]),
    tree: treePicture(moment, actions.slice(actionsTo(moment).length)),
    boards: boardsOf(traced, actions),
    scores: choiceTables(momentOf(rounds.slice(0, index + 1), 0), settings.exploration),
  };
}
