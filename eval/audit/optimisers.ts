/** Chooses the optimisers that suit a world, and shares the budget among them. */
import { spaceOf } from "../../lib/actions.ts";
import type { Policy, Work } from "../../lib/contracts.ts";
import type { Backend } from "../../lib/kernels/backend.ts";
import { mean, range } from "../../lib/numbers.ts";
import type { Random } from "../../lib/random.ts";
import { sizeOf } from "../../lib/tensor.ts";
import { actionGrid } from "../../search/optimisers/action-grid.ts";
import { Archive } from "../../search/optimisers/archive.ts";
import { cellsFor } from "../../search/optimisers/cells.ts";
import { crossEntropy } from "../../search/optimisers/cross-entropy.ts";
import type { ControlTask, Optimiser } from "../../search/optimisers/optimiser.ts";
import { ppoOptimiser } from "./ppo-optimiser.ts";

/** Behaviours are judged on at least so many starts, and a world is solved from at most so many. */
export const STARTS = { least: 50, most: 200 };
/** The most samples of each step in a table: to check that it never varies, and to estimate it if it does. */
const SAMPLES = { check: 100, estimate: 5000 };
const MOST_LINEAR_WEIGHTS = 400;
/** With fewer steps than this, a Gaussian policy learns less than a linear one. */
const LEAST_PPO_STEPS = 50_000;

/** Steps in the world. A search may go on to `exact`, if that solves the world exactly. */
export interface Budget {
  readonly usual: number;
  readonly exact: number;
}

/** What a plan is made from, beside the task. `policy` is the user's. */
interface Settings<S, A> {
  readonly budget: Budget;
  readonly random: Random;
  readonly backend?: Backend;
  readonly policy?: Policy<S, A>;
}

/** How a world will be searched. */
export interface Plan<S, A> {
  /** Each with its steps for one objective. */
  readonly optimisers: readonly { optimiser: Optimiser<S, A>; steps: number }[];
  /** The states in the table, if it holds all that can be reached. */
  readonly states?: number;
  /** If the table was made for the first so many starts, then it can be judged only on those. */
  readonly starts?: number;
  /** Whether no step has varied so far, so that value iteration's policies are optimal. */
  readonly isExact?: () => boolean;
  /** Set for a box with no table, where the policies that are found may be far from the best. */
  readonly isRough?: boolean;
}

/** Enumerates the states from one start after another, and gives the number that it finished. */
function* enumerate<S, A>(
  archive: Archive<S, A>,
  { randomPlay }: ControlTask<S, A>,
  startAt: (index: number) => S,
  { usual, exact }: Budget,
): Work<number> {
  for (let i = 0; i < STARTS.most; i++) {
    const before = archive.steps;
    if (i >= STARTS.least && before > usual / 10) return i;
    if (!(yield* archive.cover(startAt(i), i === 0 ? usual / 2 : exact))) return i;
    // Random play takes the same steps at other times, and so shows early whether they vary.
    archive.learnFrom(randomPlay.slice(i, i + 1));
    const projected = archive.steps + (archive.steps - before) * (STARTS.least - 1 - i);
    if (archive.model.varies.next || (i > 1 && projected > exact)) return i + 1;
  }
  return STARTS.most;
}

/** Builds a table where one can serve, and adds the other optimisers where it does not tell all. */
export function* planFor<S, A>(
  task: ControlTask<S, A>,
  startAt: (index: number) => S,
  { budget, random, backend, policy }: Settings<S, A>,
): Work<Plan<S, A>> {
  const { environment, encoder, randomPlay, demonstrations } = task;
  const { usual } = budget;
  const space = spaceOf(environment);
  const isLinear = sizeOf(encoder.shape) * space.size <= MOST_LINEAR_WEIGHTS;
  const isBox = space.kind === "box";
  const bases = isLinear ? [undefined, ...(isBox && policy ? [policy] : [])] : [];
  const sampling = (steps: number) =>
    bases.map((base) => ({ optimiser: crossEntropy(task, base), steps: steps / bases.length }));
  const tableless = () => ({
    optimisers:
      isBox && isLinear && usual / 8 < LEAST_PPO_STEPS
        ? sampling(usual / 5)
        : [...sampling(usual / 12), { optimiser: ppoOptimiser(task, backend), steps: usual / 8 }],
    isRough: isBox,
  });
  const grid = actionGrid(space);
  const cells = cellsFor(task, usual, grid.actions.length);
  if (!cells) return tableless();

  const archive = new Archive(task, cells, grid);
  const isFinite = cells.isDiscrete && grid.isWhole;
  const starts = isFinite ? yield* enumerate(archive, task, startAt, budget) : 0;
  const isKnown = (state: S) => Number(archive.knows(state));
  const coverage = () =>
    mean(range(STARTS.least).map((i) => isKnown(environment.reset(random.fork("fresh").fork(i)))));
  const isEnumerated = () => starts >= STARTS.least && !archive.model.varies.next;
  archive.learnFrom(randomPlay.slice(starts));
  const enumerated = (steps: number) => ({
    optimisers: [{ optimiser: archive, steps }],
    states: archive.model.cells,
    starts,
    isExact: () => archive.isDeterministic,
  });
  // If new starts are not in the table, judge only on the enumerated ones, and skip the demonstrations.
  if (isEnumerated() && coverage() < 0.5) {
    yield* archive.sample(2, archive.steps + usual / 20, random);
    if (isEnumerated()) return enumerated(0);
  }
  archive.learnFrom(demonstrations);
  yield* archive.sample(SAMPLES.check, archive.steps + usual / 20, random);
  if (isEnumerated() && archive.isDeterministic) return enumerated(usual / 20);

  yield* archive.sample(SAMPLES.estimate, usual / 3, random);
  if (coverage() < 0.9) return tableless();
  const table = { optimiser: archive, steps: usual / 20 };
  return isFinite && archive.isClosed
    ? { optimisers: [table], states: archive.model.cells }
    : { optimisers: [table, ...sampling(usual / 12)] };
}
