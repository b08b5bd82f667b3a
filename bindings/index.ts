export type { ErrorCode } from "./core/errors.js";
export { TaskfitError } from "./core/errors.js";
export { POLICIES, type Policy } from "./core/policies.js";
export { Engine } from "./engine/engine.js";
export type { Plan, PlanOptions, WorkerType } from "./engine/plan.js";
export { planCapacity } from "./engine/plan.js";
export type { PreparedTask } from "./engine/prepared-task.js";
export { parseQuantity } from "./engine/quantity.js";
export type {
  Amount,
  Condition,
  EngineOptions,
  Explanation,
  GroupOptions,
  GroupStrategy,
  LabelValue,
  Move,
  MoveGoal,
  PlacedColumns,
  Placement,
  Quantity,
  ReasonKind,
  Resources,
  Selector,
  Spread,
  Task,
  TaskColumns,
  TaskSpec,
  WorkerSpec,
  WorkerState,
} from "./engine/types.js";
export { AsyncQueue } from "./queue/async-queue.js";
export type { Grant } from "./queue/grant.js";
export { Queue } from "./queue/queue.js";
export type { QueueOptions, QueueStats, TenantOptions, WaitStatus } from "./queue/types.js";

// Node's own types do not declare WebAssembly, which the `module` option names. This merges with the DOM's.
declare global {
  namespace WebAssembly {
    interface Module {}
  }
}
