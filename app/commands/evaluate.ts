/** `whyrl evaluate`: a policy's true return from fresh initial states, and what guardrails do to it. */
import { type GuardedTrial, type Intervention, playGuarded } from "../../eval/guarding.ts";
import { episodeOf, playTrial, sumUp } from "../../eval/returns.ts";
import type { Policy, Work, World } from "../../lib/contracts.ts";
import { sum } from "../../lib/numbers.ts";
import { greedy, guarded } from "../../lib/policies.ts";
import { counted } from "../../lib/words.ts";
import { guardOf, type Guardrail } from "../../rules/guardrails.ts";
import { evaluationsAsText, guardingAsText } from "../text/evaluation.ts";
import { guardrailFiles } from "../export/files.ts";
import { jsonLines } from "../load/files.ts";
import { withModels } from "../text/model-notes.ts";
import { type Command, commandWithOptions, type CommonOptions, whole } from "./options.ts";
import { claimFolder, deliver, type CommandOutcome, reportFiles } from "../runs/output.ts";
import { runJobs, spansOf } from "../threads/pool.ts";
import * as models from "../load/models.ts";
import { chooseWorld, worldNamed } from "../load/worlds.ts";
import type { Guarding } from "../page/report/evaluate.ts";
import type { Run } from "../run.ts";

interface Options extends CommonOptions {
  readonly policy?: string;
  readonly count: number;
  readonly greedy?: boolean;
  readonly guard?: string;
}

export function addEvaluate(program: Command): void {
  commandWithOptions(
    program,
    "evaluate",
    "measure a policy's true return from fresh initial states",
  )
    .fileOption("--policy <file>", "a model (default: the shipped policy)")
    .option("--count <n>", "episodes to play", whole(1, 1_000_000), 1000)
    .option("--greedy", "take the likeliest action (the mode), instead of drawing one")
    .fileOption("--guard <file>", "guardrails: plays the same episodes without them and with them")
    .action(runEvaluate);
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
const EXAMPLES = 3;

async function runEvaluate(options: Options, { run }: Command): Promise<void> {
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

  const after = sumUp(parts.flatMap((part) => part.after));
  const result = { world: world.name, seed, ...after };
  const heading = `${counted(count, "episode")} of ${world.name}`;
  const present = async (outcome: CommandOutcome, guarding?: () => Guarding) => {
    const report = await reportFiles(run, options, { world, policy: file }, async () =>
      (await import("../page/report/evaluate.ts")).evaluateReport(world, after, guarding?.()),
    );
    deliver(
      run,
      options,
      withModels({ ...outcome, files: { ...report, ...outcome.files } }, { policy: file }),
    );
  };
  if (!guardrails) return present({ result, text: evaluationsAsText(heading, { "": after }) });

  const outcomes = parts.flatMap((part) => part.before);
  const before = sumUp(outcomes);
  const interventions = parts.flatMap((part) => part.interventions);
  const overruled = sum(parts.map((part) => part.overruled));
  const outcome = {
    result: { ...result, before, interventions: interventions.length, overruled },
    text: [
      ...evaluationsAsText(heading, { before, after }),
      "",
      ...interventionsAsText(interventions, overruled),
    ],
    files: {
      "interventions.jsonl": jsonLines(interventions),
      ...(options.out !== undefined && guardrailFiles(guardrails, world)),
    },
  };
  return present(outcome, () => {
    const [discrete, policy] = discreteIn(run, shares[0]);
    const policies = [policy, guarded(policy, guardOf(guardrails, world))];
    // The worst episodes in which a guardrail stepped in show best what it does.
    const worst = [...new Set(interventions.map(({ episode }) => episode))].sort(
      (a, b) => outcomes[a].earned - outcomes[b].earned,
    );
    return {
      before,
      rules: [...new Set(guardrails.map(({ text }) => text))],
      remarks: guardingAsText(interventions.length, overruled),
      examples: worst.slice(0, EXAMPLES).map((episode) => ({
        episode,
        sides: policies.map((one) => episodeOf(discrete, one, episode, seed)),
      })),
    };
  });
}

function interventionsAsText(interventions: readonly Intervention[], overruled: number): string[] {
  const byRule = new Map<string, number>();
  for (const { rule } of interventions) byRule.set(rule, (byRule.get(rule) ?? 0) + 1);
  const lines = [...byRule].map(([rule, count]) => `${String(count).padStart(8)}  ${rule}`);
  return [...guardingAsText(interventions.length, overruled), ...lines];
}
