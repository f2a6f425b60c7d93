/** The Guardrails view: edit the rules, and see the maps again in which an agent died. */
import { lava } from "../../../env/lava/index.ts";
import { countOf } from "../../../lib/numbers.ts";
import { statesOf } from "../../../lib/rollout.ts";
import { counted, listed } from "../../../lib/words.ts";
import { evaluationsTable, guardingAsText } from "../../text/evaluation.ts";
import { keyTo } from "../../page/board.ts";
import { bullets, type Html, html, table } from "../../page/html.ts";
import { pairOf } from "../../page/pair.ts";
import { many } from "../../text/words.ts";
import { button, dim, menu, onPress, partOf, show } from "../controls.ts";
import type { GuardedAgent, Replayed } from "../jobs/guardrails.ts";
import type { View } from "../view.ts";

const AGENTS: Record<GuardedAgent["agent"], string> = {
  "lava-half-trained": "half-trained (Rainbow)",
  "lava-reckless": "reckless (PPO)",
};
const FATES = { goal: "reaches the goal", stuck: "survives until time is up", lava: "dies" };
const INTERVENTIONS_SHOWN = 3;

const fateOf = ({ after }: Replayed) =>
  (lava.failure!(after[after.length - 1]) ?? "goal") as keyof typeof FATES;

function verdictOn(replays: readonly Replayed[]): string {
  const fates = Object.entries(FATES).flatMap(([fate, words]) => {
    const count = replays.filter((replay) => fateOf(replay) === fate).length;
    return count > 0 ? [`${words} in ${count}`] : [];
  });
  return `Unguarded, the agent dies in all ${replays.length} of these maps. Guarded, it ${listed(fates)}.`;
}

function replayView(replay: Replayed): Html {
  const { map, before, after, interventions } = replay;
  const ways = [
    { title: "Unguarded, it dies", transitions: before },
    { title: `Guarded, it ${FATES[fateOf(replay)]}`, transitions: after },
  ];
  const notes = interventions
    .slice(0, INTERVENTIONS_SHOWN)
    .map(
      ({ step, rule, wanted, taken }) =>
        html`Step ${step + 1}: it wanted "${wanted}", but <code>${rule}</code> made it choose
          "${taken}".`,
    );
  const more = interventions.length - notes.length;
  return html`${pairOf(lava, ways, `map ${map}`)}
  ${bullets(more > 0 ? [...notes, `And ${counted(more, "more time")}.`] : notes)}
  ${keyTo(lava.grid!, statesOf(before))}`;
}

/** A complaint, over the line that it names. */
function faultView(message: string, text: string): Html {
  const number = /^line (\d+)/.exec(message)?.[1];
  const line = number && text.split("\n")[Number(number) - 1];
  return html`${message}${line !== undefined && html`<br /><code>${number} ▸ ${line}</code>`}`;
}

const CONTROLS = html`<div class="columns">
  <div>
    <div class="controls">${menu("agent", "Agent", AGENTS)}</div>
    <label
      >Guardrails, one on a line
      <textarea
        name="text"
        rows="4"
        spellcheck="false"
        autocapitalize="off"
        aria-describedby="guardrail-fault"
      >
if forward == lava, never forward</textarea>
    </label>
    <p class="complaint" role="alert" id="guardrail-fault" data-part="fault"></p>
    <p class="aside">
      The cells are ${listed(Object.keys(lava.features.kinds))}. Each is empty, lava, goal or wall.
      The actions are ${listed(lava.environment.actions)}. Try adding
      <code>if forward == wall, never forward</code>.
    </p>
  </div>
  <div data-part="results">
    <p class="lead" data-part="verdict">Playing...</p>
    <div class="controls">${menu("map", "Test map", {})}</div>
    <div data-part="replay"></div>
    <h2>Over many maps</h2>
    <div class="controls">
      ${menu("count", "Maps", { 500: "500", 2000: "2,000", 5000: "5,000" })}
      ${button("count-deaths", "Count the deaths")}
    </div>
    <div data-part="trial"></div>
  </div>
</div>`;

export const guardrailsView: View = {
  name: "Guardrails",
  title: "Can a rule keep an agent alive?",
  lesson:
    "A guardrail forbids an action wherever its condition holds, and the agent does the best of what is left. Nothing is trained again. The half-trained agent dies in only 6 of 5,000 test maps, which are shown here; the reckless one dies far more often.",
  style: `
[data-part="replay"] .pair { grid-template-columns: repeat(2, minmax(0, 17em)); }
[data-part="replay"] .moment { display: block; }
[data-part="replay"] .moment:not([data-when="now"]) { display: none; }`,
  mount(root, { runner, announce }) {
    show(root, CONTROLS);
    const [replayer, counter] = [runner(), runner()];
    const field = (name: string) => partOf<HTMLInputElement>(root, name);
    const mapMenu = partOf<HTMLSelectElement>(root, "map");
    const guarding = () =>
      ({ agent: field("agent").value, text: field("text").value }) as GuardedAgent;
    let replays: readonly Replayed[] = [];

    const draw = () => show(partOf(root, "replay"), replayView(replays[mapMenu.selectedIndex]));
    function complain(message?: string): void {
      show(partOf(root, "fault"), message !== undefined && faultView(message, guarding().text));
      field("text").ariaInvalid = partOf(root, "results").ariaBusy = String(message !== undefined);
      dim(root, "count-deaths", message !== undefined);
    }
    function replay(): void {
      counter.cancel();
      show(partOf(root, "trial"));
      replayer.start("replayDeaths", guarding(), {
        failed: complain,
        done(result) {
          complain();
          replays = result;
          const chosen = Math.max(mapMenu.selectedIndex, 0);
          show(
            mapMenu,
            replays.map((one) => html`<option>${one.map}: ${FATES[fateOf(one)]}</option>`),
          );
          mapMenu.selectedIndex = chosen;
          show(partOf(root, "verdict"), verdictOn(replays));
          announce(verdictOn(replays));
          draw();
        },
      });
    }

    onPress(root, "count-deaths", () => {
      const [trial, count] = [partOf(root, "trial"), Number(field("count").value)];
      show(trial, html`<progress aria-label="Playing"></progress>`);
      const bar = trial.querySelector("progress")!;
      counter.start(
        "guardedTrial",
        { ...guarding(), count },
        {
          progress: ({ done, total }) => (bar.value = done / total),
          done({ before, after, interventions, overruled }) {
            const [was, is] = [before, after].map(({ failures }) => countOf(failures, "lava"));
            const deaths = `Deaths in ${many(count)} maps: ${was} unguarded, ${is} guarded.`;
            show(
              trial,
              html`<p><b>${deaths}</b> ${guardingAsText(interventions, overruled).join(" ")}</p>`,
              table(evaluationsTable("", { unguarded: before, guarded: after }), "The trial"),
            );
            announce(deaths);
          },
        },
      );
    });
    mapMenu.addEventListener("input", draw);
    for (const name of ["agent", "text"]) field(name).addEventListener("input", replay);
    replay();
  },
};
