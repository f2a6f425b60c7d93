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
  { shape, write }: Encoder<S>,
  { size, encode }: ActionSpace<A>,
): Encoder<Transition<S, A>> {
  const length = sizeOf(shape);
  return {
    shape: [2 * length + size + 1],
    write({ state, action, next, status }, out, at) {
      write(state, out, at);
      out.set(encode(action), at + length);
      const change = at + length + size;
      write(next, out, change);
      for (let i = 0; i < length; i++) out[change + i] -= out[at + i];
      out[change + length] = Number(status === "terminated");
    },
  };
}

/** The default key of a state: its encoded observation. */
export const observationKey =
  <S>(encoder: Encoder<S>): Key<S> =>
  (state) =>
    observe(encoder, [state]).data.join();
