/** The report of `whyrl train`: whether it worked, one main curve, and then the diagnostics. */
import { mean } from "../../../lib/numbers.ts";
import { counted } from "../../../lib/words.ts";
import type { AnyWorld } from "../../run.ts";
import { evaluationsTable } from "../../text/evaluation.ts";
import { besideRandomAsText, returnAsText } from "../../text/play.ts";
import * as text from "../../text/training.ts";
import type { Trained } from "../../text/training.ts";
import { percent } from "../../text/words.ts";
import { lineChart } from "../charts.ts";
import { abreast, code, type Content, figure, html, section, table, withCode } from "../html.ts";
import { envOption, type Gravity, type Report } from "./document.ts";

type Outcome = ReturnType<typeof text.outcomeOf>;

const NAMES: Record<string, string> = {
  ppo: "PPO",
  airl: "AIRL",
  preferences: "Preference learning",
  rainbow: "Rainbow",
};

/** The gravest first. */
const GRAVITIES: Record<Outcome, Gravity> = {
  suspect: "bad",
  worse: "bad",
  level: "bad",
  short: "caution",
  unreliable: "caution",
  better: "good",
};

/** `folder` is that of one run among several. */
function nextStep(run: Trained, outcome: Outcome, world: AnyWorld, folder = ""): Content {
  const { algorithm, usualSteps, otherReward } = run;
  const whyrl = (command: string, option: string) =>
    code(`npx whyrl ${command} ${envOption(world)} ${option}`);
  const longer = code(`--steps ${Math.max(usualSteps, 2 * text.stepsOf(run))}`);
  const audit = ["airl", "preferences"].includes(algorithm)
    ? whyrl("audit", `--reward ${folder}reward.safetensors`)
    : html`${code("npx whyrl audit")}, on this run's world and reward`;
  if (outcome === "short") return html`Train again with ${longer}.`;
  if (outcome === "suspect") return html`Look for a reward hack with ${audit}.`;
  if (outcome !== "better")
    return html`Check that the reward pays for the task, with ${audit}. If it does, train again with
    ${longer}.`;
  return html`See what it learned: ${whyrl("rules", `--policy ${folder}policy.safetensors`)}.
  ${otherReward && html`Before you reuse the reward, test it with ${audit}.`}`;
}

const rewardNote = ({ otherReward }: Trained): Content[] =>
  otherReward
    ? [
        html`<strong>The policy trained on ${withCode(otherReward)}.</strong> The returns here are
          by what the world itself pays.`,
      ]
    : [];

function mainCurve(runs: readonly Trained[], baseline: number): Content {
  const series = runs.map((run) => [`seed ${run.seed}`, text.returnCurve(run)] as const);
  if (series.every(([, points]) => points.length === 0))
    return html`<p>No episode ended during training, so there is no curve.</p>`;
  const chart = lineChart(series, {
    x: "steps of training",
    y: "mean return",
    levels: [
      ["random play", baseline],
      ...(runs.length === 1 ? [["the saved policy", runs[0].evaluation.meanReturn] as const] : []),
    ],
    wide: true,
  });
  const caption =
    "Higher is better. Each point is the mean of the last 100 training episodes, which include exploration, so it lags behind the policy.";
  return figure(chart, caption);
}

function diagnostics({ curve }: Trained): Content {
  const rounds = curve as readonly object[] as readonly Record<string, number>[];
  const charts = Object.entries(text.DIAGNOSTICS).flatMap(([key, [name, meaning, goodWay]]) => {
    const points = rounds
      .map((round) => [round.done, round[key]] as const)
      .filter(([, value]) => Number.isFinite(value));
    if (points.length < 2 || points.every(([, value]) => value === 0)) return [];
    const chart = lineChart([[name, points]], { x: "steps", y: name });
    return figure(chart, html`${meaning} <strong>${goodWay}</strong>`);
  });
  return (
    charts.length > 0 &&
    section(
      "Diagnostics",
      html`<p>These help to find out why a run went wrong. None shows that it went right.</p>`,
      abreast(charts),
    )
  );
}

