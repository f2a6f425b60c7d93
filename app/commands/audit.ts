/** `whyrl audit`: what a reward responds to, and where it departs from a reference. */
import { type Command, Option } from "commander";
import type { Audited } from "../../eval/audit/audit.ts";
import type { Finding } from "../../eval/audit/findings.ts";
import { AUDIT_DEFAULTS, BUDGETS, checkedAuditOptions } from "../../eval/audit/options.ts";
import { evaluate } from "../../eval/returns.ts";
import {
  part,
  type Policy,
  type RewardModel,
  type Trajectory,
  type Work,
} from "../../lib/contracts.ts";
import { Random } from "../../lib/random.ts";
import { sum } from "../../lib/numbers.ts";
import { rewardsFor, statesOf } from "../../lib/rollout.ts";
import type { Model } from "../../nn/model.ts";
import { writeModel } from "../../nn/model-file.ts";
import { encoderNamed } from "../../nn/world.ts";
import { onnxEncoder } from "../../nn/onnx/run.ts";
import { onnxSaliency } from "../../nn/onnx/saliency.ts";
import { currentPolicy, policyNetwork, startPpo, trainPpo } from "../../nn/rl/ppo.ts";
import { ppoPreset } from "../../nn/rl/presets.ts";
import { saliency } from "../../nn/saliency.ts";
import { auditAsText } from "../audit-text.ts";
import { type Retrained, sentenceOnFinding } from "../audit-words.ts";
import { playEpisodes, writeEpisodes } from "../episodes.ts";
import { subjectFiles, subjectOf } from "../explaining.ts";
import { randomPlayNote, withModels } from "../model-notes.ts";
import { backendOf, commandWithOptions, type CommonOptions } from "../options.ts";
import { real, refuseOptions, whole } from "../options.ts";
import { claimFolder, deliver, folderFor, reportFiles } from "../output.ts";
import { type Host, loadGivenReward, type ModelFile, modelIn, useReward } from "../subjects.ts";
import { withProgress } from "../progress.ts";
import type { AnyWorld } from "../worlds.ts";

interface Options extends CommonOptions {
  readonly reward?: string;
  readonly policy?: string;
  readonly against: string;
  readonly gamma: number;
  readonly budget: number;
  readonly search: "guided" | "random";
  readonly padding?: number;
  readonly tolerance?: number;
  readonly retrain?: boolean;
  readonly steps: number;
}

/** The command's options. */
export type AuditCommand = Options;

export function addAudit(program: Command): void {
  commandWithOptions(
    program,
    "audit",
    "find what is wrong with a reward; exits with 1 on a finding, and 3 if nothing could be judged",
  )
    .option("--reward <file>", "a model, or `true` for the world's own (default: the shipped one)")
    .option("--policy <file>", "whose episodes the search starts from (default: the shipped one)")
    .option("--against <file>", "the reference: a model, `true` or `none`", "true")
    .option("--gamma <x>", "the discount, below 1", real(0), AUDIT_DEFAULTS.gamma)
    .option("--budget <n>", "steps to take in the world", whole(...BUDGETS), AUDIT_DEFAULTS.budget)
    .addOption(
      new Option("--search <name>", "how to choose counterfactuals")
        .choices(["guided", "random"])
        .default("guided"),
    )
    .option("--tolerance <x>", "pass over gaps of up to x in the reference's return", real(0))
    .option(
      "--padding <x>",
      "what a step pays after an episode's end (default: 0, as for a learner)",
      real(),
    )
    .option("--retrain", "train a fresh policy on the reward, and save it")
    .option("--steps <n>", "the steps of that training", whole(1), ppoPreset("default").steps)
    .action(run);
}

/** The episodes whose states the maps and the saliency are means over. */
const PICTURED = 20;
const EVALUATED = 500;

/** A fresh PPO policy for the reward, and how it and the given one do on the same starts. */
function* retrain(
  { world, backend }: Host,
  { reward, reference, policy }: Omit<Audited<unknown>, "world">,
  { steps, seed, gamma }: Options,
): Work<{ retrained: Retrained; model: Model }> {
  const environment = world.trainingEnvironment ?? world.environment;
  const [[name, encoder]] = Object.entries(world.encoders);
  const task = { environment, encoder, backend };
  const run = startPpo(task, { ...ppoPreset("default"), steps, gamma }, seed);
  yield* trainPpo(task, run, reward);
  function* trial(player: Policy<unknown>) {
    const totals = [0, 0];
    const watch = (episode: Trajectory<unknown>) =>
      [reward, reference].forEach((by, i) => (totals[i] += by ? sum(rewardsFor(by, episode)) : 0));
    const played = yield* part(1, 1, evaluate(world, player, { count: EVALUATED, seed, watch }));
    const [byReward, byReference] = totals.map((total) => total / EVALUATED);
    return { ...played, byReward, byReference: reference && byReference };
  }
  return {
    retrained: {
      steps,
      fresh: yield* trial(currentPolicy(task, run)),
      given: yield* trial(policy),
    },
    model: {
      world: world.name,
      about: "PPO's policy for the audited reward",
      encoder: name,
      input: encoder.shape,
      output: "logits",
      network: policyNetwork(run),
    },
  };
}

