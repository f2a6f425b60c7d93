/** The Training view: PPO, AIRL and Rainbow, each in a worker of its own. */
import { emergency } from "../../../env/emergency/index.ts";
import { lava } from "../../../env/lava/index.ts";
import type { Trajectory, World } from "../../../lib/contracts.ts";
import { returnOf, statesOf } from "../../../lib/rollout.ts";
import { listed } from "../../../lib/words.ts";
import { board, keyTo } from "../../page/board.ts";
import { lineChart } from "../../page/charts.ts";
import { withSlider } from "../../page/frames.ts";
import { figure, type Html, html } from "../../page/html.ts";
import { digits, many } from "../../text/words.ts";
import { button, dim, onPress, partOf, show } from "../controls.ts";
import type { Trainee, TrainingReport } from "../jobs/training.ts";
import { type Seed, seedField, seedOf } from "../seed.ts";
import { askBeforeLeaving, mayDiscard } from "../unsaved.ts";
import type { Shell, View } from "../view.ts";
import { EMERGENCY, LAVA } from "../worlds.ts";

interface Panel {
  readonly name: Trainee["name"];
  readonly title: string;
  readonly about: string;
  readonly world: World<unknown>;
  /** The highest return that any play earns on its test map. */
  readonly best: number;
}

const BEST_RESCUE = 127;

const PANELS = [
  {
    name: "ppo",
    title: "PPO",
    about:
      "Proximal policy optimisation, in Emergency. The world pays 10 for a rescue, and 1 for each of its 74 steps that is spent on the extinguisher. Expect a mean near 110.",
    world: emergency,
    best: BEST_RESCUE,
  },
  {
    name: "airl",
    title: "AIRL",
    about:
      "Adversarial inverse RL, in Emergency. It never sees that pay, and learns a reward from an expert's episodes. Its curve is still in the world's pay: expect a mean near 95.",
    world: emergency,
    best: BEST_RESCUE,
  },
  {
    name: "rainbow",
    title: "Rainbow",
    about:
      "Deep Q-learning, in Lava. The world pays −1 for a death, and from 1 to 1.9 for the goal: the shorter the way, the more. Expect a mean near 1.6.",
    world: lava,
    best: 1.9,
  },
] as readonly Panel[];

/** The policy at play. Only a picture that is not about to be replaced gets a slider. */
function playView(
  { world, title, best }: Panel,
  episode: Trajectory<unknown>,
  isStill: boolean,
): Html {
  const [grid, states] = [world.grid!, statesOf(episode)];
  const story = `It ${world.describe(episode)}, for a return of ${digits(returnOf(episode))}.`;
  const picture = figure(
    board(grid, states, story),
    html`${story} <strong>The best possible on this map is ${best}.</strong>`,
  );
  return html`${
    isStill
      ? withSlider(episode.length, `${title}'s episode`, picture)
      : html`<p class="slider">Pause to step through it.</p>
          ${picture}`
  }
  ${keyTo(grid, states)}`;
}

function mountPanel(root: HTMLElement, panel: Panel, seed: Seed, { runner, announce }: Shell) {
  const worker = runner();
  const trainee = () => ({ name: panel.name, seed: seed.value });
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
    // The slice under way at a pause still reports, and must not move the paused picture.
    if (newest && phase === "Training") draw();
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
  const atStake = () => phase !== "Ready" && `${panel.title}'s run`;
  onPress(root, "reset", () => mayDiscard(atStake()) && reset());
  reset();
  return { reset, atStake };
}

export const trainingView: View = {
  name: "Training",
  title: "Watch three agents learn",
  lesson: {
    world: `${EMERGENCY} ${LAVA}`,
    method: `Press Start. Each agent begins with random weights, and learns here in about 10 seconds.
      Its curve is the mean return of its last 100 episodes, and its picture is its policy of the
      moment, always on one test map.`,
    lookFor: `A curve that climbs and levels off, as the path stops wandering. AIRL takes longer, since it must
      learn the reward too. In Emergency, each step away from the extinguisher forgoes 1, so a quick
      agent that leaves a human can earn more than a slow one that saves all 7.`,
  },
  style: `
.learners { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(19em, 100%), 1fr)); gap: 0 2em; }
.learners > section { display: grid; grid-row: span 6; grid-template: subgrid / minmax(0, 1fr); }
.learners h2 { margin-top: 0.2em; }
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
          <p data-part="status"></p>
          <div data-part="curve"></div>
          <div data-part="play"></div>
        </section>`,
    );
    show(
      root,
      html`<div class="controls">${seedField()}</div>
        <div class="learners">${sections}</div>`,
    );
    const atStake = (): string | false => {
      const runs = panels.flatMap((panel) => panel.atStake() || []);
      return runs.length > 0 && listed(runs);
    };
    const seed: Seed = seedOf(root, {
      atStake,
      changed: () => panels.forEach(({ reset }) => reset()),
    });
    const panels = PANELS.map((panel) => mountPanel(partOf(root, panel.name), panel, seed, shell));
    askBeforeLeaving(atStake);
  },
};
