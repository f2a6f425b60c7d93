/** D.1 to D.3: each method's quality as one setting changes, under random weights. */
import { mean, range } from "../../lib/numbers.ts";
import { METHOD_NAMES } from "../../search/methods.ts";
import { repeated } from "./common.ts";
import { compared, joined, timesTable } from "./inference.ts";
import type { Cell, Experiment } from "./plan.ts";

const endProbability = range(10).map((i) => (2 * i + 1) / 20);

/** For each method: the settings that are held fixed, and the values that are tried. */
const STUDIES = {
  // D.1.1 fixes these values, which differ from those of Section 4.1.
  mcto: {
    held: {
      starts: 2,
      endProbability: 0.2,
      gamma: 0.85,
      expansion: "heuristic",
      simulation: "policy",
    },
    tried: {
      starts: [1, 2, 5, 10, 20, 40, 70],
      iterations: [2, 5, 10, 20, 40],
      endProbability,
      threshold: [0.001, 0.003, 0.01, 0.03, 0.1],
      gamma: [0.7, 0.8, 0.85, 0.9, 1],
      expansion: ["random", "heuristic"],
      simulation: ["random", "policy"],
    },
  },
  dac: {
    held: {},
    tried: { deviations: [1, 2, 3], endProbability, continuation: ["policy", "random"] },
  },
  random: { held: {}, tried: { endProbability } },
};

export const ablations: Experiment = async (runner, plan) => {
  const studies = METHOD_NAMES.flatMap((method) =>
    Object.entries<Cell[]>(STUDIES[method].tried).map(([setting, values]) => ({
      method,
      setting,
      values,
    })),
  );
  const cases = studies.flatMap(({ values, ...study }) => values.map((at) => ({ ...study, at })));
  const { rows } = await repeated(runner, plan, async (runner, shared) => {
    const plans = cases.map(({ method, setting, at }) => ({
      ...shared,
      method,
      count: plan.ablation[method],
      settings: { ...STUDIES[method].held, [setting]: at },
    }));
    const sets = await runner.run("explaining", "specimens", plans);
    return sets.map(({ specimens, seconds }, i) => ({
      ...cases[i],
      found: specimens.length,
      value: mean(specimens.map(({ quality }) => quality)),
      seconds,
    }));
  });
  const results = studies.map(({ method, setting, values }) =>
    compared(setting, [], {
      name: `${method}-${setting}`,
      title: `Mean quality of ${method}, by ${setting}`,
      rows: rows
        .filter((row) => row.method === method && row.setting === setting)
        .map(({ repeat, at, found, value }) => ({ repeat, [setting]: at, found, value })),
      figure: { kind: typeof values[0] === "number" ? "lines" : "points", x: setting, y: "value" },
    }),
  );
  return joined(results, timesTable(rows, ["method", "setting", "at"]));
};