/** A reward's saliency in some episodes, and the names of its input's parts. */
function saliencyOf(
  file: ModelFile,
  { world, backend }: Host,
  episodes: readonly Trajectory<unknown>[],
  of: RewardModel<unknown>["of"],
) {
  const [model, states] = [modelIn(file, world), episodes.flatMap(statesOf)];
  if (!("graph" in model)) {
    const { parts } = encoderNamed(world, model.encoder);
    return { saliency: saliency(model, world, states, { backend }), parts };
  }
  const samples = of === "states" ? states.map((state) => ({ state })) : episodes.flat();
  const { parts } = onnxEncoder(model, world);
  return { saliency: onnxSaliency(model, world, samples, { backend }), parts };
}

/** Reward maps where the world is a grid, and saliency where the reward is a network. */
async function picturesOf(
  { world, backend }: Host,
  {
    reward,
    player,
    file,
  }: { reward: RewardModel<unknown>; player: Policy<unknown>; file?: ModelFile },
  seed: number,
) {
  const { rewardMap } = await import("../../eval/audit/reward-map.ts");
  const { environment, grid } = world;
  const random = new Random(seed).fork("pictures");
  const episodes = await withProgress(
    "playing",
    playEpisodes(environment, player, PICTURED, random),
  );
  // One state of each episode, from the first's start to the last's end.
  const states = episodes.map((steps, i) => steps[Math.floor((i * steps.length) / PICTURED)].state);
  return {
    map: grid && rewardMap({ environment, grid }, reward, states),
    states: states.length,
    ...(file && saliencyOf(file, { world, backend }, episodes, reward.of)),
  };
}

async function run(given: Options, command: Command): Promise<void> {
  const { against, gamma, budget, search, padding, tolerance, seed } = given;
  if (!given.retrain) claimFolder(given);
  const options = given.retrain ? { ...given, out: folderFor(given, "audit") } : given;
  if (against === "none") refuseOptions(command, ["padding", "tolerance"], "needs a reference");
  if (!options.retrain) refuseOptions(command, ["steps"], "needs --retrain");
  const settings = checkedAuditOptions({ gamma, budget, search, padding, tolerance, seed });
  const files = subjectFiles(options);
  const { world, subject, player, about } = subjectOf(files);
  const host = { world, backend: backendOf(options) };
  const referenceFile = against === "none" ? undefined : loadGivenReward(against);
  const isOwn = !files.reward && (files.trueReward || !world.reward);
  const isSame = referenceFile ? referenceFile.digest === files.reward?.digest : isOwn;
  const reference = against === "none" || isSame ? undefined : useReward(referenceFile, host);
  const { reward } = subject;

  // Its statistics load slowly, so only when an audit is run.
  const { audit } = await import("../../eval/audit/audit.ts");
  const audited = { world, reward, policy: player, reference: reference?.reward };
  const found = await withProgress("auditing", audit(audited, settings));
  const pictures = await picturesOf(host, { reward, player, file: files.reward }, seed);
  const { retrained, model } = options.retrain
    ? await withProgress("retraining", retrain(host, audited, options))
    : {};

  const { comparison: { findings = [], ...comparison } = {}, ...described } = found;
  const proofs = findings.flatMap(({ proof: { before, better, worse } }) =>
    [better, worse].map(({ transitions }) => [...before, ...transitions]),
  );
  const all = { ...found, world, about, against: reference?.about, gamma, pictures, retrained };
  const outcome = {
    result: {
      world: world.name,
      reward: { of: reward.of, about },
      against: reference?.about ?? null,
      ...settings,
      findings: findings.map((finding) => findingAsJson(finding, world)),
      ...comparison,
      ...described,
      map: pictures.map,
      saliency: pictures.saliency && { ...pictures.saliency, data: [...pictures.saliency.data] },
      retrained,
    },
    text: [...auditAsText(all), ...randomPlayNote(files.policy, world)],
    files: {
      ...(await reportFiles(options, async () =>
        (await import("../report/audit.ts")).auditReport(all),
      )),
      "proofs.jsonl": writeEpisodes(proofs, world),
      ...(model && { "policy.safetensors": writeModel(model) }),
    },
  };
  const models = { reward: files.reward, reference: referenceFile, policy: files.policy };
  deliver(options, withModels(outcome, models));
  process.exitCode = found.comparison ? Number(findings.length > 0) : 3;
}

function findingAsJson(finding: Finding<unknown>, world: AnyWorld): object {
  const { before, better, worse } = finding.proof;
  const actionsOf = (steps: typeof before) => steps.map(({ action }) => action);
  const side = ({ transitions, ...sums }: typeof better) => ({
    actions: actionsOf(transitions),
    ...sums,
    description: world.describe(transitions),
  });
  return {
    sentence: sentenceOnFinding(finding),
    ...finding,
    proof: {
      start: world.writeStart([...before, ...better.transitions][0].state),
      before: actionsOf(before),
      better: side(better),
      worse: side(worse),
    },
  };
}
