import { fingerprint, packed } from "#core-binary";
import { errorAt, invalid } from "./errors.js";
import { unpack } from "./unpack.js";

let compiled: WebAssembly.Module | undefined;

/** Only the runtime can tell a module from a proxy of one, or recognise one from another realm. */
function sectionsOf(module: unknown): ArrayBuffer[] {
  try {
    return WebAssembly.Module.customSections(module as WebAssembly.Module, "taskfit");
  } catch {
    throw invalid("module", "a WebAssembly.Module", module);
  }
}

/** The caller's copy of the core, checked, or else the inlined one, compiled on first use. */
export function coreModule(given: unknown): WebAssembly.Module {
  if (given === undefined) {
    compiled ??= new WebAssembly.Module(unpack(packed));
    return compiled;
  }
  const [section] = sectionsOf(given);
  if (!section || new TextDecoder().decode(section) !== fingerprint) {
    throw errorAt("module", "invalid-input", "this is not taskfit.wasm from the same release of taskfit");
  }
  return given as WebAssembly.Module;
}
