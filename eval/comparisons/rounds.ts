/** Asks in rounds: each round's pairs are chosen in the light of the answers so far. */
import type { Comparison } from "../../lib/comparisons.ts";
import { part, type Work } from "../../lib/contracts.ts";
import type { Random } from "../../lib/random.ts";
import { fitCorrection } from "./correction.ts";
import { nextPairs, PAIRS_PER_PAGE } from "./pairs.ts";
import type { Setting } from "./setting.ts";
import type { Person } from "./simulated.ts";

/** Each round costs a search, so beyond so many, rounds grow longer than a page. */
const MOST_ROUNDS = 6;

/** The `earlier` answers, and up to `count` more. */
export function* askInRounds<S, A>(
  setting: Setting<S, A>,
  person: Person<S, A>,
  {
    earlier = [],
    count,
    random,
  }: { earlier?: readonly Comparison<S, A>[]; count: number; random: Random },
): Work<{ answers: Comparison<S, A>[]; rounds: number }> {
  const answers = [...earlier];
  const rounds = Math.min(Math.ceil(count / PAIRS_PER_PAGE), MOST_ROUNDS);
  for (let round = 0; round < rounds; round++) {
    const left = earlier.length + count - answers.length;
    const correction = fitCorrection(setting, answers);
    const asking = { correction, answers, count: Math.ceil(left / (rounds - round)) };
    const work = nextPairs(setting, asking, random.fork(answers.length).fork(round));
    const pairs = yield* part(round, rounds, work);
    answers.push(...person(pairs));
  }
  return { answers, rounds };
}
