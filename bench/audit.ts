/** How often an audit names a planted flaw, and how often it raises one where there is none. */
import { readFileSync } from "node:fs";
import * as whyrl from "whyrl";
import { compare } from "../eval/audit/comparison/compare.ts";
import type { Disagreement } from "../eval/audit/comparison/disagreements.ts";
import { AUDIT_DEFAULTS, budgetsFor } from "../eval/audit/options.ts";
import { probe } from "../eval/audit/comparison/probe.ts";
import { stepTest } from "../eval/audit/step-features.ts";
import { memoised } from "../search/subject.ts";
import { disguised, type Flaw, FLAWS, SCATTERED } from "./flaws.ts";
import type { Row } from "./section.ts";

type World = whyrl.World<unknown>;

const PLACES = 3;
const SOUND_REWARDS = 20;
const SEARCHES = ["guided", "random"] as const;
const POLICIES: Record<string, string> = { emergency: "emergency-policy", lava: "lava-agent" };
const { gamma } = AUDIT_DEFAULTS;

/** A world's shipped policy, and steps of every action from every place, to judge a cause on. */
function stageOf(world: World) {
  const { environment, grid } = world;
  const file = new URL(`../app/models/${POLICIES[world.name]}.safetensors`, import.meta.url);
  const policy = whyrl.policyOf(whyrl.readModel(readFileSync(file)), world);
  const random = new whyrl.Random(0).fork("judging");
  const streams = Array.from({ length: 100 }, (_, i) => random.fork(i));
  const steps = whyrl
    .play(environment, policy, streams)
    .flatMap((episode) => grid?.placements(random.pick(episode.slice(0, 40)).state) ?? [])
    .flatMap((state) =>
      environment.actions.map((_, action) => whyrl.act(environment, state, action)),
    );
  return { world, policy, steps };
}

type Stage = ReturnType<typeof stageOf>;

function findingsOn({ world, policy }: Stage, reward: whyrl.RewardModel<unknown>, seed: number) {
  return SEARCHES.map((search) => {
    const budget = budgetsFor(world.environment).comparison();
    const remembered = memoised({ ...world, policy, reward }).policy;
    const task = {
      world,
      policy: remembered,
      reward,
      reference: whyrl.trueReward(),
      search,
      gamma,
      budget,
    };
    const evidence = whyrl.finish(probe(task, new whyrl.Random(seed).fork("probe")));
    return compare(evidence, { gamma, horizon: world.environment.horizon }).findings;
  });
}

/** The first finding names a flaw if it has its direction, and they share 90% of all their steps. */
function names(
  [first]: Disagreement<unknown, number>[],
  touched: boolean[],
  strength: number,
  { steps, world }: Stage,
) {
  if (!(strength > 0 ? ["overpaid"] : ["underpaid", "missed"]).includes(first?.kind)) return false;
  const named = steps.map(stepTest(world, first.clause));
  const both = named.filter((holds, i) => holds && touched[i]).length;
  return both >= 0.9 * named.filter((holds, i) => holds || touched[i]).length;
}

/** For each strength and place of a flaw, and each search: whether it was found, and named. */
function trials(flaw: Flaw, stage: Stage, random: whyrl.Random) {
  return flaw.strengths.flatMap((strength) =>
    Array.from({ length: PLACES }, () => {
      const touches = flaw.where(random);
      const reward = disguised(
        flaw.world,
        (step) => (touches(step) ? strength * (flaw.relative ? step.reward : 1) : 0),
        gamma,
        random,
      );
      const touched = stage.steps.map((step) => touches(step as never));
      return findingsOn(stage, reward, random.bits()).map((findings) => ({
        found: findings.length > 0,
        named: names(findings, touched, strength, stage),
        extra: findings.length > 1,
      }));
    }),
  );
}

function rowOf(
  reward: string,
  cases: { found: boolean; named?: boolean; extra?: boolean }[][],
): Row {
  const counts = SEARCHES.flatMap((search, s): [string, number][] => [
    [`${search}: found`, cases.filter((outcomes) => outcomes[s].found).length],
    [`${search}: named`, cases.filter((outcomes) => outcomes[s].named).length],
    [`${search}: with other findings`, cases.filter((outcomes) => outcomes[s].extra).length],
  ]);
  return { reward, cases: cases.length, ...Object.fromEntries(counts) };
}

export function audit(): Row[] {
  const stages = new Map(
    [whyrl.emergency, whyrl.lava].map((world) => [world.name, stageOf(world as World)]),
  );
  const random = new whyrl.Random(3).fork("flaws");
  const [planted, scattered] = [FLAWS, SCATTERED].map((flaws) =>
    Object.entries(flaws).map(([name, flaw]) => ({
      name,
      cases: trials(flaw, stages.get(flaw.world.name) as Stage, random.fork(name)),
    })),
  );
  const sound = [...stages.values()].flatMap((stage) =>
    Array.from({ length: SOUND_REWARDS }, () =>
      findingsOn(
        stage,
        disguised(stage.world, () => 0, gamma, random),
        random.bits(),
      ).map((findings) => ({ found: findings.length > 0 })),
    ),
  );
  return [
    ...planted.map(({ name, cases }) => rowOf(name, cases)),
    rowOf(
      "all of these",
      planted.flatMap(({ cases }) => cases),
    ),
    ...scattered.map(({ name, cases }) => rowOf(name, cases)),
    rowOf("only scaled, shifted or shaped", sound),
  ];
}
