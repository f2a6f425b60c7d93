import type { Backend } from "../../lib/kernels/backend.ts";
import { plain } from "../../lib/kernels/plain.ts";
import { defaultBackend, simd } from "../../lib/kernels/simd.ts";
import { traced } from "../../lib/trace.ts";
import type { Run } from "../run.ts";

/** The back end that the run asks for. */
export function backendOf({ backend, trace }: Run): Backend {
  const chosen = backend === undefined ? defaultBackend() : backend === "plain" ? plain : simd();
  return trace ? traced(chosen, trace) : chosen;
}
