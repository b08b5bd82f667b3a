export { CondorJobScheduler, type Resources } from "./scheduler.js";
