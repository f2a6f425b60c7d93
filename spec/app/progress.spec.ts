/** What a log file is told of long work. The clock is made up. */
import { progressLines } from "../../app/text/progress.ts";
import { range } from "../../lib/numbers.ts";
import { assert, test } from "../support/harness.ts";

/** Each line with its second, for work that reports ten times a second. */
function linesOf(seconds, shareAt = (time) => time / seconds) {
  const lines = [];
  let now = 1000;
  const write = (line) => lines.push([Math.round(now - 1000), line]);
  const meter = progressLines("work", write, () => now);
  for (const tick of range(10 * seconds)) {
    now = 1000 + (tick + 1) / 10;
    meter.update(shareAt((tick + 1) / 10));
  }
  return lines;
}

test("quick work writes nothing, and work of a minute one line", () => {
  assert.deepEqual(linesOf(25), []);
  assert.deepEqual(linesOf(55), [[30, "work: 54% done, under a minute left"]]);
});

test("work of minutes says so early, and then writes ever more seldom", () => {
  const lines = linesOf(1200);
  assert.deepEqual(lines[0], [5, "work: 0% done, about 20 minutes left"]);
  assert.deepEqual(
    lines.map(([second]) => second),
    [5, 35, 95, 215, 455, 755, 1055],
  );
  assert.match(linesOf(11_000)[0][1], /about 3 hours left/);
});

test("a quick first half does not hide a slow second, and a standstill gets no estimate", () => {
  assert.deepEqual(linesOf(600, (time) => 0.5 + time / 1200)[0], [
    5,
    "work: 50% done, about 10 minutes left",
  ]);
  assert.deepEqual(
    linesOf(40, () => 0.25),
    [[30, "work: 25% done"]],
  );
});

test("a slow set-up is not taken for the pace", () => {
  assert.deepEqual(
    linesOf(25, (time) => Math.max(0, time - 8) / 17),
    [],
  );
});
