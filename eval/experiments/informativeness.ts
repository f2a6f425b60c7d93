/** Experiment 1 (5.1, F.2): how well a proxy learns the reward from each method's explanations. */
import { Random } from "../../lib/random.ts";
import { METHOD_NAMES } from "../../search/methods.ts";
import { type Example, holdOut, lessonsOf } from "../feature-table.ts";
import { TASKS } from "../informativeness.ts";
import { fitProxies, repeated } from "./common.ts";
import { averaged, compared, joined } from "./inference.ts";
import type { Experiment, Row } from "./plan.ts";

/** The control: the first set's training rows with shuffled rewards, and the usual test rows. */
function controlData(sets: readonly (readonly Example[])[], seed: number) {
  const { train } = holdOut(sets[0]);
  const others = new Random(seed).fork("control").shuffled(train);
  return lessonsOf({
    train: train.map((example, i) => ({ ...example, rewards: others[i].rewards })),
    test: holdOut(sets.flat()).test,
  });
}

export const informativeness: Experiment = async (runner, plan) => {
  const [ownScores, proxies]: Row[][] = [[], []];
  const { rows } = await repeated(runner, plan, async (runner, shared) => {
    const { seed } = shared;
    const plans = METHOD_NAMES.map((method) => ({ ...shared, weights: plan.weights, method }));
    const made = await runner.run("explaining", "specimens", plans);
    const sets = made.map(({ specimens }) => specimens);
    const scores: Row[] = [];
    for (const proxy of plan.kinds) {
      const fitted = await fitProxies(runner, { ...plan, seed }, proxy, sets);
      const [[control]] = await runner.run(`${proxy} control`, "proxy", [
        { ...controlData(sets, seed), settings: fitted[0].settings, seed },
      ]);
      for (const task of TASKS) {
        METHOD_NAMES.forEach((method, i) => {
          scores.push({ proxy, task, method, value: fitted[i].score[task] });
          ownScores.push({ proxy, task, method, value: fitted[i].own[task] });
        });
        scores.push({ proxy, task, method: "shuffled", value: control[task] });
      }
      fitted.forEach(({ settings: { widths, learningRate, weightDecay, epochs } }, i) => {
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
      title: "Correlation on the held-out initial states of the proxy's own method alone",
      rows: averaged(ownScores, ["proxy", "task", "method"], "value"),
    },
    { name: "proxies", title: "What each proxy was trained with", rows: proxies, fileOnly: true },
  );
};
