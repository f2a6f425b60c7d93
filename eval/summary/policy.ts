/** Summarises a policy as rules: plays it, learns from its decisions, and then plays the rules. */
import { checkedWorld } from "../../env/custom/checks.ts";
import { part, type Policy, type Work, type World } from "../../lib/contracts.ts";
import { blame, InputError } from "../../lib/errors.ts";
import { check, wholeNumber } from "../../lib/schema.ts";
import { rulePolicy } from "../../rules/rule-set.ts";
import { decisionsOf, playSteps } from "../played.ts";
import { evaluate, type Evaluation, sumUp } from "../returns.ts";
import { type RuleOptions, type RuleSummary, summariseSplit } from "./rules.ts";
import { splitByGroup } from "./split.ts";

/** What is summarised. The policy is by default the world's. */
export interface SummarisedPolicy<S> {
  readonly world: World<S>;
  readonly policy?: Policy<S>;
}

/** How to summarise a policy. */
export interface PolicySummaryOptions extends RuleOptions {
  /** How many episodes to play. */
  readonly count?: number;
  /** Whether to count a step whose state and action have already occurred in its episode. */
  readonly repeats?: boolean;
}

/** A policy's rules, and how both play from the same initial states. */
export interface PolicySummary extends RuleSummary {
  readonly world: string;
  readonly play: { readonly policy: Evaluation; readonly rules: Evaluation };
}

/** The default `count`, and the largest. */
export const EPISODES = { usual: 1500, most: 100_000 };

/** The policy's decisions in `count` episodes, and how well it played them. */
export function* playedDecisions<S>(
  world: World<S>,
  policy: Policy<S>,
  { count, seed, repeats }: { count: number; seed: number; repeats?: boolean },
) {
  if (Object.keys(world.features.kinds).length === 0)
    throw new InputError(
      `${world.name} has no features for rules to ask about; an image needs a world module with \`features\``,
    );
  const { steps: all, outcomes } = yield* playSteps(world, policy, { count, seed });
  const steps = repeats ? all : all.filter((step) => !step.repeats);
  const placeOf = (row: number) => ({ episode: steps[row].episode, step: steps[row].step });
  const episodes = Int32Array.from(steps, ({ episode }) => episode);
  const split = splitByGroup({ ...decisionsOf(steps), placeOf }, episodes, "episode", seed);
  const skipped = `Of ${all.length} steps, ${all.length - steps.length} repeat an earlier state and action of their episode; --repeats counts them too.`;
  const notices = [...(steps.length < all.length ? [skipped] : []), ...split.notices];
  return { split: { ...split, notices }, played: sumUp(outcomes) };
}

/** What `whyrl rules` does for a policy. */
export function* summarisePolicy<S>(
  subject: SummarisedPolicy<S>,
  { count = EPISODES.usual, repeats, ...options }: PolicySummaryOptions = {},
): Work<PolicySummary> {
  blame("count", () => check(wholeNumber(1, EPISODES.most), count));
  const seed = blame("seed", () => check(wholeNumber(0), options.seed ?? 0));
  const world = checkedWorld(subject.world);
  const { policy = world.policy } = subject;
  if (!policy) throw new InputError(`no policy comes with ${world.name}; give one as "policy"`);
  const { stages = world.stages } = options;
  const vocabulary = { actions: world.environment.actions, kinds: world.features.kinds };

  const playing = playedDecisions(world, policy, { count, seed, repeats });
  const { split, played } = yield* part(0, 3, playing);
  const summary = yield* part(1, 3, summariseSplit(split, vocabulary, { ...options, stages }));
  const byRules = rulePolicy(summary.artifacts.rules, world);
  const rules = yield* part(2, 3, evaluate(world, byRules, { count, seed }));
  return { ...summary, world: world.name, play: { policy: played, rules } };
}
