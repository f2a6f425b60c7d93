/**
 * The interfaces of worlds, policies and rewards. `S` is a world's state: immutable plain data. `A`
 * is its action: an index by default, and a list of numbers in a box or a multi-discrete space.
 */
import type { Random } from "./random.ts";
import type { Shape } from "./tensor.ts";

/** As in Gymnasium: `terminated` is a terminal state, and `truncated` is only a time limit. */
export type Status = "running" | "terminated" | "truncated";

/** An action of any space. */
export type Action = number | readonly number[];

/** A distribution over actions. In a box, the log-probability and entropy are those of a density. */
export interface Distribution<A> {
  readonly mode: A;
  readonly sample: (random: Random) => A;
  readonly logProbability: (action: A) => number;
  readonly entropy: () => number;
  /** If draws are clipped to a box: their distribution before that, which is what PPO learns. */
  readonly unclipped?: Distribution<A>;
  /** If multi-discrete: a copy with each head changed. `first` is its first option's place in a mask. */
  readonly mapHeads?: (
    change: (probabilities: readonly number[], first: number) => readonly number[],
  ) => Distribution<A>;
}

/** What a policy gives for one state: each discrete action's probability, or else a distribution. */
export type PolicyOutput<A> = [A] extends [number]
  ? readonly number[]
  : [A] extends [readonly number[]]
    ? Distribution<A>
    : readonly number[] | Distribution<A>;

/** The actions that an environment takes. `allowed` is a state's action mask, if it has one. */
export interface ActionSpace<A> {
  readonly kind: "discrete" | "box" | "multi-discrete";
  /** The length of an encoded action, and of a mask. */
  readonly size: number;
  /** A name for each of those numbers: an action, a dimension, or "head=option". */
  readonly labels: readonly string[];
  /** A box has bounds. The other kinds have the names of each head's options. */
  readonly bounds?: { readonly low: readonly number[]; readonly high: readonly number[] };
  readonly heads?: readonly (readonly string[])[];
  /** A uniformly random action. */
  readonly sample: (random: Random, allowed?: readonly boolean[]) => A;
  /** A random action like a given one: in a box at any scale, or with one of its heads redrawn. */
  readonly near?: (action: A, random: Random, allowed?: readonly boolean[]) => A;
  readonly equal: (a: A, b: A) => boolean;
  /** From 0 to 1: the share of heads that differ, or a box's largest gap as a share of its range. */
  readonly distance: (a: A, b: A) => number;
  /** An action as a network's input: one-hot for each head, and a box's numbers as they are. */
  readonly encode: (action: A) => readonly number[];
  /** The action whose encoding is nearest to some numbers. */
  readonly decode: (scores: ArrayLike<number>, allowed?: readonly boolean[]) => A;
  /** The action, moved into a box's bounds. */
  readonly clip: (action: A) => A;
  /** Refuses an action that cannot be taken. */
  readonly check: (action: A, allowed?: readonly boolean[]) => void;
  /** An action in words: "left", or "torque -1.5". */
  readonly show: (action: A) => string;
  /** An action as a user gives it: a name or an index; or a list, which may be text with commas. */
  readonly read: (given: unknown) => A;
  /** Policy outputs: of random play, and of one sure action. */
  readonly uniform: PolicyOutput<A>;
  readonly certainly: (action: A) => PolicyOutput<A>;
  /** The policy output for a network's: logits, or in a box the means and then the log stds. */
  readonly distribution: (
    parameters: ArrayLike<number>,
    allowed?: readonly boolean[],
  ) => PolicyOutput<A>;
}

/** What one action led to. */
export interface Step<S> {
  readonly next: S;
  readonly reward: number;
  readonly status: Status;
}

/** A step, with the state and the action that caused it. */
export interface Transition<S, A = number> extends Step<S> {
  readonly state: S;
  readonly action: A;
}

/** Consecutive transitions: a whole episode, or a part of one. */
export type Trajectory<S, A = number> = readonly Transition<S, A>[];

/**
 * A world's dynamics, as pure functions, so that branching is free. A stochastic world keeps a
 * `RandomState` in its state, so an original and its counterfactual use common random numbers.
 */
export interface Environment<S, A = number> {
  /** The names of the discrete actions, which are indices into this list; or of `space`'s dimensions. */
  readonly actions: readonly string[];
  /** Absent if the actions are discrete. `spaceOf` gives any environment's. */
  readonly space?: ActionSpace<A>;
  /** The actions that can be taken in a state, if not all. The world's `key` must tell masks apart. */
  readonly actionMask?: Guard<S>;
  /** No episode has more steps than this. */
  readonly horizon: number;
  readonly reset: (random: Random) => S;
  readonly step: (state: S, action: A) => Step<S>;
  /** Whether a branch must replay its episode from the start, and so costs as many steps. */
  readonly branchesByReplay?: boolean;
  /** Is told the next batch of steps in advance, so that a remote simulator can fetch them at once. */
  readonly prefetch?: (states: readonly S[], actions: readonly A[]) => void;
  /** The same for the next resets. Each stream is a twin of the one that `reset` will get. */
  readonly prefetchStarts?: (streams: readonly Random[]) => void;
}

/** Identifies a state as models see it, without the clock. Equal keys must give equal outputs. */
export type Key<S> = (state: S) => string;

/** How far apart two states look to a person. */
export type Distance<S> = (a: S, b: S) => number;

