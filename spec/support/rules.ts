/** Random rule sets, with awkward names, and rows that meet their thresholds exactly. */
import { range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { OPERATORS, valueOfSubject } from "../../rules/condition.ts";
import { valueOf } from "../../rules/table.ts";
import { fc, seeds } from "./harness.ts";

const AWKWARD = [
  "__proto__",
  "constructor",
  "if",
  "and",
  "true",
  "1",
  "1e3",
  "",
  " a b",
  "#",
  '"',
  "\\",
  "*/ ${x}`",
  "\u001b[2J",
  "\u2028",
  "obs[0]",
  "é",
  "abs",
  "a-b",
  "a + b",
  "'",
  '"""\n',
  "\r",
  "None",
  "row",
];
const texts = fc.oneof(fc.constantFrom(...AWKWARD), fc.string({ unit: "binary", maxLength: 4 }));
const numbers = fc.double({ noNaN: true, noDefaultInfinity: true }).map((x) => x + 0);
const distinct = (items, minLength, maxLength) => fc.uniqueArray(items, { minLength, maxLength });

const WEIGHTS = [1, -1, 0.1, -0.5, 3, 1e-7, -1e21];
/** Whose sums round, and whose float32 neighbours lie on the other side of them. */
const PLAIN = [0.1, 0.2, 0.3, 3, -1, Math.fround(0.1)];

/** A sum of these columns, in the form that the parser gives. */
function sumOf(random, names, depth = 0) {
  const term = (i) => {
    const kind = random.pick(["name", "name", "abs", ...(i > 0 ? ["constant"] : [])]);
    const of =
      depth < 2 && random.integer(5) === 0 ? sumOf(random, names, depth + 1) : random.pick(names);
    return {
      weight: random.pick(WEIGHTS),
      ...(kind !== "constant" && { of }),
      ...(kind === "abs" && { abs: true }),
      ...(random.integer(4) === 0 && { divisor: random.pick([10, 3, 0.1]) }),
    };
  };
  return range(2 + random.integer(2)).map(term);
}

/** A condition on a sum. Its threshold is the sum's value in one of the rows, or the other side's. */
export function conditionOnSum(random, names, cells) {
  const [sum, operator] = [sumOf(random, names), random.pick(OPERATORS)];
  if (random.integer(4) === 0)
    return [[...sum, { weight: -1, of: sumOf(random, names) }], operator, 0];
  const value = valueOfSubject(sum, random.pick(cells));
  if (Number.isFinite(value)) return [sum, operator, value + 0];
  return [sum, random.pick(["==", "!="]), null];
}

export const rulesAndRows = fc
  .tuple(
    fc.oneof(distinct(texts, 1, 7), distinct(numbers, 1, 3)),
    distinct(texts, 3, 3),
    distinct(texts, 2, 2),
    distinct(numbers, 2, 2),
    seeds,
  )
  .map(([labels, names, categories, thresholds, seed]) => {
    const random = new Random(seed);
    const valuesOf = (column) => [null, ...(column === 0 ? categories : [...thresholds, ...PLAIN])];
    const row = () =>
      Object.fromEntries(
        names
          .map((name, column) => [name, random.pick(valuesOf(column))])
          .filter(([, value]) => value !== null),
      );
    const rows = range(30).map(row);
    const cells = rows.map((row) => (name) => valueOf(row, name));
    const condition = () => {
      if (random.integer(2)) return conditionOnSum(random, names.slice(1), cells);
      const column = random.integer(3);
      const value = random.pick(valuesOf(column));
      return [
        names[column],
        random.pick(["==", "!=", ...(typeof value === "number" ? ["<=", ">", "<", ">="] : [])]),
        value,
      ];
    };
    const split = (group) => {
      if (group.length < 2) return [];
      const at = 1 + random.integer(group.length - 1);
      const [positive, negative] = [group.slice(0, at), group.slice(at)];
      const clauses = range(random.integer(4)).map(() => range(random.integer(3)).map(condition));
      return [
        { form: random.pick(["dnf", "cnf"]), clauses, positive, negative },
        ...split(negative),
        ...split(positive),
      ];
    };
    return {
      rules: { actions: labels, stages: split(labels) },
      rows,
      taken: rows.map(() => random.pick(labels)),
      names,
    };
  });
