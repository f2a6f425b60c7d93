// A small discrete world, whose slips leave every budget something to sample. The reward pays for
// steps to the east, and charges nothing for going back. The steps' own reward is the reference.
const [SIDE, HORIZON] = [12, 60];
const MOVES = { north: [0, -1], east: [1, 0], south: [0, 1], west: [-1, 0] };
const inside = (at) => Math.min(Math.max(at, 0), SIDE - 1);
const isHome = ({ x, y }) => x === SIDE - 1 && y === SIDE - 1;

export default {
  actions: Object.keys(MOVES),
  horizon: HORIZON,
  names: ["x", "y"],
  reset: (random) => ({ x: random.integer(3), y: random.integer(3), time: 0, seed: random.bits() }),
  step(state, action) {
    const seed = (Math.imul(state.seed, 1664525) + 1013904223) >>> 0;
    const slip = seed >>> 28;
    const [dx, dy] = Object.values(MOVES)[slip < 4 ? slip : action];
    const next = { x: inside(state.x + dx), y: inside(state.y + dy), time: state.time + 1, seed };
    const status = isHome(next) ? "terminated" : next.time < HORIZON ? "running" : "truncated";
    return { next, status, reward: isHome(next) ? 5 : 0 };
  },
  observe: ({ x, y }) => [x, y],
  failure: ({ next }) => (isHome(next) ? undefined : "out of time"),
  reward: (state, _, next) => Math.max(next.x - state.x, 0) + (isHome(next) ? 5 : 0),
};
