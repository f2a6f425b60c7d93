import { cartPole, emergency, finish, summariseLog, summarisePolicy } from "../../index.ts";
import { assert, assertRefuses, test } from "../support/harness.ts";
import { steps } from "../support/log.ts";

const logOf = (...names) =>
  steps.map((step) => Object.fromEntries(names.map((name) => [name, step[name]])));
const summary = (log, options) => finish(summariseLog({ log }, options));

test("an episode that goes round in circles counts once round", () => {
  const last = emergency.environment.actions.length - 1;
  const policy = (states) =>
    states.map(() =>
      emergency.environment.actions.map((_, i) => Number(i === 0 || i === last) / 2),
    );
  const share = (repeats) => {
    const options = { count: 5, complexity: 2, repeats };
    const {
      train,
      test: held,
      play,
    } = finish(summarisePolicy({ world: emergency, policy }, options));
    return (train.rows + held.rows) / (5 * play.policy.meanLength);
  };
  assert.ok(share(false) < 0.7);
  assert.equal(share(true), 1);
});

test("whole episodes are held out, so what is learned by heart does not pass the test", () => {
  for (const marker of ["episode", "done"]) {
    const options = { target: "coin", lambda0: 0, lambda1: 0.0001 };
    const { train, test: held } = summary(logOf(marker, "mood", "coin"), options);
    assert.deepEqual([train.accuracy, held.rows], [1, 100]);
    assert.ok(held.accuracy <= held.baseline);
  }
});

test("rules can be scored on a log that lacks some of their actions and categories", () => {
  const rules =
    "if mood == m1, then brake or swerve\notherwise coast\nif mood == calm, then swerve\notherwise brake";
  const { stages, notices, artifacts } = summary(logOf("mood", "action"), { rules });
  assert.equal(stages[1].rules[0].support, 0);
  assert.match(notices.join(), /what no row has: the action swerve, mood == calm\./);
  assert.deepEqual(artifacts.warnings, notices.slice(-1));
});

test("a counter-example's place is its row in the log", () => {
  const rules = "if speed > 5, then brake\notherwise coast";
  const { stages, artifacts } = summary(logOf("episode", "speed", "action"), { rules });
  const { counterExamples } = stages[0].rules[0];
  assert.equal(counterExamples.length, 3);
  for (const { row, features } of counterExamples) {
    const { speed, action } = steps[artifacts.places[row].row];
    assert.deepEqual([speed, action], [features.speed, "coast"]);
  }
});

test("bad input is refused by name", () => {
  const log = logOf("speed", "action");
  assertRefuses(() => summary([]), /^log: it holds no rows/);
  assertRefuses(() => summary([...log, { speed: 1 }]), /^log: row 500 has no action/);
  assertRefuses(() => summary(log, { lamda0: 1 }), /"lamda0" is not a known key/);
  assertRefuses(() => summary(log, { seed: "one" }), /^seed: /);
  assertRefuses(() => summary(log, { rules: "always swerve or" }), /^rules: line 1/);
  assertRefuses(() => finish(summariseLog({ log, test: logOf("action") })), /^test: .*speed/);
  assertRefuses(
    () => finish(summarisePolicy({ world: cartPole })),
    /^no policy comes with cartpole/,
  );
});
