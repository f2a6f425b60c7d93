import ndarray from "ndarray";
import { fromNdarray, toNdarray } from "../../eval/ndarray.ts";
import { range } from "../../lib/numbers.ts";
import { tensor } from "../../lib/tensor.ts";
import { assert, between, fc, property, test } from "../support/harness.ts";

test("a tensor and its view share their memory, and so does a contiguous slice", () => {
  const original = tensor(range(6), [3, 2]);
  const view = toNdarray(original);
  view.set(1, 0, 9);
  const slice = fromNdarray(view.lo(1, 0));
  slice.data[3] = 7;
  assert.deepEqual(
    [[...original.data], slice.shape],
    [
      [0, 1, 9, 3, 4, 7],
      [2, 2],
    ],
  );
  assert.deepEqual(fromNdarray(ndarray([4, 5]).pick(1)), tensor([5], []));
});

const strides = fc.constantFrom(-2, -1, 1, 2);

property(
  "any strided view comes in row by row",
  [
    strides,
    strides,
    between(0, 2),
    fc.boolean(),
    fc.constantFrom(Float32Array, Float64Array, Uint8Array),
  ],
  (a, b, skip, turned, Type) => {
    const sliced = ndarray(Type.from(range(20)), [4, 5])
      .lo(skip, 0)
      .step(a, b);
    const view = turned ? sliced.transpose(1, 0) : sliced;
    const expected = range(view.shape[0]).flatMap((i) =>
      range(view.shape[1]).map((j) => view.get(i, j)),
    );
    assert.deepEqual(fromNdarray(view), tensor(expected, view.shape));
  },
);
