// From Scaler's capabilities to the engine's specs, in which a count such as gpu=4 is counted.

import { fieldOf, invalid } from "../../core/errors.js";
import { checkCount, checkName } from "../../engine/check.js";
import type { TaskSpec, WorkerSpec } from "../../engine/types.js";
import { entriesOf, isAmount } from "../common/check.js";
import { type Capabilities, checkCapabilities, readTask, UNLIMITED } from "./capabilities.js";

type Counts = [name: string, count: number][];

function countsOf(capabilities: unknown): Counts {
  return entriesOf(checkCapabilities(capabilities, "capabilities"), "capabilities").map(([name, count]) => {
    const field = fieldOf("capabilities", name);
    if (count !== UNLIMITED && !isAmount(count)) throw invalid(field, "-1, or a count of 0 or more", count);
    return [checkName(name, field), count];
  });
}

function labelsOf(counts: Counts): Record<string, true> {
  return Object.fromEntries(counts.map(([name]) => [name, true]));
}

/**
 * Each capability becomes a label, and its count a resource. -1 never runs out, so that a task
 * which asks for `gpu=1` still fits a worker that says only `gpu`.
 */
export function toWorkerSpec(workerId: string, capabilities: Capabilities, queueSize?: number): WorkerSpec {
  const counts = countsOf(capabilities);
  const amounts = counts.map(([name, count]) => [name, count === UNLIMITED ? Number.POSITIVE_INFINITY : count]);
  const spec = {
    id: checkName(workerId, "workerId"),
    resources: Object.fromEntries(amounts),
    labels: labelsOf(counts),
  };
  return queueSize === undefined ? spec : { ...spec, maxTasks: checkCount(queueSize, "queueSize") };
}

/** The task selects workers that have all its names, and uses up each count other than -1. */
export function toTaskSpec(task: { taskId: string; capabilities: Capabilities }): TaskSpec & { id: string } {
  const { taskId, capabilities } = readTask(task);
  const counts = countsOf(capabilities);
  const resources = Object.fromEntries(counts.filter(([, count]) => count > 0));
  return { id: checkName(taskId, "taskId"), resources, selector: labelsOf(counts) };
}
