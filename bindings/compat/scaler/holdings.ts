// Which worker holds which task.
//
// A task is a row of numbers, linked to the others of its worker. An object for each would outlive the young
// generation, and collecting them would cost more than choosing their workers does.

import { NO_ROW, TaskIds } from "./task-ids.js";

export interface Worker {
  readonly id: string;
  /** Of its capabilities. */
  readonly names: readonly string[];
  readonly queueSize: number;
  /** Its number in the ranking. */
  readonly slot: number;
  load: number;
  /** The row of its newest task. */
  newest: number;
}

export interface HeldTask {
  readonly taskId: string;
  /** Of the capabilities that it needs. */
  readonly names: readonly string[];
}

enum Column {
  Lease,
  Slot,
  Older,
  Newer,
  Count,
}

export class Holdings {
  readonly #taskIds = new TaskIds();
  /** NO_ROW has cells too, so that the ends of a list need no test. */
  #cells = new Float64Array(16 * Column.Count);
  /** A lone name, which is the usual case, is kept without its list. */
  readonly #needs: (string | readonly string[])[] = [""];

  rowOf(taskId: string): number {
    return this.#taskIds.rowOf(taskId);
  }

  slotAt(row: number): number {
    return this.#get(row, Column.Slot);
  }

  leaseAt(row: number): number {
    return this.#get(row, Column.Lease);
  }

  add(worker: Worker, taskId: string, names: readonly string[], lease: number): void {
    const row = this.#taskIds.add(taskId);
    if (row * Column.Count === this.#cells.length) this.#grow();
    this.#needs[row] = names.length === 1 ? (names[0] as string) : names;
    this.#set(row, Column.Lease, lease);
    this.#set(row, Column.Slot, worker.slot);
    this.#link(worker, worker.newest, row);
    this.#link(worker, row, NO_ROW);
    worker.load++;
  }

  delete(worker: Worker, row: number): void {
    this.#link(worker, this.#get(row, Column.Older), this.#get(row, Column.Newer));
    this.#taskIds.delete(row);
    worker.load--;
  }

  /** A worker's newest `count` tasks, listed oldest first. */
  tasksOf(worker: Worker, count: number = worker.load): HeldTask[] {
    const tasks: HeldTask[] = [];
    for (let row = worker.newest; tasks.length < count; row = this.#get(row, Column.Older)) {
      const needs = this.#needs[row] as string | readonly string[];
      tasks.push({ taskId: this.#taskIds.idAt(row), names: typeof needs === "string" ? [needs] : needs });
    }
    return tasks.reverse();
  }

  #link(worker: Worker, older: number, newer: number): void {
    this.#set(older, Column.Newer, newer);
    this.#set(newer, Column.Older, older);
    if (newer === NO_ROW) worker.newest = older;
  }

  #grow(): void {
    const cells = new Float64Array(this.#cells.length * 2);
    cells.set(this.#cells);
    this.#cells = cells;
  }

  #get(row: number, column: Column): number {
    return this.#cells[row * Column.Count + column] as number;
  }

  #set(row: number, column: Column, value: number): void {
    this.#cells[row * Column.Count + column] = value;
  }
}
