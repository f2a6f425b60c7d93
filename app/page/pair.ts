/** Two ways on from one state, side by side under one slider. */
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
export interface Way<S> {
  readonly title: string;
  readonly transitions: Trajectory<S>;
}

const PLOTTED = 4;

/** A plot for each of the observed numbers that move most. */
function observationPlots<S>(world: World<S>, ways: readonly Way<S>[]): Html[] {
  const [encoder] = Object.values(world.encoders);
  const size = sizeOf(encoder.shape);
  const sides = ways.map(({ transitions }) => rowsOf(observe(encoder, statesOf(transitions))));
  const spreads = range(size).map((j) => standardDeviation(sides.flat().map((row) => row[j])));
  const chosen = range(size)
    .sort((a, b) => spreads[b] - spreads[a])
    .slice(0, PLOTTED)
    .sort((a, b) => a - b);
  return chosen.map((j) =>
    lineChart(
      ways.map(({ title }, i) => [title, sides[i].map((row, t) => [t, row[j]])]),
      { x: "step", y: encoder.parts?.length === size ? encoder.parts[j].name : `obs_${j}` },
    ),
  );
}

/** What one side has just done, for each position of the slider. */
function lastAction<S>(world: World<S>, { transitions }: Way<S>, steps: number): Html[] {
  const deeds = [
    "at the start",
    ...transitions.map(({ action }) => `after "${world.environment.actions[action]}"`),
  ];
  return [...deeds, "(ended)"].map(
    (words, t) =>
      html`<span class="moment" ${during(t, t < deeds.length ? t : Infinity, steps)}
        >${words}</span
      >`,
  );
}

/** Both ways as boards, or in a world with no grid as plots. `more` moves with the slider too. */
export function pairOf<S>(
  world: World<S>,
  ways: readonly Way<S>[],
  label: string,
  more?: Content,
): Html {
  const { grid } = world;
  const steps = Math.max(...ways.map(({ transitions }) => transitions.length));
  const captionOf = (way: Way<S>) =>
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
  const drawings = ways.map(({ title, transitions }) =>
    figure(preformatted(world.draw(transitions), title), title),
  );
  return withSlider(
    steps,
    label,
    html`<div class="pair">${ways.map((way) => html`<p>${captionOf(way)}</p>`)}</div>`,
    abreast(observationPlots(world, ways)),
    html`<details>
      <summary>As text: ${world.legend}</summary>
      ${abreast(drawings)}
    </details>`,
    more,
  );
}
