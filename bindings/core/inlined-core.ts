import { packed } from "#core-binary";
import { errorAt } from "./errors.js";
import { unpack } from "./unpack.js";

let compiled: WebAssembly.Module | undefined;

/** Compiled on first use. The build for workerd has `imported-core.ts` in place of this file. */
export function defaultCore(): WebAssembly.Module {
  try {
    compiled ??= new WebAssembly.Module(unpack(packed));
    return compiled;
  } catch (error) {
    const advice = "this host cannot compile the core, so import taskfit/taskfit.wasm and pass it as { module }";
    throw errorAt("module", "invalid-input", `${advice}. ${error}`);
  }
}
