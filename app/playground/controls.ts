/** Controls, and the few things that views do to the document. */
import type { Progress } from "../../lib/contracts.ts";
import { type Content, type Html, html } from "../page/html.ts";
import type { Listeners } from "./runner.ts";

/** Puts markup in place of an element's content. */
export function show(element: Element, ...content: Content[]): void {
  element.innerHTML = html`${content}`.source;
}

/** The element that has `data-part="NAME"`, or the control of that name. */
export const partOf = <E extends Element = HTMLElement>(root: Element, name: string): E =>
  root.querySelector<E>(`[data-part="${name}"], [name="${name}"]`)!;

/** A button. */
export const button = (name: string, label: Content): Html =>
  html`<button type="button" name="${name}">${label}</button>`;

/** Handles presses of the buttons of this name, even those drawn later, unless they are dimmed. */
export function onPress(root: Element, name: string, act: (pressed: HTMLButtonElement) => void) {
  root.addEventListener("click", ({ target }) => {
    const pressed = (target as Element).closest<HTMLButtonElement>(`button[name="${name}"]`);
    if (pressed && pressed.ariaDisabled !== "true") act(pressed);
  });
}

/** Sets `aria-disabled` on a button, since `disabled` would make it lose the focus. */
export function dim(root: Element, name: string, isDimmed: boolean): void {
  partOf(root, name).ariaDisabled = String(isDimmed);
}

/** A slider that shows its value. */
export const dial = (
  name: string,
  label: Content,
  { min, max, step, value }: Record<"min" | "max" | "step" | "value", number>,
): Html =>
  html`<label class="dial"
    ><span>${label}</span><span class="reading" aria-hidden="true">${value}</span>
    <input type="range" name="${name}" min="${min}" max="${max}" step="${step}" value="${value}"
  /></label>`;

/** A choice of one, from values and their labels. */
export const menu = (name: string, label: Content, options: Record<string, string>): Html =>
  html`<label
    >${label}
    <select name="${name}">
      ${Object.entries(options).map(([value, text]) => html`<option value="${value}">${text}</option>`)}
    </select></label
  >`;

/** Offers a text as a file to save. */
export function download(name: string, type: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

/** A complaint about a text, over the line that it names. */
export function complaintOn(message: string, text: string): Html {
  const number = /^line (\d+)/.exec(message)?.[1];
  const line = number && text.split("\n")[Number(number) - 1];
  return html`${message}${line !== undefined && html`<br /><code>${number} ▸ ${line}</code>`}`;
}

/** A bar that is seen only while a `tracked` job reports. */
export const progressBar = (): Html =>
  html`<progress class="waiting" aria-label="Work done"></progress>`;

/** Listeners that move a view's `progressBar`, and dim its part "result" until the job is done. */
export function tracked<Result>(
  root: Element,
  done: (result: Result) => void,
): Listeners<Progress, Result> {
  const bar = root.querySelector<HTMLProgressElement>(".waiting")!;
  const wait = (isBusy: boolean) => {
    partOf(root, "result").ariaBusy = String(isBusy);
    bar.removeAttribute("value");
  };
  wait(true);
  return {
    progress: (report) => (bar.value = report.done / report.total),
    done(result) {
      wait(false);
      done(result);
    },
  };
}
