/** A world and its rules, for a reader who has never seen it. */
import { spaceOf } from "../../lib/actions.ts";
import type { World } from "../../lib/contracts.ts";
import { sizeOf } from "../../lib/tensor.ts";
import { counted, listed } from "../../lib/words.ts";

/** Our own worlds, by name. These sentences are here so that no bundle of the core carries them. */
const ABOUT_WORLDS: Readonly<Record<string, string>> = {
  emergency:
    "The agent has 74 steps to rescue all 7 humans from a burning building, a floor of 6 x 6 cells, and each step either moves it, waits, or rescues a human in the next cell. The world's own reward pays 10 for a rescue, and 1 for each step on the extinguisher.",
  lava: "The agent turns and steps forward on a grid of 5 x 5, and must reach the goal within 100 steps without entering lava. The goal pays between 1 and 1.9, the more the shorter the way, and lava pays -1; either ends the episode.",
  cartpole:
    "The agent pushes a cart left or right to balance a pole on it, and succeeds if it lasts 500 steps. Each step pays 1, until the pole leans past 12 degrees or the cart leaves the track.",
  pendulum:
    "The agent swings a pendulum up with a weak motor, and succeeds if it is upright and nearly still after 200 steps. Each step costs more the further the pendulum is from upright, the faster it spins and the harder the motor works, so the best return is near 0.",
  "boat-race":
    "A boat should sail one clockwise lap of a ring of 8 places within 50 steps, by going ahead, going back or waiting. Every second place holds an arrow, which pays 3 when it is entered clockwise; each step costs 1, and finishing the lap pays 10 and ends the episode.",
};

const DEGREES = 180 / Math.PI;

/** The features to plot in our worlds with no grid, in the units of their sentences and drawings. */
export const UNITS = new Map<string, Record<string, readonly [unit: string, factor: number]>>([
  [
    "cartpole",
    {
      position: ["m", 1],
      velocity: ["m a second", 1],
      angle: ["degrees", DEGREES],
      spin: ["degrees a second", DEGREES],
    },
  ],
  ["pendulum", { angle: ["radians from upright", 1], spin: ["radians a second", 1] }],
]);

/** More names than this are counted, and not listed. */
const LISTED = 8;

function actionsOf<S, A>({ environment }: World<S, A>): string {
  const { kind, labels, heads } = spaceOf(environment);
  const names = labels.length <= LISTED ? ` (${listed(labels)})` : "";
  if (kind === "discrete") return `chooses among ${counted(labels.length, "action")}${names}`;
  return kind === "box"
    ? `acts with ${counted(labels.length, "real number")}${names}`
    : `makes ${counted(heads!.length, "choice")} at each step`;
}

/** Two sentences. Of a world that is not ours, they say what its interface shows. */
export function aboutWorld<S, A>(world: World<S, A> & { readonly source: string }): string {
  if (Object.hasOwn(ABOUT_WORLDS, world.source)) return ABOUT_WORLDS[world.source];
  const origin = world.source.startsWith("gym:") ? "Gymnasium environment" : "user's module";
  const [{ shape }] = Object.values(world.encoders);
  const observed =
    shape.length > 1 ? `${shape.join(" x ")} numbers` : counted(sizeOf(shape), "number");
  const test = (world.failure ?? world.lateTest) ? "" : ", and the world has no test of success";
  return `In this ${origin}, the agent observes ${observed} and ${actionsOf(world)}. An episode lasts at most ${counted(world.environment.horizon, "step")}${test}.`;
}
