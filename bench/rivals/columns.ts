// The ledger under the scans: a Float64Array for each resource, in whole thousandths so that it is exact.

import type { Policy, Resources } from "taskfit";
import { totalOf } from "../../apps/support/amounts.js";
import type { Churn } from "../churn.js";

export const WHOLE = 1000;
export const MOST_DEVICES = 8;

/** Loads are rounded as the engine rounds them, so that the same ones tie. */
const LOAD_STEPS = 2 ** 31;
const ROUNDING_OFFSET = 0.381966;
const MOST_TASKS = 2 ** 20;

export class Columns {
  readonly policy: Policy;
  readonly names: string[];
  /** What is free, summed over devices. */
  readonly free: Float64Array[];
  /** The largest request that fits. For devices: the untouched ones, or else the largest free share. */
  readonly reach: Float64Array[];
  /** Each worker's least-loaded score under that policy, and otherwise its best-fit score. */
  readonly scores: Float64Array;
  /** Each task's request, in a row of one amount for each resource. */
  readonly requests: Float64Array;
  /** One over each resource's scale. */
  readonly weights: Float64Array;
  /** The one resource that is on devices, or -1. */
  readonly deviceColumn: number;
  readonly devices: Float64Array;
  /** For each seat, the worker (or -1), the task, and the set of devices. */
  readonly seats: Int32Array;
  readonly #capacity: Float64Array[];
  readonly #tasks: Int32Array;

  constructor(churn: Churn) {
    const { workers, tasks } = churn.workload;
    const amount = (resources: Resources | undefined, name: string): number =>
      Math.round(totalOf(resources?.[name]) * WHOLE);
    this.policy = churn.policy;
    this.names = [...new Set(workers.flatMap((worker) => Object.keys(worker.resources ?? {})))];
    this.deviceColumn = this.names.findIndex((name) =>
      workers.some((worker) => typeof worker.resources?.[name] === "object"),
    );
    this.#capacity = this.names.map((name) => Float64Array.from(workers, (worker) => amount(worker.resources, name)));
    this.#tasks = new Int32Array(workers.length);
    this.free = this.#capacity.map((column) => column.slice());
    this.reach = this.free.map((column, r) => (r === this.deviceColumn ? column.slice() : column));
    this.weights = Float64Array.from(
      this.free,
      (column) => 2 ** -Math.ceil(Math.log2(column.reduce((a, b) => Math.max(a, b)) / WHOLE)),
    );
    this.requests = Float64Array.from(tasks.flatMap((task) => this.names.map((name) => amount(task.resources, name))));
    this.scores = Float64Array.from(workers, (_, worker) => this.#score(worker));
    this.devices = new Float64Array(workers.length * MOST_DEVICES);
    for (const [worker, total] of this.free[this.deviceColumn]?.entries() ?? []) {
      this.devices.fill(WHOLE, worker * MOST_DEVICES, worker * MOST_DEVICES + total / WHOLE);
    }
    this.seats = churn.startingSeats.slice();
    for (let seat = 0; seat < churn.seatCount; seat++) this.#charge(seat, -1);
  }

  seat(seat: number, worker: number, task: number): void {
    this.seats[seat * 3] = worker;
    this.seats[seat * 3 + 1] = task;
    this.seats[seat * 3 + 2] = this.#chooseDevices(worker, task);
    this.#charge(seat, -1);
  }

  unseat(seat: number): void {
    this.#charge(seat, 1);
    this.seats[seat * 3] = -1;
  }

  #chooseDevices(worker: number, task: number): number {
    if (this.deviceColumn < 0) return 0;
    const wanted = this.requests[task * this.names.length + this.deviceColumn] as number;
    let chosen = 0;
    for (let left = wanted; left > 0; left -= WHOLE) {
      let fullest = 0;
      let least = Number.POSITIVE_INFINITY;
      for (let device = 0; device < MOST_DEVICES; device++) {
        const free = this.devices[worker * MOST_DEVICES + device] as number;
        if (chosen & (1 << device) || free < Math.min(wanted, WHOLE) || free >= least) continue;
        fullest = device;
        least = free;
      }
      chosen |= 1 << fullest;
    }
    return chosen;
  }

  #charge(seat: number, sign: number): void {
    const worker = this.seats[seat * 3] as number;
    if (worker < 0) return;
    const request = (this.seats[seat * 3 + 1] as number) * this.names.length;
    for (let r = 0; r < this.names.length; r++) {
      const amount = this.requests[request + r] as number;
      ((this.free[r] as Float64Array)[worker] as number) += sign * amount;
      if (r === this.deviceColumn)
        this.#chargeDevices(worker, this.seats[seat * 3 + 2] as number, sign * Math.min(amount, WHOLE));
    }
    (this.#tasks[worker] as number) -= sign;
    this.scores[worker] = this.#score(worker);
  }

  #chargeDevices(worker: number, devices: number, change: number): void {
    let untouched = 0;
    let largest = 0;
    for (let device = 0; device < MOST_DEVICES; device++) {
      const at = worker * MOST_DEVICES + device;
      if (devices & (1 << device)) (this.devices[at] as number) += change;
      if (this.devices[at] === WHOLE) untouched += WHOLE;
      largest = Math.max(largest, this.devices[at] as number);
    }
    (this.reach[this.deviceColumn] as Float64Array)[worker] = Math.max(untouched, largest);
  }

  #score(worker: number): number {
    return this.policy === "least-loaded" ? this.#loadThenTasks(worker) : this.#roomLeft(worker);
  }

  #roomLeft(worker: number): number {
    let sum = 0;
    for (let r = 0; r < this.free.length; r++)
      sum += ((this.free[r] as Float64Array)[worker] as number) * (this.weights[r] as number);
    return sum;
  }

  #loadThenTasks(worker: number): number {
    let sum = 0;
    let count = 0;
    for (let r = 0; r < this.free.length; r++) {
      const capacity = (this.#capacity[r] as Float64Array)[worker] as number;
      if (capacity === 0) continue;
      sum += (capacity - ((this.free[r] as Float64Array)[worker] as number)) / capacity;
      count++;
    }
    return Math.floor((sum / count) * LOAD_STEPS + ROUNDING_OFFSET) * MOST_TASKS + (this.#tasks[worker] as number);
  }
}