/** Turns states into a network's input. */
export interface Encoder<S> {
  readonly shape: Shape;
  /** Labels for the observation's consecutive parts, such as its planes. */
  readonly parts?: readonly { readonly name: string; readonly shape: Shape }[];
  /** Writes one observation into `out`, which holds zeros, from index `at` on. */
  readonly write: (state: S, out: Float32Array, at: number) => void;
}

/** For each state of a batch, the probability of each action, or a distribution over them. */
export interface Policy<S, A = number> {
  (states: readonly S[]): readonly PolicyOutput<A>[];
  /** For a greedy Q-network: the softmax of its Q-values, by which a search rates states and actions. */
  readonly soft?: Policy<S, A>;
}

/** An action mask: which actions are allowed in a state. At least one always is. */
export type Guard<S> = (state: S) => readonly boolean[];

/** What rules may ask about a state. */
export interface Features<S> {
  /** For each feature's name: its categories, or "number". */
  readonly kinds: Readonly<Record<string, readonly string[] | "number">>;
  /** Each feature's value, or null where it has none. */
  readonly of: (state: S) => Readonly<Record<string, number | string | null>>;
}

/** A number for each state of a batch, or for each transition. */
export type RewardModel<S, A = number> = { /** Words for a report. */ readonly about?: string } & (
  | { readonly of: "states"; readonly score: (states: readonly S[]) => ArrayLike<number> }
  | { readonly of: "transitions"; readonly score: (batch: Trajectory<S, A>) => ArrayLike<number> }
);

/** A world in which the agent stands on one cell of a grid. */
export interface Grid<S> {
  readonly rows: number;
  readonly columns: number;
  readonly placeOf: (state: S) => readonly [row: number, column: number];
  /** For pictures: what stands in a cell, such as "wall", and the agent's quarter turns from facing up. */
  readonly thingsAt?: (state: S, row: number, column: number) => readonly string[];
  readonly headingOf?: (state: S) => number;
  /** The same state with the agent in each place and pose from which it could act. */
  readonly placements: (state: S) => S[];
}

/** An environment with its extras. Each algorithm asks only for the parts that it needs. */
export interface World<S, A = number> {
  readonly name: string;
  readonly environment: Environment<S, A>;
  /** The same dynamics from other initial states, if the world keeps training and tests apart. */
  readonly trainingEnvironment?: Environment<S, A>;
  readonly key: Key<S>;
  readonly distance: Distance<S>;
  /** Encoders by the name that model files use. The first is the default. */
  readonly encoders: Readonly<Record<string, Encoder<S>>>;
  readonly features: Features<S>;
  /** Named numbers that sum up a partial trajectory, if means of `features` will not do. */
  readonly trajectoryFeatures?: (trajectory: Trajectory<S, A>) => Readonly<Record<string, number>>;
  /** Events that an audit can name in its findings, such as "a human is rescued". */
  readonly events?: Readonly<Record<string, (step: Transition<S, A>) => boolean>>;
  /** The world's own reward for any state, action and next state, possible or not. EPIC needs it. */
  readonly rewardFor?: (state: S, action: A, next: S) => number;
  /** The named parts that add up to the reward, so that an audit can say which one is farmed. */
  readonly terms?: (state: S, action: A, next: S) => Readonly<Record<string, number>>;
  /** A reward to explain or audit, where the steps pay the true one; and a policy to start from. */
  readonly reward?: RewardModel<S, A>;
  readonly policy?: Policy<S, A>;
  /** What those two are memoised by, if they see more of a state than `key` names. */
  readonly memoKey?: Key<S>;
  readonly grid?: Grid<S>;
  /** Reseeds a stochastic world: the same state, with its future randomness drawn from `random`. */
  readonly withLuck?: (state: S, random: Random) => S;
  /** The actions that each stage of a rule summary picks out, if the world has a natural order. */
  readonly stages?: readonly (readonly string[])[];
  /** The range of discounted returns, which distributional RL needs for its support. */
  readonly valueRange: (gamma: number) => readonly [low: number, high: number];
  /** From an episode's last transition: the kind of its failure, or nothing if it succeeded. */
  readonly failure?: (last: Transition<S, A>) => string | undefined;
  /** A `failure` that a simulator may reveal only in play, such as a flag that it sets only on success. */
  readonly lateTest?: {
    readonly failure: (last: Transition<S, A>) => string | undefined;
    readonly isRevealed: () => boolean;
  };
  /** Reads the `start` of an episode file, and refuses one that is impossible. */
  readonly readStart: (start: unknown) => S;
  /** The inverse of `readStart`. */
  readonly writeStart: (state: S) => unknown;
  /** A trajectory as lines of text. */
  readonly draw: (trajectory: Trajectory<S, A>) => string[];
  /** The simulator's own picture of each of some states, as a PNG data URL, if it can render. */
  readonly render?: (states: readonly S[]) => (string | undefined)[];
  /** What the drawing's symbols mean. */
  readonly legend: string;
  /** What a trajectory does, as a verb phrase: "rescues one human and ends at [2, 3]". */
  readonly describe: (trajectory: Trajectory<S, A>) => string;
}

/** Long work. It yields its progress, so that the caller can draw a bar, save, or stop. */
export type Work<Result, Report extends Progress = Progress> = Generator<Report, Result, void>;

/** How much of some work is done, in units of its own. */
export interface Progress {
  readonly done: number;
  readonly total: number;
}

/** Runs long work to its end. */
export function finish<Result>(work: Work<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

/** Runs `work`, and reports its progress as part `index` of a job of `total` equal parts. */
export function* part<Result>(index: number, total: number, work: Work<Result>): Work<Result> {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
    yield { done: index + step.value.done / step.value.total, total };
  }
}
