export { type Capabilities, WorkerCapabilities } from "./capabilities.js";
export { SimplePolicy } from "./policy.js";
export { toTaskSpec, toWorkerSpec } from "./specs.js";
