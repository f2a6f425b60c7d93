/** Explanations of the first paper's released networks: their time, and their gap to the optimum. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as whyrl from "whyrl";
import { mean } from "../lib/numbers.ts";
import { median, type Row, seconds } from "./section.ts";

export function search(reference: string): Row[] {
  const folder = join(reference, "emergency");
  if (!existsSync(folder)) return [{ skipped: `${folder} is absent` }];
  const { emergency } = whyrl;
  const text = (name: string) => readFileSync(join(folder, name), "utf8");
  const model = (name: string) =>
    whyrl.readDescribedModel(JSON.parse(text(name)), (file) => readFileSync(join(folder, file)));
  const subject = {
    ...emergency,
    reward: whyrl.rewardOf(model("reward.json"), emergency),
    policy: whyrl.policyOf(model("policy.json"), emergency),
  };
  const episodes = text("episodes.jsonl")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line) as { start: unknown; actions: number[] })
    .map(({ start, actions }) =>
      whyrl.replay(emergency.environment, emergency.readStart(start), actions),
    );
  const options = {
    bounds: JSON.parse(text("bounds.json")) as whyrl.Bounds,
    weights: { diversity: 0 },
  };

  const methods = {
    Exact: whyrl.exact(),
    MCTO: whyrl.mcto(),
    DaC: whyrl.dac(),
    Random: whyrl.randomBaseline(),
  };
  const runs = Object.entries(methods).map(([name, method]) => {
    let found: whyrl.Explanation<unknown>[] = [];
    // Each pass starts with empty memo tables.
    const pass = () => {
      found = whyrl.finish(whyrl.explain(subject, episodes, { ...options, method })).explanations;
    };
    const time = median([pass, pass, pass].map(seconds));
    if (found.length < episodes.length) throw new Error(`${name} left an episode unexplained`);
    return { name, time, found };
  });

  const optima = runs[0].found;
  return runs.map(({ name, time, found }) => {
    const gaps = found.map(({ quality }, i) => optima[i].quality - quality);
    return {
      "released networks": name,
      "ms an explanation": (1000 * time) / episodes.length,
      "mean quality": mean(found.map(({ quality }) => quality)),
      "mean gap to the optimum": mean(gaps),
      "largest gap": Math.max(...gaps),
      "share optimal": mean(gaps.map((gap) => Number(gap < 1e-9))),
      "share proven": mean(found.map(({ proven }) => Number(proven === true))),
    };
  });
}
