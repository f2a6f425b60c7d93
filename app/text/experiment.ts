/** An experiment's result in plain words. Each summary claims only what a test compared. */
import type { EXPERIMENTS } from "../../eval/experiments/index.ts";
import { ALPHA } from "../../eval/experiments/inference.ts";
import type { Cell, Ranking, ResultTable } from "../../eval/experiments/plan.ts";
import { counted, listed } from "../../lib/words.ts";
import { digits, percent } from "./words.ts";

/** What a reader who has not read the papers needs. */
export interface Reading {
  readonly question: string;
  /** What the words of the answer mean. */
  readonly terms?: readonly string[];
  /** The answer: a sentence or two, and then the details. */
  readonly answer: readonly string[];
  readonly next: string;
}

const NAMES = new Map<Cell, string>([
  ["mcto", "MCTO"],
  ["dac", "DaC"],
  ["random", "Random"],
  ["shuffled", "the shuffled control"],
]);
const TASKS = new Map<Cell, string>([
  ["single", "each side's reward"],
  ["contrastive", "the gap between the sides"],
]);

const EXPLANATION =
  "An explanation sets what the agent did beside a counterfactual: what it could have done.";
const METHODS =
  "MCTO (Monte Carlo trajectory optimisation) finds one by tree search, DaC (deviate and continue) changes an action and lets the policy go on, and Random acts at random.";
const QUALITY =
  "Quality scores an explanation, and higher is better. It is a weighted sum of six criteria, each scaled to about 0 to 1, such as how much the two sides' rewards differ.";
const PROXY =
  "A proxy, which is a small model in a person's place, learns to predict the reward from explanations. Informativeness is how well it then does, as a correlation: 1 is perfect.";

type Naming = (cell: Cell) => string;
const method: Naming = (cell) => NAMES.get(cell) ?? String(cell);

/** More rivals than this are named without their figures. */
const MOST_FIGURES = 5;

/** Such as "MCTO (1.2) is clearly above DaC (1.1) and Random (0.7)". */
function ranked({ rows, figure }: ResultTable, ranking: Ranking, name: Naming = String): string {
  const { within, best, mean, beaten, level } = ranking;
  const withFigure = (rival: Cell) => {
    // A row begins with its labels.
    const row = rows.find((one) =>
      [...within, rival].every((label, i) => Object.values(one)[i] === label),
    );
    return row && beaten.length + level.length <= MOST_FIGURES
      ? `${name(rival)} (${digits(Number(row[figure!.y]))})`
      : name(rival);
  };
  const [below, beside] = [beaten, level].map((some) => listed(some.map(withFigure)));
  const top = `${name(best)} (${digits(mean)})`;
  if (!beside) return `${top} is clearly above ${below}`;
  return below
    ? `${top} is clearly above ${below}, but not ${beside}`
    : `${top} has the highest mean, but its lead over ${beside} may be chance`;
}

/** A sentence for each ranking of a table, after `opening`. */
const rankedIn = (
  table: ResultTable,
  opening: (within: readonly Cell[]) => string,
  name?: Naming,
) =>
  table.rankings?.length
    ? table.rankings.map((one) => `${opening(one.within)}, ${ranked(table, one, name)}.`)
    : ["Too few results came back to compare."];

const predicting = ([proxy, task]: readonly Cell[]) =>
  `When a ${proxy} proxy predicts ${TASKS.get(task)}`;

/** The method to use, if one clearly leads in every ranking. */
function methodToUse({ rankings = [] }: ResultTable): string {
  const leaders = new Set(rankings.map(({ best, level }) => level.length === 0 && best));
  const [leader] = leaders;
  return leaders.size === 1 && leader && leader !== "shuffled"
    ? `For this reward, use \`npx whyrl explain --method ${leader}\`.`
    : "No method clearly leads throughout, so keep the default one, or raise `--repeats`.";
}

function generators([quality, ...others]: readonly ResultTable[]): string[] {
  const { rankings = [] } = others.find(({ name }) => name === "criteria")!;
  const leaders = rankings.map(({ best, level }) =>
    level.length > 0 ? "no method" : method(best),
  );
  const leads = [...new Set(leaders)].map((leader) => {
    const criteria = rankings.filter((_, i) => leaders[i] === leader);
    return `${leader} clearly leads on ${listed(criteria.map(({ within }) => String(within[0])))}`;
  });
  return [
    ...rankedIn(quality, () => "In the mean quality of its explanations", method),
    ...(leads.length > 0 ? [`Of the criteria one by one, ${leads.join("; ")}.`] : []),
  ];
}

