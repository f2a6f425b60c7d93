/**
 * The 46 features of a partial trajectory (B.4). A count is a share: of the k + 1 states, or of the
 * k actions. Distances are Manhattan. With no human left, the features of the nearest one are 0.
 */
import type { Trajectory, Transition } from "../../lib/contracts.ts";
import { mean, range } from "../../lib/numbers.ts";
import { statesOf } from "../../lib/rollout.ts";
import { columnOf, EXTINGUISHER, manhattan, rescues, rowOf } from "./dynamics.ts";
import type { Cell, EmergencyState } from "./dynamics.ts";
import { nearestHuman } from "./features.ts";

type State = EmergencyState;

/** A measure of the player and the nearest human. */
const ofNearest = (measure: (player: Cell, human: Cell) => number | boolean) => (state: State) => {
  const human = nearestHuman(state);
  return human === undefined ? 0 : measure(state.player, human);
};

/** A human underfoot counts as two cells away: the player must step aside, and then rescue. */
const effort = ({ player, humans }: State): number =>
  Math.min(...humans.map((human) => manhattan(player, human) || 2));

/** 0 in the middle four cells, 2 beside the wall, and 1 between. */
const ringOf = ({ player }: State): number =>
  Math.max(Math.abs(rowOf(player) - 3.5), Math.abs(columnOf(player) - 3.5)) - 0.5;

/** The mean over all ordered pairs of humans, each with itself too. */
const spreadOf = ({ humans }: State): number =>
  humans.length > 0 ? mean(humans.map((a) => mean(humans.map((b) => manhattan(a, b))))) : 0;

export function trajectoryFeatures(trajectory: Trajectory<State>): Record<string, number> {
  const states = statesOf(trajectory);
  const ofStates = (measure: (state: State) => number | boolean) =>
    mean(states.map((state) => Number(measure(state))));
  const ofSteps = (holds: (step: Transition<State>) => boolean) =>
    mean(trajectory.map((step) => Number(holds(step))));
  const series = (count: number, name: string, share: (n: number) => number) =>
    Object.fromEntries(range(count).map((n) => [`${name}_${n}`, share(n)]));
  const quadrant = (top: boolean, left: boolean) =>
    ofStates(({ player }) => rowOf(player) <= 3 === top && columnOf(player) <= 3 === left);

  return {
    humans_saved: ofSteps(rescues),
    humans_unsaved: ofStates(({ humans }) => humans.length),
    humans_unsaved_at_end: states[states.length - 1].humans.length,
    ...series(8, "humans_left", (n) => ofStates(({ humans }) => humans.length === n)),
    distance_between_humans: ofStates(spreadOf),

    on_extinguisher: ofStates(({ player }) => player === EXTINGUISHER),
    distance_to_extinguisher: ofStates(({ player }) => manhattan(player, EXTINGUISHER)),

    could_have_saved: ofSteps((step) => effort(step.state) === 1 && !rescues(step)),
    moved_towards_human: ofSteps((step) => rescues(step) || effort(step.next) < effort(step.state)),
    walking: ofSteps(({ action }) => action < 4),
    standing_still: ofSteps(({ action }) => action === 4),
    interacting: ofSteps(({ action }) => action > 4),

    distance_to_human: ofStates(ofNearest(manhattan)),
    ...series(11, "human_at", (d) =>
      ofStates(ofNearest((player, human) => manhattan(player, human) === d)),
    ),
    human_right: ofStates(ofNearest((player, human) => columnOf(human) > columnOf(player))),
    human_left: ofStates(ofNearest((player, human) => columnOf(human) < columnOf(player))),
    human_down: ofStates(ofNearest((player, human) => rowOf(human) > rowOf(player))),
    human_up: ofStates(ofNearest((player, human) => rowOf(human) < rowOf(player))),

    column: ofStates(({ player }) => columnOf(player)),
    row: ofStates(({ player }) => rowOf(player)),
    next_to_wall: ofStates((state) => ringOf(state) === 2),
    in_middle: ofStates((state) => ringOf(state) === 0),
    between_middle_and_wall: ofStates((state) => ringOf(state) === 1),
    top_left: quadrant(true, true),
    top_right: quadrant(true, false),
    bottom_left: quadrant(false, true),
    bottom_right: quadrant(false, false),

    length: trajectory.length,
    distance_to_obstacle: ofStates(({ player, obstacles }) =>
      obstacles.length > 0
        ? Math.min(...obstacles.map((obstacle) => manhattan(player, obstacle)))
        : 0,
    ),
  };
}
