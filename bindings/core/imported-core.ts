// workerd compiles the .wasm files that a program imports, and forbids compiling bytes once it has started.

import core from "#core-module";

export function defaultCore(): WebAssembly.Module {
  return core;
}
