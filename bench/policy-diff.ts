/** Whether `comparePolicies` recovers differences that were planted in the shipped agents, at random. */
import * as whyrl from "whyrl";
import { loadPolicy, loadWorld } from "whyrl/node";
import { episodesOf } from "../eval/returns.ts";
import { spaceOf } from "../lib/actions.ts";
import { distributionOf } from "../lib/distributions.ts";
import { mean, range } from "../lib/numbers.ts";
import { fires } from "../rules/rule-set.ts";
import { median, type Row, seconds } from "./section.ts";

type World = whyrl.World<unknown, whyrl.Action>;
type Policy = whyrl.Policy<unknown, whyrl.Action>;

const AGENTS = {
  pendulum: undefined,
  emergency: undefined,
  lava: "app/models/lava-reckless.safetensors",
};
/** About what share of the states is changed. */
const SHARES = [0.1, 0.003];
const SEEDS = 3;
const FRESH_EPISODES = 300;

const statesOf = (world: World, policy: Policy, seed: number) =>
  episodesOf(world, policy, range(FRESH_EPISODES), seed).flatMap((episode) =>
    episode.map(({ state }) => state),
  );

/** States, each with its features and with whether some action would be a change to A there. */
function sampleOf(world: World, a: Policy, states: readonly unknown[]) {
  const { bounds, distance } = spaceOf(world.environment);
  return a(states).map((output, i) => ({
    row: world.features.of(states[i]),
    isChange: (action: whyrl.Action) =>
      bounds
        ? distance(distributionOf<whyrl.Action>(output).mode, action) > 0.1
        : (output as number[])[action as number] < 0.9,
  }));
}
type Sample = ReturnType<typeof sampleOf>;

/** Two or three random conditions and an action, which change `share` of the states, within a factor of two. */
function plant(world: World, sample: Sample, share: number, random: whyrl.Random) {
  for (;;) {
    const names = random
      .shuffled(Object.keys(world.features.kinds))
      .slice(0, 2 + random.integer(2));
    const region = names.map((name): whyrl.Condition => {
      const value = random.pick(sample).row[name];
      return [name, typeof value === "number" ? random.pick(["<=", ">"] as const) : "==", value];
    });
    const action = spaceOf(world.environment).sample(random);
    const found = mean(
      sample.map(({ row, isChange }) => Number(fires("dnf", region, row) && isChange(action))),
    );
    if (found > share / 2 && found < share * 2) return { region, action };
  }
}

function trial(
  world: World,
  a: Policy,
  { region, action }: ReturnType<typeof plant>,
  seed: number,
) {
  const planted = spaceOf(world.environment).certainly(action);
  const b: Policy = (states) =>
    a(states).map((output, i) =>
      fires("dnf", region, world.features.of(states[i])) ? planted : output,
    );
  let rules: readonly whyrl.DifferenceRule[] = [];
  const time = seconds(
    () => ({ rules } = whyrl.finish(whyrl.comparePolicies({ world, a, b }, { seed }))),
  );

  // The region can be seen only where the action is a change. These are fresh states of both policies.
  const fresh = sampleOf(
    world,
    a,
    [a, b].flatMap((policy) => statesOf(world, policy, 1000 + seed)),
  );
  const found = rules.filter(({ quantity }) => quantity !== "spread");
  const votes = fresh
    .filter(({ isChange }) => isChange(action))
    .map(
      ({ row }) =>
        Number(fires("dnf", region, row)) +
        Number(found.some(({ conditions }) => fires("dnf", conditions, row))),
    );
  const overlap = votes.filter((n) => n === 2).length / votes.filter((n) => n > 0).length;
  return { overlap, rules: rules.length, time };
}

export async function planted(): Promise<Row[]> {
  const results: Row[] = [];
  for (const [name, file] of Object.entries(AGENTS)) {
    const world = await loadWorld(name);
    const a = loadPolicy(world, file);
    const sample = sampleOf(
      world,
      a,
      statesOf(world, a, 999).filter((_, i) => i % 7 === 0),
    );
    for (const share of SHARES) {
      const trials = range(SEEDS).map((seed) =>
        trial(world, a, plant(world, sample, share, new whyrl.Random(seed).fork(share)), seed),
      );
      const overlaps = trials.map(({ overlap }) => overlap);
      results.push({
        world: name,
        "share of states": share,
        "median intersection over union": median(overlaps),
        "least intersection over union": Math.min(...overlaps),
        "most rules": Math.max(...trials.map(({ rules }) => rules)),
        "median seconds": median(trials.map(({ time }) => time)),
      });
    }
  }
  return results;
}
