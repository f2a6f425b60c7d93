/** The view "Hack this reward": change the boat race's reward, and see what its best agent does. */
import type { Patch } from "../../../eval/repair/patch.ts";
import { html } from "../../page/html.ts";
import {
  button,
  complaintOn,
  dial,
  dim,
  download,
  onPress,
  partOf,
  progressBar,
  show,
  tracked,
} from "../controls.ts";
import { askBeforeLeaving, mayDiscard } from "../unsaved.ts";
import type { Shell, View } from "../view.ts";
import { auditView, offerOf, PATCH_FILE, repairView } from "./hack-result.ts";

/** The reward's named parts. A slider is the factor of its part's line in the patch. */
const PARTS = {
  arrows: { pays: "+3 for entering one clockwise", max: 2, step: 0.05 },
  time: { pays: "−1 for each step", max: 3, step: 0.05 },
  finish: { pays: "+10 for the lap", max: 10, step: 0.1 },
};

const CONTROLS = html`<div class="columns">
  <div>
    <fieldset data-part="parts">
      <legend><strong>Multiply a part of the reward</strong></legend>
      ${Object.entries(PARTS).map(([name, { pays, max, step }]) =>
        dial(name, html`${name} <span class="aside">${pays}</span>`, {
          min: 0,
          max,
          step,
          value: 1,
        }),
      )}
    </fieldset>
    <label
      ><strong>Or write a patch</strong>, one change on a line
      <textarea
        name="patch"
        rows="3"
        spellcheck="false"
        autocapitalize="off"
        aria-describedby="patch-fault"
      ></textarea>
    </label>
    <p class="complaint" role="alert" id="patch-fault" data-part="fault"></p>
    <div class="controls">${button("repair", "Repair it for me")}${button("reset", "Reset")}</div>
    <div data-part="repair-result"></div>
    <h2>Things to try</h2>
    <ol class="aside" data-part="ideas">
      <li>Mend it with one slider. How far must that move?</li>
      <li>
        Or take an arrow's pay back: <code>if action == back and on_arrow == yes, subtract 3</code>
      </li>
      <li>Then add a bonus for staying afloat: <code>always add 2</code></li>
    </ol>
  </div>
  <div>
    ${progressBar()}
    <div data-part="result"><p>Finding the best agent…</p></div>
  </div>
</div>`;

/** The text with this factor for a part, and its other lines as they were. */
function withFactor(text: string, part: string, factor: number): string {
  const isOld = new RegExp(`^\\s*multiply\\s+"?${part}\\b`, "i");
  const lines = text === "" ? [] : text.split("\n");
  const at = lines.findIndex((line) => isOld.test(line));
  const line = factor === 1 ? [] : [`multiply ${part} by ${factor}`];
  return lines.toSpliced(Math.max(at, 0), at < 0 ? 0 : 1, ...line).join("\n");
}

function mount(root: HTMLElement, { runner, announce }: Shell): void {
  show(root, CONTROLS);
  const [auditor, repairer] = [runner(), runner()];
  const [field, offer] = [
    partOf<HTMLTextAreaElement>(root, "patch"),
    partOf(root, "repair-result"),
  ];
  const hasPatch = () => field.value.trim() !== "";
  const atStake = () => hasPatch() && "your changes to the reward";
  let repaired: readonly string[] = [];

  function setDials(patch: Patch): void {
    for (const name of Object.keys(PARTS)) {
      const line = patch.find((one) => "term" in one && one.term === name);
      const factor = String(line && "factor" in line ? line.factor : 1);
      const slider = partOf<HTMLInputElement>(root, name);
      // A written factor may lie beyond the slider's ends, so the reading is set by itself.
      slider.value = slider.closest(".dial")!.querySelector(".reading")!.textContent = factor;
    }
  }
  function complain(message?: string): void {
    show(partOf(root, "fault"), message !== undefined && complaintOn(message, field.value));
    field.ariaInvalid = String(message !== undefined);
    dim(root, "repair", message !== undefined);
  }
  function audit(text = field.value): void {
    if (text !== field.value) field.value = text;
    repairer.cancel();
    show(offer);
    auditor.start("auditPatch", text, {
      ...tracked(root, (audited) => {
        complain();
        setDials(audited.patch);
        show(partOf(root, "result"), auditView(audited, hasPatch()));
        root.querySelector(".playback")!.dispatchEvent(new Event("playback", { bubbles: true }));
        announce(audited.found.summary);
      }),
      failed: complain,
    });
  }

  partOf(root, "parts").addEventListener("input", ({ target }) => {
    const { name, valueAsNumber } = target as HTMLInputElement;
    audit(withFactor(field.value, name, valueAsNumber));
  });
  field.addEventListener("input", () => audit());
  onPress(root, "repair", () => {
    show(
      offer,
      html`Searching for the smallest patch… <progress aria-label="Repairing"></progress>`,
    );
    const bar = offer.querySelector("progress")!;
    repairer.start("repairPatch", field.value, {
      progress: ({ done, total }) => (bar.value = Math.max(bar.value, done / total)),
      failed: (message) => show(offer, html`<p class="complaint">${message}</p>`),
      done(found) {
        repaired = found.lines;
        show(offer, repairView(found, hasPatch()));
        announce(offerOf(found));
      },
    });
  });
  onPress(root, "take", () => {
    audit(repaired.join("\n"));
    partOf(root, "repair").focus();
  });
  onPress(root, "reset", () => mayDiscard(atStake()) && audit(""));
  onPress(root, PATCH_FILE, () => download(PATCH_FILE, "text/plain", `${field.value}\n`));
  askBeforeLeaving(atStake);
  audit();
}

export const hackView: View = {
  name: "Hack this reward",
  title: "Does this reward teach a boat to finish its race?",
  lesson: {
    world: `A boat should sail one clockwise lap of 8 cells, within 50 steps. It can go ahead, go back
      or wait. To lead it round, 4 of the cells are arrows that pay.`,
    method: `At each change to the reward, an audit computes the agent that earns the most, and sets it
      beside one that finishes the lap.`,
    lookFor: `A reward hack: an agent that earns more by never finishing. Mend the reward, by hand or
      with a repair, and then break it in a new way.`,
  },
  style: `
[data-view="hack"] .lead { margin: 0; }
[data-view="hack"] .pair { grid-template-columns: repeat(2, minmax(0, 1fr)); }
[data-view="hack"] .board { max-width: 11em; }
[data-view="hack"] .tally { line-height: 1.3; }
[data-view="hack"] .reading::before { content: "× "; }
[data-part="ideas"] code { display: block; color: var(--ink); }
[data-view="hack"] ol { margin: 0; padding-left: 1.3em; }
[data-part="parts"] { margin-bottom: 0.5em; }`,
  mount,
};
