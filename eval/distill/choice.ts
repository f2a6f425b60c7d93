/** Which of the rule sets that were tried to keep. */
import type { Environment, Policy } from "../../lib/contracts.ts";
import { argmax, range } from "../../lib/numbers.ts";
import type { Random } from "../../lib/random.ts";
import {
  isLongEnough,
  playUntil,
  type Returns,
  type Scale,
  type Verdict,
  verdictOn,
} from "./trials.ts";

/** A player's trial. One that is no smaller than a player that has passed gets only a few episodes. */
export interface Tried extends Returns {
  readonly verdict: Verdict | "not smaller";
}

const FINALISTS = 4;

/**
 * The index of the smallest player that played as well as the policy. If none did, the trials were
 * cut short and their order is largely luck. So the best few play again, all from the same new starts,
 * and the smallest within a standard error of their best is kept. Also gives the trials as they then stand.
 */
export function choose<S, A>(
  environment: Environment<S, A>,
  entries: readonly { player: Policy<S, A>; size: number; trial: Tried }[],
  scale: Scale,
  random: Random,
): { chosen: number; trials: Tried[] } {
  const trials = entries.map(({ trial }) => trial);
  const smallest = (among: readonly number[]) => among[argmax(among.map((i) => -entries[i].size))];
  const passed = () => range(trials.length).filter((i) => trials[i].verdict === "as well");
  if (passed().length > 0) return { chosen: smallest(passed()), trials };

  const cautious = (i: number) => trials[i].mean - trials[i].standardError;
  const finalists = range(trials.length)
    .sort((a, b) => cautious(b) - cautious(a))
    .slice(0, FINALISTS);
  for (const i of finalists) {
    const { returns } = playUntil(
      environment,
      entries[i].player,
      random.fork("final"),
      isLongEnough,
    );
    trials[i] = { ...returns, verdict: verdictOn(returns, scale) ?? "unsure" };
  }
  const best = finalists[argmax(finalists.map((i) => trials[i].mean))];
  const near = [best, ...finalists.filter((i) => trials[i].mean >= cautious(best))];
  return { chosen: smallest(passed().length > 0 ? passed() : near), trials };
}
