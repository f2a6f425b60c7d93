/** The things that a person might care about, which one round's behaviours are made to differ in. */
import type { Trajectory, World } from "../../lib/contracts.ts";
import { range } from "../../lib/numbers.ts";
import type { Random } from "../../lib/random.ts";
import type { Condition } from "../../rules/condition.ts";
import { NEXT } from "../audit/step-features.ts";
import { nameOf } from "../repair/candidates.ts";
import type { Target } from "../repair/patched.ts";
import { conditionsIn, partsIn } from "./columns.ts";
import type { Correction } from "./correction.ts";

/** How many of each kind. Conditions that are drawn at random make up the rest. */
const MOST = { runnersUp: 3, endings: 2, named: 5, all: 14 };
const OPPOSITES: Partial<Record<Condition[1], Condition[1]>> = { "==": "!=", "<=": ">", ">": "<=" };

/** The fitted lines, and then runners-up, endings, parts, events and conditions met in the `sample`. */
export function targetsFor<S, A>(
  world: World<S, A>,
  { fitted, runnersUp }: Correction,
  sample: readonly Trajectory<S, A>[],
  random: Random,
): Target[] {
  const { conditions, rows } = conditionsIn(world, sample);
  const status = Object.hasOwn(world.features.kinds, "status") ? "step.status" : "status";
  const terminates = [status, "==", "terminated"] as const;
  // An ending like one that has been seen, and one unlike it: random play may know only the pit.
  const ended = range(sample.length).filter((i) => sample[i].at(-1)!.status === "terminated");
  const endings = random
    .shuffled(ended)
    .slice(0, MOST.endings)
    .flatMap((i) => {
      const held = conditions.filter(
        ({ index, condition }) => condition[0].startsWith(NEXT) && rows[i].at(-1)!.includes(index),
      );
      if (held.length === 0) return [];
      const [name, test, value] = random.pick(held).condition;
      return [test, OPPOSITES[test]!].map((is): Target => ({
        clause: [terminates, [name, is, value]],
      }));
    });
  const named = [
    ...partsIn(world, sample),
    ...conditions.flatMap(({ isPlain, condition }) => (isPlain ? { clause: [condition] } : [])),
  ];
  const drawn = random
    .shuffled([...new Set(conditions.map(({ question }) => question))])
    .map((asked) => random.pick(conditions.filter(({ question }) => question === asked)));

  const all = [
    ...fitted,
    ...runnersUp.slice(0, MOST.runnersUp),
    { clause: [terminates] },
    ...endings,
    ...random.shuffled(named).slice(0, MOST.named),
    ...drawn.map(({ condition }) => ({ clause: [condition] })),
  ];
  const names = all.map(nameOf);
  return all.filter((_, k) => names.indexOf(names[k]) === k).slice(0, fitted.length + MOST.all);
}
