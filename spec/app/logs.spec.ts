import { truncateSync } from "node:fs";
import { join } from "node:path";
import { readBytes } from "../../app/load/files.ts";
import { columnsNamed, findColumn } from "../../eval/logs/names.ts";
import { readLog, readSheet } from "../../eval/logs/parse/read.ts";
import { range } from "../../lib/numbers.ts";
import { rowOf, tableOf } from "../../rules/table.ts";
import { file, folder } from "../support/cli.ts";
import { assert, assertRefuses, between, fc, property, test } from "../support/harness.ts";
import { newRun } from "../../app/run.ts";

const saved = (content, name = "log.txt") => join(folder, file(name, content));
const bytesOf = (path) => readBytes(newRun(), path);
const read = (content, options?, like?) => readLog(saved(content), bytesOf, options, like);
const rowsOf = ({ table }) => range(table.rows).map((i) => rowOf(table, i));
const xs = (...args) => rowsOf(read(...args)).map(({ x }) => x);
/** A log whose column x holds these cells. */
const column = (cells, separator = ";") =>
  [`x${separator}y`, ...cells.map((cell) => `${cell}${separator}go`)].join("\n");
const jsonColumn = (cells) => cells.map((cell) => `{"x": ${cell}}\n`).join("");

const CLEAN = "speed,ahead,action\n0.5,lava,turn\n2,empty,go on\n,lava,turn\n";
const ROWS = [
  { speed: 0.5, ahead: "lava", action: "turn" },
  { speed: 2, ahead: "empty", action: "go on" },
  { speed: null, ahead: "lava", action: "turn" },
];
const eachLine = (change) => CLEAN.trim().split("\n").map(change).join("\n");
const TITLE = "line 1: passed over above the header";
const INDEX = "column 1: passed over as an unnamed index";

for (const [name, [content, ...notices]] of Object.entries({
  "a clean file": [CLEAN],
  "a sep= line": [`sep=;\n${CLEAN.replaceAll(",", ";")}`, TITLE],
  "a title": [`Run 7\n${CLEAN}`, TITLE],
  "a padded title": [`Run 7,,\n${CLEAN}`, TITLE],
  "a title with a comma": [`Run 7, lava world\n${CLEAN}`, TITLE],
  comments: [`# a, b, c\n# d, e, f\n${CLEAN}`, "line 1 and 1 more: passed over above the header"],
  "NumPy's header": [`# ${CLEAN}`],
  "empty rows": [CLEAN.replace("\n", "\n\n,,\n"), "line 2 and 1 more: passed over as empty"],
  "trailing separators": [
    eachLine((line) => `${line},`),
    "line 2 and 2 more: has spare empty cells",
  ],
  "an empty column": [CLEAN.replace(/,(?=\w+,)/g, ",,"), "column 2: passed over as empty"],
  "stray spaces": [CLEAN.replaceAll(",", " ,\u00a0").replace("go on", "go\u00a0on")],
  "spaces around quotes": [eachLine((line) => ` "${line.replaceAll(",", '" , "')}" `)],
  "pandas' index": [eachLine((line, i) => `${i ? i - 1 : ""},${line}`), INDEX],
  "pandas' index, saved again": [eachLine((line, i) => `${i || "Unnamed: 0"},${line}`), INDEX],
  "R's row numbers": [eachLine((line, i) => (i ? `${i},${line}` : line)), INDEX],
  "R's row names": [eachLine((line, i) => (i ? `"r${i}",${line}` : line)), INDEX],
  "NA for a number": [CLEAN.replace("\n,", "\n#N/A,"), 'column "speed": read "#N/A" as missing'],
  "a decimal comma": [CLEAN.replace("0.5", '"0,5"'), 'numbers: read "0,5" as 0.5, and so on'],
})) {
  test(`${name}: the clean table, and a notice of each change`, () => {
    const log = read(content);
    assert.deepEqual([rowsOf(log), log.notices], [ROWS, notices]);
  });
}

