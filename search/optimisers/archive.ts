/**
 * An archive of states, as in Go-Explore (Ecoffet et al., 2021): it goes back to the cells that have
 * been tried least, and takes every action there. So it reaches what random play never would. Its
 * steps make a tabular model, in which value iteration finds the best policy.
 */
import { spaceOf } from "../../lib/actions.ts";
import type { Policy, Trajectory, Work } from "../../lib/contracts.ts";
import { distributionOf } from "../../lib/distributions.ts";
import { mean, range } from "../../lib/numbers.ts";
import type { Random } from "../../lib/random.ts";
import { play } from "../../lib/rollout.ts";
import type { ActionGrid } from "./action-grid.ts";
import type { Cells } from "./cells.ts";
import { NONE, TabularModel } from "./model.ts";
import {
  type ControlTask,
  type Objective,
  type Optimiser,
  payments,
  rollOut,
} from "./optimiser.ts";
import { returnsOf, totalOf } from "./returns.ts";
import { valueIteration } from "./value-iteration.ts";

/** A state to go back to, and the steps that its episode had taken. */
interface Arrival<S> {
  readonly state: S;
  readonly time: number;
}

/** An action is held until the state leaves its bin, as the policy will hold it, for at most so long. */
const LONGEST_HOLD = 32;
const STEPS_AT_ONCE = 1024;
/** Times that a policy is played, to correct the model where it goes. */
const REFITS = 12;

/** The archive of one task. */
export class Archive<S, A> implements Optimiser<S, A> {
  readonly name = "value iteration";
  readonly model: TabularModel;
  /** The steps that it has taken in the world. */
  steps = 0;
  private readonly task: ControlTask<S, A>;
  private readonly cells: Cells<S>;
  private readonly grid: ActionGrid<A>;
  private readonly indices = new Map<string, number>();
  /** For each cell: how often all its actions were taken; -1 if it was met only at the time limit. */
  private readonly expansions: number[] = [];
  /** A state is used once: it holds its random generator, so a second try would be no new sample. */
  private readonly arrivals: (Arrival<S> | undefined)[] = [];
  /** For each cell, the earliest time at which it was expanded. */
  private readonly earliest: number[] = [];
  /** The cells that are due, in the order that they were reached. */
  private readonly queue = new Set<number>();
  private atLimitOnly = 0;
  private quota = 1;

  constructor(task: ControlTask<S, A>, cells: Cells<S>, grid: ActionGrid<A>) {
    [this.task, this.cells, this.grid] = [task, cells, grid];
    this.model = new TabularModel(grid.actions.length);
  }

  private indexOf(state: S): number {
    const cell = this.cells.cellOf(state);
    let index = this.indices.get(cell);
    if (index === undefined) {
      this.indices.set(cell, (index = this.model.addCell()));
      this.expansions.push(-1);
      this.arrivals.push(undefined);
      this.earliest.push(Infinity);
      this.atLimitOnly++;
    }
    return index;
  }

  /** Keeps the earlier of two arrivals, which has more of its episode left. */
  private arrive(cell: number, state: S, time: number): void {
    const kept = this.arrivals[cell];
    if (this.expansions[cell] < 0)
      [this.expansions[cell], this.atLimitOnly] = [0, this.atLimitOnly - 1];
    // While the time limit cuts the search short somewhere, a quicker way to a cell may lead further.
    const isQuicker = this.atLimitOnly > 0 && time < this.earliest[cell];
    if (this.expansions[cell] < this.quota || isQuicker) this.queue.add(cell);
    if (!kept || time <= kept.time) this.arrivals[cell] = { state, time };
  }

  /** Adds paths to the model, each from a cell and a time. One sample is an action that is held in one cell. */
  private record(
    paths: readonly Trajectory<S, A>[],
    origins: readonly [cell: number, time: number][],
  ): void {
    const { gamma, environment } = this.task;
    const paid = this.task.rewards(paths.flat());
    let at = 0;
    paths.forEach((path, i) => {
      let [cell, time] = origins[i];
      let [discount, earned] = [1, paid.map(() => 0)];
      path.forEach(({ action, next, status }, t) => {
        for (let k = 0; k < paid.length; k++) earned[k] += discount * paid[k][at];
        [discount, at, time] = [discount * gamma, at + 1, time + 1];
        // A bin is named with its mask, and a final state has none.
        if (status === "truncated" && environment.actionMask && !this.cells.isDiscrete) return;
        const reached = status === "terminated" ? NONE : this.indexOf(next);
        if (!this.cells.isDiscrete && reached === cell && path[t + 1]?.action === action) return;
        // A step whose action is off the grid only shows where to search.
        const index = this.grid.indexOf(action);
        if (index >= 0)
          this.model.add(cell * this.model.actions + index, reached, discount, earned);
        if (status === "running") this.arrive(reached, next, time);
        [cell, discount, earned] = [reached, 1, paid.map(() => 0)];
      });
    });
  }

