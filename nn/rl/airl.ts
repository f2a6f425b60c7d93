/**
 * AIRL: Fu, Luo and Levine, "Learning Robust Rewards with Adversarial Inverse Reinforcement
 * Learning" (2018), Algorithm 1, with a state-only reward g and a potential h. To avoid survival
 * bias, termination leads to an absorbing state, whose reward is learned too (Kostrikov et al.,
 * "Discriminator-Actor-Critic", 2019).
 */
import * as v from "valibot";
import type { Policy, Trajectory, Transition, Work } from "../../lib/contracts.ts";
import { distributionOf } from "../../lib/distributions.ts";
import { InputError } from "../../lib/errors.ts";
import { log } from "../../lib/maths.ts";
import { mean, range } from "../../lib/numbers.ts";
import { observe } from "../../lib/observe.ts";
import { Random } from "../../lib/random.ts";
import { check, finiteNumber, wholeNumber } from "../../lib/schema.ts";
import { type Tensor, tensor, zeros } from "../../lib/tensor.ts";
import { type AdamState, descend, startAdam } from "../adam.ts";
import { binaryCrossEntropy, constantLike } from "../losses.ts";
import { createNetwork, forward, type LayerPlan, type Network, parametersOf } from "../network.ts";
import { add, gather, multiply, scale } from "../operations.ts";
import { Tape } from "../tape.ts";
import type { Task } from "./experience.ts";
import { discriminatorLogit, shapedReward } from "./formulas.ts";
import { currentPolicy, ppoLoop, startPpo } from "./ppo.ts";
import type { PpoReport, PpoRun, PpoSettings } from "./ppo.ts";

/** AIRL's hyperparameters. presets.ts has two sets. */
export interface AirlSettings {
  /** The settings of the policy's PPO. Its `gamma` also discounts the potential. */
  readonly ppo: PpoSettings;
  /** The hidden layers of g, and of h. */
  readonly layers: readonly LayerPlan[];
  /** The discriminator's updates in a round, each on `batchSize` expert and as many policy steps. */
  readonly updates: number;
  readonly batchSize: number;
  readonly learningRate: number;
  readonly weightDecay: number;
  /** The policy's reward is this times f - ln pi. */
  readonly rewardScale: number;
}

/** The whole state of training, as plain data. It can be saved after any report, and resumed. */
export interface AirlRun<S> {
  readonly settings: AirlSettings;
  readonly ppo: PpoRun<S>;
  readonly g: Network;
  readonly h: Network;
  /** The absorbing state's reward (and logit, as ln pi is 0 there), divided by `ABSORBING_GAIN`. */
  readonly absorbing: Tensor;
  readonly adam: AdamState;
  /** Only for a box of actions: a few steps of each earlier rollout. */
  readonly earlier?: Transition<S, unknown>[];
}

/** One round's metrics. An accuracy near a half means that the policy fools the discriminator. */
export interface AirlReport extends PpoReport {
  readonly discriminatorLoss: number;
  readonly discriminatorAccuracy: number;
}

/**
 * Adam moves each parameter by about the learning rate. A network's output has thousands to move
 * it, and the absorbing reward only one. Without a gain it would lag, and g would favour ending.
 */
const ABSORBING_GAIN = 200;

/** The steps that are kept of each rollout, and the most in all. */
const KEPT = { each: 64, most: 50_000 };

const absorbingReward = <S>(run: AirlRun<S>): number => ABSORBING_GAIN * run.absorbing.data[0];

function discriminatorParameters(run: Pick<AirlRun<never>, "g" | "h" | "absorbing">): Tensor[] {
  return [...parametersOf(run.g, run.h), run.absorbing];
}

/** A run before its first round. */
export function startAirl<S, A = number>(
  task: Task<S, A>,
  settings: AirlSettings,
  seed: number,
): AirlRun<S> {
  const [count, amount] = [wholeNumber(1), finiteNumber(0)];
  const rates = { learningRate: amount, weightDecay: amount, rewardScale: amount };
  check(v.object({ updates: count, batchSize: count, ...rates }), settings);
  const random = new Random(seed).fork("airl");
  const plan: LayerPlan[] = [...settings.layers, { type: "linear", outputs: 1 }];
  const [g, h] = range(2).map(() => createNetwork(task.encoder.shape, plan, random).network);
  const parts = { g, h, absorbing: zeros([1]) };
  const adam = startAdam(discriminatorParameters(parts));
  const memory = task.environment.space?.bounds && { earlier: [] };
  return { settings, ppo: startPpo(task, settings.ppo, seed), ...parts, adam, ...memory };
}

