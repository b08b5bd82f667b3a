// Tasks come and go for ever, each with an id, a tenant, a priority, a shape and a duration of its own.

import { Engine, Queue, type TaskSpec } from "taskfit";
import { Random } from "../../apps/support/random.js";
import { poolSize, type Row, type Setting } from "../case.js";
import { KNOWS_TIME } from "../waits/queue-scheduler.js";
import { memoryInUse, unmeasuredMemory } from "./memory.js";

/** Few, so that a small leak stands out from what is in use. */
const WORKERS = 100;
/** About half of them wait. */
const PRESENT_PER_WORKER = 10;
const TURNOVERS = [500, 1000, 2000, 4000];
const TOP_PRIORITY = 1e9;
const OWN_SELECTOR_EVERY = 100;

class Stream {
  readonly #engine = new Engine();
  readonly #queue: Queue;
  readonly #random = new Random(1);
  readonly #present: number;
  /** It is the clock too. */
  #submitted = 0;
  started = 0;

  constructor(workers: number) {
    for (let i = 0; i < workers; i++)
      this.#engine.addWorker({ id: `node-${i}`, resources: { CPU: 8, memory: "64Gi" } });
    this.#queue = new Queue(this.#engine, { defaultTenant: { quota: { CPU: 8 } }, clock: () => this.#submitted });
    this.#present = workers * PRESENT_PER_WORKER;
  }

  /** The oldest task leaves as each one comes, whether it runs or still waits. */
  runUntil(submitted: number): void {
    while (this.#submitted < submitted) {
      const oldest = `task-${this.#submitted - this.#present}`;
      if (!this.#queue.cancel(oldest)) this.#engine.release(oldest);
      this.#queue.submit(this.#drawTask(this.#submitted++));
      this.started += this.#queue.dispatch().started.length;
    }
  }

  #drawTask(serial: number): TaskSpec & { id: string } {
    const name = `task-${serial}`;
    return {
      id: name,
      tenant: name,
      priority: this.#random.between(0, TOP_PRIORITY),
      resources: { CPU: this.#random.between(1, 3), memory: 2 ** 30 + serial },
      selector: serial % OWN_SELECTOR_EVERY === 0 ? { host: { not: name } } : undefined,
      duration: 2 * this.#present * this.#random.next(),
    };
  }
}

export function queueMemory(setting: Setting): Row[] {
  const workers = poolSize(setting, WORKERS);
  const stream = KNOWS_TIME ? new Stream(workers) : undefined;
  return TURNOVERS.map((turnovers) => {
    const submitted = turnovers * workers * PRESENT_PER_WORKER;
    stream?.runUntil(submitted);
    return { submitted, ...(stream ? memoryInUse() : unmeasuredMemory()), started: stream?.started ?? null };
  });
}
