/** `whyrl compare`: where two policies differ, as rules, and what each earns from the same starts. */
import { basename } from "node:path";
import { comparePolicies } from "../../eval/policy-diff/compare-policies.ts";
import { vocabularyOf } from "../../eval/summary/policy.ts";
import { blame, InputError } from "../../lib/errors.ts";
import { rulePolicy } from "../../rules/rule-set.ts";
import { memoise } from "../../search/subject.ts";
import { writeEpisodes } from "../load/episodes.ts";
import * as models from "../load/models.ts";
import { holdsRules, loadRules } from "../load/rules.ts";
import { chooseWorld } from "../load/worlds.ts";
import type { AnyWorld, Run } from "../run.ts";
import { claimFolder, deliver, reportFiles } from "../runs/output.ts";
import { withModels } from "../text/model-notes.ts";
import { policyDiffAsText } from "../text/policy-diff.ts";
import { withProgress } from "../text/progress.ts";
import type { Command, CommonOptions } from "../usage/options.ts";

interface Options extends CommonOptions {
  readonly count?: number;
  readonly greedy?: boolean;
}

/** A policy as it was named. Rules have no model, and the world's own policy has no name either. */
interface Side {
  readonly name?: string;
  readonly file?: models.ModelFile;
}

const sideOf = (run: Run, name?: string): Side =>
  name === undefined || holdsRules(run, name)
    ? { name }
    : { name, file: models.loadGiven(run, name) };

/** The world of `--env`, or else the one that the models agree on. */
function sharedWorld(run: Run, env: string | undefined, sides: readonly Side[]): AnyWorld {
  const files = sides.map(({ file }) => file);
  const [first, second] = new Set(files.flatMap((file) => file?.model.world ?? []));
  if (env === undefined && first === undefined)
    throw new InputError("neither policy says which world it is for; name one with --env");
  if (env === undefined && second !== undefined)
    throw new InputError(
      `A was made for ${first}, and B for ${second}; they can be compared only in a world that both can play, named with --env`,
    );
  return chooseWorld(run, env, files);
}

function policyOf(run: Run, { name, file }: Side, world: AnyWorld) {
  if (file || name === undefined) {
    const policy = models.usePolicy(run, file, world);
    // A network is asked about most states several times. Guardrails may see more than a key names.
    return file && file.model.guard === undefined ? memoise(world.key, policy) : policy;
  }
  const rules = loadRules(run, name, vocabularyOf(world));
  return blame(name, () => rulePolicy(rules, world));
}

export async function runCompare(
  nameOfA: string,
  nameOfB: string | undefined,
  options: Options,
  { run }: Command,
): Promise<void> {
  claimFolder(run, options);
  const [first, given] = [sideOf(run, nameOfA), sideOf(run, nameOfB)];
  const world = sharedWorld(run, options.env, [first, given]);
  const second = nameOfB === undefined ? { file: models.loadShipped(run, world, "policy") } : given;
  if (!(nameOfB ?? second.file ?? world.policy))
    throw new InputError(`no policy comes with ${world.name}; name a second one`);
  const [a, b] = [first, second].map((side) => policyOf(run, side, world));
  const diff = await withProgress("comparing", comparePolicies({ world, a, b }, options));

  const { artifacts, notices, ...result } = diff;
  const usual = `the policy that comes with ${world.name}`;
  // A report holds no path.
  const titles = [first, given].map(({ name, file }) =>
    name === undefined ? usual : basename(file?.path ?? name),
  );
  const files = {
    ...(await reportFiles(run, options, { world }, async () =>
      (await import("../page/report/policy-diff.ts")).policyDiffReport(world, diff, titles),
    )),
    ...(diff.episodes.length > 0 && {
      "a.jsonl": writeEpisodes(artifacts.a, world),
      "b.jsonl": writeEpisodes(artifacts.b, world),
    }),
  };
  const text = policyDiffAsText(diff, [nameOfA, nameOfB ?? usual]);
  const outcome = { result, remarks: { notices }, text, files };
  deliver(run, options, withModels(outcome, { a: first.file, b: second.file }));
}
