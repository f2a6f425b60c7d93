/** What an experiment is: a plan that hands jobs to a job runner, and makes tables of what comes back. */
import type { Work } from "../../lib/contracts.ts";
import type { Preset } from "../../nn/rl/presets.ts";
import type { PROXIES } from "../../nn/proxy.ts";
import type { Bounds, Criteria } from "../../search/criteria.ts";
import type * as jobs from "./jobs.ts";

type Jobs = typeof jobs;

/** The names of the jobs, and what each takes and gives. All of it is plain data. */
export type JobName = keyof Jobs;
export type InputOf<Name extends JobName> = Parameters<Jobs[Name]>[1];
export type OutputOf<Name extends JobName> =
  ReturnType<Jobs[Name]> extends Work<infer Output> ? Output : never;

/** Runs jobs, on whatever threads it has, and remembers their outputs under the stage's name. */
export interface JobRunner {
  readonly run: <Name extends JobName>(
    stage: string,
    job: Name,
    inputs: readonly InputOf<Name>[],
  ) => Promise<OutputOf<Name>[]>;
}

/** The sizes of one repeat. */
export interface Counts {
  /** Explanations in a set. */
  readonly explanations: number;
  /** Sets of weights to compare. */
  readonly weightSets: number;
  /** Explanations for each setting of an ablation, by method. */
  readonly ablation: Readonly<Record<"mcto" | "dac" | "random", number>>;
  readonly maxSteps: number;
  /** For the second paper: runs in a random search, and their steps; episodes for each agent. */
  readonly trials: number;
  readonly trialSteps?: number;
  readonly episodes: number;
}

/** `default` takes minutes. `paper` has the papers' counts, and no limit on an explanation's length. */
export const COUNTS: Readonly<Record<Preset, Counts>> = {
  default: {
    explanations: 250,
    weightSets: 12,
    ablation: { mcto: 20, dac: 20, random: 80 },
    maxSteps: 4,
    trials: 8,
    trialSteps: 48_000,
    episodes: 500,
  },
  paper: {
    explanations: 1000,
    weightSets: 30,
    ablation: { mcto: 100, dac: 200, random: 1000 },
    maxSteps: Infinity,
    trials: 100,
    episodes: 500,
  },
};

/** An experiment's settings. */
export interface Plan extends Counts {
  /** How many times the whole experiment is run, each time from a seed of its own. */
  readonly repeats: number;
  readonly preset: Preset;
  readonly seed: number;
  readonly kinds: readonly (keyof typeof PROXIES)[];
  readonly crossValidate: boolean;
  /** The method of those experiments that study one. */
  readonly method: "mcto" | "dac";
  readonly weights: Criteria;
  /** Calibrated, if they are not given. */
  readonly bounds?: Bounds;
  /** How many agents are given for the second paper's table. With 0, each repeat trains one. */
  readonly agents: number;
  /** The steps of each Rainbow run, in place of the preset's. */
  readonly rainbowSteps?: number;
}

/** A table's cell. */
export type Cell = number | string;

/** A table's row, by the names of its columns. */
export type Row = Readonly<Record<string, Cell>>;

/** How to draw a table, by the names of its columns. Intervals come from `low` and `high`. */
export interface Figure {
  readonly kind: "points" | "lines" | "heat";
  readonly x: string;
  readonly y: string;
  /** The column that names each series; for a heat map, the one that holds the values. */
  readonly by?: string;
  /** A panel for each value of this column. */
  readonly panels?: string;
}

/** The group with the highest mean, and those that the tests do and do not show to be below it. */
export interface Ranking {
  /** The labels that all the groups share, such as a task. */
  readonly within: readonly Cell[];
  readonly best: Cell;
  readonly mean: number;
  readonly beaten: readonly Cell[];
  readonly level: readonly Cell[];
}

/** One table of results. */
export interface ResultTable {
  readonly name: string;
  readonly title: string;
  readonly rows: readonly Row[];
  readonly figure?: Figure;
  /** What the tests show. They are of one column, the figure's `y`. */
  readonly rankings?: readonly Ranking[];
  /** It is too long to read, so it is written to files and not shown. */
  readonly fileOnly?: boolean;
  /** Times differ between machines, so their tables stay out of the digest. */
  readonly unrepeatable?: boolean;
}

/** Tables, the conclusions of their tests, and any documents that other commands read. */
export interface Results {
  readonly tables: readonly ResultTable[];
  readonly findings: readonly string[];
  readonly documents?: Readonly<Record<string, object>>;
}

/** An experiment. */
export type Experiment = (runner: JobRunner, plan: Plan) => Promise<Results>;
