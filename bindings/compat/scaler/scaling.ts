// How many workers to ask a worker manager for.

import { fieldOf } from "../../core/errors.js";
import { checkList, checkObject, checkWhole } from "../../engine/check.js";
import { checkInteger } from "../common/check.js";
import { type Capabilities, namesOf, UNLIMITED } from "./capabilities.js";

export interface ScalingState {
  /** What each outstanding task needs. */
  tasks: Capabilities[];
  /** In the whole cluster. */
  workerCount: number;
  /** Of the manager that asks. */
  managedWorkerCount: number;
  /** -1 for no limit. */
  maxTaskConcurrency: number;
}

export interface ScalingCommand {
  capabilities: Capabilities;
  taskConcurrency: number;
}

export type ScalingRule = (state: ScalingState) => ScalingCommand[] | null;

const TASKS_PER_CAPABLE_WORKER = 5;
const MOST_TASKS_PER_WORKER = 10;

function vanillaConcurrency({ tasks, workerCount, managedWorkerCount }: ScalingState): number {
  if (tasks.length > MOST_TASKS_PER_WORKER * workerCount) return managedWorkerCount + 1;
  return tasks.length < workerCount ? Math.ceil(tasks.length / MOST_TASKS_PER_WORKER) : managedWorkerCount;
}

function byCapability({ tasks }: ScalingState): ScalingCommand[] {
  const groups = new Map<string, { capabilities: Capabilities; size: number }>();
  for (const capabilities of tasks) {
    const key = JSON.stringify([...namesOf(capabilities, "tasks")].sort());
    const group = groups.get(key) ?? { capabilities: { ...capabilities }, size: 0 };
    group.size++;
    groups.set(key, group);
  }
  return Array.from(groups.values(), ({ capabilities, size }) => ({
    capabilities,
    taskConcurrency: Math.ceil(size / TASKS_PER_CAPABLE_WORKER),
  }));
}

export const SCALING_RULES: ReadonlyMap<string, ScalingRule> = new Map<string, ScalingRule>([
  ["no", () => null],
  ["vanilla", (state) => [{ capabilities: {}, taskConcurrency: vanillaConcurrency(state) }]],
  ["capability", byCapability],
]);

function checkState(state: ScalingState): void {
  const { tasks, workerCount, managedWorkerCount, maxTaskConcurrency } = checkObject(state, "state");
  for (const [index, task] of checkList(tasks, "tasks", Number.POSITIVE_INFINITY).entries()) {
    namesOf(task, fieldOf("tasks", index));
  }
  checkWhole(workerCount, "workerCount");
  checkWhole(managedWorkerCount, "managedWorkerCount");
  checkInteger(maxTaskConcurrency, "maxTaskConcurrency");
}

/** What a rule asks for, within the manager's limit. */
export function scalingCommands(rule: ScalingRule, state: ScalingState): ScalingCommand[] | null {
  checkState(state);
  const commands = rule(state);
  if (commands === null || state.maxTaskConcurrency === UNLIMITED) return commands;
  const most = Math.max(state.maxTaskConcurrency, 0);
  return commands.map((command) => ({ ...command, taskConcurrency: Math.min(command.taskConcurrency, most) }));
}
