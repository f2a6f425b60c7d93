/** A view's seed. It is kept in the address, as in `#mcto?seed=4`, so that a link gives the same run. */
import { type Html, html } from "../page/html.ts";
import { partOf } from "./controls.ts";
import { type AtStake, mayDiscard } from "./unsaved.ts";

/** The view and the seed that an address names. */
export function addressIn(hash: string): { view: string; seed: string | null } {
  const [view, query] = hash.slice(1).split("?");
  return { view, seed: new URLSearchParams(query).get("seed") };
}

/** The field, with room for a complaint. */
export const seedField = (): Html =>
  html`<label>Seed <input type="number" name="seed" min="0" step="1" /></label>
    <span class="complaint" role="alert" data-part="seed-fault"></span>`;

/** The seed that a view's results come from. */
export interface Seed {
  readonly value: number;
  /** Takes another seed, unless it is none or the user would rather keep their work. */
  readonly offer: (text: string) => void;
}

interface Seeded {
  readonly changed: () => void;
  /** What a new seed would discard. */
  readonly atStake?: AtStake;
  /** Set if the view has a button that offers the typed seed, so that typing alone does not. */
  readonly hasButton?: boolean;
}

/** Makes a `seedField` work. It starts from the address, or else from the page's `--seed`. */
export function seedOf(root: HTMLElement, { changed, atStake, hasButton }: Seeded): Seed {
  const { view } = root.closest<HTMLElement>("[data-view]")!.dataset;
  const field = partOf<HTMLInputElement>(root, "seed");
  const link = document.querySelector<HTMLAnchorElement>(`nav a[href^="#${view}"]`)!;
  const seed = { value: Number(document.body.dataset.seed), offer };

  function isSeed(text: string): boolean {
    const isWhole = /^\d+$/.test(text) && Number.isSafeInteger(Number(text));
    partOf(root, "seed-fault").textContent = isWhole
      ? ""
      : `A seed is a whole number, such as 0 or 7. It is still ${seed.value}.`;
    return isWhole;
  }
  function display(): void {
    field.value = String(seed.value);
    link.setAttribute("href", `#${view}?seed=${seed.value}`);
    if (addressIn(location.hash).view === view) history.replaceState(null, "", link.hash);
  }
  function offer(text: string): void {
    const isNew = isSeed(text) && Number(text) !== seed.value && mayDiscard(atStake?.() ?? false);
    if (isNew) seed.value = Number(text);
    display();
    if (isNew) changed();
  }

  field.addEventListener("change", () => hasButton || offer(field.value));
  field.addEventListener(
    "keydown",
    ({ key }) => hasButton && key === "Enter" && offer(field.value),
  );
  addEventListener("hashchange", () => {
    const address = addressIn(location.hash);
    if (address.view === view) offer(address.seed ?? String(seed.value));
  });
  const asked = addressIn(location.hash).seed;
  if (asked !== null && isSeed(asked)) seed.value = Number(asked);
  display();
  return seed;
}
