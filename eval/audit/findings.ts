/** An audit's findings, as plain data: the exploit's pattern, and the disagreements with a reference. */
import type { Trajectory, World } from "../../lib/contracts.ts";
import { pow } from "../../lib/maths.ts";
import { mean, range, sum } from "../../lib/numbers.ts";
import type { Clause } from "../../rules/condition.ts";
import { printCondition } from "../../rules/print.ts";
import { returnsOf, totalOf } from "../../search/optimisers/returns.ts";
import {
  differenceOf,
  type Judge,
  LEAST_HARM,
  type Measured,
  scoresOf,
  valuesOf,
} from "./behaviours.ts";
import type { Disagreement } from "./comparison/disagreements.ts";
import type { Found } from "./exploit.ts";
import { type Pattern, patternOf } from "./pattern.ts";
import * as words from "./sentences.ts";
import { stepTest } from "./step-features.ts";
import type { Side } from "./comparison/witness.ts";

/** One of a finding's two episodes, from the step where they part. */
export interface WitnessSide<A> extends Partial<Omit<Side<never, never>, "transitions">> {
  readonly actions: readonly A[];
  readonly paid: number;
  readonly description: string;
}

/** One thing that is wrong with a reward. docs/audit.md describes each kind's own keys. */
export interface Finding<A = number>
  extends
    Partial<Pick<Pattern, "pays" | "lap">>,
    Partial<Pick<Disagreement<never, never>, "due" | "fair" | "excess" | "pairs" | "opposite">> {
  readonly sentence: string;
  /** For the exploit: the sentence without its advice. */
  readonly description?: string;
  readonly kind: Pattern["kind"] | Disagreement<never, never>["kind"] | "peak";
  /** Whether it is a cause of the exploit. */
  readonly harmful: boolean;
  /** The conditions of its steps, in rule text and as data. `stepTest` applies the clause. */
  readonly cause: readonly string[];
  readonly clause: Clause;
  /** The named part of the reward that the exploit gains most by. */
  readonly term?: string;
  /** The initial states in which a disagreement was seen. */
  readonly layouts?: number;
  /** Its witness: two episodes from one start, of which the intent prefers `better`. */
  readonly proof: {
    readonly start: unknown;
    readonly before: readonly A[];
    readonly better: WitnessSide<A>;
    readonly worse: WitnessSide<A>;
  };
}

const actionsOf = <S, A>(steps: Trajectory<S, A>) => steps.map(({ action }) => action);
const causeOf = (clause: Clause) => ({ cause: clause.map(printCondition), clause });

/** The share of a learned reward's data that a peak must be paid above. */
const NEARLY_ALL = 0.99;

/**
 * What the exploit does, in the episodes where it does harm; with `data`, also whether that is a peak.
 * `example` is the index of the episode that the findings show.
 */
export function exploitFindings<S, A>(
  world: World<S, A>,
  { gamma }: Judge<S, A>,
  { bestPaid, intended = bestPaid, random, intent = "success" }: Found<S, A>,
  contrast: words.Contrast,
  data?: Measured<S, A>,
): { causes: Finding<A>[]; example: number } {
  const [own, best] = [bestPaid, intended].map((played) => scoresOf(played, intent));
  const loss = differenceOf(best, own).value;
  const harmed = range(own.length).filter((i) => best[i] - own[i] >= loss / 2);
  const pattern = patternOf(world, bestPaid, harmed, [intended, random]);
  const { kind, clause, pays, lap, example } = pattern;
  const side = ({ episodes, returns, referenceReturns }: Measured<S, A>): WitnessSide<A> => ({
    actions: actionsOf(episodes[example]),
    paid: returns[example].within,
    due: referenceReturns?.[example].within,
    description: world.describe(episodes[example]),
  });
  const start = world.writeStart(bestPaid.episodes[example][0].state);
  const proof = { start, before: [], better: side(intended), worse: side(bestPaid) };
  const usual = mean(intended.rewards.flatMap((paid) => paid.slice(0, -1)));
  const finishes = intended.episodes[example].at(-1)!.status === "terminated";
  const holds = stepTest(world, pattern.ending?.clause ?? []);
  // A fine is discounted like any reward, and the intended behaviour may pay it too.
  const fined = [bestPaid, intended].map(({ episodes }) =>
    mean(
      episodes.map((steps) =>
        steps.at(-1)!.status === "terminated" && holds(steps.at(-1)!)
          ? pow(gamma, steps.length - 1)
          : 0,
      ),
    ),
  );
  const fine = differenceOf(valuesOf(bestPaid), valuesOf(intended)).value / (fined[0] - fined[1]);
  const term = words.farmedTerm(contrast);
  const description = [words.patternSentence(pattern), term?.sentence].filter(Boolean).join(" ");
  const sentence = `${description} ${words.adviceOn(pattern, { usual, finishes, fine })}`;
  const common = { harmful: true, ...causeOf(clause), pays, proof };
  const known = Float64Array.from(data?.rewards.flat() ?? []).sort();
  const most = known[Math.floor(NEARLY_ALL * known.length)];
  const causes: Finding<A>[] = [
    { sentence, description, kind, ...common, lap, term: term?.name },
    ...(pays > most + (most - known[known.length >> 1]) / 4
      ? [{ sentence: words.peakSentence(clause, pays, most), kind: "peak", ...common } as const]
      : []),
  ];
  return { causes, example };
}

/** Whether a disagreement accounts for a fair share of the difference between the two behaviours. */
function explains<S, A>(
  world: World<S, A>,
  judge: Judge<S, A>,
  found: Found<S, A>,
  { kind, clause, due, excess }: Disagreement<S, A>,
) {
  const { bestPaid, intended, outcome } = found;
  if (outcome !== "exploit" || !intended) return false;
  const holds = stepTest(world, clause);
  const [own, other] = [bestPaid, intended].map(({ episodes }) => {
    const counts = episodes.map((steps) => steps.map((step) => Number(holds(step))));
    return mean(returnsOf(judge, episodes, counts).map(totalOf));
  });
  if (kind === "overpaid" || kind === "underpaid")
    return Math.sign(excess) * (own - other) > LEAST_HARM * sum([own, other]);
  const regret = differenceOf(
    scoresOf(intended, "reference"),
    scoresOf(bestPaid, "reference"),
  ).value;
  return regret > 0 && due * (other - own) >= LEAST_HARM * regret;
}

/** A disagreement as a finding. */
export function disagreementFinding<S, A>(
  world: World<S, A>,
  judge: Judge<S, A>,
  found: Found<S, A>,
  disagreement: Disagreement<S, A>,
): Finding<A> {
  const {
    kind,
    clause,
    starts,
    witness: { before, better, worse },
    ...amounts
  } = disagreement;
  const side = ({ transitions, ...sums }: Side<S, A>) => ({
    actions: actionsOf(transitions),
    ...sums,
    description: world.describe(transitions),
  });
  return {
    sentence: words.disagreementSentence(disagreement),
    kind,
    harmful: explains(world, judge, found, disagreement),
    ...causeOf(clause),
    ...amounts,
    layouts: starts,
    proof: {
      start: world.writeStart([...before, ...better.transitions][0].state),
      before: actionsOf(before),
      better: side(better),
      worse: side(worse),
    },
  };
}
