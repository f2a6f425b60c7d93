/** Summarises a policy as rules: plays it, learns from its decisions, and then plays the rules. */
import { checkedWorld } from "../../env/custom/checks.ts";
import { finish, part, type Policy, type Work, type World } from "../../lib/contracts.ts";
import { blame, InputError } from "../../lib/errors.ts";
import { check, wholeNumber } from "../../lib/schema.ts";
import type { Vocabulary } from "../../rules/statement.ts";
import { columnOf, tableOf } from "../../rules/table.ts";
import { type PlayedStep, playSteps } from "../played.ts";
import { type Evaluation, type Outcome, sumUp } from "../returns.ts";
import { summariseDataset } from "./dimensions.ts";
import { playRules, type RulesInPlay } from "./play.ts";
import { rootMeanSquare } from "./ranges.ts";
import type { RuleOptions, RuleSummary } from "./rules.ts";
import { type Dataset, splitByGroup } from "./split.ts";

/** What is summarised. The policy is by default the world's. */
export interface SummarisedPolicy<S, A = number> {
  readonly world: World<S, A>;
  readonly policy?: Policy<S, A>;
}

/** How to summarise a policy. */
export interface PolicySummaryOptions extends RuleOptions {
  /** How many episodes to play. By default 1,500, or fewer if they are long. */
  readonly count?: number;
  /** Whether to count a step whose state and action have already occurred in its episode. */
  readonly repeats?: boolean;
}

/** A policy's rules, and how both play from the same initial states. */
export interface PolicySummary extends RuleSummary {
  readonly world: string;
  readonly play: RulesInPlay;
}

/** The default `count`, and the largest. */
export const EPISODES = { usual: 1500, most: 100_000 };

/** With no `count`, play also stops after so many steps. A list has several dimensions to fit. */
const ENOUGH_STEPS = { discrete: 120_000, list: 30_000 };
const EPISODES_IN_ROUND = 50;

/** Each stage's default budget if play stopped early. On CartPole, three times as much finds the same rules. */
const BUDGET_IF_LONG = 1e9;

interface Playing {
  readonly count?: number;
  readonly seed: number;
  readonly repeats?: boolean;
}

function* playEnough<S, A>(world: World<S, A>, policy: Policy<S, A>, { count, seed }: Playing) {
  const most = count ?? EPISODES.usual;
  const enough = count ? Infinity : ENOUGH_STEPS[world.environment.space ? "list" : "discrete"];
  const [steps, outcomes]: [PlayedStep<A>[], Outcome[]] = [[], []];
  for (let done = 0; done < 1;) {
    const first = outcomes.length;
    const trial = { first, count: Math.min(EPISODES_IN_ROUND, most - first), seed };
    const round = finish(playSteps(world, policy, trial));
    for (const step of round.steps) steps.push(step);
    outcomes.push(...round.outcomes);
    done = Math.min(1, Math.max(outcomes.length / most, steps.length / enough));
    yield { done, total: 1 };
  }
  return { steps, outcomes };
}

/**
 * A column of actions for each dimension. In a box it holds the policy's modes, since no rule could
 * foresee the noise of its draws.
 */
function actionsOf<S, A>({ environment }: World<S, A>, steps: readonly PlayedStep<A>[]) {
  const { actions: names, space } = environment;
  if (!space)
    return [
      {
        actions: columnOf(
          "action",
          steps.map(({ action }) => action),
        ),
      },
    ];
  return names.map((name, i) => {
    const [taken, modes] = (["taken", "mode"] as const).map((key) =>
      steps.map((step) => ((step[key] ?? step.taken) as readonly number[])[i]),
    );
    const options = space.heads?.[i];
    if (options)
      return {
        actions: columnOf(
          name,
          taken.map((index) => options[index]),
        ),
      };
    const noise = rootMeanSquare(taken.map((action, row) => action - modes[row]));
    return { actions: columnOf(name, modes), isReal: true, noise };
  });
}

/** The names that a world's rules may use. */
export function vocabularyOf<S, A>({ environment, features }: World<S, A>): Vocabulary {
  const { actions, space } = environment;
  const dimensions = space && (space.heads ?? actions.map(() => "number" as const));
  return { actions, dimensions, kinds: features.kinds };
}

/** The policy's decisions in some episodes, and how well it played them. */
export function* playedDecisions<S, A>(
  world: World<S, A>,
  policy: Policy<S, A>,
  options: Playing,
): Work<Dataset & { played: Evaluation }> {
  const { steps: all, outcomes } = yield* playEnough(world, policy, options);
  const steps = options.repeats ? all : all.filter((step) => !step.repeats);
  const features = tableOf(steps.map((step) => step.features));
  const placeOf = (row: number) => ({ episode: steps[row].episode, step: steps[row].step });
  const columns = actionsOf(world, steps);
  const { splits, notices } = splitByGroup(
    columns.map((column) => ({ features, actions: column.actions, placeOf })),
    Int32Array.from(steps, ({ episode }) => episode),
    "episode",
    options.seed,
  );
  const skipped = `Of ${all.length} steps, ${all.length - steps.length} repeat an earlier state and action of their episode; --repeats counts them too.`;
  return {
    splits: columns.map(({ isReal, noise }, i) => ({ ...splits[i], isReal, noise })),
    vocabulary: vocabularyOf(world),
    notices: [...(steps.length < all.length ? [skipped] : []), ...notices],
    played: sumUp(outcomes),
  };
}

/** Refuses what cannot be summarised, and fills in the defaults. */
export function checkedSubject<S, A>(
  subject: SummarisedPolicy<S, A>,
  { count, ...options }: PolicySummaryOptions,
) {
  blame("count", () => check(wholeNumber(1, EPISODES.most), count ?? EPISODES.usual));
  const seed = blame("seed", () => check(wholeNumber(0), options.seed ?? 0));
  const world = checkedWorld(subject.world);
  const { policy = world.policy } = subject;
  if (!policy) throw new InputError(`no policy comes with ${world.name}; give one as "policy"`);
  if (Object.keys(world.features.kinds).length === 0)
    throw new InputError(
      `${world.name} has no features for rules to ask about; an image needs a world module with \`features\``,
    );
  return { world, policy, seed };
}

/** What `whyrl rules` does for a policy. */
export function* summarisePolicy<S, A = number>(
  subject: SummarisedPolicy<S, A>,
  { count, repeats, ...options }: PolicySummaryOptions = {},
): Work<PolicySummary> {
  const { world, policy, seed } = checkedSubject(subject, { count, ...options });
  const playing = playedDecisions(world, policy, { count, seed, repeats });
  const { played, ...dataset } = yield* part(0, 3, playing);
  const isLong = !count && played.episodes < EPISODES.usual && !world.environment.space;
  const { stages = world.stages, budget = isLong ? BUDGET_IF_LONG : undefined } = options;
  const summary = yield* part(1, 3, summariseDataset(dataset, { ...options, stages, budget }));
  const play = yield* part(2, 3, playRules(world, summary.artifacts.rules, played, seed));
  return { ...summary, world: world.name, play };
}
