/** `whyrl experiment NAME`: the papers' experiments, on any reward and policy. */
import { join } from "node:path";
import Papa from "papaparse";
import type { EXPERIMENTS } from "../../eval/experiments/index.ts";
import { COUNTS, type Plan, type ResultTable } from "../../eval/experiments/plan.ts";
import { InputError } from "../../lib/errors.ts";
import { counted } from "../../lib/words.ts";
import type { Preset } from "../../nn/rl/presets.ts";
import { needDiscrete } from "../../lib/actions.ts";
import { checkedBounds } from "../../search/explain.ts";
import { readJson } from "../load/files.ts";
import { progressFolder } from "../runs/draft.ts";
import { withModels } from "../text/model-notes.ts";
import { type Command, type CommonOptions, refuseOptions } from "../usage/options.ts";
import { deliver, folderFor, reportFiles } from "../runs/output.ts";
import { loadChecksummed, saveChecksummed } from "../runs/checksummed.ts";
import { loadModel, subjectFiles, subjectOf } from "../load/models.ts";
import { aboutReward, cellAsText, indented, textTable } from "../text/words.ts";
import { weightsFrom } from "./weights.ts";
import type { Run } from "../run.ts";

type Name = keyof typeof EXPERIMENTS;

/** Fewer where a repeat costs more. */
const REPEATS: Record<Name, number> = {
  informativeness: 10,
  generators: 10,
  criteria: 10,
  weights: 5,
  "trade-offs": 10,
  ablations: 5,
  "rules-table": 3,
  "rainbow-search": 3,
};

interface Options extends CommonOptions {
  readonly preset: Preset;
  readonly resume?: boolean;
  readonly reward?: string;
  readonly policy?: string;
  readonly agents?: readonly string[];
  readonly repeats?: number;
  readonly count?: number;
  readonly sets?: number;
  readonly steps?: number;
  readonly proxy: "network" | "linear" | "both";
  readonly crossValidate?: boolean;
  readonly method: Plan["method"];
  readonly weights?: string | object;
  readonly bounds?: string;
}

function planOf(run: Run, name: Name, options: Options): Plan {
  const { preset, seed, count, sets, proxy } = options;
  const counts = COUNTS[preset];
  return {
    repeats: options.agents?.length ?? options.repeats ?? REPEATS[name],
    ...counts,
    ...(count && {
      explanations: count,
      episodes: count,
      ablation: { mcto: count, dac: count, random: count },
    }),
    ...(sets && { weightSets: sets, trials: sets }),
    rainbowSteps: options.steps,
    preset,
    seed,
    kinds: proxy === "both" ? ["network", "linear"] : [proxy],
    crossValidate: options.crossValidate ?? false,
    method: options.method,
    weights: weightsFrom(run, options.weights),
    bounds: options.bounds === undefined ? undefined : readJson(run, options.bounds, checkedBounds),
    agents: options.agents?.length ?? 0,
  };
}

const OF_SETS = ["reward", "policy", "count", "bounds"];
const OF_PROXIES = [...OF_SETS, "proxy", "crossValidate"];

/** The options that each experiment reads, beside the common ones. */
const READS: Record<Name, string[]> = {
  informativeness: [...OF_PROXIES, "weights"],
  generators: OF_SETS,
  criteria: [...OF_PROXIES, "sets", "method"],
  weights: [...OF_PROXIES, "sets", "method"],
  "trade-offs": OF_SETS,
  ablations: OF_SETS,
  "rules-table": ["count", "agents", "steps"],
  "rainbow-search": ["sets", "steps"],
};

