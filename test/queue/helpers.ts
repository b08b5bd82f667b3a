import { Queue } from "taskfit";
import { poolOf } from "../engine/helpers.js";

export const cpu = (id, CPU, rest) => ({ id, resources: { CPU }, ...rest });

export const idsIn = (placements) => placements.map(({ task }) => task);

/** Workers w0, w1, … with these resources, or so many CPUs, and their queue. */
export function queueOn(workers, options, Kind = Queue) {
  const specs = workers.map((has, index) => ({
    id: `w${index}`,
    resources: typeof has === "number" ? { CPU: has } : has,
  }));
  const engine = poolOf(specs);
  const queue = new Kind(engine, options);
  /** Submits the tasks, dispatches, and returns the ids of what started. */
  const start = (...tasks) => {
    for (const task of tasks) queue.submit(task);
    return idsIn(queue.dispatch().started);
  };
  return { engine, queue, start };
}

export const numbered = (prefix, count, task) =>
  Array.from({ length: count }, (_, index) => ({ ...task, id: `${prefix}${index}` }));
