// Only its declaration is built: the type of `taskfit/taskfit.wasm`, on hosts that compile an imported .wasm file.

import "./index.js";

/** Pass it to `new Engine({ module })`. */
declare const core: WebAssembly.Module;
export default core;
