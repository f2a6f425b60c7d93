/** The experiments' jobs. Each depends on its input and the subject alone, so any thread can run it. */
import { part, type Policy, type Trajectory, type Work, type World } from "../../lib/contracts.ts";
import type { Backend } from "../../lib/kernels/backend.ts";
import { mean } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { playMany } from "../../lib/rollout.ts";
import { policyOf } from "../../nn/model.ts";
import type { Preset } from "../../nn/rl/presets.ts";
import type { RainbowSettings } from "../../nn/rl/rainbow.ts";
import { calibrate } from "../../search/calibrate.ts";
import { type Bounds, byCriterion, type Criteria } from "../../search/criteria.ts";
import { dacCandidates } from "../../search/dac.ts";
import { explain, type Explanations } from "../../search/explain.ts";
import { type Method, METHODS } from "../../search/methods.ts";
import { bestOf } from "../../search/problem.ts";
import type { Subject } from "../../search/subject.ts";
import { originalsStream } from "../explain/plan.ts";
import { type Example } from "../feature-table.ts";
import { featuresOf } from "../trajectory-features.ts";
import { type ProxyRun, informativeness, type Informativeness } from "../informativeness.ts";
import { playSteps, type PlayedStep } from "../played.ts";
import type { Outcome, Trial } from "../returns.ts";
import { rainbowLearner } from "../learners.ts";

/** What the jobs work on. A job runner makes it in each thread. */
export interface JobContext {
  readonly world: World<unknown>;
  readonly backend: Backend;
  /** The reward and its policy. */
  readonly subject: () => Subject<unknown>;
  /** One of the agents that the second paper's table was given. */
  readonly agent: (index: number) => Policy<unknown>;
}

/** Every set of one experiment explains the same episodes, so sets differ by their method alone. */
function originals({ world, subject }: JobContext, count: number, seed: number) {
  const plan = { count, random: originalsStream(seed) };
  const playing = playMany(world.environment, subject().policy, plan, (episode) => episode);
  // As one of infinitely many parts, it does not move the job's progress bar.
  return part(0, Infinity, playing);
}

/** B.2: the criteria's bounds. */
export function* bounds(
  context: JobContext,
  input: { seed: number; maxSteps: number },
): Work<Bounds> {
  return yield* calibrate(context.subject(), yield* originals(context, 100, input.seed), input);
}

/** One set of explanations. With no `weights`, each has its own, drawn uniformly (5.2). */
export interface SetPlan {
  readonly method: keyof typeof METHODS;
  readonly settings?: object;
  readonly weights?: Criteria;
  readonly count: number;
  readonly bounds: Bounds;
  readonly maxSteps: number;
  readonly seed: number;
}

function explainSet(
  context: JobContext,
  episodes: Trajectory<unknown>[],
  plan: SetPlan,
  method: Method,
): Work<Explanations<unknown>> {
  const drawn = (episode: number) => {
    const random = new Random(plan.seed).fork("weights").fork(episode);
    return byCriterion(() => random.uniform());
  };
  return explain(context.subject(), episodes, { ...plan, method, weights: plan.weights ?? drawn });
}

/** An explanation, reduced to the numbers that the experiments use. */
export interface Specimen extends Example {
  readonly criteria: Criteria;
  readonly quality: number;
  readonly start: number;
  readonly steps: number;
}

/** A set of explanations, and the seconds that each took. */
export function* specimens(
  context: JobContext,
  plan: SetPlan,
): Work<{ specimens: Specimen[]; seconds: number }> {
  const { world } = context;
  const episodes = yield* originals(context, plan.count, plan.seed);
  const keys = episodes.map(([{ state }]) => world.key(state));
  const numberOf = new Map([...new Set(keys)].map((key, i) => [key, i]));
  const began = performance.now();
  const method = METHODS[plan.method](plan.settings);
  const { explanations } = yield* explainSet(context, episodes, plan, method);
  return {
    seconds: (performance.now() - began) / 1000 / plan.count,
    specimens: explanations.map(({ episode, original, counterfactual, criteria, quality }) => ({
      layout: numberOf.get(keys[episode])!,
      features: [original, counterfactual].flatMap(({ transitions }) =>
        Object.values(featuresOf(world, transitions)),
      ),
      rewards: [mean(original.rewards), mean(counterfactual.rewards)],
      criteria,
      quality,
      start: original.start,
      steps: original.steps,
    })),
  };
}

type Scored = Pick<Specimen, "criteria" | "quality">;

/** C.1 and C.3: for each explanation by DaC, every candidate that it chose among. */
export function* candidates(context: JobContext, plan: SetPlan): Work<Scored[][]> {
  const pools: Scored[][] = [];
  const recording: Method = (problem, random) => {
    const pool = dacCandidates(problem, random).filter(({ contrasts }) => contrasts);
    if (pool.length > 0) pools.push(pool.map(({ criteria, quality }) => ({ criteria, quality })));
    return bestOf(pool);
  };
  yield* explainSet(context, yield* originals(context, plan.count, plan.seed), plan, recording);
  return pools;
}

/** One proxy's scores. */
export const proxy = ({ backend }: JobContext, run: ProxyRun): Work<Informativeness[]> =>
  informativeness(run, backend);

/** A Rainbow run. `default` learns from the world's first encoder, which is far quicker than pixels. */
export interface RainbowTrial {
  readonly preset: Preset;
  readonly changes?: Partial<RainbowSettings>;
  readonly seed: number;
}

function* trained({ world, backend }: JobContext, { preset, changes, seed }: RainbowTrial) {
  const encoder = preset === "paper" ? undefined : Object.keys(world.encoders)[0];
  const learner = rainbowLearner(world, { preset, seed, encoder, backend }, changes);
  const run = learner.start();
  yield* learner.train(run);
  return { run, policy: policyOf(learner.models(run).policy, world, { backend }) };
}

/** A.1: how well one setting of Rainbow does in validation. */
export function* trial(
  context: JobContext,
  input: RainbowTrial,
): Work<{ validation: number; steps: number }> {
  const { run } = yield* trained(context, input);
  return { validation: run.best?.score ?? NaN, steps: run.tick * run.settings.players };
}

/** The decisions of a given agent, or of one that is trained for the purpose. */
export function* decisions(
  context: JobContext,
  { agent, ...trial }: Trial<unknown> & { agent: number | RainbowTrial },
): Work<{ steps: PlayedStep[]; outcomes: Outcome[] }> {
  const policy =
    typeof agent === "number" ? context.agent(agent) : (yield* trained(context, agent)).policy;
  return yield* playSteps(context.world, policy, trial);
}