for (const [content, message] of [
  ["", /log.txt: it holds no header and no rows$/],
  ["a,b\n\n", /it holds no rows/],
  ["a b\n1 2\n", /no header of two or more names/],
  ["0.5,rare\n2,go\n", /line 1: "0.5,rare" looks like data; add a header/],
  ["lava,go\nlava,turn\nwall,go\n", /line 1: "lava,go" looks like data/],
  ["a,a\n1,2\n", /two columns are named "a"/],
  ["a,,c\n1,2,3\n", /line 2: "2" .* needs a name for column 2/],
  [`${CLEAN}1,lava\n`, /line 5: "1,lava" has 2 cells, but the header on line 1 has 3; fill/],
  ["x,y\n3,5,go\n4,5,turn\n", /line 2: .* has 3 cells, .* quote any cell that holds ","/],
  [`${CLEAN}1,"lava,turn\n2,wall,turn\n`, /line 5: .*lava,turn" has a quote that does not end/],
  [`${CLEAN}\ufeff${CLEAN}`, /line 5: .* repeats the header on line 1/],
  [`${CLEAN}Total,3,3\n`, /line 5: "Total" .* looks like a total or a footer/],
  ["a,b\nup,go\nExported today,\n", /line 3: "Exported today" .* a footer/],
  [column([1, "oops", 2]), /line 3: "oops" in column "x" is not a plain number; .*--missing/],
  [column(["5%", "7%"]), /line 2: "5%" .* not a plain number/],
  [column([1, "1e999"]), /line 3: "1e999" .* not a plain number/],
  [column(["1.5", "2,5"]), /line 3: "2,5" .* with the decimal mark "."/],
  [column([7, "1.234"]), /line 3: "1.234" .* may be 1.234 or 1234; give --decimal/],
  [column(['"1,234"'], ","), /line 2: "1,234" .* may be 1234 or 1.234; give --decimal/],
  [column(["b", "b", "B"]), /line 4: "B" .* the same as "b"; give --letter-case/],
  [column(["007", 7]), /line 3: "7" .* the same number as "007"; use --text/],
  [column([2n ** 53n, 2n ** 53n + 1n]), /line 3: "9007199254740993" .* the same number/],
  [jsonColumn([2n ** 53n, 2n ** 53n + 1n]), /line 2: "9007199254740993" .* the same number/],
  [jsonColumn([1, '"1"']), /line 2: "1" in column "x" is a string among numbers/],
  [jsonColumn([1, "-Infinity"]), /line 2: "-Infinity" .*--missing/],
  [jsonColumn(["[1]", 2]), /line 2: 2 in column "x" stands where other lines nest/],
  [jsonColumn([1, ""]), /line 2: not valid JSON/],
  [jsonColumn(["[".repeat(40) + "]".repeat(40)]), /line 1: .* nested over 32 deep/],
  ['{"a.b": 1, "a": {"b": 2}}', /two columns are named "a.b"/],
  ['[{"x": 1}]', /line 1: .* starts a JSON array; write one JSON object a line/],
]) {
  test(`refuses with ${message}`, () => assertRefuses(() => read(content), message));
}

test("valid UTF-8 is read whatever it holds, and any other encoding when it is named", () => {
  assert.deepEqual(xs(column(["a\ufffdb"])), ["a\ufffdb"]);
  const bytes = (text) => Buffer.from(column([text]), "latin1");
  for (const [encoding, written, text] of [
    ["windows-1252", "\x80 \x93caf\xe9\x94", "€ “café”"],
    ["Shift_JIS", "\x8d\xb6", "左"],
  ]) {
    assert.deepEqual(xs(bytes(written), { encoding }), [text]);
    assertRefuses(() => read(bytes(written)), /not UTF-8 text; .*--encoding .*"CSV UTF-8"/);
  }
  const unmarked = Buffer.from(column(["up"]), "utf16le");
  assert.deepEqual(xs(unmarked, { encoding: "utf-16le" }), ["up"]);
  assertRefuses(() => read(unmarked), /holds a NUL; .*--encoding/);
  assert.deepEqual(xs(`\ufeff${column(["é"])}`, { encoding: "latin1" }), ["é"]);
  assertRefuses(() => read(bytes("\x8d"), { encoding: "sjis" }), /not SHIFT_JIS text/);
  assertRefuses(() => read(CLEAN, { encoding: "ansi" }), /no encoding "ansi"/);
});

test("other files are named as what they are, by their names or their first bytes", () => {
  const zip = (entry) => `PK\x03\x04${"\0".repeat(26)}${entry}`;
  for (const [name, start, kind] of [
    ["log.npy", "\x93NUMPY\x01\0", /NumPy array/],
    ["log.npz", zip("obs.npy"), /NumPy archive/],
    ["log.parquet", "PAR1\x15\x04", /Parquet file/],
    ["log.xlsx", zip("[Content_Types].xml"), /Excel workbook .*"CSV UTF-8"/],
  ]) {
    assertRefuses(() => readLog(saved("", name), bytesOf), kind);
    assertRefuses(() => read(Buffer.from(start, "latin1")), kind);
  }
  assert.equal(read("PAR1,PAR2\n1,2").table.rows, 1);
});

test("a list can name a column that has a comma in its name", () => {
  const { table } = read('"pos (x, y)",x,"a,b"\n1,2,3', { text: ["a", "b"] });
  const named = (list) => columnsNamed(table, list.split(/, ?/)).map(({ values }) => values[0]);
  assert.deepEqual(named("x,pos (x, y),a,b"), [2, 1, "3"]);
  assert.deepEqual(named('"pos (x, y)",x'), [1, 2]);
});

test("refuses a log past a limit", () => {
  const huge = saved("", "huge.csv");
  truncateSync(huge, 500_000_001);
  assertRefuses(() => readLog(huge, bytesOf), /more than 500,000,000 bytes/);
  assertRefuses(() => read("\n".repeat(10_000_001)), /more than 10,000,000 lines/);
  const header = (width) => range(width).join("c,");
  assertRefuses(() => read(header(10_001)), /more than 10,000 columns/);
  assertRefuses(() => read(header(1000) + "\n".repeat(300_000)), /more than 250,000,000 cells/);
});

/** Past a thousand spellings, a column keeps its numbers alone. */
const MANY = {
  whole: range(1500).map((i) => `${i + 1}`),
  point: range(1500).map((i) => `${i - 700}.0625`),
  comma: range(1500).map((i) => `${i - 700},5e-1`),
};

test("a column of many numbers is read as one of few", () => {
  for (const cells of Object.values(MANY)) {
    const numbers = cells.map((cell) => Number(cell.replace(",", ".")));
    const { cells: spelled } = readSheet(saved(column(cells)), bytesOf, {}).columns[0];
    assert.ok(spelled.size < 1100);
    assert.deepEqual(xs(column([...cells, "NA", cells[0]])), [...numbers, null, numbers[0]]);
    assert.deepEqual(xs(jsonColumn([...numbers, null])), [...numbers, null]);
  }
  const { notices } = read(column([...MANY.point, "-999.0"]), { missing: ["-999"] });
  assert.deepEqual(notices, ['column "x": read "-999.0" as missing']);
  // Only the last cell shows the decimal mark.
  assert.deepEqual(xs(column([...MANY.whole, "1.234", "2.5"])).slice(-2), [1.234, 2.5]);
});

test("many numbers keep their spellings where the column is text", () => {
  const words = [...MANY.point, ...range(1501).map((i) => `w${i}`)];
  assert.deepEqual(xs(column(words)), words);
  assert.deepEqual(xs(column(MANY.point), { text: ["x"] }), MANY.point);
  assert.deepEqual(xs(column(MANY.point), {}, tableOf([{ x: "a" }])), MANY.point);
});

test("a fault after many numbers is named as it would be after few", () => {
  for (const [content, message] of [
    [column([...MANY.point, "2,5"]), /line 1502: "2,5" .* with the decimal mark "."/],
    [column([...MANY.whole, "01400"]), /line 1502: "01400" .* the same number as "1400"/],
    [column(["01400", ...MANY.whole]), /line 1402: "1400" .* the same number as "01400"/],
    [column([...MANY.point, "1.5e999"]), /line 1502: "1.5e999" .* not a plain number/],
    [jsonColumn([...MANY.point, '"2.5"']), /line 1501: "2.5" .* a string among numbers/],
  ])
    assertRefuses(() => read(content), message);
});

test("a number has many spellings", () => {
  assert.deepEqual(xs(column([1, "1.0", "+1e0", "−.5", "-0", "1 000"])), [1, 1, 1, -0.5, 0, 1000]);
  assert.deepEqual(xs(column(["1.234", "1.234,5"])), [1234, 1234.5]);
  assert.deepEqual(xs(column(["1,234", "1,234,567"])), [1234, 1234567]);
});

test("another column, the separator or an option settles the decimal mark", () => {
  assert.deepEqual(xs("x;y\n1,234;0,5"), [1.234]);
  assert.deepEqual(xs("x;y\n1,234;0.5"), [1234]);
  assert.deepEqual(xs("x,y\n1.234,5"), [1.234]);
  assert.deepEqual(xs(column(["1.234"]), { decimal: "," }), [1234]);
  assert.deepEqual(xs(jsonColumn([1.234]), { decimal: "," }), [1.234]);
});

test("NA and ? are missing among numbers, and categories among words", () => {
  assert.deepEqual(xs(column([1, "NA", "nan", "NULL", "?"])), [1, null, null, null, null]);
  assert.deepEqual(xs(column(["up", "NA", "?", " "])), ["up", "NA", "?", null]);
  const missing = ["oops", "-999"];
  assert.deepEqual(xs(column([1, "Oops", "-999.0"]), { missing }), [1, null, null]);
});

test("--text keeps a column as written, and a number among words gets a notice", () => {
  assert.deepEqual(xs(column(["007", "7", "3+"]), { text: ["X"] }), ["007", "7", "3+"]);
  assert.deepEqual(xs(column(["min", "sum"]), { text: ["x"] }), ["min", "sum"]);
  assertRefuses(() => read(CLEAN, { text: ["sped"] }), /--text: there is no column sped/);
  const { notices } = read(column(["up", 0, "down"]));
  assert.deepEqual(notices, ['column "x": read as text, though it holds "0"']);
});

test("words that differ in letter case take the commonest spelling", () => {
  const words = column(["lava", "Lava", " Lava"]);
  assert.deepEqual(xs(words), ["Lava", "Lava", "Lava"]);
  assert.deepEqual(read(words).notices, ['column "x": read "lava" as "Lava"']);
  assert.deepEqual(xs(words, { letterCase: "keep" }), ["lava", "Lava", "Lava"]);
  assert.deepEqual(xs(column(["B", "b", "b"]), { letterCase: "merge" }), ["b", "b", "b"]);
  assert.deepEqual(xs(column(["True", "TRUE", "False"])), ["true", "true", "false"]);
});

test("a test file takes the training table's names, types and spellings", () => {
  const like = tableOf([{ x: 1, Ahead: "Lava", code: "a" }]);
  const log = read("CODE,ahead,X\n7,LAVA,NA\n", {}, like);
  assert.deepEqual(rowsOf(log), [{ code: "7", Ahead: "Lava", x: null }]);
  assertRefuses(() => read(column(["up"]), {}, like), /"up" .* not a plain number/);
});

test("any name is a name, and the exact one is found first", () => {
  for (const content of [
    "__proto__,constructor,q,Q\n1,2,3,4",
    '{"__proto__": 1, "constructor": 2, "q": 3, "Q": 4}',
  ]) {
    const { table, notices } = read(content);
    const found = ["__proto__", " Constructor", "q", "Q", "toString"].map(
      (name) => findColumn(table, name)?.values[0],
    );
    assert.deepEqual([found, notices], [[1, 2, 3, 4, undefined], ['kept "q" and "Q" apart']]);
  }
});

test("lines are counted through titles, empty rows and quoted breaks", () => {
  const { lineOf, notices } = read('Run\r\nx,y\r"a\r\nb",1\n\nc,2\n');
  assert.deepEqual([0, 1].map(lineOf), [3, 6]);
  assert.equal(notices[1], "line 3: has a line break inside quotes");
  assert.deepEqual([0, 1].map(read('\n{"x": 1}\r\n\r{"x": 2}').lineOf), [2, 4]);
});

test("JSON Lines: nested values flatten, and null, NaN and absent keys are missing", () => {
  const log = read(
    '{"obs": [1, NaN], "pos": {"x": "a NaN"}, "done": true}\n{"obs": [2], "pos": null}',
  );
  assert.deepEqual(rowsOf(log), [
    { "obs[0]": 1, "obs[1]": null, "pos.x": "a NaN", done: "true" },
    { "obs[0]": 2, "obs[1]": null, "pos.x": null, done: null },
  ]);
  assert.deepEqual(read(jsonColumn(['"1"'])).notices, ['column "x": read its strings as numbers']);
});

const words = fc.constantFrom("lava", "a, b", "a;b", "a\tb", 'say "go"', "two\nlines", "é", "?");
const tables = fc.array(
  fc.record({
    step: between(-2_000_000, 2_000_000),
    speed: between(-999_999, 999_999).map((hundredths) => hundredths / 100),
    ahead: fc.option(words),
    action: words,
  }),
  { minLength: 1 },
);
const dialects = fc.record({
  separator: fc.constantFrom(",", ";", "\t", "|"),
  locale: fc.constantFrom("en", "de", "fr", "de-CH"),
  ends: fc.array(fc.constantFrom("\n", "\r\n", "\r"), { minLength: 1 }),
  above: fc.subarray(["Run 7", "", "# seed 3"]),
  pad: fc.constantFrom("", " ", "\u00a0"),
  quoteAll: fc.boolean(),
  hasIndex: fc.boolean(),
});
const encodings = fc.constantFrom(
  (text) => text,
  (text) => `\ufeff${text}`,
  (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
);

function written(rows, { separator, locale, ends, above, pad, quoteAll, hasIndex }) {
  const spelled = (value, j) =>
    value?.toLocaleString(locale, { minimumFractionDigits: j === 1 ? 2 : 0 }) ?? "";
  const quoted = (cell) =>
    quoteAll || /["\n]/.test(cell) || cell.includes(separator)
      ? `"${cell.replaceAll('"', '""')}"`
      : cell;
  const lines = [Object.keys(rows[0]), ...rows.map(Object.values)].map((values, i) =>
    [...(hasIndex ? [i ? `${i}` : ""] : []), ...values.map(spelled)]
      .map((cell) => pad + quoted(cell) + pad)
      .join(separator),
  );
  return [...above, ...lines].map((line, i) => line + ends[i % ends.length]).join("");
}

property(
  "a table comes back from every dialect",
  [tables, dialects, encodings],
  (rows, dialect, encode) =>
    assert.deepEqual(read(encode(written(rows, dialect))).table, tableOf(rows)),
  500,
);

property("a table comes back from JSON Lines", [tables, encodings], (rows, encode) => {
  const text = rows.map((row) => JSON.stringify(row)).join("\n");
  assert.deepEqual(read(encode(text)).table, tableOf(rows));
});

property(
  "any text gives a table or a one-line message",
  [fc.array(fc.constantFrom(...'ab1.,,;\t"# {}[:\n\n\r\u200b'.split("")), { size: "medium" })],
  (characters) => {
    try {
      assert.ok(read(characters.join("")).table.rows > 0);
    } catch (error) {
      assert.match(String(error), /^InputError: .+$/);
    }
  },
  1000,
);
