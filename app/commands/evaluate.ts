/** `whyrl evaluate`: a policy's true return from fresh initial states, and what guardrails do to it. */
import { effectsOf, type GuardedTrial, playGuarded } from "../../eval/guarding.ts";
import { episodeOf, episodesOf, evaluateRandomPlay, playTrial, sumUp } from "../../eval/returns.ts";
import { finish, type Policy, type Work, type World } from "../../lib/contracts.ts";
import { argmax, sum } from "../../lib/numbers.ts";
import { greedy, guarded } from "../../lib/policies.ts";
import { counted } from "../../lib/words.ts";
import { guardOf, type Guardrail } from "../../rules/guardrails.ts";
import { evaluationsAsText, guardingAsText } from "../text/evaluation.ts";
import { guardedAsText, ruleEffectsTable } from "../text/guardrails.ts";
import { textTable } from "../text/words.ts";
import { guardrailFiles } from "../export/files.ts";
import { jsonLines } from "../load/files.ts";
import { withModels } from "../text/model-notes.ts";
import type { Command, CommonOptions } from "../usage/options.ts";
import { claimFolder, deliver, type CommandOutcome, reportFiles } from "../runs/output.ts";
import { runJobs, spansOf } from "../threads/pool.ts";
import * as models from "../load/models.ts";
import { chooseWorld, worldNamed } from "../load/worlds.ts";
import type { Report } from "../page/report/document.ts";
import type { Run } from "../run.ts";

interface Options extends CommonOptions {
  readonly policy?: string;
  readonly count: number;
  readonly greedy?: boolean;
  readonly guard?: string;
}

interface Share extends Options {
  readonly first: number;
  readonly env: string;
  readonly file?: models.ModelFile;
  readonly guardrails?: readonly Guardrail[];
}

/** With --guard, the model's own guardrails join that list, so they are taken off its policy. */
function policyFor(run: Run, { file, guardrails, ...share }: Share) {
  const bare = file && guardrails && { ...file, model: { ...file.model, guard: undefined } };
  const world = worldNamed(run, share.env);
  const drawing = models.usePolicy(run, bare ?? file, world);
  return share.greedy ? greedy(guarded(drawing, world.environment.actionMask)) : drawing;
}

/** The world and the policy under guardrails, which are refused unless the actions are discrete. */
const discreteIn = (run: Run, share: Share) =>
  [worldNamed(run, share.env), policyFor(run, share)] as [World<unknown>, Policy<unknown>];

/** The job of playing some of the episodes. */
export function* playShare(run: Run, share: Share): Work<GuardedTrial> {
  if (share.guardrails)
    return yield* playGuarded(...discreteIn(run, share), share.guardrails, share);
  return {
    before: [],
    after: yield* playTrial(worldNamed(run, share.env), policyFor(run, share), share),
    interventions: [],
    overruled: 0,
  };
}

/** Fewer would not repay a thread's start. */
const LEAST_EPISODES = 1000;
/** The most episodes that a report shows, of those that guardrails changed each way. */
const EXAMPLES = { worse: 3, better: 2 };

type Page = typeof import("../page/report/evaluate.ts");

export async function runEvaluate(options: Options, { run }: Command): Promise<void> {
  const { count, seed, threads, guard } = options;
  claimFolder(run, options);
  const given = models.loadGiven(run, options.policy);
  const world = chooseWorld(run, options.env, [given]);
  const file = models.givenOrShipped(run, given, world, "policy");
  // A model's own guardrails come first, so that no new one can overrule them.
  const guardrails =
    guard === undefined
      ? undefined
      : [...models.ownGuardrails(file, world), ...models.loadGuardrails(run, guard, world)];
  const shares = spansOf(count, LEAST_EPISODES, threads).map((span) => ({
    ...options,
    ...span,
    env: world.source,
    file,
    guardrails,
  }));
  const parts = await runJobs(run, [import.meta.url, playShare], shares, {
    label: "playing",
    threads,
  });

  const trial: GuardedTrial = {
    before: parts.flatMap((part) => part.before),
    after: parts.flatMap((part) => part.after),
    interventions: parts.flatMap((part) => part.interventions),
    overruled: sum(parts.map((part) => part.overruled)),
  };
  const after = sumUp(trial.after);
  const result = { world: world.name, seed, ...after };
  const heading = `${counted(count, "episode")} of ${world.name}`;
  const present = async (outcome: CommandOutcome, make: (page: Page) => Report) => {
    const report = await reportFiles(run, options, { world, policy: file }, async () =>
      make(await import("../page/report/evaluate.ts")),
    );
    deliver(
      run,
      options,
      withModels({ ...outcome, files: { ...report, ...outcome.files } }, { policy: file }),
    );
  };
  if (!guardrails) {
    return present({ result, text: evaluationsAsText(heading, { "": after }) }, (page) => {
      const random = finish(evaluateRandomPlay(world, { count, seed }));
      const ends = [-1, 1].map((sign) => argmax(trial.after.map(({ earned }) => sign * earned)));
      const extremes = episodesOf(world, policyFor(run, shares[0]), ends, seed);
      return page.evaluateReport(world, { evaluation: after, random }, extremes);
    });
  }

  const { interventions, overruled } = trial;
  const [before, effects] = [sumUp(trial.before), effectsOf(trial, guardrails)];
  const found = { before, after, effects };
  const remarks = guardingAsText(interventions.length, overruled);
  const outcome = {
    result: { ...result, before, interventions: interventions.length, overruled },
    text: [
      ...guardedAsText(found),
      "",
      ...evaluationsAsText(heading, { before, after }),
      "",
      ...remarks,
      ...textTable(ruleEffectsTable(effects)),
    ],
    files: {
      "interventions.jsonl": jsonLines(interventions),
      ...(options.out !== undefined && guardrailFiles(guardrails, world)),
    },
  };
  return present(outcome, (page) => {
    const [discrete, policy] = discreteIn(run, shares[0]);
    const policies = [policy, guarded(policy, guardOf(guardrails, world))];
    const replayed = (way: keyof typeof EXAMPLES) =>
      effects[way].slice(0, EXAMPLES[way]).map((episode) => ({
        episode,
        sides: policies.map((one) => episodeOf(discrete, one, episode, seed)),
        interventions: interventions.filter((one) => one.episode === episode),
      }));
    const examples = { worse: replayed("worse"), better: replayed("better") };
    return page.guardrailsReport(world, found, examples, overruled > 0 ? remarks : []);
  });
}
