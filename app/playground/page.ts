/** The page's script: a link for each view, and the view that the address names. */
import { html } from "../page/html.ts";
import { partOf, show } from "./controls.ts";
import type { Cargo } from "./messages.ts";
import { Runner } from "./runner.ts";
import { addressIn } from "./seed.ts";
import { VIEWS } from "./view-table.ts";

const { body, head } = document;
const cargo = JSON.parse(partOf(body, "cargo").textContent) as Cargo;
const ids = Object.keys(VIEWS);

show(
  body,
  html`<nav aria-label="Views">
      <strong>whyrl</strong>
      ${ids.map((id) => html`<a href="#${id}">${VIEWS[id].name}</a>`)}
    </nav>
    <main></main>
    <p class="unseen" role="status" data-part="news"></p>`,
);

const news = partOf(body, "news");
const sections = new Map<string, HTMLElement>();

function mount(id: string): void {
  const view = VIEWS[id];
  const section = body.querySelector("main")!.appendChild(document.createElement("section"));
  sections.set(id, section);
  // With an `id`, following the link would scroll the links away and take the focus from them.
  section.dataset.view = id;
  head.appendChild(document.createElement("style")).textContent = view.style ?? "";
  show(
    section,
    html`<h1>${view.title}</h1>
      <dl class="lesson">
        <div>
          <dt>The world</dt>
          <dd>${view.lesson.world}</dd>
        </div>
        <div>
          <dt>How it works</dt>
          <dd>${view.lesson.method}</dd>
        </div>
        <div>
          <dt>What to look for</dt>
          <dd>${view.lesson.lookFor}</dd>
        </div>
      </dl>
      <p class="complaint" role="alert"></p>
      <div></div>`,
  );
  const [, , complaint, root] = section.children;
  view.mount(root as HTMLElement, {
    runner: () => new Runner(cargo, (message) => (complaint.textContent = message)),
    announce(message) {
      if (!section.hidden) news.textContent = message;
    },
  });
}

function open(): void {
  const id = ids.find((one) => one === addressIn(location.hash).view) ?? ids[0];
  for (const [other, section] of sections) section.hidden = other !== id;
  for (const link of body.querySelectorAll<HTMLAnchorElement>("nav a"))
    link.ariaCurrent = addressIn(link.hash).view === id ? "page" : null;
  document.title = `${VIEWS[id].name} - whyrl playground`;
  news.textContent = VIEWS[id].title;
  if (!sections.has(id)) mount(id);
}

addEventListener("hashchange", open);
addEventListener("input", ({ target }) => {
  const input = target as HTMLInputElement;
  input.closest(".dial")?.querySelector(".reading")?.replaceChildren(input.value);
});
open();
