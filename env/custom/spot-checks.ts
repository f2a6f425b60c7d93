/** Checks a world during the real work, which reaches states that the first checks did not. */
import type { Encoder, Environment, Key, Policy, RewardModel } from "../../lib/contracts.ts";
import type { Transition, World } from "../../lib/contracts.ts";
import { FailedCheck } from "../../lib/errors.ts";
import { wrapPolicy } from "../../lib/policies.ts";
import { Random } from "../../lib/random.ts";
import { sizeOf } from "../../lib/tensor.ts";
import { copyOf, snapshotOf } from "./plain-data.ts";
import { replayCostOf } from "./simulator.ts";

/** The budgets for checking a function: an initial amount, and an increment for each call. */
const CHARACTERS = { first: 1_000_000, each: 4 };
const REPEATS = { first: 2000, each: 1 / 32 };
/** Answers are forgotten once they fill so many characters. */
const MOST_REMEMBERED = 4_000_000;

/** Costs are counted, not timed, so that a run fails alike on every machine. */
class CheckBudget {
  // With fixed gaps, the checks could fall in step with a loop, and meet only one of its actions.
  private readonly jitter = new Random(0);
  private readonly each: number;
  /** A field is changed in place, where a closure's fraction would be allocated at every call. */
  private credit = 0;

  constructor({ first, each }: typeof REPEATS) {
    [this.credit, this.each] = [first, each];
  }

  /** Adds one call's credit, and says whether a check can be paid for. */
  earn(): boolean {
    return (this.credit += this.each) > 0;
  }

  spend(cost: number): void {
    this.credit -= cost * this.jitter.uniform(0, 2);
  }
}

interface Watch<Args extends unknown[]> {
  /** The arguments' cache key. The results must then be numbers. */
  readonly keyOf?: (...values: Args) => string;
  /** The cost of repeating a call, in calls. */
  readonly costOf?: (...values: Args) => number;
  readonly advice?: string;
}

/** A number, a list of them, or a distribution's mode, as text. */
const numbersIn = (result: unknown) =>
  String((Object(result) as { mode?: number[] }).mode ?? result);

const KEEP_IN_STATE = "draw all randomness from reset's `random`, and keep it in the state";

/**
 * The same function, which fails if it is found to be impure: if it changes its arguments, or gives
 * another answer than it gave before. A call that is new to it is made twice.
 */
function watched<Args extends unknown[], Result>(
  name: string,
  work: (...values: Args) => Result,
  { keyOf, costOf, advice = KEEP_IN_STATE }: Watch<Args> = {},
): (...values: Args) => Result {
  const [characters, repeats] = [new CheckBudget(CHARACTERS), new CheckBudget(REPEATS)];
  const earlier = new Map<string, { question: string; answer: string }>();
  const textOf = keyOf ? numbersIn : snapshotOf;
  const impure = () => new FailedCheck(`${name} gave two answers for the same state; ${advice}`);
  let remembered = 0;

  function checked(values: Args, mayRepeat: boolean): Result {
    const question = snapshotOf(values);
    const result = work(...values);
    const answer = textOf(result);
    if (snapshotOf(values) !== question)
      throw new FailedCheck(`${name} changed a state that it was given; states must never change`);
    const size = 2 * question.length + answer.length;
    characters.spend(size);

    const key = keyOf?.(...values) ?? question;
    const known = earlier.get(key);
    if (known?.answer === answer) return result;
    if (known?.question === question) throw impure();
    if (known ?? mayRepeat) {
      repeats.spend(costOf?.(...values) ?? 1);
      if (textOf(work(...values)) !== answer) throw impure();
    }
    if (known)
      throw new FailedCheck(
        `${name} tells apart two states with one key; key must name all that it reads`,
      );
    if ((remembered += size) > MOST_REMEMBERED) {
      earlier.clear();
      remembered = 0;
    }
    earlier.set(key, { question, answer });
    return result;
  }

  // Most calls go unchecked, so their path is kept small enough to be inlined.
  return (...values) => {
    const mayRepeat = repeats.earn();
    return characters.earn() ? checked(values, mayRepeat) : work(...values);
  };
}

