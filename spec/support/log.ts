import { range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";

const random = new Random(0);

/** Ten steps in each of 50 episodes. `mood` is the same all through an episode, and tells nothing. */
export const steps = range(50).flatMap((episode) => {
  const [mood, coin] = [`m${episode}`, random.integer(2)];
  return range(10).map((t) => {
    const speed = random.integer(100) / 10;
    const action = speed > 6.25 ? "brake" : "coast";
    return {
      episode,
      speed,
      mood,
      action,
      coin,
      reward: Number(action === "brake"),
      done: t === 9,
    };
  });
});
