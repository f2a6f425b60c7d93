/** Two ways on from one state, side by side under one slider. */
import { spaceOf } from "../../lib/actions.ts";
import type { Trajectory, World } from "../../lib/contracts.ts";
import { range, standardDeviation } from "../../lib/numbers.ts";
import { observe } from "../../lib/observe.ts";
import { statesOf } from "../../lib/rollout.ts";
import { rowsOf, sizeOf } from "../../lib/tensor.ts";
import { UNITS } from "../text/worlds.ts";
import { board, keyTo, marksOf } from "./board.ts";
import { lineChart } from "./charts.ts";
import { during, withSlider } from "./frames.ts";
import { abreast, type Content, figure, type Html, html, preformatted } from "./html.ts";

/** One of the two. */
export interface Way<S, A = number> {
  readonly title: string;
  readonly transitions: Trajectory<S, A>;
  /** The step of its episode at which it begins, if not 0. */
  readonly start?: number;
  /** Steps to point out, on its board or in the plots. */
  readonly flagged?: readonly number[];
}

const PLOTTED = 4;
/** The most frames of one way. Each takes tens of kB. */
const FRAMES = 5;

/** A number to plot: its name, and for each side its value in each state. */
type Quantity = readonly [name: string, sides: number[][]];

/** The features whose units we know, or else the observed numbers that move most. */
function quantitiesOf<S, A>(
  world: World<S, A> & { source?: string },
  sides: readonly S[][],
): Quantity[] {
  const units = UNITS.get(world.source ?? world.name);
  if (units)
    return Object.entries(units).map(([name, [unit, factor]]) => [
      `${name} (${unit})`,
      sides.map((states) => states.map((state) => factor * Number(world.features.of(state)[name]))),
    ]);
  const [encoder] = Object.values(world.encoders);
  const size = sizeOf(encoder.shape);
  const rows = sides.map((states) => rowsOf(observe(encoder, states)));
  const spreads = range(size).map((j) => standardDeviation(rows.flat().map((row) => row[j])));
  const names = encoder.parts?.flatMap(({ name, shape }) =>
    sizeOf(shape) === 1 ? name : range(sizeOf(shape)).map((i) => `${name}_${i}`),
  );
  return range(size)
    .sort((a, b) => spreads[b] - spreads[a])
    .slice(0, PLOTTED)
    .sort((a, b) => a - b)
    .map((j) => [names?.[j] ?? `obs_${j}`, rows.map((side) => side.map((row) => row[j]))]);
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
  const [{ start = 0 }] = ways;
  const sides = ways.map(({ transitions }) => statesOf(transitions));
  const captionOf = (way: Way<S, A>) =>
    html`<strong>${way.title}</strong> ${lastAction(world, way, steps)}`;
  const sideBySide = (pictures: readonly Content[]) =>
    html`<div class="pair">${ways.map((way, i) => figure(pictures[i], captionOf(way)))}</div>`;
  if (grid) {
    const marks = marksOf(grid, sides.flat());
    const boards = ways.map(({ title, transitions, flagged }, i) =>
      board(grid, sides[i], `${title} ${world.describe(transitions)}`, steps, marks, flagged),
    );
    return withSlider(steps, label, [sideBySide(boards), keyTo(grid, sides.flat()), more], start);
  }
  const frames = ways.map((way) => framesOf(world, way, steps));
  // Each plot shows both sides, so captions with no picture must not stand over them like headings.
  const captions =
    frames.flat().length > 0
      ? sideBySide(frames)
      : html`<p>${ways.map((way) => html`<span class="side">${captionOf(way)}</span>`)}</p>`;
  const plots = quantitiesOf(world, sides).map(([name, values]) =>
    lineChart(
      ways.map(({ title }, i) => [title, values[i].map((value, t) => [start + t, value])]),
      { x: "step", y: name, start, steps, flagged: ways.flatMap((way) => way.flagged ?? []) },
    ),
  );
  const drawings = ways.map(({ title, transitions }) =>
    figure(preformatted(world.draw(transitions), title), title),
  );
  const asText = html`<details class="drawings">
    <summary>As text: ${world.legend}</summary>
    ${abreast(drawings)}
  </details>`;
  return withSlider(steps, label, [captions, abreast(plots), asText, more], start);
}
