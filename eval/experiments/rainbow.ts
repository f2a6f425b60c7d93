/** The second paper's experiments: its Table 1, and the search for its hyperparameters (A.1). */
import { lava } from "../../env/index.ts";
import { finish } from "../../lib/contracts.ts";
import { exp, log } from "../../lib/maths.ts";
import { range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { assess } from "../../rules/assess.ts";
import { printActions, printClause } from "../../rules/print.ts";
import { summarise } from "../../rules/stages.ts";
import { decisionsOf, type PlayedStep } from "../played.ts";
import { sumUp } from "../returns.ts";
import { scoresIn } from "../summary/rules.ts";
import { seedsOf } from "./common.ts";
import { averaged, compared } from "./inference.ts";
import type { Experiment, Row } from "./plan.ts";

/** Settings for a run of so many steps, which explores for the first part of them. */
const lasting = (steps?: number) =>
  steps === undefined ? {} : { steps, explorationSteps: steps / 3 };

/** Rules that are fitted to four episodes in five, and scored on the held-out fifth. */
function rulesOf(played: readonly PlayedStep[]) {
  const steps = played.filter(({ repeats }) => !repeats);
  const [train, test] = [false, true].map((held) =>
    decisionsOf(steps.filter(({ episode }) => (episode % 5 === 4) === held)),
  );
  const summary = finish(summarise(train, { stages: lava.stages }));
  const { stages } = assess(summary, test);
  const names = summary.stages.map(({ positive }) => printActions(positive));
  const stageRows = stages.map((scores, i) => ({ stage: names[i], ...scoresIn(scores) }));
  const ruleRows = summary.stages.flatMap(({ form, clauses }, i) =>
    clauses.map((clause, k) => {
      const { support, agreement, disagreement } = stages[i].rules[k];
      return { rule: printClause(form, clause), stage: names[i], support, agreement, disagreement };
    }),
  );
  return { stageRows, ruleRows };
}

/** Section 3: the agents' play, pooled, and the rules that summarise it. */
export const rulesTable: Experiment = async (runner, plan) => {
  const { agents, episodes: count, preset, seed, rainbowSteps } = plan;
  const specified =
    agents > 0
      ? range(agents)
      : seedsOf(plan).map((seed) => ({ preset, seed, changes: lasting(rainbowSteps) }));
  const plays = await runner.run(
    "playing",
    "decisions",
    specified.map((agent, i) => ({ agent, first: i * count, count, seed })),
  );
  const agentRows = [
    ...plays.map(({ outcomes }) => outcomes),
    plays.flatMap(({ outcomes }) => outcomes),
  ].map((outcomes, i) => {
    const { episodes, meanReturn, returnDeviation, successRate, failures } = sumUp(outcomes);
    const { lava = 0, stuck = 0 } = failures;
    return {
      agent: i < plays.length ? String(i + 1) : "all",
      episodes,
      meanReturn,
      returnDeviation,
      successRate,
      lava,
      stuck,
    };
  });

  const { stageRows, ruleRows } = rulesOf(plays.flatMap(({ steps }) => steps));
  // An agent's episodes share its training, so only whole agents are independent.
  const figures = plays.flatMap(({ steps }, i) => [
    { figure: "mean return", value: agentRows[i].meanReturn },
    { figure: "success rate", value: agentRows[i].successRate },
    ...rulesOf(steps).stageRows.flatMap(({ stage, accuracy, f1 }) => [
      { figure: `${stage}: accuracy`, value: accuracy },
      { figure: `${stage}: F1`, value: f1 },
    ]),
  ]);
  return {
    findings: [],
    tables: [
      { name: "agents", title: "The agents, on test maps", rows: agentRows },
      {
        name: "means",
        title: "Mean over the agents, each with rules of its own",
        rows: averaged(figures, ["figure"], "value"),
      },
      {
        name: "stages",
        title: "Each stage of the rules for all agents together, on held-out episodes",
        rows: stageRows,
      },
      {
        name: "rules",
        title: "Each of those rules, on held-out episodes",
        rows: ruleRows,
        figure: { kind: "points", x: "support", y: "agreement", by: "stage" },
      },
    ],
  };
};

/** A.1: random settings of what Table A.1 lists. They are scored on training maps, never on test maps. */
export const rainbowSearch: Experiment = async (runner, plan) => {
  const { trials, trialSteps, rainbowSteps, preset, seed } = plan;
  const random = new Random(seed).fork("search");
  const [low, high] = lava.valueRange(0.9);
  const drawn = range(trials).map(() => ({
    atoms: 5 + random.integer(47),
    noise: random.pick([0, 0.1, 0.5]),
    duelling: random.pick([false, true]),
    alpha: random.pick([0, random.uniform(0.3, 0.8)]),
    learningRate: exp(random.uniform(log(1e-4), log(1e-2))),
    nSteps: 1 + random.integer(4),
  }));
  const shorter = lasting(rainbowSteps ?? trialSteps);
  const runs = await runner.run(
    "training",
    "trial",
    seedsOf(plan).flatMap((seed) =>
      drawn.map(({ atoms, ...changes }) => ({
        preset,
        seed,
        changes: { ...changes, ...shorter, support: { atoms, low, high } },
      })),
    ),
  );
  const {
    tables: [means, ...others],
    findings,
  } = compared("trial", [], {
    name: "trials",
    title: "Mean return in validation",
    rows: runs.map((run, i) => ({ repeat: Math.floor(i / trials) + 1, trial: i % trials, ...run })),
    figure: { kind: "points", x: "learningRate", y: "validation", by: "duelling" },
  });
  const rows = means.rows
    .map((row, i): Row => ({ ...row, ...drawn[i], duelling: drawn[i].duelling ? "yes" : "no" }))
    .sort((a, b) => Number(b.validation) - Number(a.validation));
  return { tables: [{ ...means, rows }, ...others], findings };
};
