export { TaskfitError } from "./core/errors.js";
export { Engine } from "./engine/engine.js";
export type { PreparedTask } from "./engine/prepared-task.js";
export { parseQuantity } from "./engine/quantity.js";
export type {
  Amount,
  Condition,
  LabelValue,
  Placement,
  Policy,
  Quantity,
  Resources,
  Selector,
  Task,
  TaskSpec,
  WorkerSpec,
  WorkerState,
} from "./engine/types.js";

// Node's own types do not declare WebAssembly, which the `module` option names. This merges with the DOM's.
declare global {
  namespace WebAssembly {
    interface Module {}
  }
}
