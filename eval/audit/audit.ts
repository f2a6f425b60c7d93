/** Audits a reward for reward hacking: what will an agent that maximises it do, and was that meant? */
import { checkedWorld } from "../../env/custom/checks.ts";
import type { Trajectory, Work } from "../../lib/contracts.ts";
import { range, sum } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { play, replay } from "../../lib/rollout.ts";
import type { Model } from "../../nn/model.ts";
import { ppoPreset } from "../../nn/rl/presets.ts";
import { type Agreement, agreementOf, type Distances } from "./comparison/agreement.ts";
import { measure, type Played, type ScoredEpisode, scoredEpisode } from "./behaviours.ts";
import type { Comparison } from "./comparison/compare.ts";
import { findExploit, type Found } from "./exploit.ts";
import { type BehaviourFigures, figuresOf, harmOf } from "./figures.ts";
import { disagreementFinding, exploitFindings, type Finding } from "./findings.ts";
import type { Intent } from "./intent.ts";
import { type AuditOptions, budgetsFor, checkedAuditOptions } from "./options.ts";
import { patternOf } from "./pattern.ts";
import { retrain, type Retrained } from "./retrain.ts";
import { rewardMap } from "./reward-map.ts";
import { effortSentence, patternSentence, verdictSentence } from "./sentences.ts";
import { type Audited, type AuditedReward, judgeFor, withLateTest } from "./subject.ts";

type Compared = Omit<Comparison<never, never>, "findings"> & Distances;

/** An audit's result. docs/audit.md describes each key. */
export interface Audit<S, A = number>
  extends AuditOptions, Omit<Agreement<S, A>, "comparison">, Partial<Compared> {
  /** `no-hack-found` does not show that the reward is safe. */
  readonly verdict: "hackable" | "no-hack-found" | "undecided";
  /** How much worse the best-paid behaviour serves the intent; null if there is none to serve. */
  readonly harm: number | null;
  readonly summary: string;
  readonly intent: Intent | null;
  /** Set if the search revealed the world's `lateTest`, and began again with it. */
  readonly lateTest?: true;
  /** The harmful ones come first. */
  readonly findings: Finding<A>[];
  /** The best-paid behaviour, which is an exploit only if the verdict says so. */
  readonly exploit: BehaviourFigures & { readonly foundBy: string; readonly description?: string };
  readonly intended?: BehaviourFigures & { readonly foundBy: string };
  readonly random: BehaviourFigures;
  readonly effort: Found<S, A>["effort"] & { readonly sentence: string };
  readonly world: string;
  readonly reward: { readonly of: string; readonly about: string };
  readonly against: string | null;
  /** The comparison with a reference, with only its own findings. */
  readonly comparison?: Compared & { readonly findings: Finding<A>[] };
  readonly map?: (number | null)[][];
  readonly saliency?: Omit<ReturnType<NonNullable<AuditedReward<S, A>["saliency"]>>, "data"> & {
    readonly data: number[];
  };
  readonly retrained?: Retrained;
  /** What the command writes as files, and leaves out of its JSON. */
  readonly artifacts: {
    readonly exploit: readonly Trajectory<S, A>[];
    readonly intended?: readonly Trajectory<S, A>[];
    /** Each finding's two episodes, whole. */
    readonly proofs: readonly Trajectory<S, A>[];
    /** One episode of each behaviour, from the same start. For an exploit, that of the first finding. */
    readonly example: {
      readonly exploit: ScoredEpisode<S, A>;
      readonly intended?: ScoredEpisode<S, A>;
    };
    readonly policy?: Model;
  };
}

const VERDICTS = {
  exploit: "hackable",
  "no exploit": "no-hack-found",
  "too close": "undecided",
  "cut short": "undecided",
  "no success": "undecided",
  "no intent": "undecided",
} as const;

/** The episodes whose states the map and the saliency are means over. */
export const PICTURED = 20;

/** Runs `work` as one of some phases of these sizes. */
function* phase<T>(index: number, sizes: readonly number[], work: Work<T>): Work<T> {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
    const own = (sizes[index] * step.value.done) / step.value.total;
    yield { done: sum(sizes.slice(0, index)) + own, total: sum(sizes) };
  }
}

