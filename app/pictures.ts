/** Reward maps and input saliency, as text for the terminal. */
import type { Encoder } from "../lib/contracts.ts";
import { mean, range, sum } from "../lib/numbers.ts";
import { type Shape, showShape, sizeOf, type Tensor } from "../lib/tensor.ts";
import type { Saliency } from "../nn/saliency.ts";
import { percent, printable, sideBySide, textTable } from "./words.ts";

/** Writes numbers alike, with the digits that tell the least from the greatest to about 1%. */
function formatFor(values: readonly number[]): (value: number) => string {
  const largest = Math.max(...values.map(Math.abs));
  if (!(largest > 0)) return () => "0";
  // Differences in the seventh digit are float32's rounding.
  const spread = Math.max(...values) - Math.min(...values);
  const last = Math.floor(Math.log10(spread > 1e-6 * largest ? spread : largest)) - 2;
  if (last < -6 || largest >= 1e7) {
    return (value) => value.toExponential(Math.max(Math.floor(Math.log10(largest)) - last, 0));
  }
  return (value) => value.toFixed(Math.max(-last, 0)).replace(/^-(?=[0.]+$)/, "");
}

/** A map's numbers under their columns' indices, and beside their rows'. A dot stands for null. */
export function mapAsText(map: readonly (readonly (number | null)[])[]): string[] {
  const format = formatFor(map.flat().filter((value) => value !== null));
  const cells = [
    range(map[0]?.length ?? 0).map(String),
    ...map.map((row) => row.map((value) => (value === null ? "." : format(value)))),
  ];
  const width = Math.max(...cells.flat().map(({ length }) => length));
  return textTable(
    cells.map((row, i) => [i > 0 ? String(i - 1) : "", ...row.map((cell) => cell.padStart(width))]),
  );
}

type Parts = NonNullable<Encoder<unknown>["parts"]>;

/** A part of an input, with its numbers. */
interface Piece {
  readonly name: string;
  readonly shape: Shape;
  readonly values: Float32Array;
}

const PAGE_WIDTH = 100;
const GAP = 2;
const SHADES = " .:-=+*#%@";
/** The most cells on a picture's side. A larger plane is shown in blocks. */
const LONGEST_SIDE = 12;
const MOST_LISTED = 5;

/** The saliency of an observation's parts, and of the action and `done` if the reward takes them. */
export function piecesOf(saliency: Saliency, parts?: Parts): Piece[] {
  const others = (["action", "done"] as const).flatMap((name) =>
    saliency[name] === undefined
      ? []
      : { name, shape: [], values: Float32Array.of(saliency[name]) },
  );
  return [...observedPieces(saliency, parts), ...others];
}

/** The saliency of all inputs together. */
export const totalOf = ({ data, action = 0, done = 0 }: Saliency): number =>
  sum(data) + action + done;

function observedPieces({ shape, data }: Tensor, parts?: Parts): Piece[] {
  // Gymnasium's images have their channels last, and those are the shortest axis.
  if (!parts && shape.length === 3 && shape[2] < Math.min(shape[0], shape[1])) {
    return range(shape[2]).map((channel) => ({
      name: `channel ${channel}`,
      shape: shape.slice(0, 2),
      values: data.filter((_, i) => i % shape[2] === channel),
    }));
  }
  parts ??=
    shape.length === 3
      ? range(shape[0]).map((i) => ({ name: `plane ${i}`, shape: shape.slice(1) }))
      : [{ name: "input", shape }];
  let end = 0;
  return parts.map(({ name, shape }) => ({
    name: printable(name).slice(0, PAGE_WIDTH / 2),
    shape,
    values: data.subarray(end, (end += sizeOf(shape))),
  }));
}

/** A plane as rows of the means of square blocks. */
function shrunk({ shape: [height, width], values }: Piece): number[][] {
  const side = Math.ceil(Math.max(height, width) / LONGEST_SIDE);
  const blocksOf = (length: number) =>
    range(Math.ceil(length / side)).map((i) => range(length).slice(i * side, (i + 1) * side));
  return blocksOf(height).map((rows) =>
    blocksOf(width).map((columns) =>
      mean(rows.flatMap((row) => columns.map((column) => values[row * width + column]))),
    ),
  );
}

/** Framed pictures on one scale, as many side by side as fit the page. */
function picturesOf(planes: readonly Piece[], total: number): string[] {
  const pictures = planes.map(shrunk);
  const darkest = pictures.flat(2).reduce((most, value) => Math.max(most, value), 0);
  // Two characters make a cell about square.
  const shade = (value: number) =>
    SHADES[Math.round(((SHADES.length - 1) * value) / (darkest || 1))].repeat(2);
  const bands: string[][][] = [];
  let room = 0;
  pictures.forEach((rows, i) => {
    const edge = `+${"--".repeat(rows[0].length)}+`;
    const title = `${planes[i].name} ${percent(sum(planes[i].values) / total)}`;
    const width = Math.max(title.length, edge.length);
    if (width > room) {
      bands.push([]);
      room = PAGE_WIDTH;
    }
    room -= width + GAP;
    bands.at(-1)!.push([title, edge, ...rows.map((row) => `|${row.map(shade).join("")}|`), edge]);
  });
  return [...bands.flatMap((band) => sideBySide(band, GAP)), `From least to most: "${SHADES}"`];
}

/** The few inputs with the largest shares, each by its part and its place there. */
function mostSalient(pieces: readonly Piece[], total: number): string[] {
  const placeIn = (shape: Shape, i: number) =>
    shape.map((length, axis) => Math.floor(i / sizeOf(shape.slice(axis + 1))) % length);
  const inputs = pieces
    .flatMap((piece) => Array.from(piece.values, (value, i) => ({ piece, value, i })))
    .filter(({ value }) => value > 0)
    .sort((a, b) => b.value - a.value);
  const rows = inputs.slice(0, MOST_LISTED).map(({ piece: { name, shape }, value, i }) => {
    const place = sizeOf(shape) > 1 ? ` ${showShape(placeIn(shape, i))}` : "";
    return [`  ${name}${place}`, percent(value / total)];
  });
  return ["The most salient inputs:", ...textTable(rows)];
}

/**
 * A picture of each plane with its share of all saliency and, unless the input is an image, the
 * most salient inputs. `parts` are the encoder's, which name them.
 */
export function saliencyAsText(saliency: Saliency, parts?: Parts): string[] {
  const total = totalOf(saliency);
  if (total === 0) return ["No input moved the reward in these episodes."];
  const pieces = piecesOf(saliency, parts);
  const planes = pieces.filter(({ shape }) => shape.length === 2);
  const isImage = saliency.shape.length > 1 && planes.length === pieces.length;
  return [
    ...(planes.length > 0 ? picturesOf(planes, total) : []),
    ...(isImage ? [] : mostSalient(pieces, total)),
  ];
}
