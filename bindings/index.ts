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
