/** A slider that steps through time. Each thing under it says in which steps it is there. */
import { type Content, Html, html } from "./html.ts";

/** The attributes of a thing that is there from one step to another, when the slider stands at `now`. */
export const timing = (from: number, to: number, now: number) => ({
  "data-from": from,
  "data-to": to,
  "data-when": now < from ? "before" : now > to ? "after" : "now",
});

/** Those attributes, as markup. */
export const during = (from: number, to: number, now: number): Html =>
  html`${Object.entries(timing(from, to, now)).map(([name, value]) => html` ${name}="${value}"`)}`;

/** Content under a slider, which stands at the last step. It counts from the episode's step `start`. */
export const withSlider = (steps: number, label: string, content: Content, start = 0): Html =>
  html`<div class="frames">
    <label class="slider"
      >Step
      <output data-start="${start}">${start + steps}</output>
      ${start === 0 ? `of ${steps}` : `(${start} to ${start + steps})`}
      <input
        type="range"
        min="0"
        max="${steps}"
        value="${steps}"
        autocomplete="off"
        aria-label="Step of ${label}"
      />
    </label>
    ${content}
  </div>`;

/** The page's script, which makes every slider work. Without it, each shows its last step. */
export const SLIDER_SCRIPT = `document.addEventListener("input", ({ target }) => {
  const frames = target.closest(".slider")?.parentElement;
  if (!frames) return;
  const now = target.valueAsNumber;
  const output = frames.querySelector(".slider output");
  output.value = Number(output.dataset.start) + now;
  for (const { dataset } of frames.querySelectorAll("[data-when]"))
    dataset.when = now < dataset.from ? "before" : now > dataset.to ? "after" : "now";
});`;
