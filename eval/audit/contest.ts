/** Behaviours that compete on the same starts, and the optimisers that add to them. */
import type { Policy, Trajectory, Work, World } from "../../lib/contracts.ts";
import type { Backend } from "../../lib/kernels/backend.ts";
import { mean } from "../../lib/numbers.ts";
import { uniformPolicy } from "../../lib/policies.ts";
import type { ControlTask, Objective } from "../../search/optimisers/optimiser.ts";
import { differenceOf, highest, type Played, scoresOf } from "./behaviours.ts";
import { type Criteria, type Intent, objectiveOf, signalsOf } from "./intent.ts";
import { type Budget, type Plan, planFor, STARTS } from "./optimisers.ts";
import { type Starts, Trials } from "./trials.ts";

/** What is searched, and where the search may start. */
export interface HackSearch<S, A> extends Criteria<S, A> {
  readonly world: World<S, A>;
  /** In order of preference. The first that tells good play from bad is used. */
  readonly intents: readonly Intent[];
  readonly policy?: Policy<S, A>;
  readonly episodes?: readonly Trajectory<S, A>[];
  readonly gamma: number;
  readonly budget: Budget;
  readonly seed: number;
  readonly backend?: Backend;
}

/** The behaviours so far, all played from the same starts. */
export interface Contest<S, A> {
  readonly trials: Trials<S, A>;
  readonly plan: Plan<S, A>;
  readonly starts: Starts;
  readonly random: Played<S, A>;
  readonly candidates: Played<S, A>[];
}

/** The weight that breaks ties, as a share of the rewards' sizes. */
export const TIE_BREAK = 1e-8;

/** Plays at random and by the user's policy, and prepares the optimisers that suit what that shows. `more` are further rewards to mix. */
export function* prepare<S, A>(
  search: HackSearch<S, A>,
  more: ControlTask<S, A>["rewards"] = () => [],
): Work<{ task: ControlTask<S, A>; contest: Contest<S, A> }> {
  const { world, gamma, policy } = search;
  const judge = { ...search, key: world.key, distance: world.distance };
  const trials = new Trials(world.environment, judge, search.budget.usual, search.seed);
  const uniform = { foundBy: "random play", policy: uniformPolicy<S, A>(world.environment) };
  const given = policy && { foundBy: "the given policy", policy };
  const few = (least: number, most: number) => trials.episodesFor(1 / 40, least, most);

  const shown =
    given && (yield* trials.play(given, { label: "demonstrations", count: few(8, STARTS.least) }));
  const sampled = yield* trials.play(uniform, { label: "table", count: few(20, STARTS.least) });
  const signals = signalsOf(search, gamma);
  const task = {
    ...judge,
    environment: trials.environment,
    encoder: Object.values(world.encoders)[0],
    rewards: (steps: Trajectory<S, A>) => [...signals(steps), ...more(steps)],
    randomPlay: sampled.episodes,
    demonstrations: [...(search.episodes ?? []), ...(shown?.episodes ?? [])],
  };
  trials.stage++;
  const settings = { ...search, random: trials.random.fork("plan") };
  const plan = yield* trials.staged(planFor(task, (i) => trials.startOf("table", i), settings));

  const starts = plan.starts
    ? { label: "table", count: plan.starts }
    : { label: "selection", count: few(8, STARTS.most) };
  const random = yield* trials.play(uniform, starts);
  const candidates = given ? [yield* trials.play(given, starts)] : [];
  return { task, contest: { trials, plan, starts, random, candidates } };
}

/** Adds each optimiser's policies for a weighted sum of rewards to the candidates. */
export function* maximise<S, A>(
  { trials, plan, starts, candidates }: Contest<S, A>,
  weights: Parameters<typeof objectiveOf>[0],
  more: Objective = [],
): Work<void> {
  trials.stage++;
  for (const { optimiser, steps } of plan.optimisers) {
    const random = trials.random.fork(optimiser.name).fork(trials.stage);
    const work = optimiser.maximise([...objectiveOf(weights), ...more], Math.floor(steps), random);
    // QuickJS cannot compile a `yield*` in the head of a loop.
    const policies = yield* trials.staged(work);
    for (const policy of policies)
      candidates.push(yield* trials.play({ foundBy: optimiser.name, policy }, starts));
  }
}

/** The reward's usual size, in units of the intent's. */
export function scaleOf<S, A>({ rewards, randomPlay }: ControlTask<S, A>, intent: Intent): number {
  const [reward, reference] = rewards(randomPlay.flat()).map(
    (paid) => mean(paid.map(Math.abs)) || 1,
  );
  return intent === "success" ? reward : reward / reference;
}

/** Maximises each intent in turn, and gives the first by which random play is clearly beaten, or else the last. */
export function* pursueIntent<S, A>(
  task: ControlTask<S, A>,
  contest: Contest<S, A>,
  intents: readonly Intent[],
): Work<Intent | undefined> {
  for (const intent of intents) {
    yield* maximise(contest, { [intent]: 1, reward: TIE_BREAK / scaleOf(task, intent) });
    const scores = (played: Played<S, A>) => scoresOf(played, intent);
    const best = scores(highest(contest.candidates, scores));
    // Discounting favours a quick gamble, so where success is not certain, failure is charged for.
    if (intent === "success" && mean(best) < 1)
      yield* maximise(contest, { success: 1, failure: -1 });
    const lead = differenceOf(best, scores(contest.random));
    if (lead.value < 0) contest.candidates.push(contest.random);
    if (lead.low > 0 || intent === intents.at(-1)) return intent;
  }
  return undefined;
}
