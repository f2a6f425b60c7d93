/**
 * What a reward responds to. Short counterfactuals are described by how their features differ from
 * their originals' (first paper, B.4), and Boolean rules are learned on that (second paper).
 */
import type { Work, World } from "../../../lib/contracts.ts";
import { argmax, dot, mean, sum } from "../../../lib/numbers.ts";
import { assess } from "../../../rules/assess.ts";
import type { Clause } from "../../../rules/condition.ts";
import { fitFormula } from "../../../rules/learner/fit.ts";
import { columnOf, type Table } from "../../../rules/table.ts";
import { featuresOf } from "../../trajectory-features.ts";
import { LeastSquares } from "./least-squares.ts";
import type { Episode, Pair } from "./pairs.ts";

/** The reward rises where these conditions hold, and so falls where their mirror image does. */
export interface RiseRule {
  /** Each compares a feature with the other side's: it is "higher", "lower" or "equal". */
  readonly conditions: Clause;
  /** On held-out starts: how often the rule fires, and the share of those where it is right. */
  readonly support: number;
  readonly agreement: number;
}

/** What the features tell of a reward. */
export interface Effects {
  readonly rules: RiseRule[];
  /** The comparisons on held-out starts. Each pair makes two, one from either side. */
  readonly heldOut: number;
  /** The share of those in which the reward rises, which is what a rule's agreement must beat. */
  readonly baseline: number;
  /** Features that differed often enough, and to which the reward showed no steady response. */
  readonly ignored: string[];
  /** The share of the held-out differences' squares that a linear model of all features leaves. */
  readonly unexplained: number;
}

/** How the first side of a pair differs from the second. */
interface Contrast {
  readonly features: readonly number[];
  readonly reward: number;
}

/** As long as explanations are by default. */
const MOST_STEPS = 4;
const MOST_PAIRS = 4000;
/** A rule and each of its conditions must put right this share of the rows, and at least this many. */
const PRICE = { share: 0.003, rows: 5 };
const RULE_LIMITS = { maxConditions: 3, maxRules: 5, budget: 2e8 };
/** A feature matters if it accounts for this share of the reward, in the pairs where it differs. */
const LEAST_EFFECT = 0.01;
/** A feature is not called ignored if it seldom differs, follows from others, or predicts by itself. */
const LEAST = { pairs: 30, novelty: 0.2, alone: 0.1 };
const ROUNDING = 1e-9;

/** a - b, or 0 if they differ by rounding alone. */
const gap = (a: number, b: number): number =>
  Math.abs(a - b) > ROUNDING * Math.max(Math.abs(a), Math.abs(b)) ? a - b : 0;

/** The features and the mean reward of some steps. After an ending, steps pay 0, as in `explain`. */
function summaryOf<S, A>(world: World<S, A>, episode: Episode<S, A>, from: number, steps: number) {
  const part = episode.slice(from, from + steps);
  const transitions = part.map(({ transition }) => transition);
  const last = transitions[transitions.length - 1];
  const ends = Number(last.status === "terminated");
  const fails = ends && Number(world.failure?.(last) !== undefined);
  return {
    features: {
      ...featuresOf(world, transitions),
      ...(world.failure
        ? { ends_in_success: ends - fails, ends_in_failure: fails }
        : { ends_early: ends }),
    },
    reward: sum(part.map(({ reward }) => reward)) / steps,
  };
}

/** Each contrast from both sides, with only the direction of each difference. */
function decisionsOf(contrasts: readonly Contrast[], names: readonly string[]) {
  const both = <T>(cell: (contrast: Contrast, sign: number) => T) =>
    contrasts.flatMap((contrast) => [cell(contrast, 1), cell(contrast, -1)]);
  const direction = (value: number) => (value > 0 ? "higher" : value < 0 ? "lower" : "equal");
  const columns = names.map((name, j) =>
    columnOf(
      name,
      both(({ features }, sign) => direction(sign * features[j])),
    ),
  );
  const features: Table = { rows: 2 * contrasts.length, columns };
  const rises = both(({ reward }, sign) => Number(sign * reward > 0));
  return { features, actions: columnOf("rises", rises), rises };
}

/** Forward selection finds the features that matter. Of the rest, those that it can judge are ignored. */
function ignoredOf(target: number[], columns: number[][], names: readonly string[]): string[] {
  const fit = new LeastSquares(target);
  const stakes = columns.map((column) => target.filter((_, i) => column[i] !== 0));
  const effectOf = (j: number) => fit.trial(columns[j]).gain / dot(stakes[j], stakes[j]) || 0;
  const matters = (j: number) => stakes[j].length >= LEAST.pairs && effectOf(j) >= LEAST_EFFECT;
  const alone = columns.map((_, j) => effectOf(j));
  for (;;) {
    const gains = columns.map((column, j) => (matters(j) ? fit.trial(column).gain : 0));
    const best = argmax(gains);
    if (!(gains[best] > 0)) break;
    fit.add(columns[best]);
  }
  return names.filter(
    (_, j) =>
      stakes[j].length >= LEAST.pairs &&
      fit.trial(columns[j]).novelty >= LEAST.novelty &&
      alone[j] < LEAST.alone,
  );
}

/** Learns from four starts in five, and tests on the fifth. */
export function* effectsOf<S, A>(world: World<S, A>, pairs: readonly Pair<S, A>[]): Work<Effects> {
  const [train, test]: Contrast[][] = [[], []];
  let names: string[] = [];
  pairs.slice(0, MOST_PAIRS).forEach(({ start, sides, from }, i) => {
    const longest = Math.max(sides[0].length, sides[1].length) - from;
    const steps = Math.min(1 + (i % MOST_STEPS), longest);
    const [a, b] = sides.map((episode) => summaryOf(world, episode, from, steps));
    const [own, others] = [a, b].map(({ features }) => Object.values(features));
    const features = own.map((value, j) => gap(value, others[j]));
    (start % 5 === 4 ? test : train).push({ features, reward: gap(a.reward, b.reward) });
    names = Object.keys(a.features);
  });

  const [learned, tested] = [train, test].map((contrasts) => decisionsOf(contrasts, names));
  const labels = Uint8Array.from(learned.rises);
  const lambda = Math.max(PRICE.share, PRICE.rows / labels.length);
  const options = { ...RULE_LIMITS, lambda0: lambda, lambda1: lambda };
  const { form, clauses } = yield* fitFormula(learned.features, labels, options);
  const stage = { form, clauses, positive: [1], negative: [0] };
  const [{ rules }] = assess({ actions: [0, 1], stages: [stage] }, tested).stages;

  const target = train.map(({ reward }) => reward);
  const columns = names.map((_, j) => train.map(({ features }) => features[j]));
  const weights = new LeastSquares(target, columns).weights();
  const errors = test.map(({ features, reward }) => reward - dot(features, weights));
  const rewards = test.map(({ reward }) => reward);
  return {
    rules: rules
      .map(({ support, agreement }, i) => ({ conditions: clauses[i], support, agreement }))
      .sort((a, b) => b.support - a.support),
    heldOut: tested.rises.length,
    baseline: mean(tested.rises),
    ignored: ignoredOf(target, columns, names).filter(
      (name) => !clauses.flat().some(([asked]) => asked === name),
    ),
    unexplained: Math.min(dot(errors, errors) / (dot(rewards, rewards) || 1), 1),
  };
}
