/** Compares two policies: plays both, learns where they differ, and measures what each difference is worth. */
import { checkedWorld } from "../../env/custom/checks.ts";
import { spaceOf } from "../../lib/actions.ts";
import { part, type Policy, type Work, type World } from "../../lib/contracts.ts";
import { blame, InputError } from "../../lib/errors.ts";
import { greedy, guarded } from "../../lib/policies.ts";
import { Random } from "../../lib/random.ts";
import { check, wholeNumber } from "../../lib/schema.ts";
import { fires } from "../../rules/rule-set.ts";
import { checkedPolicy } from "../../search/subject.ts";
import { sumUp } from "../returns.ts";
import { effectOf, pairedMean } from "./effects.ts";
import { examplesOf, gainOf } from "./examples.ts";
import { leadOf } from "./lead.ts";
import { caveatsOn, noticesOn } from "./notices.ts";
import { modesDiffer, type Quantity, quantitiesOf } from "./quantities.ts";
import { changesOf, coverageOf, hasRoom, learnRegions, type Region, shows } from "./regions.ts";
import type { DifferenceRule, PolicyDiff } from "./result.ts";
import { conclude, describe } from "./sentences.ts";
import { playBoth, ROUNDING, type Setting, type Start, STARTS, thresholdOf } from "./visits.ts";
import type { Visit } from "./visits.ts";

/** What is compared. Differences are told as changes from `a` to `b`, which is by default the world's policy. */
export interface ComparedPolicies<S, A = number> {
  readonly world: World<S, A>;
  readonly a: Policy<S, A>;
  readonly b?: Policy<S, A>;
}

/** How to compare two policies. */
export interface PolicyDiffOptions {
  /** How many starts to play. By default 1,000; fewer if episodes are long, and more if differences are rare. */
  readonly count?: number;
  readonly seed?: number;
  /** Whether both policies take their likeliest action, instead of drawing one. */
  readonly greedy?: boolean;
}

function settingOf<S, A>(subject: ComparedPolicies<S, A>, options: PolicyDiffOptions) {
  const seed = blame("seed", () => check(wholeNumber(0), options.seed ?? 0));
  const world = checkedWorld(subject.world);
  const { a, b = world.policy } = subject;
  if (typeof a !== "function" || typeof b !== "function")
    throw new InputError('give two policies, as "a" and "b"');
  const played = (name: string, policy: Policy<S, A>): Policy<S, A> => {
    const checked = checkedPolicy({ policy, environment: world.environment });
    const blamed: Policy<S, A> = (states) => blame(name, () => checked(states));
    return options.greedy ? greedy(guarded(blamed, world.environment.actionMask)) : blamed;
  };
  return { world, policies: [played("A", a), played("B", b)] as const, seed };
}

const HOLD_OUT_EVERY = 3;

/** Holds out a third of the starts that show a difference, and of the others, so that a rare one is tested too. */
function holdOut(starts: readonly Start[], threshold: number): Set<Start> {
  const strata = [true, false].map((differs) =>
    starts.filter(({ gap }) => gap > threshold === differs),
  );
  return new Set(strata.flatMap((some) => some.filter((_, i) => (i + 1) % HOLD_OUT_EVERY === 0)));
}

/** A region in words, with its figures. */
function* ruleOf<S, A>(
  setting: Setting<S, A>,
  region: Region,
  { starts, held }: { starts: readonly Start[]; held: ReadonlySet<Start> },
  quantities: readonly Quantity[],
): Work<DifferenceRule> {
  const { change, clause } = region;
  const firing = starts.flatMap(({ visits }) =>
    visits.filter(({ features }) => fires("dnf", clause, features)),
  );
  const inside = firing.filter((visit) => hasRoom(change, visit));
  const hits = inside.filter((visit) => shows(change, visit));
  const [support, right] = [inside, hits].map(
    (visits) => visits.filter(({ episode }) => held.has(starts[episode])).length,
  );
  const [share, room] = [hits.length / inside.length, inside.length / firing.length];
  const lead = change.kind === "probability" ? leadOf(region, starts) : undefined;
  return {
    ...describe({ ...region, hits, share, room, lead }, quantities),
    conditions: clause,
    quantity: change.kind,
    name: change.name,
    support,
    agreement: right / support,
    lead,
    effect: yield* effectOf(setting, region, starts),
  };
}

/** Both policies' figures, and B's less A's. */
function returnsOf(starts: readonly Start[], seed: number) {
  const [a, b] = [0, 1].map((side) => sumUp(starts.map(({ outcomes }) => outcomes[side])));
  const wins = ({ outcomes: [x, y] }: Start) =>
    Number(y.failure === undefined) - Number(x.failure === undefined);
  const difference = {
    meanReturn: pairedMean(starts.map(gainOf), seed),
    successRate: Number.isNaN(a.successRate) ? undefined : pairedMean(starts.map(wins), seed),
  };
  return { a, b, difference };
}

function countStates(visits: readonly Visit[], quantities: readonly Quantity[], threshold: number) {
  const unequal = visits.filter(({ gap }) => gap > ROUNDING);
  const differing = unequal.filter(({ gap }) => gap > threshold).length;
  return {
    reached: visits.length,
    differing,
    slightlyDiffering: unequal.length - differing,
    inMode: unequal.filter(({ a, b }) => modesDiffer(quantities, a, b, threshold)).length,
  };
}

/** What `whyrl compare` does. */
export function* comparePolicies<S, A = number>(
  subject: ComparedPolicies<S, A>,
  options: PolicyDiffOptions = {},
): Work<PolicyDiff<S, A>> {
  const { count } = options;
  blame("count", () => check(wholeNumber(STARTS.least, STARTS.most), count ?? STARTS.usual));
  const setting = settingOf(subject, options);
  const { world, seed } = setting;

  const starts = yield* part(0, 3, playBoth(setting, count));
  const threshold = thresholdOf(starts);
  const held = holdOut(starts, threshold);
  const [train, test] = [false, true].map((isHeld) =>
    starts.flatMap((start) => (held.has(start) === isHeld ? start.visits : [])),
  );
  const quantities = quantitiesOf(spaceOf(world.environment));
  const changes = changesOf(quantities, threshold);
  const regions = yield* part(1, 3, learnRegions(train, changes, new Random(seed).fork("sample")));
  const rules: DifferenceRule[] = [];
  for (const [i, region] of regions.entries()) {
    const work = ruleOf(setting, region, { starts, held }, quantities);
    rules.push(yield* part(2, 3, part(i, regions.length, work)));
  }

  const states = countStates([...train, ...test], quantities, threshold);
  const figures = {
    world: world.name,
    seed,
    verdict: states.differing > 0 ? "different" : "no-difference-found",
    ...returnsOf(starts, seed),
    starts: {
      played: starts.length,
      heldOut: held.size,
      parted: starts.filter(({ partsAt }) => partsAt !== undefined).length,
    },
    states,
    threshold,
    rules,
    coverage: coverageOf(test, changes, regions),
  } as const;
  return {
    conclusion: conclude(figures, caveatsOn(figures, starts, quantities)),
    ...figures,
    notices: noticesOn(figures, world, starts),
    ...examplesOf(setting, states.differing > 0 ? starts : [], regions),
  };
}
