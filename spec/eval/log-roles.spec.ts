import { rolesIn } from "../../eval/logs/roles.ts";
import { rolesByName } from "../../app/runs/verify/roles-0.1.ts";
import { range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { tableOf } from "../../rules/table.ts";
import { assert, assertRefuses, test } from "../support/harness.ts";

const round = (number) => Math.round(1000 * number) / 1000;

/** 40 episodes of a point that each action pushes. `noise` is a feature that nothing depends on. */
function play(policy) {
  const random = new Random(1);
  const draw = () => round(random.integer(4000) / 1000 - 2);
  return range(40).flatMap((episode) => {
    let [x, older, previous] = [draw(), 0, 0];
    return range(15).map((t) => {
      const [noise, luck] = [draw(), draw()];
      const a = Number(policy({ x, noise, luck, previous, n: 15 * episode + t }));
      const next = round(0.3 * x + (a ? -0.3 : 0.3) + 0.8 * draw());
      const step = { episode, t, n: 15 * episode + t, x, noise, a, next, older, previous, luck };
      [older, x, previous] = [x, next, a];
      return { ...step, done: t === 14 };
    });
  });
}
const noisy = play(({ x, luck }) => x > 0.3 !== luck > 1.6);
const exact = play(({ x }) => x > 0.3);
const aimless = play(({ luck }) => luck > 0);
const sticky = play(({ x, luck, previous }) =>
  x > 0.6 || x < -0.6 ? x > 0 : previous || luck > 1.9,
);
const both = play(({ x, noise }) => x + 0.5 * noise > 0);
const shuffled = new Random(2).shuffled(noisy);

/** The usual layout, with more columns before the action or after it. */
const around = (before, after) => (s) => ({
  episode: s.episode,
  x: s.x,
  noise: s.noise,
  ...before(s),
  action: s.a,
  ...after(s),
});
const early = (more) => around(more, () => ({}));
const late = (more) => around(() => ({}), more);
const rolesOf = (steps, row, options = {}) => rolesIn(tableOf(steps.map(row)), options);
const featuresOf = (...args) => rolesOf(...args).features.map(({ name }) => name);
const clock = (seconds) => new Date(1000 * seconds).toISOString();

for (const [name, [steps, row]] of Object.entries({
  "a part of the reward": [noisy, late((s) => ({ reward_ctrl: -0.1 * s.a }))],
  "a noisy reward called r": [noisy, early((s) => ({ r: s.a + 0.05 * s.luck }))],
  "a reward for the right action": [noisy, early((s) => ({ reward: +(s.x > 0.3 === !!s.a) }))],
  "a primed next state": [shuffled, late((s) => ({ "x'": s.next }))],
  "a next state of any name": [noisy, late((s) => ({ z: s.next }))],
  "a next state before the action": [noisy, early((s) => ({ nextX: s.next }))],
  "a shuffled next state before the action": [shuffled, early((s) => ({ x_next: s.next }))],
  "a numbered next state": [shuffled, late((s) => ({ x2: s.next }))],
  "the next action": [noisy, late((s) => ({ following: noisy[s.n + 1]?.a }))],
  "the action's name": [aimless, early((s) => ({ action_name: s.a ? "left" : "right" }))],
  "the policy's outputs": [
    noisy,
    around(
      (s) => ({ "logits[0]": s.a + s.luck / 4, q_values: `[${s.luck} ${s.a}]` }),
      (s) => ({ log_prob: -s.luck, reward: 1, done: s.done, "next_obs[0]": s.next }),
    ),
  ],
  "times as text": [noisy, late((s) => ({ when: clock(s.n) }))],
  "times that several rows share": [noisy, early((s) => ({ when: clock(s.n >> 2) }))],
  "times as numbers": [noisy, early((s) => ({ wall: 1.7e9 + s.n + s.luck / 10 }))],
  "a count of all rows": [noisy, early((s) => ({ k: s.n }))],
  "a key for each row": [shuffled, early((s) => ({ key: `k${s.n}`, sample_id: s.n }))],
  "a name for each episode": [noisy, early((s) => ({ video: `clip ${s.episode}.mp4` }))],
})) {
  test(`left out, and named: ${name}`, () => {
    const { features, notices } = rolesOf(steps, row);
    assert.deepEqual(
      features.map((column) => column.name),
      ["x", "noise"],
    );
    for (const column of Object.keys(row(steps[0])))
      if (!/^(episode|x|noise|action)$/.test(column)) assert.ok(notices.join().includes(column));
  });
}

const ahead = (s) => (s.a ? "lava" : s.luck > 1 ? "wall" : "empty");
const only = (name) => (s) => ({ episode: s.episode, [name]: s.x, noise: s.noise, action: s.a });

for (const [name, [steps, row]] of Object.entries({
  "a number that the policy obeys": [exact, early(() => ({}))],
  "a category that the policy obeys": [aimless, early((s) => ({ forward: ahead(s) }))],
  "a flag that the policy obeys": [aimless, early((s) => ({ next_is_lava: s.a }))],
  "a one-hot code": [
    aimless,
    early((s) => ({ lava: s.a, wall: +(ahead(s) === "wall"), empty: +(ahead(s) === "empty") })),
  ],
  "a flag made from a number": [exact, early((s) => ({ far: s.x > 0.3 }))],
  "a step counter": [noisy, late((s) => ({ step: s.t }))],
  "a clock that the policy obeys": [play(({ n }) => n > 250), early((s) => ({ t: s.n }))],
  "numbers that never repeat": [exact, late((s) => ({ heat: s.luck + s.n * 1e-7 }))],
  "the previous action": [sticky, late((s) => ({ memory: s.previous }))],
  "a previous action that seldom changes": [
    play(({ n }) => n % 44 < 22),
    late((s) => ({ memory: s.t ? s.previous : s.a })),
  ],
  "the previous action, by name": [sticky, early((s) => ({ action_prev: s.previous }))],
  "the previous state": [noisy, early((s) => ({ prev_x: s.older }))],
  "the previous state, after the action": [noisy, late((s) => ({ was: s.older }))],
  "stacked frames": [noisy, (s) => ({ "obs[0]": s.older, "obs[1]": s.x, action: s.a })],
  "whose turn it is": [noisy, early((s) => ({ white: s.t % 2, black: 1 - (s.t % 2) }))],
  "an action mask": [noisy, early((s) => ({ "action_mask[0]": s.x < 1.5 }))],
  "a feature called next": [noisy, only("next_pipe_dist")],
  "a feature called r": [noisy, only("r")],
  "a number called terminal": [noisy, only("terminal")],
  "the pipe after next": [
    noisy,
    (s) => ({ episode: s.episode, next_pipe: s.noise, next_next_pipe: s.x, action: s.a }),
  ],
  "a flag called done, in the middle of episodes": [noisy, early((s) => ({ done: s.noise > 0 }))],
  "the state after the action": [both, (s) => ({ t: s.t, action: s.a, x: s.x, y: s.noise })],
  "a sorted table of states": [
    range(400),
    (i) => ({ row: Math.floor(i / 20), column: i % 20, action: +(i / 20 > i % 20) }),
  ],
  "a few cells as pairs": [noisy, early((s) => ({ cell: `(${s.t % 3}, ${s.t % 4})` }))],
})) {
  test(`kept: ${name}`, () => {
    const all = Object.keys(row(steps[0])).filter((key) => !/^(episode|action)$/.test(key));
    assert.deepEqual(featuresOf(steps, row), all);
  });
}

for (const [name, [steps, row]] of Object.entries({
  "a cost, before the action": [noisy, early((s) => ({ z: -0.1 * s.a }))],
  "a cost, under an exact policy": [exact, early((s) => ({ z: -0.1 * s.a }))],
  "a cost, under an aimless policy": [aimless, late((s) => ({ z: -0.1 * s.a }))],
  "the action in other words": [noisy, early((s) => ({ z: s.a ? "braked" : "went on" }))],
  "a cell that only one action fills": [noisy, late((s) => ({ z: s.a ? s.luck : null }))],
  "a state that the action shifts": [shuffled, early((s) => ({ z: round(s.x + 0.1 * s.a) }))],
  "a next state before the action": [noisy, early((s) => ({ z: s.next }))],
  "a score for the right action": [noisy, late((s) => ({ z: +(s.x > 0.3 === !!s.a) }))],
})) {
  test(`a stop that --ignore and --keep settle: ${name}`, () => {
    assertRefuses(() => rolesOf(steps, row), /^column z may follow from the action.*--ignore/);
    assert.deepEqual(featuresOf(steps, row, { ignore: ["z"] }), ["x", "noise"]);
    assert.deepEqual(featuresOf(steps, row, { keep: ["z"] }), ["x", "noise", "z"]);
    assert.deepEqual(featuresOf(steps, row, { features: ["z"] }), ["z"]);
  });
}

test("a name alone neither removes a column that is needed, nor clears one that tells", () => {
  for (const [name, row] of Object.entries({
    reward: only("reward"),
    last_action: early((s) => ({ last_action: s.a })),
    reward_goal: early((s) => ({ reward_goal: +(s.x > 0.3 === !!s.a) })),
  }))
    assertRefuses(() => rolesOf(noisy, row), new RegExp(`^column ${name} may follow`));
});

test("numbers inside text are not taken for categories, or for ids", () => {
  for (const cell of [
    (s) => `[${s.x} ${s.n % 2 ? s.luck : ""}]`,
    (s) => `tensor(${s.t})`,
    (s) => `np.float32(${s.x})`,
    (s) => `{'x': ${s.x}}`,
    (s) => `${s.x} m`,
  ]) {
    const row = early((s) => ({ z: cell(s) }));
    assertRefuses(() => rolesOf(noisy, row), /^column z holds numbers inside text/);
    assert.deepEqual(featuresOf(noisy, row, { text: ["z"] }), ["x", "noise", "z"]);
  }
});

test("episodes are found under any name, and also where they are interleaved", () => {
  for (const id of [(s) => s.episode, (s) => `g${s.episode}`]) {
    const roles = rolesOf(noisy, (s) => ({ partie: id(s), x: s.x, action: s.a }));
    assert.deepEqual([roles.episode.name, roles.features.length], ["partie", 1]);
  }
  const interleaved = [...noisy].sort((a, b) => a.t - b.t);
  const row = late((s) => ({ z: s.next }));
  assert.deepEqual(featuresOf(interleaved, row), ["x", "noise"]);
});

test("`label` is the target only if no other column may be the actions", () => {
  const targetOf = (...names) =>
    rolesOf([0], () => Object.fromEntries(["x", ...names].map((name) => [name, 1]))).targets[0]
      .name;
  assert.deepEqual(
    [targetOf("label", "last_action"), targetOf("actions"), targetOf("label", "Action")],
    ["label", "actions", "Action"],
  );
  for (const name of ["actions", "chosenAction", "act"])
    assertRefuses(() => targetOf(name, "label"), new RegExp(`^${name} and label .*--target`));
});

test("a folder of release 0.1 is checked with the columns that it used", () => {
  const row = late((s) => ({ next_pipe: s.luck, r: s.a, reward: 1, when: clock(s.n) }));
  const { features } = rolesByName(tableOf(noisy.map(row)), {});
  assert.deepEqual(
    features.map(({ name }) => name),
    ["x", "noise", "r", "when"],
  );
});
