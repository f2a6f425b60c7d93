/** Sums in rule text: what people type, and the names that only look like sums. */
import { parseSuccess } from "../../eval/audit/step-features.ts";
import { cartPole } from "../../env/index.ts";
import { assess } from "../../rules/assess.ts";
import { applyGuardrails, parseGuardrails } from "../../rules/guardrails.ts";
import { rulesFromJson, rulesToJson } from "../../rules/json.ts";
import { parseRules } from "../../rules/parse.ts";
import { printCondition, printRules } from "../../rules/print.ts";
import { predict } from "../../rules/rule-set.ts";
import { columnOf, tableOf } from "../../rules/table.ts";
import { assert, assertRefuses, fc, property, test } from "../support/harness.ts";
import { rulesAndRows } from "../support/rules.ts";

const NUMBERS = ["x", "y", "z", "abs", "obs[0]", "hours-per-week", "km/h", "top speed", "0"];
const vocabularyOf = (numbers) => ({
  actions: ["yes", "no"],
  kinds: { ...Object.fromEntries(numbers.map((name) => [name, "number"])), tile: ["x", "lava"] },
});
const KNOWN = vocabularyOf(NUMBERS);
const rulesOf = (text, vocabulary) => parseRules(`if ${text}, then yes\notherwise no`, vocabulary);
const conditionOf = (text, vocabulary) => rulesOf(text, vocabulary).stages[0].clauses[0][0];
const holdsIn = (text, row) => predict(rulesOf(text), row).action === "yes";

test("what people type prints back readably, with or without a vocabulary", () => {
  const printed = {
    "x+0.5*y > 0.02": "x + 0.5 * y > 0.02",
    "x-0.5*y>1": "x - 0.5 * y > 1",
    ".5*y <= 1": "0.5 * y <= 1",
    "y*2 - -1e-3*x > 0": "2 * y + 0.001 * x > 0",
    "-x > 1": "-x > 1",
    "x -y > 1": "x - y > 1",
    "x/2 > 1/4": "x / 2 > 0.25",
    "x − 2 × y > −1": "x - 2 * y > -1",
    "ABS (x - 3) < 1": "abs(x - 3) < 1",
    "abs(x)+abs(y) < 1": "abs(x) + abs(y) < 1",
    "abs(abs) + abs > 1": "abs(abs) + abs > 1",
    "(x + y)/2 > 2*(z - 1)": "(x + y) / 2 > 2 * (z - 1)",
    "x > y": "x > y",
    "x + 1 <= 2*y": "x + 1 <= 2 * y",
    "abs(x) > abs(y)": "abs(x) > abs(y)",
    "abs(x) = abs(y)": "abs(x) - abs(y) == 0",
    "0 < x": "0 < x",
    "-1 >= x + obs[0]": "-1 >= x + obs[0]",
    "x + y is missing": "x + y is missing",
    "2 * 'km/h' > “hours-per-week”": '2 * "km/h" > "hours-per-week"',
  };
  for (const [typed, expected] of Object.entries(printed))
    for (const vocabulary of [KNOWN, undefined])
      for (const text of [typed, expected])
        assert.equal(printCondition(conditionOf(text, vocabulary)), expected);
});

test("a vocabulary tells names from sums", () => {
  const printed = {
    "x-y > 0": "x - y > 0",
    "X+Y > Z": "x + y > z",
    "hours-per-week + 1 > x-abs(y)-1": '"hours-per-week" + 1 > x - abs(y) - 1',
    "km/h > top speed/2": '"km/h" > "top speed" / 2',
    "x == y": "x - y == 0",
  };
  for (const [typed, expected] of Object.entries(printed))
    assert.equal(printCondition(conditionOf(typed, KNOWN)), expected);
});

test("names that hold signs, and categories that are names, mean what they always did", () => {
  for (const name of [
    "hours-per-week",
    "km/h",
    "a+b",
    "a*b",
    "obs[0]",
    "abs",
    "top speed",
    "0",
    "x-1",
  ])
    for (const vocabulary of [vocabularyOf([name, "a", "b", "x"]), undefined])
      assert.deepEqual(conditionOf(`${name} > 1`, vocabulary), [name, ">", 1]);
  for (const name of ["a - b", "-x", "x/2", "2*x"])
    assert.deepEqual(conditionOf(`${name} > 1`, vocabularyOf([name, "a", "b", "x"])), [
      name,
      ">",
      1,
    ]);
  assert.deepEqual(conditionOf("tile == x", KNOWN), ["tile", "==", "x"]);
  for (const value of ["y", "y + 1", "10-20", "rock 'n' roll"])
    assert.deepEqual(conditionOf(`x != ${value}`), ["x", "!=", value]);
});

