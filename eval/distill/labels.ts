/** What the policy says of a state: how much worse each choice is than its own. */
import { spaceOf } from "../../lib/actions.ts";
import type { Distribution, Policy, World } from "../../lib/contracts.ts";
import { distributionOf } from "../../lib/distributions.ts";
import { guarded } from "../../lib/policies.ts";
import type { Label } from "../../rules/rule-set.ts";
import { columnOf, type Row, type Table, tableOf } from "../../rules/table.ts";
import { levelsOf } from "../summary/ranges.ts";

type List = readonly number[];

/** States, and the regret of each choice in each. The choices are those of one of the action's dimensions. */
export interface Regrets {
  readonly table: Table;
  readonly choices: readonly Label[];
  readonly regrets: readonly List[];
}

/** A greedy policy gives the other actions odds of e^-46 or less, which only rank them. */
const NEVER = 46;

/** Regrets are capped at this quantile of those in the policy's own episodes. */
const CAP = 0.75;

function capOf(regrets: readonly List[]): number {
  const finite = Float64Array.from(regrets.flat().filter((x) => x > 0 && x < NEVER)).sort();
  return finite[Math.floor(CAP * finite.length)] ?? 1;
}

/** DAgger's dataset: every state that has been labelled, and how often. */
export class Labels<S, A> {
  private readonly world: World<S, A>;
  private readonly policy: Policy<S, A>;
  private readonly dimensions: readonly { choices: readonly Label[]; cap: number }[];
  private readonly examples = new Map<string, { features: Row; regrets: List[]; count: number }>();

  /** `own` are states of the policy's own episodes. They are the first examples, and set a box's levels. */
  constructor(world: World<S, A>, policy: Policy<S, A>, own: readonly S[], ranges?: number) {
    const { environment } = world;
    this.world = world;
    this.policy = guarded(policy.soft ?? policy, environment.actionMask);
    const usual = this.ask(own);
    this.dimensions =
      spaceOf(environment).heads?.map((choices, d) => {
        // Far from its own episodes a network is overconfident, and a few such states would outweigh the rest.
        return { choices, cap: capOf(usual.map((one) => this.regretsIn(one, d, choices))) };
      }) ??
      environment.actions.map((name, d) => {
        const modes = usual.map(({ mode }) => (mode as List)[d]);
        return { choices: levelsOf(columnOf(name, modes), ranges), cap: Infinity };
      });
    this.add(own);
  }

  /** Has the policy label more states. */
  add(states: readonly S[]): void {
    const { key, memoKey = key, features } = this.world;
    this.ask(states).forEach((answer, i) => {
      const regrets = this.dimensions.map(({ choices, cap }, d) =>
        this.regretsIn(answer, d, choices).map((regret) => Math.min(regret, cap)),
      );
      // Features may show what the key leaves out, such as the clock.
      const row = features.of(states[i]);
      const id = `${memoKey(states[i])} ${JSON.stringify(row)}`;
      const count = (this.examples.get(id)?.count ?? 0) + 1;
      this.examples.set(id, { features: row, regrets, count });
    });
  }

  /** The regrets in each dimension, summed over each state's visits. */
  byDimension(): Regrets[] {
    const examples = [...this.examples.values()];
    const table = tableOf(examples.map(({ features }) => features));
    return this.dimensions.map(({ choices }, d) => ({
      table,
      choices,
      regrets: examples.map(({ regrets, count }) => regrets[d].map((regret) => count * regret)),
    }));
  }

  private ask(states: readonly S[]): Distribution<A>[] {
    return this.policy(states).map((output) => distributionOf<A>(output));
  }

  /**
   * A choice's regret is max Q - Q, with log-probabilities in place of Q where the policy has none
   * (Bastani et al., 2018). In a box it is the squared distance from the mode, as a Gaussian's would be.
   */
  private regretsIn(answer: Distribution<A>, d: number, choices: readonly Label[]): List {
    const { space } = this.world.environment;
    const mode = answer.mode as List;
    if (space?.kind === "box") return (choices as List).map((x) => (x - mode[d]) * (x - mode[d]));
    const best = answer.logProbability(answer.mode);
    const actionWith = (k: number) => (space ? mode.map((own, i) => (i === d ? k : own)) : k);
    return choices.map((_, k) => best - answer.logProbability(actionWith(k) as A));
  }
}
