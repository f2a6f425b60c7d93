/** The SIMD back end: assembles the kernels on first use, and carries arrays in and out. */
import { InputError } from "../errors.ts";
import { assemble, mark } from "./assembler.ts";
import type { Backend } from "./backend.ts";
import { plain } from "./plain.ts";
import { adam, gate, tanh, TANH_CONSTANTS, tanhGradient } from "./simd-elementwise.ts";
import { type Kernel, multiplier } from "./simd-multiply.ts";
import { PRODUCT_FUNCTIONS } from "./simd-product.ts";
import { type Memory, Workspace } from "./workspace.ts";

// The core compiles without the DOM's types, so it declares the little that it uses.
declare const WebAssembly: {
  Module: {
    new (bytes: Uint8Array): object;
    customSections(module: object, name: string): unknown[];
  };
  Instance: new (module: object) => { exports: Kernels & { memory: Memory } };
};

const FUNCTIONS = { ...PRODUCT_FUNCTIONS, gate, tanh, tanhGradient, adam };
type Kernels = Record<keyof typeof FUNCTIONS, Kernel>;

function backendOver(kernels: Kernels, space: Workspace): Backend {
  /** Runs an elementwise kernel on copies of one or two arrays. It leaves its result in the first. */
  function along(
    kernel: Kernel,
    constants: readonly number[],
    out: Float32Array,
    x: Float32Array,
    y?: Float32Array,
  ) {
    space.clear();
    const first = space.copyIn(x);
    const second = y && y !== x ? space.copyIn(y) : first;
    if (x.length > 0) kernel(4 * x.length, space.constants(constants), first, second);
    return space.copyOut(first, out);
  }

  return {
    name: "simd",
    multiply: multiplier(kernels, space),
    gate: (values, signs, slope, out) => along(kernels.gate, [slope], out, values, signs),
    tanh: (x, out) => along(kernels.tanh, TANH_CONSTANTS, out, x),
    tanhGradient: (gradient, y, out) => along(kernels.tanhGradient, [1], out, gradient, y),
    adam({ weights, first, second }, gradient, c) {
      const { clip, decay, shrink, beta1, beta2, rest1, rest2, rate, epsilon } = c;
      space.clear();
      const values = [clip, decay, shrink, beta1, beta2, rest1, rest2, rate, epsilon];
      const constants = space.constants(values);
      const at = [weights, first, second, gradient].map((array) => space.copyIn(array));
      if (weights.length > 0)
        kernels.adam(4 * weights.length, constants, at[0], at[1], at[2], at[3]);
      [weights, first, second].forEach((array, i) => space.copyOut(at[i], array));
    },
  };
}

/** The kernels' code, and a name that tells it from any other version's: its FNV-1a checksum. */
function assembled(): { code: Uint8Array; name: string } {
  const code = assemble(FUNCTIONS);
  const checksum = code.reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5);
  return { code, name: `whyrl ${checksum >>> 0}` };
}

/** The kernels as a WebAssembly file. The build saves it as `whyrl.wasm`. */
export function simdBytes(): Uint8Array {
  const { code, name } = assembled();
  return Uint8Array.from([...code, ...mark(name)]);
}

/** Another version's kernels could silently give wrong numbers, so the module's name must match. */
function checkModule(module: object): void {
  if (typeof WebAssembly === "undefined") throw new InputError("this host has no WebAssembly");
  // `instanceof` would refuse a module that was compiled outside a sandbox and handed in.
  if (Object.prototype.toString.call(module) !== "[object WebAssembly.Module]") {
    throw new InputError("simd takes a WebAssembly.Module, compiled from whyrl.wasm");
  }
  if (WebAssembly.Module.customSections(module, assembled().name).length === 0) {
    throw new InputError("the module is not the whyrl.wasm of this version of whyrl");
  }
}

/** The one instance, or why this host cannot have it. No result depends on its history. */
// oxlint-disable-next-line whyrl/same-bits
let instance: Backend | InputError | undefined;

function instantiate(module?: object): Backend | InputError {
  try {
    const { exports } = new WebAssembly.Instance(module ?? new WebAssembly.Module(simdBytes()));
    return backendOver(exports, new Workspace(exports.memory));
  } catch (error) {
    const verb = module ? "run" : "compile";
    return new InputError(`this host cannot ${verb} WebAssembly SIMD (${String(error)})`);
  }
}

/**
 * The SIMD back end. Throws on a host that cannot compile it, unless that host passes in
 * `whyrl.wasm` as a `WebAssembly.Module`. From then on it is the default there too.
 */
export function simd(module?: object): Backend {
  if (module !== undefined) checkModule(module);
  if (module && instance instanceof InputError) instance = undefined;
  instance ??= instantiate(module);
  if (instance instanceof InputError) throw instance;
  return instance;
}

/** SIMD wherever it compiles, and plain loops elsewhere. */
export function defaultBackend(): Backend {
  instance ??= instantiate();
  return instance instanceof InputError ? plain : instance;
}
