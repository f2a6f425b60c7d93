/** Patches that ask about everything, and the means to run their TypeScript. */
import { transformSync } from "esbuild";
import { stepFeatures } from "../../eval/audit/step-features.ts";
import { withAnyTest } from "../../eval/repair/patch.ts";
import { range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { OPERATORS } from "../../rules/condition.ts";
import { conditionOnSum } from "./rules.ts";

/** The number with the fewest digits that float32 rounds as it does `x`. */
const shortened = (x) =>
  [1, 2, 3, 4, 5, 6, 7, 8, 9]
    .map((digits) => Number(x.toPrecision(digits)))
    .find((y) => Math.fround(y) === Math.fround(x)) ?? x;

/** Every test of every feature, against the values that it has in these steps, and just beside them. */
export function conditionsOn(world, steps) {
  const { of } = world.features;
  return stepFeatures(withAnyTest(world)).flatMap((feature) => {
    const { name, kind } = feature;
    const seen = steps.flatMap((step) => feature.of(step, of(step.state), of(step.next)) ?? []);
    const values = kind === "number" ? seen.flatMap((x) => [x + 0, shortened(x)]) : seen;
    const operators = kind === "number" ? OPERATORS : ["==", "!="];
    return [
      ...["==", "!="].map((operator) => [name, operator, null]),
      ...[...new Set(values)].flatMap((value) => operators.map((one) => [name, one, value])),
    ];
  });
}

/** Conditions on sums of the features that hold numbers, with thresholds that these steps meet. */
export function sumsOn(world, steps, count) {
  const { of } = world.features;
  const features = stepFeatures(withAnyTest(world)).filter(({ kind }) => kind === "number");
  const cells = steps.map(
    (step) => (name) =>
      features.find((one) => one.name === name).of(step, of(step.state), of(step.next)),
  );
  const [random, names] = [new Random(1), features.map(({ name }) => name)];
  return range(names.length > 0 ? count : 0).map(() => conditionOnSum(random, names, cells));
}

/** The function that a patch.ts exports. */
export async function compiled(source) {
  const { code } = transformSync(source, { loader: "ts" });
  return (await import(`data:text/javascript;base64,${Buffer.from(code).toString("base64")}`))
    .patchedReward;
}

/** A transition as that function takes it. */
export function stepFor(world, step, reward) {
  const { features, events = {}, grid, key, terms, failure } = withAnyTest(world);
  const { state, action, next, status } = step;
  const ending = failure ? (failure(step) ?? "success") : status;
  return {
    reward,
    action,
    status,
    parts: terms?.(state, action, next),
    before: features.of(state),
    after: features.of(next),
    events: Object.fromEntries(Object.entries(events).map(([name, holds]) => [name, holds(step)])),
    unchanged: key(state) === key(next),
    outcome: status === "running" ? null : ending,
    cell: grid?.placeOf(state),
    nextCell: grid?.placeOf(next),
  };
}
