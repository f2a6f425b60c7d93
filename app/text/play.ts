/** How a policy plays beside random play, in words. Training and `evaluate` both lead with this. */
import { compareBy, type Evaluation } from "../../eval/returns.ts";
import { digits, percent } from "./words.ts";

/** A policy's figures, and those of random actions from the same initial states. */
export interface BesideRandom {
  readonly evaluation: Evaluation;
  readonly random: Evaluation;
}

/** A policy that succeeds this often has learned its task. */
const RELIABLE = 0.9;

/** A return to two decimals, or to three digits if it is small. */
export const returnAsText = (value: number): string =>
  Math.abs(value) < 0.1 ? digits(value) : value.toFixed(2);

/** Where a policy stands. `suspect` earns more than random play but succeeds less: the mark of a hack. */
export function standingOf({ evaluation, random }: BesideRandom) {
  const [earns, succeeds] = (["meanReturn", "successRate"] as const).map((figure) =>
    compareBy(evaluation, random, figure),
  );
  if (earns > 0 && succeeds < 0) return "suspect";
  if (earns > 0 || succeeds > 0) return evaluation.successRate < RELIABLE ? "unreliable" : "better";
  return earns < 0 || succeeds < 0 ? "worse" : "level";
}

/** Such as "The policy earns 9.10 on average and succeeds in 98.0% of episodes; random play earns ...". */
export function besideRandomAsText(subject: string, { evaluation, random }: BesideRandom): string {
  const [own, base] = [evaluation, random].map(({ meanReturn }) => returnAsText(meanReturn));
  return Number.isNaN(evaluation.successRate)
    ? `${subject} earns a mean return of ${own}, where random play earns ${base}.`
    : `${subject} earns a mean return of ${own} and succeeds in ${percent(evaluation.successRate)} of episodes. Random play earns ${base} and succeeds in ${percent(random.successRate)}.`;
}

/** Such as "lava 3, stuck 1". */
export const failuresAsText = (failures: Evaluation["failures"]): string =>
  Object.entries(failures)
    .map(([kind, count]) => `${kind} ${count}`)
    .join(", ") || "none";
