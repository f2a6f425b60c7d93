// A real-valued world with too many numbers for a table: four joints, and their speeds. Nearness to
// the target pays until the arm arrives, so the best-paid arm waits just outside.
const [JOINTS, HORIZON] = [["a", "b", "c", "d"], 60];
const errorOf = ({ angles }) => Math.sqrt(angles.reduce((total, x) => total + x * x, 0));
const hasArrived = (state) => errorOf(state) < 0.4;

export default {
  actions: {
    names: JOINTS.map((joint) => `torque_${joint}`),
    low: JOINTS.map(() => -1),
    high: JOINTS.map(() => 1),
  },
  horizon: HORIZON,
  names: [...JOINTS, ...JOINTS.map((joint) => `${joint}_speed`)],
  reset: (random) => ({
    angles: JOINTS.map(() => random.uniform(0.5, 0.8)),
    speeds: JOINTS.map(() => 0),
    time: 0,
  }),
  step(state, torques) {
    const speeds = state.speeds.map((speed, i) => 0.5 * speed + 0.05 * torques[i]);
    const angles = state.angles.map((angle, i) => Math.min(Math.max(angle + speeds[i], -2), 2));
    const next = { angles, speeds, time: state.time + 1 };
    const status = hasArrived(next) ? "terminated" : next.time < HORIZON ? "running" : "truncated";
    return { next, status, reward: 1 / (1 + errorOf(next)) + (hasArrived(next) ? 5 : 0) };
  },
  observe: ({ angles, speeds }) => [...angles, ...speeds],
  failure: ({ next }) => (hasArrived(next) ? undefined : "out of time"),
};
