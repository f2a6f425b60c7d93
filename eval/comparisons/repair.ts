/** Repairs a reward from a person's comparisons: fit a patch, test it as far as can be, and ask again. */
import * as v from "valibot";
import { checkedWorld } from "../../env/custom/checks.ts";
import type { Comparison, Pair } from "../../lib/comparisons.ts";
import { part, type RewardModel, type Work } from "../../lib/contracts.ts";
import { InputError } from "../../lib/errors.ts";
import { Random } from "../../lib/random.ts";
import { play } from "../../lib/rollout.ts";
import { check, finiteNumber, wholeNumber } from "../../lib/schema.ts";
import { policyOf } from "../../nn/model.ts";
import type { Audit } from "../audit/audit.ts";
import { type AuditOptions, checkedAuditOptions } from "../audit/options.ts";
import { type Audited, judgeFor } from "../audit/subject.ts";
import { auditAfter, auditBefore } from "../repair/audits.ts";
import { freshPolicy } from "../repair/fresh-policy.ts";
import { joined, printPatch, printPatchLine } from "../repair/patch.ts";
import type { Repair } from "../repair/result.ts";
import { OUTCOMES, standingOf } from "../repair/standing.ts";
import { pooled } from "./answers.ts";
import { type Correction, fitCorrection, NO_CORRECTION } from "./correction.ts";
import { nextPairs, PAIRS_PER_PAGE } from "./pairs.ts";
import { askInRounds } from "./rounds.ts";
import { comparisonsSentence } from "./sentences.ts";
import { type Setting, settingFor, withoutInfoIn } from "./setting.ts";
import { simulatedPerson } from "./simulated.ts";

/** For benchmarks: the intent answers so many pairs in a person's place, a share `noise` of them wrongly. */
export interface Simulation {
  readonly simulate?: number;
  readonly noise?: number;
}

/** The largest `simulate` and `noise`. */
export const SIMULATION_LIMITS = { simulate: 2000, noise: 0.5 };
const PHASES = 4;

/** What the simulated person goes by: the audit's reference, or else 1 for a success. */
function intentAsReward<S, A>(
  audited: Audited<S, A>,
  options: AuditOptions,
  { intent }: Audit<S, A>,
): RewardModel<S, A> {
  const { reference, failure } = judgeFor(audited, options).judge;
  if (intent === null)
    throw new InputError("simulated answers need a reference reward or a test of success to go by");
  if (intent === "reference") return reference!;
  return {
    of: "transitions",
    score: (steps) => steps.map((step) => Number(step.status !== "running" && !failure!(step))),
  };
}

/** An audit's conclusion, with a fresh policy if there is `training`, and an episode of each in words. */
function* standingUnder<S, A>(audited: Audited<S, A>, found: Audit<S, A>, training?: AuditOptions) {
  const { world } = audited;
  const trained = training && (yield* freshPolicy(audited, training));
  const streams = [new Random(found.seed).fork("example")];
  const examples = {
    bestPaid: world.describe(found.artifacts.exploit[0]),
    fresh:
      trained &&
      world.describe(play(world.environment, policyOf(trained.model, world), streams)[0]),
  };
  return { standing: { ...standingOf(found, trained?.fresh), examples }, model: trained?.model };
}

/** A page of pairs. An audit's best-paid episodes are among them, unless an intent had a say in those. */
function pageFor<S, A>(
  setting: Setting<S, A>,
  { artifacts, intent, seed }: Audit<S, A>,
  correction: Correction,
  answers: readonly Comparison<S, A>[],
): Work<Pair<S, A>[]> {
  const bestPaid = intent === null ? artifacts.exploit : undefined;
  const random = new Random(seed).fork("page").fork(answers.length);
  return nextPairs(setting, { correction, answers, count: PAIRS_PER_PAGE, bestPaid }, random);
}

/** The first pairs for a person to answer, where an audit of this subject was `found` undecided. */
export function pairsToCompare<S, A = number>(
  subject: Audited<S, A>,
  found: Audit<S, A>,
): Work<Pair<S, A>[]> {
  const setting = settingFor({ ...subject, world: checkedWorld(subject.world) }, found);
  return pageFor(setting, found, NO_CORRECTION, []);
}

/** `repair`, where there are `comparisons` or they are to be simulated. */
export function* repairFromComparisons<S, A>(
  {
    comparisons: given = [],
    ...subject
  }: Audited<S, A> & { readonly comparisons?: readonly Comparison<S, A>[] },
  { simulate, noise, ...rest }: Partial<AuditOptions> & Simulation = {},
): Work<Repair<S, A>> {
  const simulation = check(
    v.object({
      simulate: v.optional(wholeNumber(0, SIMULATION_LIMITS.simulate), 0),
      noise: v.optional(finiteNumber(0, SIMULATION_LIMITS.noise), 0),
    }),
    { simulate, noise },
  );
  const training = checkedAuditOptions(rest);
  const options = { ...training, retrain: false };
  const { before, audited } = yield* part(0, PHASES, auditBefore(subject, options));
  const known = settingFor(audited, options);
  const setting = simulation.simulate > 0 ? withoutInfoIn(known, options.success) : known;

  const { comparisons: earlier, contradictions } = pooled(audited.world, given);
  const random = new Random(options.seed);
  let asked = { answers: earlier, rounds: 0 };
  if (simulation.simulate > 0) {
    const intent = intentAsReward(audited, options, before);
    const person = simulatedPerson(
      intent,
      simulation.noise,
      random.fork("person").fork(earlier.length),
    );
    const asking = { earlier, count: simulation.simulate, random };
    asked = yield* part(1, PHASES, askInRounds(setting, person, asking));
  }
  const { answers, rounds } = asked;
  const correction = fitCorrection(setting, answers);
  const patch = joined(subject.patch ?? [], correction.patch);

  const isChanged = correction.patch.length > 0;
  const patched = { ...audited, patch };
  const again = { ...options, seed: options.seed + 1 };
  const after = isChanged
    ? yield* part(2, PHASES, auditAfter(patched, [before.artifacts.exploit], again))
    : undefined;
  const pairs = yield* part(2, PHASES, pageFor(setting, after ?? before, correction, answers));
  const was = yield* part(3, PHASES, standingUnder(audited, before, after && training));
  const is = after && (yield* part(3, PHASES, standingUnder(patched, after, training)));

  const outcome = OUTCOMES[(after ?? before).verdict];
  const made = {
    outcome: outcome === "repaired" && !isChanged ? ("sound" as const) : outcome,
    patch,
    lines: patch.map(printPatchLine),
    breakEven: [],
    before: was.standing,
    after: is?.standing,
    rounds,
    answers: {
      count: answers.length,
      simulated: answers.filter(({ simulated }) => simulated).length,
      cannotTell: answers.filter(({ choice }) => choice === "cannot tell").length,
      contradictions: contradictions.length,
      agreement: correction.agreement?.(),
    },
  };
  const artifacts = {
    patch: printPatch(patch, audited.world),
    before,
    after,
    policy: is?.model,
    comparisons: answers,
    pairs,
  };
  return { ...made, summary: comparisonsSentence(made), artifacts };
}
