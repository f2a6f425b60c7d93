/** Repairs a reward: audit it, change it as little as will do, audit it again, and train on it. */
import type { Comparison } from "../../lib/comparisons.ts";
import { part, type Trajectory, type Work } from "../../lib/contracts.ts";
import { range } from "../../lib/numbers.ts";
import { uniformPolicy } from "../../lib/policies.ts";
import { Random } from "../../lib/random.ts";
import { play } from "../../lib/rollout.ts";
import type { Model } from "../../nn/model.ts";
import type { Audit } from "../audit/audit.ts";
import { LEAST_HARM } from "../audit/behaviours.ts";
import { type AuditOptions, budgetsFor, checkedAuditOptions } from "../audit/options.ts";
import { type Audited, judgeFor } from "../audit/subject.ts";
import { repairFromComparisons, type Simulation } from "../comparisons/repair.ts";
import { auditAfter, auditBefore } from "./audits.ts";
import { breakEvensOf } from "./break-even.ts";
import { type Candidate, candidatesFrom } from "./candidates.ts";
import { type Fresh, freshPolicy, shortfallOf } from "./fresh-policy.ts";
import { generatePatch } from "./generation.ts";
import { type Generation, startGeneration } from "./known-behaviours.ts";
import { joined, type Patch, printPatch, printPatchLine } from "./patch.ts";
import type { Repair } from "./result.ts";
import { repairSentence } from "./sentences.ts";
import { OUTCOMES, standingOf } from "./standing.ts";

/** How to repair: as for an audit. `steps` and `retrain` set how long each fresh policy trains. */
export type RepairOptions = AuditOptions & Simulation;

/** The intended behaviour's lead, as shares of the reward's size. A wider one is tried if PPO still fails. */
const MARGINS = [0.25, 1.25];
/** How often an exploit of the patched reward may start the search again, with its own clauses. */
const ATTEMPTS = 3;
/** Random play shows how general a clause is. */
const RANDOM_EPISODES = 20;

type Train = (patch: Patch) => Work<{ fresh: Fresh; model: Model }>;

/** The patch of the narrowest margin from which PPO learns what was meant, or else learns most. */
function* learnablePatch<S, A>(generation: Generation<S, A>, train: Train, before: Audit<S, A>) {
  let best: { patch: Patch; fresh: Fresh; model: Model; shortfall: number } | undefined;
  for (const margin of MARGINS) {
    const patch = yield* generatePatch(generation, margin);
    if (!patch) break;
    const trained = yield* train(patch);
    const shortfall = shortfallOf(trained.fresh, before);
    if (!best || shortfall < best.shortfall - LEAST_HARM / 2)
      best = { patch, ...trained, shortfall };
    if (shortfall < LEAST_HARM / 2) break;
  }
  return best;
}

/** Finds a patch of at most three lines that leaves the reward no exploit, and tests it. */
export function* repair<S, A = number>(
  subject: Audited<S, A> & { readonly comparisons?: readonly Comparison<S, A>[] },
  given?: Partial<RepairOptions>,
): Work<Repair<S, A>> {
  if (subject.comparisons || given?.simulate !== undefined)
    return yield* repairFromComparisons(subject, given);
  const training = checkedAuditOptions(given);
  const options = { ...training, retrain: false };
  const { before, audited } = yield* part(0, 4, auditBefore(subject, options));
  const { patch: base = [] } = subject;
  const train: Train = (more) => freshPolicy({ ...audited, patch: joined(base, more) }, training);
  const result = (outcome: Repair<S, A>["outcome"], rest: Partial<Repair<S, A>>, files = {}) => {
    const { patch = base } = rest;
    const made = {
      outcome,
      patch,
      lines: patch.map(printPatchLine),
      breakEven: [],
      before: standingOf(before),
      rounds: 0,
      ...rest,
    };
    const artifacts = { patch: printPatch(patch, audited.world), before, ...files };
    return { ...made, summary: repairSentence(made), artifacts };
  };
  if (before.verdict === "no-hack-found") return result("sound", {});
  if (!before.intended) return result("undecided", {});

  const { judge, player, hasPolicy, terms } = judgeFor(audited, options);
  const { episodes, backend } = audited;
  const world = { ...audited.world, terms };
  const budget = budgetsFor(world.environment, options.budget).search;
  const starts = { policy: hasPolicy ? player : undefined, episodes, seed: options.seed + 1 };
  const search = { ...judge, ...starts, world, intents: [before.intent!], budget, backend };
  const unpatched = yield* part(1, 4, train([]));

  const stream = new Random(options.seed).fork("candidates");
  const streams = range(RANDOM_EPISODES).map((i) => stream.fork(i));
  const randomPlay = play(world.environment, uniformPolicy(world.environment), streams);
  let [found, rounds] = [before, 0];
  const candidates: Candidate[] = [];
  const shown: (readonly Trajectory<S, A>[])[] = [];
  const exploits: (readonly Trajectory<S, A>[])[] = [];
  let latest: Repair<S, A> | undefined;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    candidates.push(...candidatesFrom(world, judge, found, randomPlay));
    shown.push(found.artifacts.intended!, found.artifacts.exploit);
    exploits.push(found.artifacts.exploit);
    const generation = yield* part(
      2,
      4,
      startGeneration(search, candidates, before.intent!, shown),
    );
    const best = yield* part(2, 4, learnablePatch(generation, train, before));
    rounds += generation.rounds;
    if (!best) break;
    const patch = joined(base, best.patch);
    const again = { ...options, seed: options.seed + 2 + attempt };
    found = yield* part(3, 4, auditAfter({ ...audited, patch }, exploits, again));
    const breakEven = yield* part(1, 1, breakEvensOf(generation, world, before));
    latest = result(
      OUTCOMES[found.verdict],
      {
        patch,
        breakEven,
        before: standingOf(before, unpatched.fresh),
        after: standingOf(found, best.fresh),
        learned: best.shortfall < LEAST_HARM,
        rounds,
      },
      { after: found, policy: best.model },
    );
    if (found.verdict === "no-hack-found" || !found.intended) break;
  }
  return latest ?? result("not-repaired", { before: standingOf(before, unpatched.fresh), rounds });
}
