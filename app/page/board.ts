/** A grid world as a picture. Each thing has a letter and a shape, so that colour only helps. */
import type { Grid } from "../../lib/contracts.ts";
import { range } from "../../lib/numbers.ts";
import { during } from "./frames.ts";
import { type Html, html } from "./html.ts";

/** A cell's side, in the picture's units. */
const CELL = 40;

/** Boards with more columns do not stand side by side on a phone. */
const MOST_ABREAST = 10;

const SOLID = ["wall", "obstacle"];
const STYLED = [...SOLID, "human", "extinguisher", "lava", "hole", "goal"];

/** A thing whose name ends in a direction, such as "arrow >", is marked with that. */
const ARROWS: Record<string, string> = { "^": "↑", ">": "→", v: "↓", "<": "←" };
const POINTING = / ([<>^v])$/;

/** The mark of each thing that is not solid. */
export type Marks = ReadonlyMap<string, string>;

const thingsIn = <S>(grid: Grid<S>, states: readonly S[]): string[] => [
  ...new Set(stretchesOf(grid, states).map(({ thing }) => thing)),
];

/** A thing's initial; where that is shared, two letters; where those are too, a number. */
export function marksOf<S>(grid: Grid<S>, states: readonly S[]): Marks {
  const things = thingsIn(grid, states)
    .filter((thing) => !SOLID.includes(thing))
    .sort();
  const lettered = things.filter((thing) => !POINTING.test(thing));
  const prefix = (thing: string, length: number) =>
    Array.from(thing)
      .slice(0, length)
      .join("")
      .toLowerCase()
      .replace(/^./u, (letter) => letter.toUpperCase());
  const sharing = (thing: string, length: number) =>
    lettered.filter((other) => prefix(other, length) === prefix(thing, length));
  const markOf = (thing: string) => {
    if (POINTING.test(thing)) return ARROWS[thing.at(-1)!];
    const length = [1, 2].find((n) => sharing(thing, n).length === 1);
    return length
      ? prefix(thing, length)
      : `${prefix(thing, 1)}${sharing(thing, 1).indexOf(thing) + 1}`;
  };
  return new Map(things.map((thing) => [thing, markOf(thing)]));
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

/** The way through some states, as it looks at step `now`. `label` says it in words. The places of `flagged` steps are ringed. */
export function board<S>(
  grid: Grid<S>,
  states: readonly S[],
  label: string,
  now = states.length - 1,
  marks = marksOf(grid, states),
  flagged: readonly number[] = [],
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
  const stretches = stretchesOf(grid, states);
  const placed = ({ row, column, from, to }: (typeof stretches)[number]) =>
    html`transform="translate(${middleOf([row, column])})" ${when(from, to)}`;
  const squares = stretches.filter(({ thing }) => thing !== "human");
  const tiles = squares.map(
    (one) =>
      html`<rect
        class="thing ${STYLED.includes(one.thing) && one.thing}"
        x="-19"
        y="-19"
        width="38"
        height="38"
        rx="${SOLID.includes(one.thing) ? 2 : 7}"
        ${placed(one)}
      />`,
  );
  // Marks and humans lie above the path. Things that share a cell take its corners in turn.
  const marked = squares.filter(({ thing }) => marks.has(thing));
  const labels = marked.map((one) => {
    const inCell = marked.filter(({ row, column }) => row === one.row && column === one.column);
    const corner = [...new Set(inCell.map(({ thing }) => thing))].indexOf(one.thing);
    const [isRight, isLow] = [corner % 2 === 1, corner % 4 > 1];
    return html`<text
      class="mark ${isRight && "right"}"
      x="${isRight ? 16 : -16}"
      y="${isLow ? 10 : -10}"
      ${placed(one)}
      >${marks.get(one.thing)}</text
    >`;
  });
  const humans = stretches
    .filter(({ thing }) => thing === "human")
    .map(
      (one) =>
        html`<g class="thing human" ${placed(one)}
          ><circle r="14" /><text>${marks.get("human")}</text></g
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
  const flags = [...new Set(flagged.map((t) => places[t]))].map(
    (place) => html`<circle class="flag" r="17" transform="translate(${place})" />`,
  );
  // On a phone the numbers grow with the board's size, so a large board has room for only some.
  const margin = Math.max(20, Math.ceil(width / 12));
  const numbered = (count: number) => range(count).filter((i) => i % Math.ceil(margin / 30) === 0);
  const numbers = [
    ...numbered(grid.rows).map(
      (row) => html`<text class="axis" x="${-margin / 2}" y="${CELL * (row + 0.5)}">${row}</text>`,
    ),
    ...numbered(grid.columns).map(
      (column) =>
        html`<text class="axis" x="${CELL * (column + 0.5)}" y="${-margin / 2}">${column}</text>`,
    ),
  ];
  return html`<svg
    class="board ${grid.columns > MOST_ABREAST && "large"}"
    viewBox="${-margin} ${-margin} ${width + margin + 1} ${height + margin + 1}"
    style="--width: ${width + margin}px"
    role="img"
    aria-label="${label}"
  >
    <path class="lines" d="${lines.join("")}" />
    ${numbers}${tiles}${path}${flags}
    ${last > 0 && html`<path class="start" d="M-18,-18h36v36h-36Z" transform="translate(${places[0]})" />`}${humans}${agents}${labels}
  </svg>`;
}

/** What the pictures of these states show. A `still` one has no way drawn in it. */
export function keyTo<S>(grid: Grid<S>, states: readonly S[], still = false): Html {
  const marks = marksOf(grid, states);
  const nameOf = (thing: string) => thing.replace(POINTING, "");
  const things = [...marks.keys()];
  const marksFor = (name: string) =>
    things.filter((thing) => nameOf(thing) === name).map((thing) => marks.get(thing));
  const sentences = [
    `The ${grid.headingOf ? "arrowhead" : "diamond"} is the agent${still ? "" : ", the line its path, and the dashed square its start"}`,
    thingsIn(grid, states).length > marks.size && "Grey cells are blocked",
    ...[...new Set(things.map(nameOf))].map((name) => `${marksFor(name).join(" ")}: ${name}`),
    !still && marks.has("human") && "A dashed circle is a human who was rescued",
    "Places are [row, column]",
  ];
  return html`<p class="key">${sentences.filter(Boolean).join(". ")}.</p>`;
}
