/** A grid world as a picture. Each thing has a letter and a shape, so that colour only helps. */
import type { Grid } from "../../lib/contracts.ts";
import { range } from "../../lib/numbers.ts";
import { during } from "./frames.ts";
import { type Html, html } from "./html.ts";

/** A cell's side, in the picture's units. */
const CELL = 40;

const SOLID = ["wall", "obstacle"];
const STYLED = [...SOLID, "human", "extinguisher", "lava", "hole", "goal"];

const letterOf = (thing: string): string => thing.replace(/^(.).*/su, "$1").toUpperCase();

/** One thing, about the middle of its cell. */
function picture(thing: string): Html {
  const shape =
    thing === "human"
      ? html`<circle r="15" />`
      : html`<rect x="-19" y="-19" width="38" height="38" rx="${SOLID.includes(thing) ? 2 : 7}" />`;
  const letter =
    thing === "human"
      ? html`<text>H</text>`
      : html`<text x="-12" y="-11" class="corner">${letterOf(thing)}</text>`;
  return html`${shape}${!SOLID.includes(thing) && letter}`;
}

/** Each stretch of steps in which a thing stands in a cell. */
function stretchesOf<S>({ rows, columns, thingsAt }: Grid<S>, states: readonly S[]) {
  return range(rows * columns).flatMap((cell) => {
    const [row, column] = [Math.floor(cell / columns), cell % columns];
    const stretches: { thing: string; row: number; column: number; from: number; to: number }[] =
      [];
    states.forEach((state, t) => {
      for (const thing of thingsAt?.(state, row, column) ?? []) {
        const open = stretches.find((other) => other.thing === thing && other.to === t - 1);
        if (open) open.to = t;
        else stretches.push({ thing, row, column, from: t, to: t });
      }
    });
    return stretches;
  });
}

const middleOf = ([row, column]: readonly number[]): string =>
  `${CELL * (column + 0.5)},${CELL * (row + 0.5)}`;

/** The way through some states, as it looks at step `now`. `label` says it in words. */
export function board<S>(
  grid: Grid<S>,
  states: readonly S[],
  label: string,
  now = states.length - 1,
): Html {
  const [width, height] = [CELL * grid.columns, CELL * grid.rows];
  const last = states.length - 1;
  // A side that has ended stays as it was, while the other goes on.
  const when = (from: number, to: number) => during(from, to === last ? Infinity : to, now);
  const places = states.map((state) => middleOf(grid.placeOf(state)));
  const lines = [
    ...range(grid.rows + 1).map((row) => `M0,${CELL * row}h${width}`),
    ...range(grid.columns + 1).map((column) => `M${CELL * column},0v${height}`),
  ];
  const things = stretchesOf(grid, states).map(
    ({ thing, row, column, from, to }) =>
      html`<g
        class="thing ${STYLED.includes(thing) && thing}"
        transform="translate(${middleOf([row, column])})"
        ${when(from, to)}
        >${picture(thing)}</g
      >`,
  );
  const path = range(last)
    .filter((t) => places[t] !== places[t + 1])
    .map((t) => html`<path class="way" d="M${places[t]}L${places[t + 1]}" ${when(t + 1, last)} />`);
  const agents = states.map((state, t) => {
    const heading = grid.headingOf?.(state);
    const outline = heading === undefined ? "M0,-11L11,0L0,11L-11,0Z" : "M0,-13L11,10L0,5L-11,10Z";
    return html`<path
      class="agent"
      d="${outline}"
      transform="translate(${places[t]}) rotate(${90 * (heading ?? 0)})"
      ${when(t, t)}
    />`;
  });
  const numbers = [
    ...range(grid.rows).map(
      (row) => html`<text class="axis" x="-9" y="${CELL * (row + 0.5)}">${row}</text>`,
    ),
    ...range(grid.columns).map(
      (column) => html`<text class="axis" x="${CELL * (column + 0.5)}" y="-9">${column}</text>`,
    ),
  ];
  return html`<svg
    class="board"
    viewBox="-18 -18 ${width + 19} ${height + 19}"
    role="img"
    aria-label="${label}"
  >
    <path class="lines" d="${lines.join("")}" />
    ${numbers}${things}${path}
    ${last > 0 && html`<circle class="start" r="6" transform="translate(${places[0]})" />`}${agents}
  </svg>`;
}

/** What the pictures of these states show. A `still` one has no way drawn in it. */
export function keyTo<S>(grid: Grid<S>, states: readonly S[], still = false): Html {
  const things = new Set(
    states.flatMap((state) => stretchesOf(grid, [state]).map(({ thing }) => thing)),
  );
  const lettered = [...things].filter((thing) => !SOLID.includes(thing));
  const sentences = [
    `The ${grid.headingOf ? "arrow" : "diamond"} is the agent${still ? "" : ", and the ring is where it began"}`,
    things.size > lettered.length && "Dark cells are blocked",
    ...lettered.map((thing) => `${letterOf(thing)}: ${thing}`),
    !still && things.has("human") && "A dashed outline was there earlier",
    "Places are [row, column]",
  ];
  return html`<p class="key">${sentences.filter(Boolean).join(". ")}.</p>`;
}
