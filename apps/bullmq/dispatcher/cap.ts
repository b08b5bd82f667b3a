// BullMQ's global concurrency, as a spread rule over one domain that has every runner. The queue then starts no more jobs
// than may run, and so chooses which. Left to the runners, the first to ask would win.

import type { TaskSpec, WorkerSpec } from "taskfit";

const NAME = "taskfit.concurrency";

export class Cap {
  /** Infinity if the queue has none. Every task carries it, so it holds for a whole term. */
  readonly limit: number;

  constructor(limit: number) {
    this.limit = limit;
  }

  onWorker(worker: WorkerSpec): WorkerSpec {
    return { ...worker, labels: { ...worker.labels, [NAME]: "all" } };
  }

  /** The task, under an id, as the engine is to have it. */
  onTask(task: TaskSpec, id: string): TaskSpec & { id: string } {
    if (this.limit === Infinity) return { ...task, id };
    const { spread = [] } = task;
    const rule = { group: NAME, by: NAME, maxPerDomain: Math.max(Math.ceil(this.limit), 1) };
    return { ...task, id, spread: [spread, rule].flat() };
  }
}
