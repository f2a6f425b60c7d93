/** Checkpoints: a training run is plain data with Float32Arrays in it, and is stored whole. */
import { parseJson } from "../lib/schema.ts";
import type { Tensor } from "../lib/tensor.ts";
import { decodeUtf8, encodeUtf8 } from "../lib/utf8.ts";
import { headerFor, readHeader } from "./header.ts";
import { readSafetensors, writeSafetensors } from "./safetensors.ts";

/** A safetensors file of the run. Its arrays become tensors, and the rest becomes JSON. */
export function writeCheckpoint(run: object): Uint8Array {
  const tensors = new Map<string, Tensor | Uint8Array>();
  const json = JSON.stringify(run, (_, part: unknown) => {
    if (!(part instanceof Float32Array)) return part;
    const name = String(tensors.size);
    tensors.set(name, { shape: [part.length], data: part });
    return { $tensor: name };
  });
  // A replay buffer would overflow the header, so the JSON is a tensor of bytes.
  tensors.set("run", encodeUtf8(json));
  return writeSafetensors(tensors, headerFor("checkpoint", null));
}

/** The run that `writeCheckpoint` stored. Resuming it gives the same bits as never stopping. */
export function readCheckpoint(bytes: Uint8Array): unknown {
  const file = readSafetensors(bytes);
  readHeader("checkpoint", file);
  return parseJson(decodeUtf8(file.bytes("run")), (_, part) =>
    typeof part === "object" && part && "$tensor" in part
      ? file.tensor(String(part.$tensor)).data
      : part,
  );
}
