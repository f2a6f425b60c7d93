/** whyrl.wasm, in a context where V8 refuses to compile anything but will instantiate a module. */
import { readFileSync } from "node:fs";
import { createContext, runInContext } from "node:vm";
import { assemble } from "../../lib/kernels/assembler.ts";
import { simd, simdBytes } from "../../lib/kernels/simd.ts";
import { pinned } from "../hosts/pinned.ts";
import { scenario } from "../hosts/programs/scenario.js";
import { assert, assertRefuses, test } from "../support/harness.ts";

const shipped = (name) => readFileSync(new URL(import.meta.resolve(`whyrl/${name}`)));
const bytes = shipped("whyrl.wasm");

/** The script-tag build in a new context. */
function locked(prelude = "") {
  const context = createContext({}, { codeGeneration: { strings: false, wasm: false } });
  runInContext(`${prelude};${String(shipped("whyrl.min.js"))}`, context);
  return context.whyrl;
}

test("a host that may not compile runs the shipped module, to the pinned bits", () => {
  const whyrl = locked();
  assertRefuses(() => whyrl.simd(), /cannot compile.*disallowed by embedder/);
  assert.equal(whyrl.defaultBackend().name, "plain");
  assert.equal(whyrl.simd(new WebAssembly.Module(bytes)), whyrl.simd());
  assert.deepEqual(scenario(whyrl), pinned("simd"));
});

test("a host that passes the module first is never asked to compile", () => {
  const whyrl = locked(`WebAssembly.Module = new Proxy(WebAssembly.Module, {
    construct: () => { throw whyrl.attempt = new Error(); } })`);
  whyrl.simd(new WebAssembly.Module(bytes));
  assert.deepEqual([whyrl.defaultBackend().name, whyrl.attempt], ["simd", undefined]);
});

test("the shipped file is what the assembler gives", () => {
  assert.deepEqual(new Uint8Array(bytes), simdBytes());
});

test("a module of another version is refused, and does no harm", () => {
  // A version whose kernels differ in one opcode: f32x4.sqrt (0xe3) becomes f32x4.neg.
  const source = String(shipped("whyrl.min.js")).replace(/(sqrt:[\w$]+\()227/, "$1225");
  const other = runInContext(`${source};whyrl.simdBytes()`, createContext());
  assert.notDeepEqual([...other], [...bytes]);
  const whyrl = locked();
  for (const stranger of [other, assemble({})]) {
    const module = new WebAssembly.Module(stranger);
    assertRefuses(() => whyrl.simd(module), /not the whyrl.wasm of this version/);
    assertRefuses(() => simd(module), /not the whyrl.wasm of this version/);
  }
  assert.equal(whyrl.simd(new WebAssembly.Module(bytes)).name, "simd");
});

test("what is not a module is refused, as is any module where there is no WebAssembly", () => {
  for (const wrong of [bytes, "whyrl.wasm", null, Promise.resolve()])
    assertRefuses(() => simd(wrong), /takes a WebAssembly.Module/);
  const bare = locked("delete globalThis.WebAssembly");
  assertRefuses(() => bare.simd(new WebAssembly.Module(bytes)), /has no WebAssembly/);
});
