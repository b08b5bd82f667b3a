import type { TaskSpec, WorkerSpec } from "taskfit";
import { Random } from "../apps/support/random.js";
import { generateTask, generateWorkers } from "../apps/support/sample-cluster.js";

export interface Trace {
  workers: WorkerSpec[];
  /** Arrivals are drawn from these. None has an id. */
  tasks: TaskSpec[];
  /** The seconds from each task's creation to its deletion, where they are known. */
  durations?: number[];
}

export interface Workload extends Trace {
  name: string;
  /** The resource of which the tasks ask for 85%. */
  scarce: string;
}

const TRACE_TASKS = 8152;

/** Equal tasks become one object. A dispatcher's task has just been made or parsed, and so is in the cache. */
function shareShapes(tasks: TaskSpec[]): TaskSpec[] {
  const shapes = new Map(tasks.map((task) => [JSON.stringify(task), task]));
  return tasks.map((task) => shapes.get(JSON.stringify(task)) ?? task);
}

/** Alibaba's openb trace, its nodes repeated up to `size`, or without it a generated look-alike. */
export function clusterWorkload(size: number, trace: Trace | undefined): Workload {
  if (trace === undefined) {
    const random = new Random(1);
    const tasks = shareShapes(Array.from({ length: TRACE_TASKS }, () => generateTask(random)));
    return { name: "generated", workers: generateWorkers(size, random), tasks, scarce: "GPU" };
  }
  const nodes = trace.workers;
  // The trace lists like nodes together, so a small pool takes them from all through it.
  const stride = Math.max(Math.floor(nodes.length / size), 1);
  const workers = Array.from({ length: size }, (_, index) => ({
    ...nodes[(index * stride) % nodes.length],
    id: `node-${index}`,
  }));
  return { name: "openb", workers, tasks: shareShapes(trace.tasks), scarce: "GPU" };
}

/** Every worker has a shape of its own, and so has each of the 65,536 tasks that arrivals are drawn from. */
export function distinctWorkload(size: number, resourceCount = 4): Workload {
  const random = new Random(2);
  const names = ["CPU", "memory", "disk", "network", "r5", "r6", "r7", "r8"].slice(0, resourceCount);
  const shape = (least: number, most: number): Record<string, number> =>
    Object.fromEntries(names.map((name) => [name, random.between(least * 1000, most * 1000) / 1000]));
  return {
    name: "distinct",
    workers: Array.from({ length: size }, (_, index) => ({ id: `node-${index}`, resources: shape(32, 128) })),
    tasks: Array.from({ length: 65_536 }, () => ({ resources: shape(1, 20) })),
    scarce: "CPU",
  };
}
