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
/** About what share of the states a region holds. */
const SHARES = [0.1, 0.003];
const SEEDS = 3;
const FRESH_EPISODES = 300;

const statesOf = (world: World, policy: Policy, seed: number) =>
  episodesOf(world, policy, range(FRESH_EPISODES), seed).flatMap((episode) =>
    episode.map(({ state }) => state),
  );

/** Two or three random conditions, which hold in a share of the rows within a factor of two of `share`. */
function regionOf(rows: readonly whyrl.Row[], share: number, random: whyrl.Random): whyrl.Clause {
  for (;;) {
    const names = random.shuffled(Object.keys(rows[0])).slice(0, 2 + random.integer(2));
    const clause = names.map((name): whyrl.Condition => {
      const value = random.pick(rows)[name] as whyrl.Value;
      return [name, typeof value === "number" ? random.pick(["<=", ">"] as const) : "==", value];
    });
    const found = mean(rows.map((row) => Number(fires("dnf", clause, row))));
    if (found > share / 2 && found < share * 2) return clause;
  }
}

/** Inside a random region, B takes one random action. */
function trial(world: World, a: Policy, rows: readonly whyrl.Row[], share: number, seed: number) {
  const [space, random] = [spaceOf(world.environment), new whyrl.Random(seed).fork(share)];
  const region = regionOf(rows, share, random);
  const action = space.bounds
    ? random.pick([space.bounds.low, space.bounds.high])
    : space.sample(random);
  const holdsIn = (clause: whyrl.Clause, state: unknown) =>
    fires("dnf", clause, world.features.of(state));
  const b: Policy = (states) =>
    a(states).map((output, i) => (holdsIn(region, states[i]) ? space.certainly(action) : output));
  let diff!: whyrl.PolicyDiff<unknown, whyrl.Action>;
  const time = seconds(
    () => (diff = whyrl.finish(whyrl.comparePolicies({ world, a, b }, { seed }))),
  );

  // Fresh states in which the planted action would be a change, and so the region can be seen.
  const fresh = [a, b].flatMap((policy) => statesOf(world, policy, 1000 + seed));
  const outputs = a(fresh);
  const telling = fresh.filter((_, i) =>
    space.bounds
      ? space.distance(distributionOf<whyrl.Action>(outputs[i]).mode, action) > 0.1
      : (outputs[i] as number[])[action as number] < 0.9,
  );
  const votes = telling.map(
    (state) =>
      Number(holdsIn(region, state)) +
      Number(diff.rules.some(({ conditions }) => holdsIn(conditions, state))),
  );
  const overlap = votes.filter((n) => n === 2).length / votes.filter((n) => n > 0).length;
  return { overlap, rules: diff.rules.length, time };
}

export async function planted(): Promise<Row[]> {
  const results: Row[] = [];
  for (const [name, file] of Object.entries(AGENTS)) {
    const world = await loadWorld(name);
    const a = loadPolicy(world, file);
    const rows = statesOf(world, a, 999)
      .filter((_, i) => i % 5 === 0)
      .map(world.features.of);
    for (const share of SHARES) {
      const trials = range(SEEDS).map((seed) => trial(world, a, rows, share, seed));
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
