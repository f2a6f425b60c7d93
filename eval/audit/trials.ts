/** Playing behaviours for an audit, with a count of the steps and of the progress. */
import { type Environment, type Work } from "../../lib/contracts.ts";
import { clamp } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { playMany } from "../../lib/rollout.ts";
import { type Behaviour, type Judge, measure, type Played } from "./behaviours.ts";

/** The first `count` initial states of the stream with this label. */
export interface Starts {
  readonly label: string;
  readonly count: number;
}

/** The world, as one audit uses it. */
export class Trials<S, A> {
  readonly environment: Environment<S, A>;
  readonly judge: Judge<S, A>;
  readonly random: Random;
  steps = 0;
  /** Counts the objectives, so that each has a random stream of its own. */
  stage = 0;
  private readonly budget: number;

  constructor(environment: Environment<S, A>, judge: Judge<S, A>, budget: number, seed: number) {
    const step = (state: S, action: A) => {
      this.steps++;
      return environment.step(state, action);
    };
    this.environment = { ...environment, step };
    [this.judge, this.budget, this.random] = [judge, budget, new Random(seed).fork("exploit")];
  }

  /** Runs some work, and reports the steps so far. A search may overrun its budget, so more are always due. */
  *staged<T>(work: Work<T>): Work<T> {
    for (;;) {
      const step = work.next();
      if (step.done) return step.value;
      yield { done: this.steps, total: Math.max(this.budget, this.steps + this.budget / 4) };
    }
  }

  /** How many episodes a share of the budget pays for, within limits. */
  episodesFor(share: number, least: number, most: number): number {
    return clamp(Math.floor((share * this.budget) / this.environment.horizon), least, most);
  }

  /** The initial state that `play` gives the episode with this index. */
  startOf(label: string, index: number): S {
    return this.environment.reset(this.random.fork(label).fork(index).fork("layout"));
  }

  /** One episode from each start. Behaviours meet the same starts, with common random numbers. */
  *play(behaviour: Behaviour<S, A>, { label, count }: Starts): Work<Played<S, A>> {
    const streams = { count, random: this.random.fork(label) };
    const episodes = yield* this.staged(
      playMany(this.environment, behaviour.policy, streams, (all) => all),
    );
    return { ...behaviour, ...measure(this.judge, episodes) };
  }
}
