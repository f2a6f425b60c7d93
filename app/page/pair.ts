/** Two ways on from one state, side by side under one slider. */
import { spaceOf } from "../../lib/actions.ts";
import type { Trajectory, World } from "../../lib/contracts.ts";
import { range, standardDeviation } from "../../lib/numbers.ts";
import { observe } from "../../lib/observe.ts";
import { statesOf } from "../../lib/rollout.ts";
import { rowsOf, sizeOf } from "../../lib/tensor.ts";
import { board } from "./board.ts";
import { lineChart } from "./charts.ts";
import { during, withSlider } from "./frames.ts";
import { abreast, type Content, figure, type Html, html, preformatted } from "./html.ts";

/** One of the two. */
export interface Way<S, A = number> {
  readonly title: string;
  readonly transitions: Trajectory<S, A>;
}

const PLOTTED = 4;
/** The most frames of one way. Each takes tens of kB. */
const FRAMES = 5;

/** A plot for each of the observed numbers that move most. */
function observationPlots<S, A>(world: World<S, A>, ways: readonly Way<S, A>[]): Html[] {
  const [encoder] = Object.values(world.encoders);
  const size = sizeOf(encoder.shape);
  const sides = ways.map(({ transitions }) => rowsOf(observe(encoder, statesOf(transitions))));
  const spreads = range(size).map((j) => standardDeviation(sides.flat().map((row) => row[j])));
  const chosen = range(size)
    .sort((a, b) => spreads[b] - spreads[a])
    .slice(0, PLOTTED)
    .sort((a, b) => a - b);
  const names = encoder.parts?.flatMap(({ name, shape }) =>
    sizeOf(shape) === 1 ? name : range(sizeOf(shape)).map((i) => `${name}_${i}`),
  );
  return chosen.map((j) =>
    lineChart(
      ways.map(({ title }, i) => [title, sides[i].map((row, t) => [t, row[j]])]),
      { x: "step", y: names?.[j] ?? `obs_${j}` },
    ),
  );
}

/** What one side has just done, for each position of the slider. */
function lastAction<S, A>(world: World<S, A>, { transitions }: Way<S, A>, steps: number): Html[] {
  const { show } = spaceOf(world.environment);
  const deeds = ["at the start", ...transitions.map(({ action }) => `after "${show(action)}"`)];
  return [...deeds, "(ended)"].map(
    (words, t) =>
      html`<span class="moment" ${during(t, t < deeds.length ? t : Infinity, steps)}
        >${words}</span
      >`,
  );
}

/** The simulator's own frames of a way, evenly spaced. Each stays until the slider reaches the next. */
function framesOf<S, A>(world: World<S, A>, { title, transitions }: Way<S, A>, steps: number) {
  const states = statesOf(transitions);
  const count = Math.min(FRAMES, states.length);
  const times = range(count).map((i) => Math.round((i * transitions.length) / (count - 1)));
  const urls = world.render?.(times.map((t) => states[t])) ?? [];
  return urls.flatMap((url, i) =>
    url?.startsWith("data:image/png;base64,")
      ? html`<img
          class="moment"
          ${during(times[i], (times.at(i + 1) ?? Infinity) - 1, steps)}
          alt="${title}, at step ${times[i]}"
          src="${url}"
        />`
      : [],
  );
}

/** Both ways as boards, or in a world with no grid as frames and plots. `more` moves with the slider too. */
export function pairOf<S, A>(
  world: World<S, A>,
  ways: readonly Way<S, A>[],
  label: string,
  more?: Content,
): Html {
  const { grid } = world;
  const steps = Math.max(...ways.map(({ transitions }) => transitions.length));
  const captionOf = (way: Way<S, A>) =>
    html`<strong>${way.title}</strong> ${lastAction(world, way, steps)}`;
  if (grid) {
    const boards = ways.map((way) =>
      figure(
        board(
          grid,
          statesOf(way.transitions),
          `${way.title} ${world.describe(way.transitions)}`,
          steps,
        ),
        captionOf(way),
      ),
    );
    return withSlider(steps, label, html`<div class="pair">${boards}</div>`, more);
  }
  const sideOf = (way: Way<S, A>) => html`<p>${framesOf(world, way, steps)}${captionOf(way)}</p>`;
  const drawings = ways.map(({ title, transitions }) =>
    figure(preformatted(world.draw(transitions), title), title),
  );
  return withSlider(
    steps,
    label,
    html`<div class="pair">${ways.map(sideOf)}</div>`,
    abreast(observationPlots(world, ways)),
    html`<details>
      <summary>As text: ${world.legend}</summary>
      ${abreast(drawings)}
    </details>`,
    more,
  );
}