function watchedEnvironment<S, A>(
  environment: Environment<S, A>,
  prefix: string,
): Environment<S, A> {
  const { actionMask } = environment;
  const repeats = new CheckBudget({ ...REPEATS, first: 100 });
  return {
    ...environment,
    step: watched(`${prefix}step`, environment.step, { costOf: (state) => replayCostOf(state) }),
    ...(actionMask && { actionMask: watched(`${prefix}actionMask`, actionMask) }),
    reset(random) {
      if (!repeats.earn()) return environment.reset(random);
      repeats.spend(1);
      const twin = Object.assign(new Random(0), copyOf(random));
      const state = environment.reset(random);
      if (snapshotOf(state) === snapshotOf(environment.reset(twin))) return state;
      throw new FailedCheck(`${prefix}reset gave two states for the same seed; ${KEEP_IN_STATE}`);
    },
  };
}

/**
 * The same world, which throws a `FailedCheck` once one of its functions is found to be impure. No
 * result changes. The first calls are all checked, and later ones at random. `prefix` begins a fault.
 */
export function withSpotChecks<S, A>(world: World<S, A>, prefix = ""): World<S, A> {
  const { trainingEnvironment, features, failure, rewardFor, terms, policy, reward, key } = world;
  const memoKey = world.memoKey ? snapshotOf : key;

  // Drops the index and the list that `map` passes, so that only the item is compared.
  const unary = <Item, Result>(
    name: string,
    work: (item: Item) => Result,
    watch?: Watch<[Item]>,
  ) => {
    const one = watched(prefix + name, work, watch);
    return (item: Item) => one(item);
  };
  const watchedEncoder = (encoder: Encoder<S>): Encoder<S> => {
    const row = new Float32Array(sizeOf(encoder.shape));
    const see = (state: S) => (encoder.write(state, row.fill(0), 0), row);
    const seen = unary("observe", see, { keyOf: key });
    return { ...encoder, write: (state, out, at) => out.set(seen(state), at) };
  };
  const watchedPolicy = (choose: Policy<S, A>): Policy<S, A> => {
    const one = unary("policy", (state: S) => choose([state])[0], {
      keyOf: memoKey,
      advice: "to act at random, give each action's probability",
    });
    return (states) => states.map(one);
  };
  const watchedScore = <Item>(score: (batch: Item[]) => ArrayLike<number>, keyOf: Key<Item>) => {
    const one = unary("reward", (item: Item) => score([item])[0], { keyOf });
    return (batch: readonly Item[]) => batch.map(one);
  };
  const keyOfStep = (step: Transition<S, A>) =>
    snapshotOf([memoKey(step.state), step.action, memoKey(step.next), step.reward, step.status]);
  const watchedReward = ({ of, score }: RewardModel<S, A>): RewardModel<S, A> =>
    of === "states"
      ? { of, score: watchedScore<S>(score, memoKey) }
      : { of, score: watchedScore(score, keyOfStep) };

  return {
    ...world,
    environment: watchedEnvironment(world.environment, prefix),
    trainingEnvironment: trainingEnvironment && watchedEnvironment(trainingEnvironment, prefix),
    key: unary("key or observe", key),
    distance: watched(`${prefix}distance`, world.distance),
    encoders: Object.fromEntries(
      Object.entries(world.encoders).map(([name, encoder]) => [name, watchedEncoder(encoder)]),
    ),
    features: { ...features, of: unary("features", features.of) },
    failure: failure && unary("failure", failure),
    rewardFor: rewardFor && watched(`${prefix}rewardFor`, rewardFor),
    terms: terms && watched(`${prefix}terms`, terms),
    policy: policy && wrapPolicy(policy, watchedPolicy),
    reward: reward && { ...reward, ...watchedReward(reward) },
  };
}
