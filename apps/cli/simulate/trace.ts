// What every policy's replay starts from.

import type { WorkerSpec } from "taskfit";
import { checkTasks, poolOf } from "../../analysis/pool.js";
import type { TaskFile, WorkerFile } from "../../files/index.js";
import { finiteAmount, MAX_RESOURCES_SHOWN, requestedResources } from "./resources.js";

export interface Trace {
  workers: WorkerFile;
  tasks: TaskFile;
  workersById: Map<string, WorkerSpec>;
  /** The tasks' indices by arrival, and in the file's order on a tie. */
  order: number[];
  /** In seconds after the first arrival. */
  arrivals: number[];
  /** When the last task would arrive or end, if none waited. */
  length: number;
  resources: { name: string; capacity: number }[];
  notes: string[];
}

function notesOn({ specs, durations }: TaskFile, length: number, requested: number): string[] {
  const notes =
    requested > MAX_RESOURCES_SHOWN ? [`showing the ${MAX_RESOURCES_SHOWN} resources that most tasks ask for`] : [];
  if (specs.length === 0 || durations.some(Number.isFinite)) return notes;
  const times = length > 0 ? "no durations, so no task ends" : "no times, so all tasks arrive at once and none ends";
  return [`it has ${times}`, ...notes];
}

export function traceOf(workers: WorkerFile, tasks: TaskFile): Trace {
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
  const notes = notesOn(tasks, length, requested.length);
  return { workers, tasks, workersById, order, arrivals, length, resources, notes };
}
