/** `whyrl/ndarray`: tensors as scijs ndarrays, and back. It is outside the core, since ndarray compiles code. */
import ndarray, { type NdArray } from "ndarray";
import ops from "ndarray-ops";
import { type Tensor, zeros } from "../lib/tensor.ts";

/** A view of a tensor's own memory: a write through either shows in both. */
export const toNdarray = ({ shape, data }: Tensor): NdArray<Float32Array> =>
  ndarray(data, [...shape]);

/** A tensor of a view's numbers. It shares the memory of a contiguous float32 view, and copies any other. */
export function fromNdarray(view: NdArray): Tensor {
  const { data, offset, size, stride } = view;
  const shape = [...view.shape];
  const packed = ndarray([], shape).stride;
  if (
    data instanceof Float32Array &&
    shape.every((length, axis) => length === 1 || stride[axis] === packed[axis])
  )
    return { shape, data: data.subarray(offset, offset + size) };
  const copy = zeros(shape);
  if (shape.length === 0) copy.data[0] = view.get();
  else ops.assign(toNdarray(copy), view);
  return copy;
}