/** Learns a reward and a policy from an expert's episodes, and reports after each round. */
export function* trainAirl<S, A = number>(
  task: Task<S, A>,
  run: AirlRun<S>,
  demonstrations: readonly Trajectory<S, A>[],
): Work<void, AirlReport> {
  const { updates, batchSize, rewardScale } = run.settings;
  const expert = examplesFrom(demonstrations.flat());
  if (expert.length === 0) throw new InputError("AIRL needs at least one demonstration");

  // PPO's loop does line 4, the rollout, and line 7, the policy's update.
  yield* ppoLoop(task, run.ppo, (rollout) => {
    // Line 5: train the discriminator to tell the expert's steps from the policy's.
    const random = new Random(run.ppo.seed).fork("discriminate").fork(run.ppo.round);
    const policy = currentPolicy(task, run.ppo);
    const learner = examplesFrom(withEarlier(run, rollout, random));
    const draw = (examples: Example<S, A>[]) => range(batchSize).map(() => random.pick(examples));
    const results = range(updates).map(() =>
      discriminate(task, run, policy, [...draw(expert), ...draw(learner)]),
    );
    const metrics = {
      discriminatorLoss: mean(results.map(({ loss }) => loss)),
      discriminatorAccuracy: mean(results.map(({ accuracy }) => accuracy)),
    };

    // Line 6: the policy's reward is ln D - ln(1 - D), which is the discriminator's logit.
    const f = shaped(task, run, new Tape(task.backend), rollout);
    // PPO scores a box's draws before they are clipped. That would pay for an ever wider Gaussian.
    const logPi = task.environment.space?.bounds
      ? logProbabilities(policy, rollout)
      : rollout.map((step) => step.logPi);
    const rewards = Array.from(discriminatorLogit(f, logPi).data, (logit) => rewardScale * logit);
    return { rewards, absorbing: rewardScale * absorbingReward(run), metrics };
  });
}

/**
 * A rollout, and as many steps of earlier ones (Appendix D). Among real-valued states, a policy that
 * has learned never returns to the bad ones, and the reward would forget that they are bad.
 */
function withEarlier<S, A>({ earlier }: AirlRun<S>, rollout: Trajectory<S, A>, random: Random) {
  if (!earlier) return rollout;
  for (let i = 0; i < KEPT.each; i++) {
    const { state, action, next, reward, status } = random.pick(rollout);
    const place = earlier.length < KEPT.most ? earlier.length : random.integer(KEPT.most);
    earlier[place] = { state, action, next, reward, status };
  }
  return [...rollout, ...rollout.map(() => random.pick(earlier) as Transition<S, A>)];
}

/** A transition or, if `absorbed`, the step in the absorbing state that follows it. */
interface Example<S, A> {
  readonly transition: Transition<S, A>;
  readonly absorbed: boolean;
}

/**
 * The expert's and the policy's steps both pass through here, so that they differ only in
 * behaviour.
 */
const examplesFrom = <S, A>(transitions: Trajectory<S, A>): Example<S, A>[] => [
  ...transitions.map((transition) => ({ transition, absorbed: false })),
  ...transitions
    .filter(({ status }) => status === "terminated")
    .map((transition) => ({ transition, absorbed: true })),
];

/** f(s, s') for each transition. */
function shaped<S, A>(
  { encoder }: Task<S, A>,
  run: AirlRun<S>,
  tape: Tape,
  batch: Trajectory<S, A>,
) {
  const [now, next] = [batch.map((step) => step.state), batch.map((step) => step.next)].map(
    (states) => tape.of(observe(encoder, states)),
  );
  const terms = { g: forward(run.g, now), h: forward(run.h, now), hNext: forward(run.h, next) };
  const statuses = batch.map(({ status }) => status);
  return shapedReward(terms, statuses, run.settings.ppo.gamma);
}

/** ln pi(a | s) for each transition. An expert's action may be so unlikely that it rounds to 0. */
const logProbabilities = <S, A>(policy: Policy<S, A>, batch: Trajectory<S, A>): number[] =>
  policy(batch.map(({ state }) => state)).map((output, i) =>
    Math.max(distributionOf<A>(output).logProbability(batch[i].action), log(Number.MIN_VALUE)),
  );

/** One step of logistic regression. The first half of `examples` are the expert's. */
function discriminate<S, A>(
  task: Task<S, A>,
  run: AirlRun<S>,
  policy: Policy<S, A>,
  examples: Example<S, A>[],
) {
  const { batchSize, learningRate, weightDecay } = run.settings;
  const batch = examples.map(({ transition }) => transition);
  const labels = examples.map((_, i) => Number(i < batchSize));
  const logPi = logProbabilities(policy, batch);
  const live = examples.map(({ absorbed }) => Number(!absorbed));
  const places = examples.map(({ absorbed }) => (absorbed ? 0 : -1));

  const parameters = discriminatorParameters(run);
  const adamW = { learningRate, weightDecay, decoupled: true };
  const optimiser = { ...adamW, parameters, state: run.adam, backend: task.backend };
  const { loss, aux: logits } = descend(optimiser, (tape) => {
    const ordinary = discriminatorLogit(shaped(task, run, tape, batch), logPi);
    const absorbing = gather(tape.of(run.absorbing), places, ordinary.shape);
    const masked = multiply(ordinary, constantLike(ordinary, live));
    const z = add(masked, scale(absorbing, ABSORBING_GAIN));
    return { loss: binaryCrossEntropy(z, labels), aux: z.data };
  });
  const accuracy = mean(labels.map((label, i) => Number(label === Number(logits[i] > 0))));
  return { loss, accuracy };
}

/** The learned reward: g without the shaping, shifted so that the absorbing state's reward is 0. */
export function rewardNetwork<S>(run: AirlRun<S>): Network {
  const { g } = run;
  return g.map((layer, i) =>
    i === g.length - 1 && "bias" in layer
      ? { ...layer, bias: tensor([layer.bias.data[0] - absorbingReward(run)]) }
      : layer,
  );
}
