// What every policy's replay starts from.

import type { QueueOptions, WorkerSpec } from "taskfit";
import type { Inputs } from "../../analysis/inputs.js";
import { translationNotes } from "../../analysis/pods.js";
import { checkTasks, poolOf } from "../../analysis/pool.js";
import { withNotes } from "../../analysis/tasks.js";
import type { TaskFile } from "../../files/index.js";
import { groupBy } from "../../support/objects.js";
import { finiteAmount, MAX_RESOURCES_SHOWN, requestedResources } from "./resources.js";

export type QueueRules = Pick<QueueOptions, "order" | "patience" | "preempt">;

export interface Trace extends Inputs {
  rules: QueueRules;
  workersById: Map<string, WorkerSpec>;
  /** The tasks' indices by arrival, and in the file's order on a tie. */
  order: number[];
  /** In seconds after the first arrival. */
  arrivals: number[];
  /** When the last task would arrive or end, if none waited. */
  length: number;
  resources: { name: string; capacity: number }[];
  /** Each tenant with the indices of its tasks, the busiest first. None if no task has a tenant. */
  tenants: [name: string, tasks: number[]][];
}

function notesOn({ specs, durations }: TaskFile, length: number, requested: number): string[] {
  const notes =
    requested > MAX_RESOURCES_SHOWN ? [`showing the ${MAX_RESOURCES_SHOWN} resources that most tasks ask for`] : [];
  if (specs.length === 0 || durations.some(Number.isFinite)) return notes;
  const times = length > 0 ? "no durations, so no task ends" : "no times, so all tasks arrive at once and none ends";
  return [`it has ${times}`, ...notes];
}

function tenantsOf({ specs }: TaskFile): Trace["tenants"] {
  if (!specs.some(({ tenant }) => tenant)) return [];
  return [...groupBy(specs.keys(), (index) => specs[index]?.tenant ?? "")].sort(([, a], [, b]) => b.length - a.length);
}

function ruleNotes({ specs, estimates }: TaskFile, { order, preempt }: QueueRules): string[] {
  const isLevel = specs.every(({ priority = 0 }) => priority === (specs[0]?.priority ?? 0));
  const lacksEstimates = order === "shortest" && !estimates.some(Number.isFinite);
  return [
    ...(preempt && isLevel ? ["all its tasks have one priority, so --preempt evicts none"] : []),
    ...(lacksEstimates ? ["it has no estimates, so --order shortest changes nothing"] : []),
  ];
}

export function traceOf({ workers, tasks }: Inputs, rules: QueueRules): Trace {
  // The engine checks the specs first, so that the rest of the replay can trust them.
  poolOf(workers, "first-fit");
  checkTasks(tasks);
  const first = tasks.arrivals.reduce((least, arrival) => Math.min(least, arrival), Infinity);
  const arrivals = tasks.arrivals.map((arrival) => arrival - first);
  const order = [...arrivals.keys()].sort((a, b) => (arrivals[a] as number) - (arrivals[b] as number));
  const length = tasks.durations.reduce(
    (last, duration, index) => Math.max(last, (arrivals[index] as number) + (duration < Infinity ? duration : 0)),
    0,
  );
  const requested = requestedResources(workers.specs, tasks.specs);
  const resources = requested
    .slice(0, MAX_RESOURCES_SHOWN)
    .map((name) => ({ name, capacity: workers.specs.reduce((sum, worker) => sum + finiteAmount(worker, name), 0) }));
  const workersById = new Map(workers.specs.map((worker) => [worker.id, worker]));
  const notes = [...translationNotes(tasks), ...notesOn(tasks, length, requested.length), ...ruleNotes(tasks, rules)];
  const tenants = tenantsOf(tasks);
  return { workers, tasks: withNotes(tasks, notes), rules, workersById, order, arrivals, length, resources, tenants };
}
