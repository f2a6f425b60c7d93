/** Experiment 1 (5.1, F.2): how much the explanations of each method teach a proxy. */

import { METHOD_NAMES } from "../../search/methods.ts";
import { holdOut } from "../feature-table.ts";
import { TASKS } from "../informativeness.ts";
import { welch } from "../statistics.ts";
import { meanWithInterval, setPlanOf, study, studyShuffled } from "./common.ts";
import type { Cell, Experiment } from "./lab.ts";

export const informativeness: Experiment = async (lab, plan) => {
  const shared = { ...(await setPlanOf(lab, plan)), weights: plan.weights };
  const made = await lab.run(
    "explaining",
    "specimens",
    METHOD_NAMES.map((method) => ({ ...shared, method })),
  );
  const sets = made.map(({ specimens }) => specimens);
  const names = [...METHOD_NAMES, "shuffled"];

  const [scores, home, tests, settings]: Record<string, Cell>[][] = [[], [], [], []];
  for (const proxy of plan.kinds) {
    const studied = await study(lab, plan, proxy, sets);
    const control = await studyShuffled(lab, plan, studied[0].settings, sets);
    for (const task of TASKS) {
      const values = [...studied.map(({ scores }) => scores), control].map((set) =>
        set.map((score) => score[task]),
      );
      studied.forEach(({ atHome }, i) => {
        home.push({
          proxy,
          task,
          method: names[i],
          ...meanWithInterval(
            atHome.map((score) => score[task]),
            plan,
          ),
        });
      });
      values.forEach((own, i) => {
        scores.push({ proxy, task, method: names[i], ...meanWithInterval(own, plan) });
        if (i > 0) tests.push({ proxy, task, "mcto against": names[i], ...welch(values[0], own) });
      });
    }
    studied.forEach(({ settings: { widths, learningRate, weightDecay, epochs } }, i) => {
      const rows = holdOut(sets[i]).train.length;
      settings.push({
        proxy,
        method: names[i],
        rows,
        widths: widths.join("-"),
        learningRate,
        weightDecay,
        epochs,
      });
    });
  }
  return {
    tables: [
      {
        name: "informativeness",
        title: "Correlation of the proxy with the reward, on held-out layouts of all three methods",
        rows: scores,
        figure: { kind: "points", x: "method", y: "value", by: "task", panels: "proxy" },
      },
      {
        name: "own-method",
        title: "The same, on held-out layouts of its own method alone",
        rows: home,
      },
      { name: "proxies", title: "What each proxy was trained with", rows: settings },
      {
        name: "tests",
        title: "Welch's test, over the proxies' seeds",
        rows: tests,
        unrepeatable: true,
      },
    ],
  };
};
