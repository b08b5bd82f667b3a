import { Engine, Queue, type QueueOptions, type TaskSpec, type WorkerSpec } from "taskfit";
import { type Job, replay, type Scheduler, type Waits } from "./replay.js";

export interface Task extends Job {
  id: string;
  resources: TaskSpec["resources"];
}

/** A way to use the queue. */
export interface Mode {
  name: string;
  /** Whether each task's estimate is given as its duration. */
  hasDurations?: boolean;
  options?: QueueOptions;
}

export const NO_DURATIONS: Mode = { name: "no durations" };
export const DURATIONS: Mode = { name: "durations", hasDurations: true };
export const SHORTEST: Mode = { name: "durations, shortest", hasDurations: true, options: { order: "shortest" } };
export const NO_HELD_ROOM: Mode = { name: "patience: Infinity", options: { patience: Infinity } };

/** An earlier commit may lack `duration` and `clock`, which came with `status`. */
export const KNOWS_TIME: boolean = "status" in Queue.prototype;

class QueueScheduler implements Scheduler<Task> {
  readonly #engine = new Engine();
  readonly #queue: Queue;
  readonly #mode: Mode;
  readonly #tasks = new Map<string | undefined, Task>();
  #now = 0;

  constructor(workers: readonly WorkerSpec[], mode: Mode) {
    for (const worker of workers) this.#engine.addWorker(worker);
    this.#queue = new Queue(this.#engine, { ...mode.options, ...(KNOWS_TIME && { clock: () => this.#now }) });
    this.#mode = mode;
  }

  submit(task: Task, now: number): void {
    const { id, resources, estimate } = task;
    this.#now = now;
    this.#tasks.set(id, task);
    this.#queue.submit(this.#mode.hasDurations ? { id, resources, duration: estimate } : { id, resources });
  }

  end({ id }: Task, now: number): void {
    this.#now = now;
    this.#tasks.delete(id);
    this.#engine.release(id);
  }

  dispatch(now: number): Task[] {
    this.#now = now;
    return this.#queue.dispatch().started.map(({ task }) => this.#tasks.get(task) as Task);
  }
}

/** Undefined where this commit lacks the mode. */
export function waitsInQueue(tasks: readonly Task[], workers: readonly WorkerSpec[], mode: Mode): Waits | undefined {
  if (mode.hasDurations && !KNOWS_TIME) return undefined;
  return replay(tasks, new QueueScheduler(workers, mode));
}
