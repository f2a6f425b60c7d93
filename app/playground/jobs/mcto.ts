/** The job of the MCTO view: one tree, with every round that grew it. */
import { Random } from "../../../lib/random.ts";
import type { RoundEvent } from "../../../lib/trace.ts";
import { PAPER_WEIGHTS } from "../../../search/criteria.ts";
import { History } from "../../../search/diversity.ts";
import { DEFAULT_MAX_STEPS, explain } from "../../../search/explain.ts";
import { growTree, MCTO_DEFAULTS, type MctoSettings } from "../../../search/mcto.ts";
import { Problem } from "../../../search/problem.ts";
import { settingFor } from "./emergency.ts";

/** Grows a tree from the step where the seed's first explanation starts, whatever the settings. */
export function* traceTree({ seed, changes }: { seed: number; changes: Partial<MctoSettings> }) {
  const { subject, bounds, episodes } = yield* settingFor(seed);
  const [episode] = episodes;
  const { explanations } = yield* explain(subject, [episode], { bounds, seed });
  const start = explanations.at(0)?.original.start ?? 0;
  const rounds: RoundEvent[] = [];
  const problem = new Problem(subject, episode, {
    maxSteps: DEFAULT_MAX_STEPS,
    weights: PAPER_WEIGHTS,
    bounds,
    history: new History(),
    trace: { round: (round) => rounds.push(round) },
  });
  const settings = { ...MCTO_DEFAULTS, ...changes };
  const { best } = growTree(problem, start, settings, new Random(seed).fork("tree"));
  const original = episode.slice(start, start + DEFAULT_MAX_STEPS);
  // Only a counterfactual that is paid otherwise than its original can be the answer.
  const contrasts = rounds.map(({ simulated }) => {
    const path = simulated.reduce(
      (so, move) => problem.extend(so, move),
      problem.original(start, 0),
    );
    return problem.judge(path).contrasts;
  });
  return { start, original, rounds, contrasts, best, settings };
}
