/** An ensemble as one network, so that a model file can hold it. */
import { mean } from "../lib/numbers.ts";
import { type Tensor, tensor, zeros } from "../lib/tensor.ts";
import type { Weights } from "./affine.ts";
import type { Network } from "./network.ts";

/**
 * The network whose output is the mean of the members'. They are fully connected, of one shape, with
 * one output. Their hidden units stand side by side, so the weights between them are block-diagonal.
 */
export function meanNetwork(members: readonly Network[]): Network {
  const count = members.length;
  return members[0].map((layer, depth) => {
    if (layer.type !== "linear") return layer;
    const blocks = members.map((member) => member[depth] as Weights<Tensor>);
    const [isFirst, isLast] = [depth === 0, depth === members[0].length - 1];
    const [rows, columns] = layer.weight.shape;
    const weight = zeros([isLast ? rows : count * rows, isFirst ? columns : count * columns]);
    blocks.forEach((block, m) => {
      const [top, left] = [isLast ? 0 : m * rows, isFirst ? 0 : m * columns];
      block.weight.data.forEach((value, i) => {
        const at = (top + Math.floor(i / columns)) * weight.shape[1] + left + (i % columns);
        weight.data[at] += isLast ? value / count : value;
      });
    });
    const biases = blocks.flatMap(({ bias }) => [...bias.data]);
    return { type: "linear", weight, bias: tensor(isLast ? [mean(biases)] : biases) };
  });
}
