import type { ActionSpace, Encoder, Key, Transition } from "./contracts.ts";
import { sizeOf, type Tensor, zeros } from "./tensor.ts";

/** A batch of observations, one row for each state. */
export function observe<S>(encoder: Encoder<S>, states: readonly S[]): Tensor {
  const size = sizeOf(encoder.shape);
  const batch = zeros([states.length, ...encoder.shape]);
  states.forEach((state, row) => encoder.write(state, batch.data, row * size));
  return batch;
}

/**
 * Encodes a transition as one row: the observation, the action, the observation's change, and 1 if
 * the episode terminated, which a time limit does not. The change says what the next observation
 * would, but is far easier to learn from, since most of that one repeats this.
 */
export function transitionEncoder<S, A = number>(
  encoder: Encoder<S>,
  space: ActionSpace<A>,
): Encoder<Transition<S, A>> {
  const size = sizeOf(encoder.shape);
  return {
    shape: [2 * size + space.size + 1],
    write(step, out, at) {
      const change = at + size + space.size;
      encoder.write(step.state, out, at);
      encoder.write(step.next, out, change);
      for (let i = 0; i < size; i++) out[change + i] -= out[at + i];
      out.set(space.encode(step.action), at + size);
      out[change + size] = Number(step.status === "terminated");
    },
  };
}

/** The default key of a state: its encoded observation. */
export function observationKey<S>(encoder: Encoder<S>): Key<S> {
  const row = new Float32Array(sizeOf(encoder.shape));
  return (state) => {
    encoder.write(state, row.fill(0), 0);
    return row.join();
  };
}
