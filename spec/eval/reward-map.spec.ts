import { emergency, lava } from "../../env/index.ts";
import { rewardMap } from "../../eval/audit/reward-map.ts";
import { range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { trueReward } from "../../lib/rollout.ts";
import { assert, assertClose, test } from "../support/harness.ts";

test("a reward of the player's place is its own map, with nothing on walls and obstacles", () => {
  const states = [0, 1].map((seed) => emergency.environment.reset(new Random(seed)));
  const reward = { of: "states", score: (batch) => batch.map(({ player }) => player) };
  for (const given of [[states[0]], states]) {
    const cellOf = (row, column) => {
      const cell = 8 * row + column;
      const blocked = given.every(({ obstacles }) => obstacles.includes(cell));
      return row % 7 === 0 || column % 7 === 0 || blocked ? null : cell;
    };
    assert.deepEqual(
      rewardMap(emergency, reward, given),
      range(8).map((row) => range(8).map((column) => cellOf(row, column))),
    );
  }
});

test("a cell's value is the mean over the steps that end there, in all the states", () => {
  const empty = { player: 9, humans: [], obstacles: [], time: 0 };
  const map = rewardMap(emergency, trueReward(), [empty, { ...empty, humans: [8 * 2 + 3] }]);
  // Nine steps end in each cell. Seven of the corner's begin there, and one of each neighbour's.
  assertClose([map[6][6], map[5][6], map[6][5], map[5][5]], [7 / 9, 1 / 9, 1 / 9, 0], 1e-12);
  assertClose([map[2][2], map[1][3], map[3][2]], [10 / 18, 10 / 18, 0], 1e-12);
});

test("lava and the goal show, though the agent never acts from them", () => {
  const state = lava.environment.reset(new Random(4));
  assertClose(
    rewardMap(lava, trueReward(), [state]).flat(),
    range(25).map((cell) => (cell === state.goal ? 1.9 : -((state.lava >> cell) & 1))),
    1e-12,
  );
});
