/** Two episodes that play side by side, while their returns add up. */
import type { ScoredEpisode } from "../../../eval/audit/behaviours.ts";
import type { Action } from "../../../lib/contracts.ts";
import { counted } from "../../../lib/words.ts";
import type { AnyWorld } from "../../run.ts";
import { digits } from "../../text/words.ts";
import { lineChart } from "../charts.ts";
import { during } from "../frames.ts";
import { type Html, html } from "../html.ts";
import { pairOf } from "../pair.ts";

/** One of the two, under its label. */
export interface Side extends ScoredEpisode<unknown, Action> {
  readonly title: string;
  readonly tone?: "bad" | "good";
}

/** The discounted return at the start, and after each step. */
function runningReturn(rewards: readonly number[], gamma: number): number[] {
  let [total, discount] = [0, 1];
  const totals = rewards.map((reward) => {
    total += discount * reward;
    discount *= gamma;
    return total;
  });
  return [0, ...totals];
}

const signed = (reward: number) => `${reward > 0 ? "+" : ""}${digits(reward)}`;

/** A side's label, its return at the slider's step, and how it ends. */
function tally(side: Side, totals: readonly number[], steps: number): Html {
  const { title, tone, rewards, within, beyond, succeeds } = side;
  const moments = totals.map((total, t) => {
    const when = during(t, t < rewards.length ? t : Infinity, steps);
    const paid = t === 0 ? "Nothing is paid yet." : `Step ${t} paid ${signed(rewards[t - 1])}.`;
    return html`<span class="moment" ${when}><b>${digits(total)}</b><br />${paid}</span>`;
  });
  const ending = succeeds === undefined ? "It ends" : succeeds ? "It succeeds" : "It fails";
  return html`<div class="tally ${tone}">
    <strong>${title}</strong>
    <div>Return so far: ${moments}</div>
    <div>
      ${ending} after ${counted(rewards.length, "step")}, with a return of ${digits(within)}.
      ${beyond !== 0 && `If play went on, this one episode would earn ${digits(within + beyond)}.`}
    </div>
  </div>`;
}

/** The sides under one slider. Without its script, and on paper, they stand at their last step. */
export function playback(world: AnyWorld, sides: readonly Side[], gamma: number): Html {
  const steps = Math.max(...sides.map(({ rewards }) => rewards.length));
  const totals = sides.map(({ rewards }) => runningReturn(rewards, gamma));
  const more = html`<div class="pair tallies">
      ${sides.map((side, i) => tally(side, totals[i], steps))}
    </div>
    ${lineChart(
      sides.map(({ title }, i) => [title, totals[i].map((total, t) => [t, total])]),
      { x: "step", y: `return so far, discounted by ${gamma} a step`, steps, wide: true },
    )}`;
  return html`<div class="playback">
    <button hidden>Play</button>
    ${pairOf(world, sides, sides.map(({ title }) => title).join(" and "), more)}
  </div>`;
}
