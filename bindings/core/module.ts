import { type Imports, instantiateSync } from "@assemblyscript/loader";
import { fingerprint } from "#core-binary";
import { errorAt, invalid } from "./errors.js";
import { defaultCore } from "./inlined-core.js";

/** Only the runtime can tell a module from a proxy of one, or recognise one from another realm. */
function sectionsOf(module: unknown): ArrayBuffer[] {
  try {
    return WebAssembly.Module.customSections(module as WebAssembly.Module, "taskfit");
  } catch {
    throw invalid("module", "a WebAssembly.Module", module);
  }
}

/** The caller's copy of the core, checked, or else the package's own. */
export function coreModule(given: unknown): WebAssembly.Module {
  if (given === undefined) return defaultCore();
  const [section] = sectionsOf(given);
  if (!section || new TextDecoder().decode(section) !== fingerprint) {
    throw errorAt("module", "invalid-input", "this is not taskfit.wasm from the same release of taskfit");
  }
  return given as WebAssembly.Module;
}

/** The loader knows a module by `instanceof`, so one from another realm borrows this realm's prototype for the call. */
export function instantiate(module: WebAssembly.Module, imports: Imports): ReturnType<typeof instantiateSync> {
  const prototype = Object.getPrototypeOf(module);
  if (!Reflect.setPrototypeOf(module, WebAssembly.Module.prototype))
    throw invalid("module", "one that is not frozen", module);
  try {
    return instantiateSync(module, imports);
  } finally {
    Reflect.setPrototypeOf(module, prototype);
  }
}
