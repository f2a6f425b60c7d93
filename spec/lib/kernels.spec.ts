import { spawnSync } from "node:child_process";
import { rowMajor, transposed } from "../../lib/kernels/matrix.ts";
import { plain } from "../../lib/kernels/plain.ts";
import { defaultBackend, simd } from "../../lib/kernels/simd.ts";
import { range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { assert, assertSameBits, between, fc, property, seeds, test } from "../support/harness.ts";
import { randomTensor } from "../support/samples.ts";

const BACKENDS = [plain, simd()];
const f = Math.fround;
const dirty = (size, layout) => ({ data: new Float32Array(size).fill(NaN), layout });

/** The numeric rule for one entry of a product. */
function byDefinition(row, column) {
  let dot = 0;
  for (let p = 0; p < row.length; p++) dot = f(dot + f(row[p] * column[p]));
  return dot;
}

/** A random matrix, stored by rows or by columns, and a way to read it. */
function randomMatrix(rows, columns, flipped, random, zeroShare) {
  const { data } = randomTensor([rows, columns], random, zeroShare);
  const layout = flipped ? transposed(rowMajor(columns, rows)) : rowMajor(rows, columns);
  return { data, layout, at: (i, j) => data[flipped ? j * rows + i : i * columns + j] };
}

const sizes = fc.tuple(
  between(0, 40),
  fc.oneof(between(0, 70), between(250, 600)),
  between(0, 140),
);

property(
  "both products follow the numeric rule to the bit, at ragged sizes",
  [sizes, fc.boolean(), fc.boolean(), fc.constantFrom(0, 0.5, 0.95), seeds],
  ([m, k, n], flipA, flipB, zeroShare, seed) => {
    const random = new Random(seed);
    const a = randomMatrix(m, k, flipA, random, zeroShare);
    const b = randomMatrix(k, n, flipB, random, random.pick([0.1, 0.9]));
    const bias = randomTensor([n], random).data;
    const rows = range(m).map((i) => new Float32Array(k).map((_, p) => a.at(i, p)));
    const columns = range(n).map((j) => new Float32Array(k).map((_, p) => b.at(p, j)));
    const dots = rows.map((row) => columns.map((column) => byDefinition(row, column)));
    const expected = Float32Array.from(dots.flatMap((row) => row.map((dot, j) => dot + bias[j])));
    const turned = Float32Array.from(range(n).flatMap((j) => dots.map((row) => row[j])));
    for (const { multiply } of BACKENDS) {
      assertSameBits(multiply(a, b, dirty(m * n, rowMajor(m, n)), bias), expected);
      // Asked for transposed and with no bias, the product may be taken the other way round.
      assertSameBits(multiply(a, b, dirty(m * n, transposed(rowMajor(n, m)))), turned);
    }
  },
  200,
);

/** Overlapping windows on an array, as a convolution's patches are: any loop may have any stride. */
const axes = fc.array(fc.tuple(between(1, 8), fc.constantFrom(1, 1, 2, 11)), {
  minLength: 1,
  maxLength: 2,
});

function randomView(layout, random, zeroShare) {
  const places = (axis) =>
    axis.reduce(
      (outer, [count, stride]) => outer.flatMap((at) => range(count).map((i) => at + i * stride)),
      [0],
    );
  const [rows, columns] = [places(layout.rows), places(layout.columns)];
  // Entries outside the view are NaN, so a load that takes in a neighbour would show.
  const data = new Float32Array(rows.at(-1) + columns.at(-1) + 4).fill(NaN);
  for (const i of rows)
    for (const j of columns) data[i + j] = random.uniform() < zeroShare ? -0 : random.normal();
  return { data, layout, rows: rows.map((i) => columns.map((j) => data[i + j])) };
}

property(
  "a product of any two views follows the numeric rule, and reads nothing outside them",
  [axes, axes, axes, fc.constantFrom(0, 0.6, 0.95), seeds],
  (height, depth, width, zeroShare, seed) => {
    const random = new Random(seed);
    const a = randomView({ rows: height, columns: depth }, random, zeroShare);
    const b = randomView({ rows: depth, columns: width }, random, 0);
    // The sparse kernel is chosen by a sample of the whole array.
    if (seed % 2) a.data = a.data.map((x) => (Number.isNaN(x) && random.uniform() < 0.8 ? 0 : x));
    const columns = b.rows[0].map((_, j) => b.rows.map((row) => row[j]));
    const expected = a.rows.flatMap((row) => columns.map((column) => byDefinition(row, column)));
    const out = dirty(expected.length, rowMajor(a.rows.length, columns.length));
    assertSameBits(simd().multiply(a, b, out), Float32Array.from(expected));
  },
  200,
);

const awkward = fc.oneof(
  fc.float({ noNaN: true, noDefaultInfinity: true }),
  fc.float({ min: -10, max: 10, noNaN: true }),
);

property(
  "elementwise kernels give equal bits",
  [fc.float32Array({ min: -9.5, max: 9.5, noNaN: true, maxLength: 70 }), fc.array(awkward), seeds],
  (small, wide, seed) => {
    const random = new Random(seed);
    const x = Float32Array.of(...small, ...wide, ...randomTensor([33], random).data);
    const other = randomTensor([x.length], random).data;
    const room = () => dirty(x.length).data;
    const calls = [
      (backend) => backend.gate(x, x, 0, room()),
      (backend) => backend.gate(other, x, 0.01, room()),
      (backend) => backend.tanh(x, room()),
      (backend) => backend.tanhGradient(other, plain.tanh(x, room()), room()),
    ];
    for (const call of calls) assertSameBits(call(simd()), call(plain));
  },
);

property("Adam gives equal bits", [between(1, 70), seeds], (size, seed) => {
  const [ours, theirs] = BACKENDS.map((backend) => {
    const random = new Random(seed);
    const [weights, first, root, gradient] = [0, 0.2, 0.2, 0.2].map(
      (share) => randomTensor([size], random, share).data,
    );
    const arrays = { weights, first, second: root.map(Math.abs) };
    const names = [
      "clip",
      "decay",
      "shrink",
      "beta1",
      "beta2",
      "rest1",
      "rest2",
      "rate",
      "epsilon",
    ];
    backend.adam(
      arrays,
      gradient,
      Object.fromEntries(names.map((name) => [name, random.uniform()])),
    );
    return arrays;
  });
  for (const name of ["weights", "first", "second"]) assertSameBits(ours[name], theirs[name]);
});

test("frozen weights give the same bits when they outgrow their room and come back", () => {
  const random = new Random(3);
  const a = randomMatrix(1, 1024, false, random, 0);
  const first = randomMatrix(1024, 1024, true, random, 0);
  // Ten of these are 40 MiB.
  const all = Array.from({ length: 10 }, (_, i) => ({
    ...first,
    data: first.data.map((x) => x + i),
    frozen: true,
  }));
  const expected = all.map((b) => plain.multiply(a, b, dirty(1024, rowMajor(1, 1024))));
  for (const i of [0, 1, 0, ...all.keys(), 0, 9, 1]) {
    assertSameBits(simd().multiply(a, all[i], dirty(1024, rowMajor(1, 1024))), expected[i]);
  }
});

test("SIMD is the default, and plain loops stand in on a host without WebAssembly", () => {
  assert.equal(defaultBackend().name, "simd");
  const script = `delete globalThis.WebAssembly;
    const { defaultBackend, simd } = await import("whyrl");
    console.log(defaultBackend().name);
    simd();`;
  const { stdout, stderr } = spawnSync(process.execPath, ["--input-type=module", "-e", script], {
    encoding: "utf8",
  });
  assert.equal(stdout, "plain\n");
  assert.match(stderr, /cannot compile WebAssembly SIMD/);
});
