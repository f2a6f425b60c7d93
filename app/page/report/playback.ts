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
      ${beyond !== 0 && `What counts is ${digits(within + beyond)}, if play went on.`}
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

/**
 * What a page with a playback needs. Each plays once, when it comes into view, unless motion is
 * unwanted. One that is drawn after the page has loaded must send a bubbling event "playback".
 */
export const PLAYBACK = {
  style: `
.playback { position: relative; }
.playback > button { position: absolute; top: 0.6em; z-index: 1; width: 4.5em; height: 2em; font: inherit; cursor: pointer; }
.playback .frames { display: flex; flex-direction: column; }
.playback .slider { order: -2; }
.playback > button:not([hidden]) + .frames .slider { margin-left: 5.2em; }
.tallies { order: -1; margin-bottom: 0.4em; font-variant-numeric: tabular-nums; }
.tally { --tone: var(--accent); padding: 0.3em 0.6em; border-top: 4px solid var(--tone); background: var(--wash); font-size: 0.9em; }
.tally.bad { --tone: var(--bad); }
.tally.good { --tone: var(--good); }
.playback:has(.tally.bad) .chart { --accent: var(--bad); }
.playback:has(.tally.good) .chart { --orange: var(--good); }
.tally strong { color: var(--tone); font-size: 1.25em; }
.tally b { font-size: 1.25em; }
@media (max-width: 36rem) { .tally b { display: block; } .tally br { display: none; } .tally strong { font-size: 1em; } }
@media print { .playback > button:not([hidden]) + .frames .slider { margin-left: 0; } }
`,
  script: `
function preparePlayback(box) {
  const [button, slider] = [box.querySelector("button"), box.querySelector(".slider input")];
  const last = Number(slider.max);
  const millisecondsAStep = Math.min(400, 10000 / last);
  let timer;
  const show = (step) => {
    slider.value = step;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const pause = () => {
    timer = clearInterval(timer);
    button.textContent = "Play";
  };
  const play = () => {
    const [first, began] = [slider.valueAsNumber % last, performance.now()];
    const advance = () => {
      show(first + Math.floor((performance.now() - began) / millisecondsAStep));
      if (slider.valueAsNumber === last) pause();
    };
    button.textContent = "Pause";
    timer = setInterval(advance, 50);
    advance();
  };
  const watcher = new IntersectionObserver((seen) => {
    if (!seen.at(-1).isIntersecting) return;
    watcher.disconnect();
    if (!timer) play();
  }, { threshold: 1 });
  const stop = () => (watcher.disconnect(), pause());
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) watcher.observe(box.querySelector(".tallies"));
  button.hidden = false;
  button.addEventListener("click", () => (timer ? stop() : play()));
  slider.addEventListener("input", ({ isTrusted }) => isTrusted && stop());
  addEventListener("beforeprint", () => (stop(), show(last)));
}
document.querySelectorAll(".playback").forEach(preparePlayback);
addEventListener("playback", ({ target }) => preparePlayback(target));`,
};