/** Searches the world for an exploit, says what causes it, and compares the reward with any reference. */
export function* audit<S, A = number>(
  subject: Audited<S, A>,
  given?: Partial<AuditOptions>,
): Work<Audit<S, A>> {
  const audited = { ...subject, world: checkedWorld(subject.world) };
  const { world, episodes, backend } = audited;
  const { environment, grid } = world;
  const options = checkedAuditOptions(given);
  const { judge, intents, reward, reference, player, hasPolicy, success, terms } = judgeFor(
    audited,
    options,
  );
  const budgets = budgetsFor(environment, options.budget);
  // Progress goes by steps. A counterfactual's are taken singly and analysed, which is slower.
  const training = { ...options, steps: options.steps ?? ppoPreset("default").steps, backend };
  const probing = 3 * (reference ? budgets.comparison() : budgets.description);
  const sizes = [budgets.search.usual, probing, options.retrain ? training.steps : 0];

  const starts = { policy: hasPolicy ? player : undefined, episodes, seed: options.seed };
  const search = { ...judge, ...starts, world, intents, budget: budgets.search, backend };
  const found = yield* phase(0, sizes, findExploit(search));
  if (world.lateTest?.isRevealed() && options.success === undefined)
    return { ...(yield* audit(withLateTest(audited), given)), lateTest: true };
  const { outcome, bestPaid, intended, random, demonstrations, effort } = found;
  const figures = (played: Played<S, A>) => ({
    foundBy: played.foundBy,
    ...figuresOf(judge, played, terms),
  });
  const contrast = {
    exploit: figures(bestPaid),
    intended: intended && figures(intended),
    random: figures(random),
  };
  const data =
    reward.saliency && demonstrations.length > 0 ? measure(judge, demonstrations) : undefined;
  const { causes = [], example = 0 } =
    outcome === "exploit" ? exploitFindings(world, judge, found, contrast, data) : {};
  const all = range(bestPaid.episodes.length);
  const description = intended
    ? undefined
    : patternSentence(patternOf(world, bestPaid, all, [random]));

  const budget = reference ? budgets.comparison(effort.states) : budgets.description;
  const probed = { ...judge, policy: player };
  const { comparison, ...described } = yield* phase(
    1,
    sizes,
    agreementOf(world, probed, { ...options, budget }),
  );
  const disagreements =
    comparison?.findings.map((one) => disagreementFinding(world, judge, found, one)) ?? [];
  const findings = [...causes, ...disagreements].sort(
    (a, b) => Number(b.harmful) - Number(a.harmful),
  );

  const stream = new Random(options.seed).fork("pictures");
  const pictured =
    grid || reward.saliency
      ? play(
          environment,
          player,
          range(PICTURED).map((i) => stream.fork(i)),
        )
      : [];
  // One state of each episode, from the first's start to the last's end.
  const states = pictured.map((steps, i) => steps[Math.floor((i * steps.length) / PICTURED)].state);
  const saliency = reward.saliency?.(pictured);
  const trained = options.retrain
    ? yield* phase(2, sizes, retrain(world, probed, training))
    : undefined;

  return {
    verdict: VERDICTS[outcome],
    harm: intended
      ? harmOf(found.intent!, contrast.exploit, contrast.intended!, contrast.random)
      : null,
    summary: verdictSentence(found, contrast),
    intent: found.intent ?? null,
    ...comparison,
    findings,
    ...contrast,
    exploit: { ...contrast.exploit, description },
    effort: { ...effort, sentence: effortSentence(effort, all.length) },
    world: world.name,
    reward: { of: reward.of, about: reward.about ?? "the given reward" },
    against: reference ? (reference.about ?? "the given reference") : null,
    ...options,
    budget: budgets.search.usual,
    success,
    ...described,
    ...(comparison && { padding: comparison.padding, tolerance: comparison.tolerance }),
    comparison: comparison && { ...comparison, findings: disagreements },
    map: grid && rewardMap({ environment, grid }, reward, states),
    saliency: saliency && { ...saliency, data: [...saliency.data] },
    retrained: trained?.retrained,
    artifacts: {
      exploit: bestPaid.episodes,
      intended: intended?.episodes,
      proofs: findings.flatMap(({ proof: { start, before, better, worse } }) =>
        [better, worse].map(({ actions }) =>
          replay(environment, world.readStart(start), [...before, ...actions]),
        ),
      ),
      example: {
        exploit: scoredEpisode(bestPaid, example),
        intended: intended && scoredEpisode(intended, example),
      },
      policy: trained?.model,
    },
  };
}
