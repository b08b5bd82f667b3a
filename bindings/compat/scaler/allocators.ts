// The two ways in which Scaler chooses a worker. Both read a ranking, and differ in what they tell it.

import { byCodePoint } from "../common/python.js";
import { type Advice, balanceByCapability, balanceEvenly } from "./balance.js";
import { NO_NAMES } from "./capabilities.js";
import { Holdings, type Worker } from "./holdings.js";
import { Ranking } from "./ranking.js";
import { NO_ROW } from "./task-ids.js";

export abstract class Allocator {
  protected readonly ranking = new Ranking();
  protected readonly holdings = new Holdings();
  readonly #bySlot: (Worker | undefined)[] = [];

  abstract add(id: string, names: readonly string[], queueSize: number): Worker;
  /** For a task that is not held. */
  abstract assign(taskId: string, names: readonly string[]): Worker | undefined;
  abstract hasRoomFor(names: readonly string[]): boolean;
  /** For workers in join order, of which at least one is idle. */
  abstract balance(workers: readonly Worker[]): Advice;
  /** What `statistics` says of a worker besides its load. */
  abstract describe(worker: Worker): { capabilities?: string[] };

  /** Returns the ids of its tasks, oldest first. */
  remove(worker: Worker): string[] {
    const taskIds = this.holdings.tasksOf(worker).map(({ taskId }) => taskId);
    while (worker.load > 0) this.holdings.delete(worker, worker.newest);
    this.ranking.remove(worker.slot, worker.names);
    this.#bySlot[worker.slot] = undefined;
    return taskIds;
  }

  holderOf(taskId: string): Worker | undefined {
    const row = this.holdings.rowOf(taskId);
    return row === NO_ROW ? undefined : this.workerAt(this.holdings.slotAt(row));
  }

  /** Returns the worker that held it. */
  unassign(taskId: string): Worker | undefined {
    const row = this.holdings.rowOf(taskId);
    if (row === NO_ROW) return undefined;
    const worker = this.workerAt(this.holdings.slotAt(row));
    this.ranking.unload(this.holdings.leaseAt(row));
    this.holdings.delete(worker, row);
    return worker;
  }

  protected enrol(id: string, names: readonly string[], queueSize: number, maxTasks: number): Worker {
    const worker = { id, names, queueSize, slot: this.ranking.add(names, maxTasks), load: 0, newest: NO_ROW };
    this.#bySlot[worker.slot] = worker;
    return worker;
  }

  protected workerAt(slot: number): Worker {
    return this.#bySlot[slot] as Worker;
  }
}

/** The least loaded worker that has room and the task's names, and of those the first to have joined. */
export class CapabilityAllocator extends Allocator {
  static override name = "CapabilityAllocator";
  add(id: string, names: readonly string[], queueSize: number): Worker {
    return this.enrol(id, names, queueSize, Math.max(queueSize, 0));
  }

  assign(taskId: string, names: readonly string[]): Worker | undefined {
    const loaded = this.ranking.loadFirst(names);
    if (!loaded) return undefined;
    const worker = this.workerAt(loaded.slot);
    this.holdings.add(worker, taskId, names, loaded.lease);
    return worker;
  }

  hasRoomFor(names: readonly string[]): boolean {
    return this.ranking.first(names) !== undefined;
  }

  balance(workers: readonly Worker[]): Advice {
    return balanceByCapability(workers, this.holdings);
  }

  describe({ names }: Worker): { capabilities: string[] } {
    return { capabilities: [...names].sort(byCodePoint) };
  }
}

function isFull({ load, queueSize }: Worker): boolean {
  return load === queueSize;
}

/** The least loaded worker, and of those the one left alone longest. If it is full, no other is tried. */
export class EvenLoadAllocator extends Allocator {
  static override name = "EvenLoadAllocator";
  add(id: string, _names: readonly string[], queueSize: number): Worker {
    return this.enrol(id, NO_NAMES, queueSize, Number.POSITIVE_INFINITY);
  }

  assign(taskId: string): Worker | undefined {
    const loaded = this.ranking.loadFirst(NO_NAMES);
    if (!loaded) return undefined;
    const front = this.workerAt(loaded.slot);
    this.ranking.sendToBack(loaded.slot);
    if (isFull(front)) {
      this.ranking.unload(loaded.lease);
      return undefined;
    }
    this.holdings.add(front, taskId, NO_NAMES, loaded.lease);
    return front;
  }

  override unassign(taskId: string): Worker | undefined {
    const worker = super.unassign(taskId);
    if (worker) this.ranking.sendToBack(worker.slot);
    return worker;
  }

  hasRoomFor(): boolean {
    const slot = this.ranking.first(NO_NAMES);
    return slot !== undefined && !isFull(this.workerAt(slot));
  }

  balance(workers: readonly Worker[]): Advice {
    return balanceEvenly(workers, this.holdings);
  }

  describe(): { capabilities?: never } {
    return {};
  }
}
