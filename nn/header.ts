/** whyrl's header in a safetensors file's metadata: its kind, format version and a JSON document. */
import { InputError } from "../lib/errors.ts";
import { parseJson } from "../lib/schema.ts";
import type { Safetensors } from "./safetensors.ts";

/** The newest version of each stored format. */
const VERSIONS = { model: "1", checkpoint: "1" };
type Kind = keyof typeof VERSIONS;

/** The metadata of a file that holds `content`. */
export const headerFor = (kind: Kind, content: unknown): Record<string, string> => ({
  "whyrl.kind": kind,
  "whyrl.version": VERSIONS[kind],
  "whyrl.content": JSON.stringify(content),
});

/** The content of a file, once its kind and version are known to be right. */
export function readHeader(kind: Kind, { metadata }: Safetensors): unknown {
  const { "whyrl.kind": found, "whyrl.version": version, "whyrl.content": content } = metadata;
  if (found === undefined) {
    throw new InputError(`bare weights, not a whyrl ${kind}; weights need a JSON description`);
  }
  if (found !== kind) throw new InputError(`a ${found}, not a ${kind}`);
  if (version !== VERSIONS[kind]) {
    throw new InputError(`its format has version ${version}; this whyrl reads ${VERSIONS[kind]}`);
  }
  return parseJson(content ?? "");
}
