/** Back, Next and a slider, for going through a list. */
import { clamp } from "../../lib/numbers.ts";
import { type Html, html } from "../page/html.ts";
import { button, dim, onPress, partOf } from "./controls.ts";

/** The controls. `noun` is what one item is called, and `more` follows the buttons. */
export const stepper = (noun: string, more?: Html): Html =>
  html`<div class="controls">
    ${button("back", "Back")}${button("next", "Next")}${more}
    <input type="range" name="position" min="1" max="1" value="1" aria-label="${noun}" />
    <span>${noun} <span data-part="place"></span></span>
  </div>`;

/** Makes them work. It gives a function that takes a new list, and stays at its place unless told one. */
export function stepThrough<Item>(
  root: Element,
  draw: (items: readonly Item[], at: number) => void,
): (items: readonly Item[], at?: number) => void {
  const slider = partOf<HTMLInputElement>(root, "position");
  let [items, at]: [readonly Item[], number] = [[], 0];
  function go(to: number): void {
    if (items.length === 0) return;
    at = clamp(to, 0, items.length - 1);
    Object.assign(slider, { max: items.length, value: at + 1 });
    partOf(root, "place").textContent = `${at + 1} of ${items.length}`;
    dim(root, "back", at === 0);
    dim(root, "next", at === items.length - 1);
    draw(items, at);
  }
  onPress(root, "back", () => go(at - 1));
  onPress(root, "next", () => go(at + 1));
  slider.addEventListener("input", () => go(slider.valueAsNumber - 1));
  return (others, to = at) => {
    items = others;
    go(to);
  };
}
