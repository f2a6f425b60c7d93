/** What an experiment is: a plan that hands jobs to a lab, and makes tables of what comes back. */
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
export interface Lab {
  readonly run: <Name extends JobName>(
    stage: string,
    job: Name,
    inputs: readonly InputOf<Name>[],
  ) => Promise<OutputOf<Name>[]>;
}

/** How many of everything. */
export interface Counts {
  /** Explanations in a set. */
  readonly explanations: number;
  /** Sets of weights to compare, and proxies to train on each set of explanations. */
  readonly weightSets: number;
  readonly proxies: number;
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
    proxies: 3,
    ablation: { mcto: 50, dac: 50, random: 200 },
    maxSteps: 4,
    trials: 8,
    trialSteps: 48_000,
    episodes: 500,
  },
  paper: {
    explanations: 1000,
    weightSets: 30,
    proxies: 10,
    ablation: { mcto: 100, dac: 200, random: 1000 },
    maxSteps: Infinity,
    trials: 100,
    episodes: 500,
  },
};

/** All that an experiment is told. */
export interface Plan extends Counts {
  readonly preset: Preset;
  readonly seed: number;
  readonly kinds: readonly (keyof typeof PROXIES)[];
  readonly crossValidate: boolean;
  /** The method of those experiments that study one. */
  readonly method: "mcto" | "dac";
  readonly weights: Criteria;
  /** Calibrated, if they are not given. */
  readonly bounds?: Bounds;
  /** How many agents the second paper's table has at hand. If none, it trains three. */
  readonly agents: number;
  /** The steps of each Rainbow run, in place of the preset's. */
  readonly rainbowSteps?: number;
}

/** A table's cell. */
export type Cell = number | string;

/** How to draw a table, by the names of its columns. Intervals come from `low` and `high`. */
export interface Figure {
  readonly kind: "points" | "lines" | "heat";
  readonly x: string;
  readonly y: string;
  /** What tells marks apart; for a heat map, the value. */
  readonly by?: string;
  /** A panel for each value of this column. */
  readonly panels?: string;
}

/** One table of results. */
export interface Table {
  readonly name: string;
  readonly title: string;
  readonly rows: readonly Readonly<Record<string, Cell>>[];
  readonly figure?: Figure;
  /** Times and p-values differ between machines, so their tables stay out of the digest. */
  readonly unrepeatable?: boolean;
}

/** Tables, and any documents that other commands read. */
export interface Results {
  readonly tables: readonly Table[];
  readonly documents?: Readonly<Record<string, object>>;
}

/** An experiment. */
export type Experiment = (lab: Lab, plan: Plan) => Promise<Results>;
