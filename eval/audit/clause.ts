/** Describes some steps in rule text. */
import type { Transition } from "../../lib/contracts.ts";
import { argmax } from "../../lib/numbers.ts";
import type { Clause } from "../../rules/condition.ts";
import { Literals, SILENT } from "./literals.ts";
import type { Described } from "./step-features.ts";

const MOST_CONDITIONS = 3;
/** One more condition must tell this share more of the steps apart. */
const LEAST_GAIN = 0.04;

/**
 * A few conditions that hold in the wanted steps and seldom in the others, chosen greedily. `bias`
 * is added to the score of a feature's conditions, if they tell most of the steps apart.
 */
export function clauseFor<S, A>(
  world: Described<S, A>,
  [wanted, others]: readonly Transition<S, A>[][],
  bias: (feature: string) => number,
): Clause {
  const literals = new Literals(
    world,
    [...wanted, ...others].map((step) => [step]),
  );
  let sides = [wanted, others].map((steps) => steps.map((step) => literals.of([step])[0]));
  const clause: number[] = [];
  for (let best = 0; clause.length < MOST_CONDITIONS;) {
    // Youden's index: the share of wanted steps that are covered, less that of the others.
    const scores = literals.list.map(() => 0);
    sides.forEach((rows, side) => {
      const weight = side === 0 ? 1 / wanted.length : -1 / others.length;
      for (const row of rows)
        for (const literal of row) if (literal !== SILENT) scores[literal] += weight;
    });
    const chosen = argmax(
      literals.list.map(
        ({ question, condition }, i) =>
          scores[i] + (scores[i] > 0.6 ? bias(condition[0]) : 0) - 1e-6 * question,
      ),
    );
    if (!(scores[chosen] > best + LEAST_GAIN)) break;
    best = scores[chosen];
    clause.push(chosen);
    sides = sides.map((rows) => rows.filter((row) => row.includes(chosen)));
  }
  return clause.map((literal) => literals.list[literal].condition);
}
