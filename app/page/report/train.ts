/** The report of `whyrl train`: a curve for each figure that the learner reports. */
import type { Evaluation } from "../../../eval/returns.ts";
import { counted } from "../../../lib/words.ts";
import { savedPolicyAsText } from "../../text/evaluation.ts";
import { lineChart } from "../charts.ts";
import { abreast, html, section } from "../html.ts";
import { many } from "../../text/words.ts";
import type { Report } from "./document.ts";

const NAMES: Record<string, string> = {
  ppo: "PPO",
  airl: "AIRL",
  preferences: "Preference learning",
  rainbow: "Rainbow",
};
const UNPLOTTED = ["done", "total", "overruled"];

/** "meanReturn" as "mean return". */
const spaced = (name: string): string =>
  name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

/** One run. `findings` must hold no time and no path, so that a rerun writes the same page. */
export function trainReport(
  { algorithm, world }: { algorithm: string; world: string },
  curve: readonly { readonly done: number }[],
  findings: readonly string[],
): Report {
  const rounds = curve as readonly Readonly<Record<string, unknown> & { done: number }>[];
  const names = [
    ...new Set([
      "meanReturn",
      ...rounds.flatMap((round) =>
        Object.keys(round).filter((name) => Number.isFinite(round[name])),
      ),
    ]),
  ].filter((name) => !UNPLOTTED.includes(name));
  const charts = names.flatMap((name) => {
    const points = rounds.flatMap((round) =>
      Number.isFinite(round[name]) ? [[round.done, Number(round[name])] as const] : [],
    );
    return points.some(([, value]) => value !== 0)
      ? [lineChart([[name, points]], { x: "steps", y: spaced(name) })]
      : [];
  });
  return {
    title: `${NAMES[algorithm]} in ${world}`,
    summary: `${NAMES[algorithm]} trained for ${many(curve[curve.length - 1].done)} steps.`,
    findings,
    body: [
      section(
        "Learning curves",
        html`<p>
          The mean return here is that of the last 100 training episodes, so it lags behind the
          policy.
        </p>`,
        abreast(charts),
      ),
    ],
  };
}

/** Runs side by side, each with a report in its own folder. */
export const seedsReport = (
  algorithm: string,
  runs: readonly { seed: number; evaluation: Evaluation }[],
): Report => ({
  title: `${NAMES[algorithm]}, with ${counted(runs.length, "seed")}`,
  summary: "Each seed's run has its learning curves in a report of its own.",
  findings: runs.map(
    ({ seed, evaluation }) =>
      html`<a href="seed-${seed}/report.html">Seed ${seed}</a>. ${savedPolicyAsText(evaluation)}`,
  ),
  body: [],
});
