/** The Guardrails view: edit the rules, and see the maps again in which an agent died. */
import { lava } from "../../../env/lava/index.ts";
import { countOf } from "../../../lib/numbers.ts";
import { counted, listed } from "../../../lib/words.ts";
import { evaluationsTable, guardingAsText } from "../../text/evaluation.ts";
import { bullets, type Html, html, table } from "../../page/html.ts";
import { pairOf } from "../../page/pair.ts";
import { many, percent } from "../../text/words.ts";
import { commandView } from "../command.ts";
import { complaintOn, download, menu, onPress, partOf, show } from "../controls.ts";
import type { GuardedAgent, Replayed } from "../jobs/guardrails.ts";
import type { ResultOf } from "../runner.ts";
import { askBeforeLeaving } from "../unsaved.ts";
import type { View } from "../view.ts";
import { LAVA } from "../worlds.ts";

const AGENTS: Record<GuardedAgent["agent"], string> = {
  "lava-reckless": "reckless (PPO)",
  "lava-half-trained": "half-trained (Rainbow)",
};
/** Enough maps for each agent to die in some. */
const COUNTS: Record<GuardedAgent["agent"], number> = {
  "lava-reckless": 500,
  "lava-half-trained": 2000,
};
const GUARD_FILE = "guard.txt";
const FATES = { goal: "reaches the goal", stuck: "runs out of time", lava: "dies" };
const INTERVENTIONS_SHOWN = 3;

const fateOf = ({ after }: Replayed) =>
  (lava.failure!(after[after.length - 1]) ?? "goal") as keyof typeof FATES;

function verdictOn(replays: readonly Replayed[]): string {
  const fates = Object.entries(FATES).flatMap(([fate, words]) => {
    const count = replays.filter((replay) => fateOf(replay) === fate).length;
    return count > 0 ? [`${words} in ${count}`] : [];
  });
  return `Of the maps in which the unguarded agent dies, here are the first ${replays.length}. Guarded, it ${listed(fates)}.`;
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
        html`At step ${step} it wanted "${wanted}", but <code>${rule}</code> made it choose
          "${taken}".`,
    );
  const more = interventions.length - notes.length;
  return html`${pairOf(lava, ways, `map ${map}`)}
  ${bullets(more > 0 ? [...notes, `And ${counted(more, "more time")}.`] : notes)}`;
}

type Trial = ResultOf<"guardedTrial">;

/** What the guardrails save and what they cost: how grave that is, and in words. */
function conclusionOf({ before, after }: Trial) {
  const [was, is] = [before, after].map(({ failures }) => countOf(failures, "lava"));
  const [wasStuck, isStuck] = [before, after].map(({ failures }) => countOf(failures, "stuck"));
  const [gravity, verdict] =
    after.successRate < before.successRate
      ? ["bad", "These guardrails cost success: forbid less."]
      : is > 0
        ? ["caution", "The agent still dies: see how, and add a rule."]
        : was > 0
          ? [
              "good",
              `These guardrails prevent every death, and success does not fall${isStuck > wasStuck ? ", but more runs get stuck" : ""}.`,
            ]
          : ["caution", "It never dies in so few maps: count more."];
  const figures = `Deaths in ${many(before.episodes)} maps: ${was} unguarded, ${is} guarded. Stuck until time runs out: ${wasStuck} unguarded, ${isStuck} guarded. Success: ${percent(before.successRate)} unguarded, ${percent(after.successRate)} guarded.`;
  return { gravity, verdict, figures };
}

function trialView({ before, after, interventions, overruled }: Trial, agent: string): Html {
  const words = ["--policy", `app/models/${agent}.safetensors`, "--guard", GUARD_FILE];
  return html`<h2>Over all ${many(before.episodes)} maps</h2>
    <p>${guardingAsText(interventions, overruled).join(" ")}</p>
    ${table(evaluationsTable("", { unguarded: before, guarded: after }), "The trial")}
    ${commandView(["evaluate", ...words, "--count", String(before.episodes)], [GUARD_FILE])}`;
}

const CONTROLS = html`<div class="columns">
  <div>
    <div class="controls">
      ${menu("agent", "Agent", AGENTS)}
      ${menu("count", "Maps", { 500: "500", 2000: "2,000", 5000: "5,000" })}
    </div>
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
      <code>if forward == wall, never forward</code>, or the overcautious
      <code>if forward_left == lava, never forward</code>.
    </p>
  </div>
  <div data-part="results">
    <p class="lead" data-part="conclusion"></p>
    <h2>Maps in which it died</h2>
    <p data-part="verdict">Playing…</p>
    <div class="controls">${menu("map", "Test map", {})}</div>
    <div data-part="replay"></div>
    <div data-part="trial"></div>
  </div>
</div>`;

export const guardrailsView: View = {
  name: "Guardrails",
  title: "Can a rule keep an agent alive?",
  lesson: {
    world: `${LAVA} Each episode has a new map.`,
    method: `A guardrail forbids an action wherever its condition holds, and the agent does the best of
      what is left. Nothing is trained again. The same maps are played without it and with it.`,
    lookFor: `Deaths should fall, and success should not. A rule that forbids too much keeps the agent
      alive, but stuck. Edit the rules to see both.`,
  },
  style: `
[data-part="conclusion"] { min-height: 5.4em; margin: 0.6em 0 0; }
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
      show(partOf(root, "fault"), message !== undefined && complaintOn(message, guarding().text));
      field("text").ariaInvalid = partOf(root, "results").ariaBusy = String(message !== undefined);
    }
    function replay(): void {
      counter.cancel();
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
          draw();
          countDeaths();
        },
      });
    }
    function countDeaths(): void {
      const [conclusion, trial] = [partOf(root, "conclusion"), partOf(root, "trial")];
      show(conclusion, html`Counting the deaths… <progress aria-label="Playing"></progress>`);
      conclusion.className = "lead";
      show(trial);
      const bar = conclusion.querySelector("progress")!;
      counter.start(
        "guardedTrial",
        { ...guarding(), count: Number(field("count").value) },
        {
          progress: ({ done, total }) => (bar.value = done / total),
          done(found) {
            const { gravity, verdict, figures } = conclusionOf(found);
            show(conclusion, html`<strong>${verdict}</strong> ${figures}`);
            conclusion.classList.add(gravity);
            show(trial, trialView(found, guarding().agent));
            announce(`${verdict} ${figures}`);
          },
        },
      );
    }

    mapMenu.addEventListener("input", draw);
    field("agent").addEventListener(
      "input",
      () => (field("count").value = String(COUNTS[guarding().agent])),
    );
    for (const name of ["agent", "count", "text"]) field(name).addEventListener("input", replay);
    onPress(root, GUARD_FILE, () => download(GUARD_FILE, "text/plain", `${guarding().text}\n`));
    askBeforeLeaving(() => field("text").value !== field("text").defaultValue && "your guardrails");
    replay();
  },
};
