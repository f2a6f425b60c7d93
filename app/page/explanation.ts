/** One explanation on a page: both sides, the reward of each step, the criteria, and what it shows. */
import { spaceOf } from "../../lib/actions.ts";
import type { World } from "../../lib/contracts.ts";
import { mean } from "../../lib/numbers.ts";
import {
  type Bounds,
  CRITERIA,
  type Criteria,
  type Criterion,
  normalised,
} from "../../search/criteria.ts";
import type { Candidate, Path } from "../../search/problem.ts";
import type { Differences } from "../../eval/explain/differences.ts";
import { decimalsFor } from "../../eval/explain/sentence.ts";
import { boxTables } from "../text/box-steps.ts";
import { qualityScale } from "../text/explanation.ts";
import { lessonOf } from "../text/lesson.ts";
import { digits } from "../text/words.ts";
import { lineChart } from "./charts.ts";
import { during } from "./frames.ts";
import { abreast, heading, type Html, html, table, tableFrom } from "./html.ts";
import { pairOf } from "./pair.ts";

const TITLES = ["Original", "Counterfactual"];

/** What each criterion asks of a counterfactual. */
export const MEANINGS: Record<Criterion, string> = {
  validity: "a wide gap in reward",
  proximity: "near the original",
  diversity: "unlike the pairs before it",
  stateImportance: "a confident policy",
  realisticness: "a counterfactual that earns more",
  sparsity: "few steps",
};

/** A table's name for the slider's position `t`. Steps count from the episode's start, as everywhere. */
const stepAt = (start: number, t: number) =>
  t === 0 ? `${start}` : `${start + t - 1}→${start + t}`;

function rewardsTable<S, A>(candidate: Candidate<S, A>, world: World<S, A>): Html {
  const paths = [candidate.original, candidate.counterfactual];
  const { start, steps, rewards } = candidate.original;
  const decimals = decimalsFor(candidate);
  // A reward of states also scores the first state.
  const first = steps + 1 - rewards.length;
  const deed = ({ transitions }: Path<S, A>, t: number) =>
    t === 0
      ? "(start)"
      : t > transitions.length
        ? "(ended)"
        : spaceOf(world.environment).show(transitions[t - 1].action);
  const rows = rewards.map((_, i) => {
    const cells = paths.map(
      (path) =>
        html`<td class="words">${deed(path, first + i)}</td>
          <td>${path.rewards[i].toFixed(decimals)}</td>`,
    );
    return html`<tr ${during(first + i, first + i, steps)}>
      <th scope="row">${stepAt(start, first + i)}</th>
      ${cells}
    </tr>`;
  });
  const means = paths.map(
    (path) => html`<td colspan="2">${mean(path.rewards).toFixed(decimals)}</td>`,
  );
  const titles = TITLES.map((title) => html`<th scope="col" colspan="2">${title}</th>`);
  const foot = html`<tfoot>
    <tr>
      <th scope="row">Mean reward</th>
      ${means}
    </tr>
  </tfoot>`;
  return tableFrom([heading("Step"), titles], rows, "The reward of each step", foot);
}

/** Where actions are real numbers, each side needs a table of its own. */
function sideTables<S, A>(
  candidate: Candidate<S, A>,
  world: World<S, A>,
  differences: Differences,
) {
  const { start, steps } = candidate.original;
  return boxTables(candidate, world, differences).map(([head, ...rows], i) => {
    const named = rows.map((row, t) =>
      t > steps || row[0] === "(ended)" ? row : row.with(0, stepAt(start, t)),
    );
    return html`<div><strong>${TITLES[i]}</strong>${table([head, ...named], TITLES[i])}</div>`;
  });
}

/** How the six criteria add up to the quality, with one of them worked out. */
export function criteriaTable<S, A>(
  { criteria, quality }: Candidate<S, A>,
  weights: Criteria,
  bounds: Bounds,
): Html {
  const scaled = (name: Criterion) => normalised(criteria[name], bounds[name]);
  const adds = (name: Criterion) => (weights[name] * scaled(name)).toFixed(2);
  const rows = CRITERIA.map((name) => [
    html`${name} <span class="aside">${MEANINGS[name]}</span>`,
    digits(criteria[name]),
    bounds[name].map(digits).join(" to "),
    scaled(name).toFixed(2),
    digits(weights[name]),
    adds(name),
  ]);
  const example = CRITERIA.find((name) => weights[name] * scaled(name) !== 0) ?? "sparsity";
  return html`<p>
      Each criterion adds its weight times its scaled value, which is (value - low) / (high - low)
      for a range from low to high. Here ${example} is ${digits(criteria[example])}, which in the
      range ${bounds[example].map(digits).join(" to ")} scales to ${scaled(example).toFixed(2)};
      times ${digits(weights[example])}, it adds ${adds(example)}. ${qualityScale(weights)}
    </p>
    <p>
      A range sets the scale and is no limit, so a value may lie outside it. Higher is always
      better: proximity is minus a distance, and sparsity is minus the number of states shown.
    </p>
    <div class="criteria">
      ${table(
        [
          ["Criterion", "value", "range", "scaled", "weight", "adds"],
          ...rows,
          ["quality", "", "", "", "", quality.toFixed(2)],
        ],
        "The criteria",
      )}
    </div>`;
}

/** The paragraph with which an explanation ends. */
export const lessonView = <S, A>(candidate: Candidate<S, A>, world: World<S, A>): Html =>
  html`<p class="shows">
    <strong>What this shows.</strong> ${lessonOf(candidate, world).sentence}
  </p>`;

/** Both sides under a slider, with their rewards. */
export function explanationView<S, A>(
  candidate: Candidate<S, A>,
  world: World<S, A>,
  label: string,
  differences?: Differences,
): Html {
  const paths = [candidate.original, candidate.counterfactual];
  const { start, steps, rewards } = candidate.original;
  const first = start + steps + 1 - rewards.length;
  const chart = lineChart(
    paths.map(({ rewards }, i) => [TITLES[i], rewards.map((reward, t) => [first + t, reward])]),
    { x: "step", y: "reward", start, steps },
  );
  const ways = paths.map(({ transitions }, i) => ({ title: TITLES[i], transitions, start }));
  const tables = differences
    ? sideTables(candidate, world, differences)
    : rewardsTable(candidate, world);
  return pairOf(world, ways, label, abreast(tables, chart));
}
