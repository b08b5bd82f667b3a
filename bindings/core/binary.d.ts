/** Written by the build. */
declare module "#core-binary" {
  export const packed: import("./unpack.js").Packed;
  /** Also in the binary's "taskfit" section, so that a module from another release is noticed. */
  export const fingerprint: string;
}

/** The build turns it into `taskfit/taskfit.wasm`. */
declare module "#core-module" {
  const core: WebAssembly.Module;
  export default core;
}