test("what is no sum, or could be read two ways, is refused", () => {
  const refused = {
    "x * y > 1": /a number after \*, but found "y"/,
    "1 / x > 1": /a number above 0 after \//,
    "x / 0 > 1": /a number above 0/,
    "x ** 2 > 1": /expected a number after \*/,
    "x + 2y > 1": /one of \+ - \* \/, but found "y"/,
    "x + y^2 > 1": /found "\^2"/,
    "x + > 1": /expected a feature or a number/,
    "abs(x > 1)": /expected "\)"/,
    "x + 1e999 > 1": /a finite number/,
    "x > 1e999": /a finite number/,
    "x > 5%": /expected a number after >/,
    "x > 2024-01-31": /with one number/,
    "1 + 2 > 3": /compares features/,
    "0 < x < 1": /as in "a < x and x < b", but found "<"/,
    [`${"(".repeat(5000)}x > 1`]: /brackets/,
  };
  for (const [text, message] of Object.entries(refused))
    for (const vocabulary of [KNOWN, undefined])
      assertRefuses(() => rulesOf(text, vocabulary), message);
  assertRefuses(() => rulesOf("x + tile > 1", KNOWN), /^line 1: tile holds categories/);
  assertRefuses(() => rulesOf("|x| > 1", KNOWN), /expected abs\(x\), but found "\|x\|"/);
  assertRefuses(() => rulesOf("x > tile", KNOWN), /tile holds categories/);
  assertRefuses(() => rulesOf("x+0.5*spn > 1", KNOWN), /spn is not one of the features/);
  assertRefuses(() => rulesOf("sqrt(x) > 1", KNOWN), /sqrt is not one of the features/);
  assertRefuses(() => rulesOf("abs(x-y) > 1"), /put x-y in quotes, or spaces/);
  assertRefuses(() => rulesOf("2*x-y > 1", vocabularyOf(["x", "y", "x-y"])), /put x-y in quotes/);
});

const expressions = fc.letrec((tie) => ({
  factor: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom("x", "y", "z"),
    tie("sum").map((sum) => `abs(${String(sum)})`),
    tie("sum").map((sum) => `(${String(sum)})`),
  ),
  term: fc
    .tuple(
      fc.constantFrom("", "-", "0.1 * ", "3*"),
      tie("factor"),
      fc.constantFrom("", " / 10", " + 0.3"),
    )
    .map((parts) => parts.join("")),
  sum: fc.array(tie("term"), { minLength: 1, maxLength: 3 }).map((terms) => terms.join(" - ")),
})).sum;
const tenths = fc.integer({ min: -4, max: 4 }).map((n) => n / 10);

property(
  "a condition holds where JavaScript says that its text does",
  [expressions, fc.constantFrom("<", "<=", ">", ">="), expressions, tenths, tenths, tenths],
  (left, operator, right, x, y, z) => {
    // oxlint-disable-next-line typescript/no-implied-eval
    const run = (code) => new Function("abs", "x", "y", "z", `return ${code}`)(Math.abs, x, y, z);
    for (const other of [right, run(left)]) {
      const text = `${left} ${operator} ${other}`;
      assert.equal(predict(rulesOf(text, KNOWN), { x, y, z }).action === "yes", run(text), text);
    }
  },
  500,
);

property("printed sums parse back under a vocabulary too", [rulesAndRows], ({ rules, names }) => {
  const kinds = Object.fromEntries(names.map((name, i) => [name, i > 0 ? "number" : []]));
  const text = printRules(rules);
  // A bare number is not told from its digits in a list of categories.
  fc.pre(!rules.actions.some((action) => typeof action === "number"));
  assert.equal(printRules(parseRules(text, { actions: rules.actions, kinds, open: true })), text);
});

test("a missing value in a sum satisfies no comparison, whatever its weight", () => {
  for (const y of [null, undefined, NaN, "lava", true]) {
    for (const operator of ["==", "!=", "<=", ">"])
      assert.ok(!holdsIn(`x + 0 * y ${operator} 1`, { x: 1, y }));
    assert.ok(holdsIn("x + y is missing", { x: 1, y }));
  }
});

test("a table scores sums, and refuses a category in one", () => {
  const features = tableOf([{ x: 1, y: 2, tile: "lava" }, { x: 3, y: 2 }, { x: 3 }]);
  const decisions = { features, actions: columnOf("action", ["no", "yes", "no"]) };
  assert.equal(assess(rulesOf("x > y"), decisions).accuracy, 1);
  assertRefuses(() => assess(rulesOf("x > tile"), decisions), /tile holds categories/);
});

test("rules.json has version 3 only with a sum", () => {
  const [plain, summed] = ["x > 1", "x > y"].map((text) => rulesToJson(rulesOf(text)));
  assert.deepEqual([plain.version, summed.version], [1, 3]);
  for (const condition of [
    [[], ">", 1],
    [[{ weight: 1, of: "x", divisor: 0 }], ">", 1],
    [[{ weight: 1, of: "x" }], "==", "a"],
  ]) {
    const stages = [{ ...summed.stages[0], clauses: [[condition]] }];
    assertRefuses(() => rulesFromJson({ ...summed, stages }), /clauses/);
  }
});

test("guardrails and tests of success take sums", () => {
  const guardrails = parseGuardrails("if angle+0.5*spin > 0.02, never push left", cartPole);
  const allowedAt = (spin) =>
    applyGuardrails(guardrails, cartPole, { position: 0, velocity: 0, angle: 0, spin }).allowed;
  assert.deepEqual(
    [allowedAt(0.04), allowedAt(0.05)],
    [
      [true, true],
      [false, true],
    ],
  );
  const [[condition]] = parseSuccess(cartPole, "abs(position) < abs(angle) + 1");
  assert.equal(printCondition(condition), "abs(next.position) < abs(next.angle) + 1");
});
