/** Frames come from a second Python, so that no fault of a graphics library can end a run. */
import * as v from "valibot";
import type { Simulated } from "../../env/custom/simulator.ts";
import { connect, timeLimit } from "./bridge.ts";
import { movesOf } from "./protocol.ts";

/** Pictures are worth no longer a wait. */
const MOST_SECONDS = 20;

const frame = v.optional(v.pipe(v.string(), v.regex(/^data:image\/png;base64,[\w+/=]+$/)));

/** A world's `render`. Its Python starts on first need, and after any fault there are no frames. */
export function renderer(source: string) {
  let ask: ReturnType<typeof connect> | undefined;
  return (states: readonly Simulated[]): (string | undefined)[] => {
    try {
      if (!ask) (ask = connect(source, Math.min(timeLimit(), MOST_SECONDS)))("frames");
      return states.map((state) =>
        v.parse(frame, ask!({ moves: movesOf(state), observation: state.observation }).json),
      );
    } catch {
      return states.map(() => undefined);
    }
  };
}
