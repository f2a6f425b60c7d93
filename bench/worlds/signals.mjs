// A world of any number of features: each step shows new random signals, and pays for guessing the
// sign of a score that is nearly linear in them. It comes with a policy to distil.
const HORIZON = 100;

export function withSignals(count) {
  const weights = Array.from({ length: count }, (_, i) => Math.cos(1.7 * i) / (1 + i / 4));
  const scoreOf = ({ signals }) =>
    signals.reduce((total, x, i) => total + x * weights[i], 0) + signals[0] * signals[1];
  function stateAt(time, seed) {
    const draw = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 31 - 1;
    return { signals: weights.map(draw), seed, time };
  }
  return {
    actions: ["no", "yes"],
    horizon: HORIZON,
    reset: (random) => stateAt(0, random.bits()),
    step: (state, action) => ({
      next: stateAt(state.time + 1, state.seed),
      reward: (2 * action - 1) * scoreOf(state),
      status: state.time + 1 < HORIZON ? "running" : "truncated",
    }),
    observe: ({ signals }) => signals,
    policy(state) {
      const yes = 1 / (1 + Math.exp(-4 * scoreOf(state)));
      return [1 - yes, yes];
    },
  };
}
