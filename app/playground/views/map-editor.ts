/** An Emergency map to edit: a grid of buttons over its picture, with one stop for the Tab key. */
import { cellAt, columnOf, isFloor, rowOf, SIZE } from "../../../env/emergency/dynamics.ts";
import type { Cell, EmergencyState } from "../../../env/emergency/dynamics.ts";
import { emergency } from "../../../env/emergency/index.ts";
import { InputError } from "../../../lib/errors.ts";
import { range } from "../../../lib/numbers.ts";
import { listed } from "../../../lib/words.ts";
import { board } from "../../page/board.ts";
import { html } from "../../page/html.ts";
import { onPress, partOf, show } from "../controls.ts";

const toggled = (cells: readonly Cell[], cell: Cell) =>
  cells.includes(cell) ? cells.filter((other) => other !== cell) : [...cells, cell];

const TOOLS: Record<string, (map: EmergencyState, cell: Cell) => EmergencyState> = {
  human: (map, cell) => ({ ...map, humans: toggled(map.humans, cell) }),
  obstacle: (map, cell) => ({ ...map, obstacles: toggled(map.obstacles, cell) }),
  agent: (map, cell) => ({ ...map, player: cell }),
};

const ARROWS: Partial<Record<string, number>> = {
  ArrowUp: -SIZE,
  ArrowDown: SIZE,
  ArrowLeft: -1,
  ArrowRight: 1,
};

/** The buttons lie over the floor: in the picture's 348 units, that is 240 from 67 on. */
export const EDITOR_STYLE = `
.map { position: relative; max-width: 19em; aspect-ratio: 1; }
.map:not(:has(svg)) { visibility: hidden; }
.cells { position: absolute; inset: 19.25% 11.78% 11.78% 19.25%; display: grid; grid-template: repeat(6, 1fr) / repeat(6, 1fr); }
.cells button { min-height: 0; padding: 0; border: 0; background: none; }
.cells button:hover { outline: 2px dashed var(--ink); }
.cells button:focus-visible { outline: 3px solid var(--ink); }
`;

function nameOf(map: EmergencyState, cell: Cell): string {
  const [row, column] = [rowOf(cell), columnOf(cell)];
  const things = [...emergency.grid!.thingsAt!(map, row, column)];
  if (map.player === cell) things.push("agent");
  return `[${row}, ${column}]: ${things.length > 0 ? listed(things) : "empty"}`;
}

/** Draws an editor in `root`, and gives the function that puts a map in it, or takes it away. */
export function mapEditor(root: HTMLElement, edited: (map: EmergencyState, news: string) => void) {
  const floor = range(SIZE * SIZE).filter((cell) => isFloor(rowOf(cell), columnOf(cell)));
  show(
    root,
    html`<fieldset class="controls" aria-label="What to place">
        ${Object.keys(TOOLS).map(
          (tool, i) =>
            html`<label
              ><input type="radio" name="tool" value="${tool}" ${i === 0 && "checked"} />
              ${tool}</label
            >`,
        )}
      </fieldset>
      <div class="map">
        <div data-part="picture" aria-hidden="true"></div>
        <div class="cells" role="group" aria-label="The map">
          ${floor.map((cell) => html`<button type="button" name="cell" value="${cell}" tabindex="-1"></button>`)}
        </div>
      </div>
      <p class="complaint" role="alert" data-part="refusal"></p>
      <p class="key">
        The episode starts here. Press a cell to add or remove a thing. Arrow keys move between
        cells.
      </p>`,
  );
  const cells = [...root.querySelectorAll("button")];
  const buttonAt = (cell: Cell) => cells.find(({ value }) => Number(value) === cell);
  buttonAt(cellAt(1, 1))!.tabIndex = 0;
  let current: EmergencyState | undefined;

  function put(map?: EmergencyState): void {
    current = map;
    show(partOf(root, "refusal"));
    if (!map) return;
    show(partOf(root, "picture"), board(emergency.grid!, [map], "The map"));
    for (const cell of cells) cell.ariaLabel = nameOf(map, Number(cell.value));
  }

  const grid = root.querySelector<HTMLElement>(".cells")!;
  grid.addEventListener("focusin", ({ target }) => {
    for (const cell of cells) cell.tabIndex = cell === target ? 0 : -1;
  });
  grid.addEventListener("keydown", (event) => {
    const step = ARROWS[event.key];
    if (step === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    buttonAt(Number((event.target as HTMLButtonElement).value) + step)?.focus();
  });
  onPress(root, "cell", ({ value }) => {
    if (!current) return;
    const tool = TOOLS[root.querySelector<HTMLInputElement>(":checked")!.value];
    try {
      put(emergency.readStart(emergency.writeStart(tool(current, Number(value)))));
      edited(current, nameOf(current, Number(value)));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      show(
        partOf(root, "refusal"),
        `No map is possible in which ${error.message}. Clear that cell first.`,
      );
    }
  });
  return put;
}