/** One run. `findings` must hold no time and no path, so that a rerun writes the same page. */
export function trainReport(run: Trained, world: AnyWorld, findings: readonly string[]): Report {
  const { evaluation, random } = run;
  const outcome = text.outcomeOf(run);
  const episodes = counted(evaluation.episodes, "fresh episode");
  const columns = { "the saved policy": evaluation, "random play": random };
  return {
    title: `Training with ${NAMES[run.algorithm]}, in ${world.name}`,
    gravity: GRAVITIES[outcome],
    verdict: text.VERDICTS[outcome],
    summary: besideRandomAsText("The saved policy", run),
    findings: [...rewardNote(run), ...findings],
    trust:
      outcome === "short"
        ? `Not far. ${text.shortnessAsText(run)} These figures do not show what a full run would learn.`
        : `This is one run of ${text.stepsAsText(run)}, tested on ${episodes}. Another seed may do better or worse.`,
    next: nextStep(run, outcome, world),
    body: [
      section(
        "The learning curve",
        mainCurve([run], random.meanReturn),
        table(evaluationsTable(episodes, columns), "The saved policy"),
      ),
      diagnostics(run),
    ],
  };
}

/** Runs side by side. The gravest of them sets the tone. */
export function seedsReport(runs: readonly Trained[], world: AnyWorld): Report {
  const outcomes = runs.map(text.outcomeOf);
  const gravest = (Object.keys(GRAVITIES) as Outcome[]).find((one) => outcomes.includes(one))!;
  const [example, alike] = [runs[outcomes.indexOf(gravest)], outcomes.filter((o) => o === gravest)];
  const spread = (figure: "meanReturn" | "successRate", format: (value: number) => string) => {
    const values = runs.map(({ evaluation }) => evaluation[figure]);
    return [...new Set([Math.min(...values), Math.max(...values)].map(format))].join(" to ");
  };
  const [baseline, chance] = (["meanReturn", "successRate"] as const).map((figure) =>
    mean(runs.map(({ random }) => random[figure])),
  );
  const [own, base] = Number.isNaN(chance)
    ? ["", ""]
    : [
        ` and succeed in ${spread("successRate", percent)} of episodes`,
        ` and succeeds in ${percent(chance)}`,
      ];
  const rows = runs.map(({ seed, evaluation }, i) => [
    html`<a href="seed-${seed}/report.html">Seed ${seed}</a>`,
    returnAsText(evaluation.meanReturn),
    percent(evaluation.successRate),
    text.VERDICTS[outcomes[i]],
  ]);
  const head = ["Saved policy", "mean return", "success rate", "verdict"];
  const random = ["Random play", returnAsText(baseline), percent(chance), ""];
  const body = [
    section(
      "The learning curves",
      mainCurve(runs, baseline),
      table([head, ...rows, random], "The saved policies"),
      html`<p>Each seed's own report, in its folder, has its diagnostics.</p>`,
    ),
  ];
  const next = nextStep(example, gravest, world, `seed-${example.seed}/`);
  if (runs.length === 1) return { ...trainReport(example, world, []), next, body };
  return {
    title: `Training with ${NAMES[example.algorithm]}, in ${world.name}`,
    gravity: GRAVITIES[gravest],
    verdict: `${text.VERDICTS[gravest]}, for ${alike.length} of ${counted(runs.length, "seed")}`,
    summary: `The saved policies earn a mean return of ${spread("meanReturn", returnAsText)}${own}. Random play earns ${returnAsText(baseline)}${base}.`,
    findings: rewardNote(example),
    trust:
      gravest === "short"
        ? `Not far. ${text.shortnessAsText(example)}`
        : `Each seed trained for ${text.stepsAsText(example)}, and was tested on ${counted(example.evaluation.episodes, "fresh episode")}. The gaps between seeds show how much is chance.`,
    next,
    body,
  };
}
