/** Columns, against the plain way to make them: a Set, the engine's sort, and one row at a time. */
import { clamp, range } from "../../lib/numbers.ts";
import { OPERATORS, valueOfSubject } from "../../rules/condition.ts";
import { firing } from "../../rules/firing.ts";
import { fires } from "../../rules/rule-set.ts";
import { subjectColumn } from "../../rules/subject-column.ts";
import { cellOf, columnOf, groupsOf, MISSING, tableOf } from "../../rules/table.ts";
import { assert, assertRefuses, between, fc, property, test } from "../support/harness.ts";

const numbers = fc.oneof(
  fc.double({ noNaN: true, noDefaultInfinity: true }),
  fc.constantFrom(0, -0, Number.MIN_VALUE, -Number.MAX_VALUE),
  between(-3, 3),
  // These differ only in their last bits.
  between(-3, 3).map((steps) => -1 + steps * Number.EPSILON),
);

property(
  "a column has each number once, in ascending order",
  [fc.array(fc.option(numbers), { size: "medium" })],
  (cells) => {
    const values = [...new Set(cells)].filter((cell) => cell !== null).sort((a, b) => a - b);
    const codes = Int32Array.from(cells, (cell) =>
      cell === null ? MISSING : values.indexOf(cell),
    );
    assert.deepEqual(columnOf("x", cells), { name: "x", values, codes });
  },
  300,
);

test("a column holds only finite numbers, or only text", () => {
  for (const cells of [[1, NaN], [Infinity], [1, "a"], [null, "a", 1], [undefined, 1], [true]])
    assertRefuses(() => columnOf("x", cells), /must hold only finite numbers, or only text/);
});

property("groups are numbered in the order of their first rows", [fc.array(numbers)], (keys) => {
  const firsts = [...new Set(keys)];
  const groupOf = Int32Array.from(keys, (key) => firsts.indexOf(key));
  assert.deepEqual(groupsOf(keys), { groupOf, groups: firsts.length });
});

const termOf = (subjects) =>
  fc.record(
    { weight: numbers, of: subjects, abs: fc.constant(true), divisor: between(1, 10) },
    { requiredKeys: ["weight"] },
  );
const sumOf = (subjects) => fc.array(termOf(subjects), { minLength: 1, maxLength: 3 });
const names = fc.constantFrom("x", "y");
const rows = fc.array(fc.record({ x: fc.option(numbers), y: numbers }), { minLength: 1 });

property(
  "a sum's column has the bits that each row gives alone",
  [sumOf(fc.oneof(names, sumOf(names))), rows],
  (sum, rows) => {
    const column = subjectColumn(tableOf(rows), sum);
    for (const i of range(rows.length)) {
      const value = valueOfSubject(sum, (name) => rows[i][name]);
      assert.equal(cellOf(column, i), value && clamp(value, -Number.MAX_VALUE, Number.MAX_VALUE));
    }
  },
  300,
);

const [few, words] = [between(-3, 3), fc.constantFrom("", "B", "a", "é")];
const conditions = fc.tuple(names, fc.constantFrom(...OPERATORS), fc.option(fc.oneof(few, words)));

property(
  "a clause fires in a table where it fires in each row alone",
  [
    fc.constantFrom("dnf", "cnf"),
    fc.array(conditions, { maxLength: 2 }),
    fc.array(fc.record({ x: fc.option(few), y: fc.option(words) }), { minLength: 1 }),
  ],
  (form, clause, rows) =>
    assert.deepEqual(
      firing(tableOf(rows), form, clause),
      Uint8Array.from(rows, (row) => fires(form, clause, row)),
    ),
  500,
);
