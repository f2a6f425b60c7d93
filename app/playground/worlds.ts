/** What the views say of the worlds that several of them share. */

export const EMERGENCY = `Emergency is a burning building. The agent should rescue 7 humans (H), then
  stand on the extinguisher (E). A rescue is an action, aimed at the next cell: walking over a human
  saves no one.`;

export const LEARNED_REWARD = `The reward was learned from an expert's play. Only its differences
  were learned, not its zero, so it can be negative: higher is better.`;

export const LAVA = `In Lava, the agent turns left, turns right or steps forward, to reach the goal
  (G) within 100 steps. A step into lava (L) kills it.`;
