// BullMQ's global concurrency, as a spread rule over one domain that has every runner. The queue then starts no more jobs
// than may run, and so chooses which. Left to the runners, the first to ask would win.

import type { TaskSpec, WorkerSpec } from "taskfit";

const NAME = "taskfit.concurrency";

export class Cap {
  #limit: number | undefined;

  get isSet(): boolean {
    return this.#limit !== undefined && this.#limit < Infinity;
  }

  /** The first limit that it is given stays. Infinity stands for none. */
  agreesWith(limit: number): boolean {
    this.#limit ??= limit;
    return Object.is(this.#limit, limit);
  }

  onWorker(worker: WorkerSpec): WorkerSpec {
    return { ...worker, labels: { ...worker.labels, [NAME]: "all" } };
  }

  /** The task, under an id, as the engine is to have it. */
  onTask(task: TaskSpec, id: string): TaskSpec & { id: string } {
    if (!this.isSet) return { ...task, id };
    const rule = { group: NAME, by: NAME, maxPerDomain: Math.max(Math.ceil(this.#limit as number), 1) };
    return { ...task, id, spread: [task.spread ?? [], rule].flat() };
  }
}