export async function runExperiment(name: Name, options: Options, command: Command): Promise<void> {
  const { run } = command;
  const unread = Object.values(READS)
    .flat()
    .filter((option) => !READS[name].includes(option));
  refuseOptions(command, unread, `does not apply to ${name}`);
  const out = folderFor(run, options, name);
  const plan = planOf(run, name, options);
  const inLava = name === "rules-table" || name === "rainbow-search";
  if (inLava && (options.env ?? "lava") !== "lava")
    throw new InputError(`${name} is an experiment in the lava world`);
  const files = subjectFiles(run, inLava ? { ...options, env: "lava" } : options);
  const { reward, world } = subjectOf(run, files);
  needDiscrete(world.environment, "an experiment");
  const about = reward.about!;
  const agents = (options.agents ?? []).map((agent) => loadModel(run, agent, "policy"));

  const models = inLava
    ? { given: agents.map(({ digest }) => digest) }
    : { reward: files.reward?.digest ?? "true", policy: files.policy?.digest };
  const configuration = {
    experiment: name,
    world: world.name,
    module: world.digest,
    ...plan,
    ...models,
  };
  const marker = join(progressFolder(out), "jobs", "recipe.safetensors");
  if (!options.resume) saveChecksummed(run, marker, { recipe: configuration });
  else if (Object.hasOwn(loadChecksummed(run, marker).recipe ?? {}, "repeats"))
    loadChecksummed(run, marker, configuration);
  else {
    throw new InputError(
      `${out}: whyrl 0.1.0 began that run, without repeats; start it again in another folder`,
    );
  }

  const [{ EXPERIMENTS }, { jobRunner }] = await Promise.all([
    import("../../eval/experiments/index.ts"),
    import("../threads/job-runner.ts"),
  ]);
  const began = Date.now();
  const runner = jobRunner(run, out, { ...files, agents }, options);
  const results = await EXPERIMENTS[name](runner, plan).finally(runner.close);
  const { tables, findings, documents = {} } = results;
  const seconds = (Date.now() - began) / 1000;

  const { figureOf } = await import("../page/figures.ts");
  const setting = `in ${world.name}${inLava ? "" : `, on ${aboutReward(about)}`}`;
  const method = `Intervals (95%, from low to high) and tests are over ${counted(plan.repeats, "repeat")}.`;
  const written = await reportFiles(
    run,
    { out },
    inLava ? { world } : { ...files, world },
    async () =>
      (await import("../page/report/experiment.ts")).experimentReport(name, plan.repeats, results),
  );
  for (const [file, value] of Object.entries(documents))
    written[file] = `${JSON.stringify(value)}\n`;
  for (const table of tables) {
    written[`${table.name}.csv`] = csvOf(table);
    if (table.figure && table.rows.length > 0)
      written[`${table.name}.svg`] = figureOf(table, table.figure);
  }
  const rowsOf = (unrepeatable: boolean) =>
    Object.fromEntries(
      tables
        .filter((table) => (table.unrepeatable ?? false) === unrepeatable)
        .map(({ name, rows }) => [name, rows]),
    );
  const outcome = {
    result: { ...configuration, findings, tables: rowsOf(false) },
    remarks: { unrepeatable: rowsOf(true), out, seconds },
    text: [
      `${name}, ${setting}.`,
      method,
      ...findings.map((finding) => `- ${finding}`),
      ...tables.filter(({ fileOnly }) => !fileOnly).flatMap(tableAsText),
      "",
      `Wrote the tables and figures to ${out}.`,
    ],
    files: written,
  };
  const used = inLava
    ? Object.fromEntries(agents.map((agent, i) => [`agent ${i + 1}`, agent]))
    : { reward: files.reward, policy: files.policy };
  deliver(run, { ...options, out }, withModels(outcome, used, inLava ? "played" : "searched"));
}

/** A figure that does not exist is an empty cell. Text that looks like a formula is kept from running. */
const csvOf = ({ rows }: ResultTable): string =>
  `${Papa.unparse(
    rows.map((row) =>
      Object.fromEntries(
        Object.entries(row).map(([name, cell]) => [name, Number.isNaN(cell) ? "" : cell]),
      ),
    ),
    { escapeFormulae: true },
  )}\r\n`;

function tableAsText({ title, rows }: ResultTable): string[] {
  const lines =
    rows.length > 0
      ? textTable([Object.keys(rows[0]), ...rows.map((row) => Object.values(row).map(cellAsText))])
      : ["none"];
  return ["", title, ...indented(lines)];
}
