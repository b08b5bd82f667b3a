import type { Placement, TaskSpec, WorkerSpec } from "taskfit";
import { amountOf } from "./trace.js";

interface Books {
  labels: WorkerSpec["labels"];
  free: Map<string, number>;
  devices: number[];
}

/** A ledger apart from the engine's, which throws at any placement that breaks a rule of the trace. */
export class Audit {
  readonly #books = new Map<string, Books>();

  constructor(workers: readonly WorkerSpec[]) {
    for (const worker of workers) {
      const free = new Map(Object.keys(worker.resources ?? {}).map((name) => [name, amountOf(worker, name)]));
      const devices = Array.from({ length: amountOf(worker, "GPU") / 1000 }, () => 1000);
      this.#books.set(worker.id, { labels: worker.labels, free, devices });
    }
  }

  placed(task: TaskSpec, placement: Placement): void {
    const { labels, free, devices } = this.#charge(task, placement, -1);
    const models = (task.selector as { model?: unknown[] } | undefined)?.model;
    const named = placement.devices?.GPU ?? [];
    const spans = new Set(named).size === named.length && named.length === Math.ceil(amountOf(task, "GPU") / 1000);
    const hasRoom = [...free.values(), ...devices].every((left) => left >= 0);
    if (!spans || !hasRoom || (models && !models.includes(labels?.model))) {
      throw new Error(`${JSON.stringify(task)} does not fit ${JSON.stringify(placement)}`);
    }
  }

  released(task: TaskSpec, placement: Placement): void {
    this.#charge(task, placement, 1);
  }

  #charge(task: TaskSpec, placement: Placement, sign: number): Books {
    const books = this.#books.get(placement.worker) as Books;
    for (const name of Object.keys(task.resources ?? {}))
      books.free.set(name, (books.free.get(name) ?? 0) + sign * amountOf(task, name));
    for (const device of placement.devices?.GPU ?? []) {
      books.devices[device] = (books.devices[device] ?? 0) + sign * Math.min(amountOf(task, "GPU"), 1000);
    }
    return books;
  }
}
