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

/** A queue whose clock shows `clock.time`. */
export function timedQueueOn(workers, options, Kind = Queue) {
  const clock = { time: 0 };
  return { clock, ...queueOn(workers, { clock: () => clock.time, ...options }, Kind) };
}

/** Submits the tasks, dispatches, and returns the ids of what started and of what was evicted. */
export function dispatchWith(queue, ...tasks) {
  for (const task of tasks) queue.submit(task);
  const { started, evicted } = queue.dispatch();
  return { started: idsIn(started), evicted: idsIn(evicted) };
}

/** Releases the oldest held task and dispatches, until none is held. Returns the ids in the order that they started. */
export function drain({ engine, start }) {
  const started = start();
  for (let [oldest] = engine.placements(); oldest; [oldest] = engine.placements()) {
    engine.release(oldest.lease);
    started.push(...start());
  }
  return started;
}
