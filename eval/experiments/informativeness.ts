/** Experiment 1 (5.1, F.2): how much the explanations of each method teach a proxy. */
import { Random } from "../../lib/random.ts";
import { METHOD_NAMES } from "../../search/methods.ts";
import { type Example, holdOut, lessonsOf } from "../feature-table.ts";
import { TASKS } from "../informativeness.ts";
import { repeated, study } from "./common.ts";
import { averaged, compared, joined } from "./inference.ts";
import type { Experiment, Row } from "./plan.ts";

/** The control: the first set's training rows with one another's rewards, and the usual test. */
function shuffledLessons(sets: readonly (readonly Example[])[], seed: number) {
  const { train } = holdOut(sets[0]);
  const others = new Random(seed).fork("control").shuffled(train);
  return lessonsOf({
    train: train.map((example, i) => ({ ...example, rewards: others[i].rewards })),
    test: holdOut(sets.flat()).test,
  });
}

export const informativeness: Experiment = async (runner, plan) => {
  const [home, proxies]: Row[][] = [[], []];
  const { rows } = await repeated(runner, plan, async (runner, draw) => {
    const { seed } = draw;
    const made = await runner.run(
      "explaining",
      "specimens",
      METHOD_NAMES.map((method) => ({ ...draw, weights: plan.weights, method })),
    );
    const sets = made.map(({ specimens }) => specimens);
    const scores: Row[] = [];
    for (const proxy of plan.kinds) {
      const studied = await study(runner, { ...plan, seed }, proxy, sets);
      const [[control]] = await runner.run(`${proxy} control`, "proxy", [
        { ...shuffledLessons(sets, seed), settings: studied[0].settings, seed },
      ]);
      for (const task of TASKS) {
        METHOD_NAMES.forEach((method, i) => {
          scores.push({ proxy, task, method, value: studied[i].score[task] });
          home.push({ proxy, task, method, value: studied[i].atHome[task] });
        });
        scores.push({ proxy, task, method: "shuffled", value: control[task] });
      }
      studied.forEach(({ settings: { widths, learningRate, weightDecay, epochs } }, i) => {
        const rows = holdOut(sets[i]).train.length;
        proxies.push({
          proxy,
          method: METHOD_NAMES[i],
          rows,
          widths: widths.join("-"),
          learningRate,
          weightDecay,
          epochs,
        });
      });
    }
    return scores;
  });
  const scores = compared("method", ["proxy", "task"], {
    name: "informativeness",
    title: "Correlation of the proxy with the reward",
    rows,
    figure: { kind: "points", x: "method", y: "value", by: "task", panels: "proxy" },
  });
  return joined(
    [scores],
    {
      name: "own-method",
      title: "Correlation on the held-out layouts of the proxy's own method alone",
      rows: averaged(home, ["proxy", "task", "method"], "value"),
    },
    { name: "proxies", title: "What each proxy was trained with", rows: proxies, fileOnly: true },
  );
};
