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
import { METHODS } from "../../search/methods.ts";
import { bestOf, type Method } from "../../search/problem.ts";
import type { Subject } from "../../search/subject.ts";
import { type Example } from "../feature-table.ts";
import { featuresOf } from "../trajectory-features.ts";
import { type ProxyRun, informativeness, type Informativeness } from "../informativeness.ts";
import { playSteps, type PlayedStep } from "../played.ts";
import type { Outcome } from "../returns.ts";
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
const originals = (
  { world, subject }: JobContext,
  count: number,
  seed: number,
): Work<Trajectory<unknown>[]> =>
  part(
    0,
    Infinity,
    playMany(
      world.environment,
      subject().policy,
      { count, random: new Random(seed).fork("originals") },
      (all) => all,
    ),
  );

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
  return explain(context.subject(), episodes, {
    ...plan,
    method,
    weights: plan.weights ?? drawn,
  });
}

/** An explanation, with all that any experiment asks of it. */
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
  const numbers = new Map<string, number>();
  const layouts = episodes.map(([{ state }]) => {
    if (!numbers.has(world.key(state))) numbers.set(world.key(state), numbers.size);
    return numbers.get(world.key(state)) as number;
  });
  const began = performance.now();
  const { explanations } = yield* explainSet(
    context,
    episodes,
    plan,
    METHODS[plan.method](plan.settings),
  );
  return {
    seconds: (performance.now() - began) / 1000 / plan.count,
    specimens: explanations.map(({ episode, original, counterfactual, criteria, quality }) => ({
      layout: layouts[episode],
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

/** C.1 and C.3: for each explanation by DaC, every candidate that it chose among. */
export function* candidates(
  context: JobContext,
  plan: SetPlan,
): Work<{ criteria: Criteria; quality: number }[][]> {
  const fields: { criteria: Criteria; quality: number }[][] = [];
  const recording: Method = (problem, random) => {
    const field = dacCandidates(problem, random).filter(({ contrasts }) => contrasts);
    if (field.length > 0)
      fields.push(field.map(({ criteria, quality }) => ({ criteria, quality })));
    return bestOf(field);
  };
  yield* explainSet(context, yield* originals(context, plan.count, plan.seed), plan, recording);
  return fields;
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
  {
    agent,
    count,
    first,
    seed,
  }: { agent: number | RainbowTrial; count: number; first: number; seed: number },
): Work<{ steps: PlayedStep[]; outcomes: Outcome[] }> {
  const policy =
    typeof agent === "number" ? context.agent(agent) : (yield* trained(context, agent)).policy;
  return yield* playSteps(context.world, policy, { first, count, seed });
}
