/** Input past a limit is refused before anything large is made: here, under caps on memory and time. */
import { spawnSync } from "node:child_process";
import { truncateSync } from "node:fs";
import { dirname, join } from "node:path";
import { zeros } from "../../lib/tensor.ts";
import { writeSafetensors } from "../../nn/safetensors.ts";
import { assertBadInput, file, folder, MAIN } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

/** 400 MB of data, and 10 seconds of the processor's time, which a busy machine does not shorten. */
const capped = (...words) =>
  spawnSync(
    "sh",
    ["-c", 'ulimit -d 400000 && ulimit -t 10 && exec "$@"', "sh", process.execPath, ...words],
    { cwd: folder, encoding: "utf8" },
  );

/** A file of zeros that takes no room on the disk. */
function hollow(name, bytes) {
  truncateSync(join(folder, file(name, "")), bytes);
  return name;
}

file(
  "w.safetensors",
  writeSafetensors(
    new Map(
      Object.entries({
        "wide.weight": zeros([1024, 1024]),
        "deep.weight": zeros([4096, 5, 1, 1]),
        "long.weight": zeros([8, 5, 128, 128]),
      }),
    ),
    {},
  ),
);
const described = (name, input, layers) =>
  file(
    name,
    JSON.stringify({
      weights: "w.safetensors",
      encoder: "planes",
      input,
      output: "stateReward",
      layers,
    }),
  );
const episode = JSON.stringify({
  start: { player: [1, 1], humans: [], obstacles: [] },
  actions: Array(500_000).fill(4),
});

const PAST = [
  [`explain --reward ${hollow("huge.safetensors", 3e9)}`, /500/],
  ["explain --bounds /dev/zero", /zero/],
  [`explain --bounds ${hollow("huge.json", 3e8)}`, /more than [\d,]+ bytes/],
  [`verify ${dirname(hollow("manifest.json", 45e7))}`, /more than 50,000,000 bytes/],
  [`explain --bounds ${file("deep.json", "[".repeat(1e6))}`, /more than 64 levels of nesting/],
  [
    `explain --reward ${described("shared.json", [1024], Array(999).fill({ type: "linear", name: "wide" }))}`,
    /more than \d+ weights/,
  ],
  [`explain --reward ${described("input.json", [1e6, 1e6], [])}`, /numbers in a tensor/],
  [
    `explain --reward ${described("padded.json", [5, 8, 8], [{ type: "conv2d", name: "deep", padding: 64 }])}`,
    /layer 0: .* numbers in a tensor/,
  ],
  [
    `explain --reward ${described("slow.json", [5, 200, 200], [{ type: "conv2d", name: "long" }])}`,
    /operations for one state/,
  ],
  [`explain --episodes ${file("long.jsonl", episode)}`, /ends after 74 actions/],
  ["explain --env lava --count 100000", /more than 5 million steps/],
  [`evaluate --guard ${file("quotes.txt", '"\\'.repeat(400_000))}`, /line 1: .* 20000 characters/],
  [
    `rules ${file("wide.csv", `${Array.from({ length: 20_000 }, (_, j) => `c${j}`).join()}\n${"1,".repeat(19_999)}1\n`)}`,
    /10,000 columns/,
  ],
  [`rules ${file("tall.csv", `a,action${"\n".repeat(10_000_002)}1,2`)}`, /10,000,000 lines/],
];

for (const [line, message] of PAST)
  test(line, () => assertBadInput(capped(MAIN, ...line.split(" ")), message));

test("the cap on memory is in force", () => {
  assert.notEqual(capped("-e", "new Uint8Array(6e8).fill(1)").status, 0);
});
