export { matchesLabels, toSelector } from "./labels.js";
export { FixedResourceManager } from "./manager.js";
export { parseResources } from "./parse-resources.js";
export type { AcquiredResources, LaunchOptions, ResourceRequest, Resources } from "./types.js";
