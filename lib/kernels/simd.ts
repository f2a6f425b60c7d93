/** The SIMD back end: assembles the kernels on first use, and carries arrays in and out. */
import { InputError } from "../errors.ts";
import { assemble, mark } from "./assembler.ts";
import type { Backend } from "./backend.ts";
import { plain } from "./plain.ts";
import { adam, gate, tanh, TANH_CONSTANTS, tanhGradient } from "./simd-elementwise.ts";
import { type Kernel, multiplier } from "./simd-multiply.ts";
import { PRODUCT_FUNCTIONS } from "./simd-product.ts";
import { type Memory, type Workspace, workspaceIn } from "./workspace.ts";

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
  /** Runs an elementwise kernel on copies of the inputs. It leaves its results in the first ones. */
  function along(
    kernel: Kernel,
    constants: readonly number[],
    inputs: readonly Float32Array[],
    outputs: readonly Float32Array[],
  ): Float32Array {
    space.clear();
    const at = inputs.map(space.copyIn);
    const bytes = 4 * inputs[0].length;
    if (bytes > 0) kernel(bytes, space.constants(constants), at[0], at[1] ?? at[0], at[2], at[3]);
    outputs.forEach((array, i) => space.copyOut(at[i], array));
    return outputs[0];
  }

  return {
    name: "simd",
    multiply: multiplier(kernels, space),
    gate: (values, signs, slope, out) =>
      along(kernels.gate, [slope], values === signs ? [values] : [values, signs], [out]),
    tanh: (x, out) => along(kernels.tanh, TANH_CONSTANTS, [x], [out]),
    tanhGradient: (gradient, y, out) => along(kernels.tanhGradient, [1], [gradient, y], [out]),
    adam({ weights, first, second }, gradient, c) {
      const constants = [
        c.clip,
        c.decay,
        c.shrink,
        c.beta1,
        c.beta2,
        c.rest1,
        c.rest2,
        c.rate,
        c.epsilon,
      ];
      along(kernels.adam, constants, [weights, first, second, gradient], [weights, first, second]);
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
    const { exports } = new WebAssembly.Instance(
      module ?? new WebAssembly.Module(assemble(FUNCTIONS)),
    );
    return backendOver(exports, workspaceIn(exports.memory));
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