  /** Adds whole episodes. */
  learnFrom(episodes: readonly Trajectory<S, A>[]): void {
    const cells = episodes.map(([{ state }]) => this.indexOf(state));
    cells.forEach((cell, i) => this.arrive(cell, episodes[i][0].state, 0));
    this.record(
      episodes,
      cells.map((cell) => [cell, 0]),
    );
  }

  /** Takes every allowed action in the first cells of the queue. */
  private expand(): void {
    const { environment, key } = this.task;
    const { actions } = this.model;
    const due: number[] = [];
    for (const cell of this.queue) if (due.push(cell) * actions >= STEPS_AT_ONCE) break;
    const tries = due.flatMap((cell) => {
      const { state, time } = this.arrivals[cell]!;
      this.queue.delete(cell);
      this.earliest[cell] = Math.min(this.earliest[cell], time);
      this.arrivals[cell] = undefined;
      this.expansions[cell]++;
      const allowed = this.grid.allowedBy(environment.actionMask?.(state));
      return allowed.map((i) => ({ cell, state, time, action: this.grid.actions[i] }));
    });
    const holds = (cell: number, state: S, earlier: Trajectory<S, A>) =>
      !this.cells.isDiscrete &&
      earlier.length < LONGEST_HOLD &&
      this.indexOf(state) === cell &&
      key(state) !== key(earlier[earlier.length - 1].state);
    const paths = rollOut(
      environment,
      tries.map(({ state }) => state),
      (i, state, earlier) =>
        earlier.length === 0 || holds(tries[i].cell, state, earlier) ? tries[i].action : undefined,
    );
    for (const { length } of paths) this.steps += length;
    this.record(
      paths,
      tries.map(({ cell, time }) => [cell, time]),
    );
  }

  /** Expands all that a start leads to, breadth first. False if `budget` steps in all did not suffice. */
  *cover(start: S, budget: number): Work<boolean> {
    this.arrive(this.indexOf(start), start, 0);
    while (this.queue.size > 0 && this.steps < budget) {
      this.expand();
      yield { done: this.steps, total: budget };
    }
    return this.queue.size === 0;
  }

  /** Samples every cell again and again, each time from a new start and so with new randomness. */
  *sample(times: number, budget: number, random: Random): Work<void> {
    while (this.quota < times && this.steps < budget) {
      this.quota++;
      this.arrivals.forEach((arrival, cell) => {
        if (arrival && this.expansions[cell] < this.quota) this.queue.add(cell);
      });
      yield* this.cover(this.task.environment.reset(random.fork(this.quota)), budget);
    }
  }

  /** Whether the model has an action for a state. */
  knows(state: S): boolean {
    return this.expansions[this.indices.get(this.cells.cellOf(state)) ?? NONE] > 0;
  }

  /** Whether every cell that an episode can go on from has been expanded, and more than once. */
  get isClosed(): boolean {
    return this.quota > 2 && !this.expansions.includes(0);
  }

  /** Whether no step has varied, so that one sample of each tells all. */
  get isDeterministic(): boolean {
    return this.cells.isDiscrete && !this.model.varies.next && !this.model.varies.reward;
  }

  private *solve(objective: Objective): Work<Policy<S, A>> {
    const { isDiscrete, cellOf } = this.cells;
    const best = yield* valueIteration(this.model, objective, {
      tolerance: this.isDeterministic ? 1e-13 : 1e-5,
      // An observation that is met only at the time limit is taken to show the clock, and is worth 0.
      isFinal: (cell) => isDiscrete && this.expansions[cell] < 0,
    });
    const { actions } = this.grid;
    const { certainly, uniform, bounds } = spaceOf(this.task.environment);
    const sure = actions.map((action) => certainly(action));
    // Where it knows no action, it tries one that the model can learn from.
    const sample = (random: Random) => random.pick(actions);
    const trying = bounds ? ({ ...distributionOf<A>(uniform), sample } as typeof uniform) : uniform;
    return (states) =>
      states.map((state) => sure[best[this.indices.get(cellOf(state)) ?? NONE]] ?? trying);
  }

  /** Plans, plays the plan, and plans again with what that showed. Gives the best plan and the last. */
  *maximise(objective: Objective, budget: number, random: Random): Work<Policy<S, A>[]> {
    const { task } = this;
    let policy = yield* this.solve(objective);
    if (budget === 0) return [policy];
    const count = Math.min(Math.ceil(budget / REFITS / task.environment.horizon), 100);
    let best = { policy, value: -Infinity };
    for (let round = 0, spent = 0; round < REFITS && spent < budget; round++) {
      const streams = range(count).map((i) => random.fork(round).fork(i));
      const episodes = play(task.environment, policy, streams);
      spent += episodes.flat().length;
      const paid = episodes.map((episode) => payments(task, objective, episode));
      const value = mean(returnsOf(task, episodes, paid).map(totalOf));
      if (value >= best.value) best = { policy, value };
      this.learnFrom(episodes);
      if (this.isDeterministic) return [policy];
      policy = yield* this.solve(objective);
    }
    return [best.policy, policy];
  }
}
