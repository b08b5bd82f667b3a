import { fingerprint, packed } from "#core-binary";
import { errorAt, invalid } from "./errors.js";
import { unpack } from "./unpack.js";

let compiled: WebAssembly.Module | undefined;

/** The caller's copy of the core, checked, or else the inlined one, compiled on first use. */
export function coreModule(given: unknown): WebAssembly.Module {
  if (given === undefined) {
    compiled ??= new WebAssembly.Module(unpack(packed));
    return compiled;
  }
  if (!(given instanceof WebAssembly.Module)) throw invalid("module", "a WebAssembly.Module", given);
  const [section] = WebAssembly.Module.customSections(given, "taskfit");
  if (!section || new TextDecoder().decode(section) !== fingerprint) {
    throw errorAt("module", "invalid-input", "this is not taskfit.wasm from the same release of taskfit");
  }
  return given;
}
