export { Dispatcher } from "./dispatcher/dispatcher.js";
export { Runner } from "./runner/runner.js";
export type { DispatcherOptions, DispatcherStats, Needs, PlacedJob, RunnerOptions } from "./types.js";
