/** One explanation on a page: both sides, the reward of each step, and the criteria. */
import { spaceOf } from "../../lib/actions.ts";
import type { World } from "../../lib/contracts.ts";
import { mean } from "../../lib/numbers.ts";
import { type Bounds, CRITERIA, type Criteria, normalised } from "../../search/criteria.ts";
import type { Candidate, Path } from "../../search/problem.ts";
import type { Differences } from "../../eval/explain/differences.ts";
import { decimalsFor } from "../../eval/explain/sentence.ts";
import { boxTables } from "../text/box-steps.ts";
import { digits } from "../text/words.ts";
import { lineChart } from "./charts.ts";
import { during } from "./frames.ts";
import { abreast, figure, heading, type Html, html, table, tableFrom } from "./html.ts";
import { pairOf } from "./pair.ts";

const TITLES = ["Original", "Counterfactual"];

function rewardsTable<S, A>(candidate: Candidate<S, A>, world: World<S, A>): Html {
  const paths = [candidate.original, candidate.counterfactual];
  const { steps, rewards } = candidate.original;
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
      <th scope="row">${first + i}</th>
      ${cells}
    </tr>`;
  });
  const means = paths.map(
    (path) => html`<td colspan="2">${mean(path.rewards).toFixed(decimals)}</td>`,
  );
  const titles = TITLES.map((title) => html`<th scope="col" colspan="2">${title}</th>`);
  const foot = html`<tfoot>
    <tr>
      <th scope="row">Mean</th>
      ${means}
    </tr>
  </tfoot>`;
  return tableFrom([heading("Step"), titles], rows, "The reward of each step", foot);
}

/** How the six criteria add up to the quality. */
export function criteriaTable<S, A>(
  { criteria, quality }: Candidate<S, A>,
  weights: Criteria,
  bounds: Bounds,
): Html {
  const rows = CRITERIA.map((name) => {
    const share = weights[name] * normalised(criteria[name], bounds[name]);
    return [name, digits(criteria[name]), digits(weights[name]), share.toFixed(2)];
  });
  return table(
    [["Criterion", "value", "weight", "adds"], ...rows, ["quality", "", "", quality.toFixed(2)]],
    "The criteria",
  );
}

/** Both sides under a slider, with their rewards. */
export function explanationView<S, A>(
  candidate: Candidate<S, A>,
  world: World<S, A>,
  label: string,
  differences?: Differences,
): Html {
  const paths = [candidate.original, candidate.counterfactual];
  const first = paths[0].steps + 1 - paths[0].rewards.length;
  const chart = lineChart(
    paths.map(({ rewards }, i) => [TITLES[i], rewards.map((reward, t) => [first + t, reward])]),
    { x: "step", y: "reward" },
  );
  const ways = paths.map(({ transitions }, i) => ({ title: TITLES[i], transitions }));
  const tables = differences
    ? boxTables(candidate, world, differences).map((rows, i) =>
        figure(table(rows, TITLES[i]), TITLES[i]),
      )
    : rewardsTable(candidate, world);
  return pairOf(world, ways, label, abreast(tables, chart));
}
