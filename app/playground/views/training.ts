/** The Training view: PPO, AIRL and Rainbow, each in a worker of its own. */
import { emergency } from "../../../env/emergency/index.ts";
import { lava } from "../../../env/lava/index.ts";
import type { Trajectory, World } from "../../../lib/contracts.ts";
import { returnOf, statesOf } from "../../../lib/rollout.ts";
import { board, keyTo } from "../../page/board.ts";
import { lineChart } from "../../page/charts.ts";
import { withSlider } from "../../page/frames.ts";
import { figure, type Html, html } from "../../page/html.ts";
import { digits, many } from "../../text/words.ts";
import { button, dial, dim, onPress, partOf, show } from "../controls.ts";
import type { Trainee, TrainingReport } from "../jobs/training.ts";
import type { Shell, View } from "../view.ts";

interface Panel {
  readonly name: Trainee["name"];
  readonly title: string;
  readonly about: string;
  readonly world: World<unknown>;
}

const PANELS = [
  {
    name: "ppo",
    title: "PPO",
    about: "It is paid 10 for each rescue, and 1 for each step on the extinguisher.",
    world: emergency,
  },
  {
    name: "airl",
    title: "AIRL",
    about: "It never sees that pay, and learns a reward from an expert's episodes.",
    world: emergency,
  },
  {
    name: "rainbow",
    title: "Rainbow",
    about: "It learns each action's value from replayed steps, to find the goal past the lava.",
    world: lava,
  },
] as readonly Panel[];

/** The policy at play. Only a picture that is not about to be replaced gets a slider. */
function playView({ world, title }: Panel, episode: Trajectory<unknown>, isStill: boolean): Html {
  const [grid, states] = [world.grid!, statesOf(episode)];
  const story = `It ${world.describe(episode)}, for a return of ${digits(returnOf(episode))}.`;
  const picture = figure(board(grid, states, story), story);
  return html`${
    isStill
      ? withSlider(episode.length, `${title}'s episode`, picture)
      : html`<p class="slider">Pause to step through it.</p>
          ${picture}`
  }
  ${keyTo(grid, states)}`;
}

function mountPanel(root: HTMLElement, panel: Panel, { runner, announce }: Shell): void {
  const worker = runner();
  const seed = partOf<HTMLInputElement>(root, "seed");
  const trainee = () => ({ name: panel.name, seed: seed.valueAsNumber });
  let phase: "Ready" | "Training" | "Paused" | "Finished";
  let reports: TrainingReport[];
  let episode: Trajectory<unknown> | undefined;

  function draw(): void {
    const curve = reports.flatMap(({ done, meanReturn }) =>
      meanReturn === undefined ? [] : [[done, meanReturn] as const],
    );
    const last = curve.at(-1);
    const figures = last ? `: ${many(last[0])} steps, return ${digits(last[1])}` : "";
    show(partOf(root, "status"), `${phase}${figures}.`);
    show(
      partOf(root, "curve"),
      curve.length > 1
        ? lineChart([[panel.title, curve]], { x: "steps", y: "mean return" })
        : html`<p class="aside">The learning curve will be drawn here.</p>`,
    );
    if (episode) show(partOf(root, "play"), playView(panel, episode, phase !== "Training"));
  }
  function enter(next: typeof phase): void {
    phase = next;
    dim(root, "start", phase === "Training" || phase === "Finished");
    dim(root, "pause", phase !== "Training");
    draw();
  }
  function tell(next: typeof phase): void {
    enter(next);
    announce(`${panel.title}. ${partOf(root, "status").textContent}`);
  }
  function reset(): void {
    reports = [];
    enter("Ready");
    worker.start("untrained", trainee(), {
      done(first) {
        episode = first;
        draw();
      },
    });
  }
  function progress(_: TrainingReport, all: readonly TrainingReport[]): void {
    reports.push(...all);
    const newest = all.findLast((report) => report.episode)?.episode;
    episode = newest ?? episode;
    if (newest) draw();
  }

  onPress(root, "start", () => {
    if (phase === "Paused") worker.resume();
    else worker.start("training", trainee(), { progress, done: () => tell("Finished") });
    tell("Training");
  });
  onPress(root, "pause", () => {
    worker.pause();
    tell("Paused");
  });
  onPress(root, "reset", reset);
  seed.addEventListener("input", reset);
  reset();
}

export const trainingView: View = {
  name: "Training",
  title: "Watch three agents learn",
  lesson:
    "Each agent begins with random weights, and learns here and now. Its curve is the world's own return, as a mean over the last 100 episodes of training. Its picture is the policy of the moment, always on the same test map.",
  style: `
.learners { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(19em, 100%), 1fr)); gap: 0 2em; }
.learners > section { display: grid; grid-row: span 7; grid-template: subgrid / minmax(0, 1fr); }
.learners p { margin: 0.3em 0; }
.learners .slider { height: 2em; margin: 0.3em 0; }
.learners .board { max-width: 17em; }
.learners [data-part="status"] { font-weight: bold; font-size: 0.9em; }
.learners [data-part="curve"] { display: grid; place-items: center; width: 100%; max-width: 400px; aspect-ratio: 400 / 230; }
.learners [data-part="curve"]:has(p) { background: var(--wash); }`,
  mount(root, shell) {
    const sections = PANELS.map(
      ({ name, title, about }) =>
        html`<section data-part="${name}" aria-label="${title}">
          <h2>${title}</h2>
          <p>${about}</p>
          <div class="controls">
            ${button("start", "Start")}${button("pause", "Pause")}${button("reset", "Reset")}
          </div>
          ${dial("seed", "Seed", { min: 0, max: 9, step: 1, value: 0 })}
          <p data-part="status"></p>
          <div data-part="curve"></div>
          <div data-part="play"></div>
        </section>`,
    );
    show(root, html`<div class="learners">${sections}</div>`);
    for (const panel of PANELS) mountPanel(partOf(root, panel.name), panel, shell);
  },
};
