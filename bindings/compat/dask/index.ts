export { parseBytes } from "./bytes.js";
export type { Host } from "./host.js";
export { parseDaskResourceSpec } from "./resource-spec.js";
export { nprocessesNthreads, resolveWorkerConfiguration } from "./sizing.js";
export { getUsableCpusPerNode, getUsableMemoryPerNode } from "./slurm.js";
export { toWorkerSpecs } from "./specs.js";
