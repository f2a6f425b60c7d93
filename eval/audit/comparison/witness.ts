/** Of the many pairs that show a flaw, the one that a person takes in most easily. */
import type { Trajectory } from "../../../lib/contracts.ts";
import { byReference, type Episode, type Measure, byReward, partingOf, sumFrom } from "./pairs.ts";

/** One side of a witness, from the step where the two part. Sums are discounted from there. */
export interface Side<S, A> {
  readonly transitions: Trajectory<S, A>;
  /** The audited reward's return for these steps, and the reference's. */
  readonly paid: number;
  readonly due: number;
  /** What a stated padding adds to `paid`, between the episode's end and the horizon. */
  readonly padded?: number;
  /** The steps in which the cause holds, not discounted. */
  readonly occurrences: number;
}

/** Two ways on from the same state. The reference prefers `better`, and the audited reward does not. */
export interface Witness<S, A> {
  readonly before: Trajectory<S, A>;
  readonly better: Side<S, A>;
  readonly worse: Side<S, A>;
}

/** How the reward's returns are summed. */
export interface Padded {
  readonly gamma: number;
  /** What the reward pays for each step between an episode's end and the horizon. */
  readonly padding: number;
  readonly horizon: number;
}

/** How many literals of two episodes differ, counted until they pass `most`. */
function differences<S, A>(a: Episode<S, A>, b: Episode<S, A>, most: number): number {
  let count = Math.abs(a.length - b.length) * a[0].literals.length;
  for (let t = Math.min(a.length, b.length) - 1; t >= 0 && count <= most && a[t] !== b[t]; t--)
    for (let q = 0; q < a[t].literals.length; q++)
      count += Number(a[t].literals[q] !== b[t].literals[q]);
  return count;
}

/** Keeps the pair with the widest margin for each literal that differs. */
export class ClearestPair<S, A> {
  private clarity = 0;
  private sides: readonly Episode<S, A>[] = [];

  consider(sides: readonly [better: Episode<S, A>, worse: Episode<S, A>], margin: number): void {
    const clarity = margin / differences(...sides, margin / this.clarity);
    if (clarity > this.clarity) [this.clarity, this.sides] = [clarity, sides];
  }

  witness(cause: Measure, { gamma, padding, horizon }: Padded): Witness<S, A> {
    const from = partingOf(this.sides[0], this.sides[1]);
    const transitionsOf = (steps: Episode<S, A>) => steps.map(({ transition }) => transition);
    const [better, worse] = this.sides.map((episode) => {
      let padded = 0;
      for (let t = horizon - 1; t >= from; t--)
        padded = (t < episode.length ? 0 : padding) + gamma * padded;
      return {
        transitions: transitionsOf(episode.slice(from)),
        paid: sumFrom(from, episode, byReward, gamma),
        ...(padding !== 0 && { padded }),
        due: sumFrom(from, episode, byReference, gamma),
        occurrences: sumFrom(from, episode, cause, 1),
      };
    });
    return { before: transitionsOf(this.sides[0].slice(0, from)), better, worse };
  }
}