function criteria([{ rows }]: readonly ResultTable[]): string[] {
  const clear = rows.filter(({ p }) => Number(p) < ALPHA);
  const names = listed([...new Set(clear.map(({ criterion }) => String(criterion)))]);
  return [
    names
      ? `How much explanations teach depends on the weight of ${names}. No other weight is shown to matter.`
      : "No criterion's weight is shown to change how much explanations teach.",
    ...clear.map(
      ({ proxy, task, criterion, value }) =>
        `${predicting([proxy, task])}, more weight on ${criterion} goes with ${Number(value) > 0 ? "better" : "worse"} predictions (rank correlation ${digits(Number(value))}).`,
    ),
  ];
}

function ablations(tables: readonly ResultTable[]): string[] {
  const studies = tables.flatMap(({ name, rankings = [] }) =>
    rankings.map((one) => ({ name, one })),
  );
  const clear = studies.filter(({ one }) => one.beaten.length > 0);
  return [
    `For ${clear.length} of ${counted(studies.length, "setting")}, the best value clearly gives a higher mean quality than some other.`,
    ...clear.map(({ name, one: { best, beaten } }) => {
      const [own, setting] = name.split("-");
      return `For ${method(own)}'s ${setting}, ${best} is clearly above ${listed(beaten.map(String))}.`;
    }),
  ];
}

function rulesTable([agents, , stages]: readonly ResultTable[]): string[] {
  const { successRate, episodes } = agents.rows[agents.rows.length - 1];
  return [
    `Together, the agents succeed in ${percent(Number(successRate))} of ${counted(Number(episodes), "episode")}.`,
    ...stages.rows.map(
      ({ stage, accuracy }, i) =>
        `Stage ${i + 1} of the rules says whether they choose ${stage}, and is right in ${percent(Number(accuracy))} of its held-out decisions.`,
    ),
  ];
}

/** How to read each experiment's tables. */
export const READINGS: Record<
  keyof typeof EXPERIMENTS,
  (tables: readonly ResultTable[]) => Reading
> = {
  informativeness: ([scores]) => ({
    question: "Which method's explanations teach the reward best?",
    terms: [EXPLANATION, METHODS, PROXY, "The control learns from shuffled rewards."],
    answer: rankedIn(scores, predicting, method),
    next: methodToUse(scores),
  }),
  generators: (tables) => ({
    question: "Which method finds the explanations of the highest quality?",
    terms: [EXPLANATION, METHODS, QUALITY],
    answer: generators(tables),
    next: `${methodToUse(tables[0])} Whether higher quality teaches more is the question of \`npx whyrl experiment informativeness\`.`,
  }),
  criteria: (tables) => ({
    question: "Which criteria make explanations teach the reward?",
    terms: [EXPLANATION, QUALITY, PROXY],
    answer: criteria(tables),
    next: "`npx whyrl experiment weights` chooses weights for this reward.",
  }),
  weights: ([, sets]) => ({
    question: "Which set of weights makes explanations teach most?",
    terms: [EXPLANATION, QUALITY, PROXY],
    answer: rankedIn(
      sets,
      () => "In informativeness, averaged over two tasks",
      (set) => `set ${set}`,
    ),
    next: "Give `--weights weights.json --bounds bounds.json`, from this folder, to `npx whyrl explain`.",
  }),
  "trade-offs": ([influence]) => ({
    question: "Which criteria prevail when an explanation is chosen among candidates?",
    terms: [EXPLANATION, QUALITY],
    answer: rankedIn(influence, () => "In the chosen candidate's percentile, from 0 to 1"),
    next: "If a criterion that you care for ranks low, raise its weight with `--weights` in `npx whyrl explain`.",
  }),
  ablations: (tables) => ({
    question: "Which settings of each method change the quality of its explanations?",
    terms: [EXPLANATION, METHODS, QUALITY],
    answer: ablations(tables),
    next: "Change a setting only where a value is clearly better. Its cost in time is in costs.csv.",
  }),
  "rules-table": (tables) => ({
    question: "How well do Rainbow agents play, and how well do a few rules describe what they do?",
    answer: rulesTable(tables),
    next: "Read the rules in the last table. `npx whyrl rules` also tests whether an agent's rules can play.",
  }),
  "rainbow-search": ([trials]) => ({
    question: "Which of some random hyperparameters train Rainbow best?",
    terms: ["Each trial is one set of hyperparameters."],
    answer: rankedIn(
      trials,
      () => "In mean validation return",
      (trial) => `trial ${trial}`,
    ),
    next: "Take a trial's hyperparameters from the first table, if it clearly leads.",
  }),
};
