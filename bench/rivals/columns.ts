// The ledger under the scans: a Float64Array for each resource, in whole thousandths so that it is exact.

import type { Amount, Resources } from "taskfit";
import type { Churn } from "../churn.js";

const WHOLE = 1000;
const MOST_DEVICES = 8;

function thousandths(amount: Amount | undefined): number {
  return Math.round((typeof amount === "object" ? amount.devices : Number(amount ?? 0)) * WHOLE);
}

export class Columns {
  readonly names: string[];
  /** The largest request that fits. For devices: the untouched ones, or else the largest free share. */
  readonly reach: Float64Array[];
  /** Each worker's best-fit score. */
  readonly scores: Float64Array;
  /** Each task's request, in a row of one amount for each resource. */
  readonly requests: Float64Array;
  readonly #weights: number[];
  readonly #deviceColumn: number;
  readonly #devices: Float64Array;
  /** For each seat, the worker (or -1), the task, and the set of devices. */
  readonly #seats: Int32Array;

  constructor(churn: Churn) {
    const { workers, tasks } = churn.workload;
    const row = (resources: Resources = {}): number[] => this.names.map((name) => thousandths(resources[name]));
    this.names = [...new Set(workers.flatMap((worker) => Object.keys(worker.resources ?? {})))];
    this.#deviceColumn = this.names.findIndex((name) =>
      workers.some((worker) => typeof worker.resources?.[name] === "object"),
    );
    this.reach = this.names.map((name) =>
      Float64Array.from(workers, (worker) => thousandths(worker.resources?.[name])),
    );
    this.#weights = this.reach.map(
      (column) => 2 ** -Math.ceil(Math.log2(column.reduce((a, b) => Math.max(a, b)) / WHOLE)),
    );
    this.requests = Float64Array.from(tasks.flatMap((task) => row(task.resources)));
    this.scores = Float64Array.from(workers, (worker) =>
      row(worker.resources).reduce((sum, free, r) => sum + free * (this.#weights[r] ?? 0), 0),
    );
    this.#devices = Float64Array.from({ length: workers.length * MOST_DEVICES }, (_, at) => {
      const total = this.reach[this.#deviceColumn]?.[Math.floor(at / MOST_DEVICES)] ?? 0;
      return (at % MOST_DEVICES) * WHOLE < total ? WHOLE : 0;
    });
    this.#seats = new Int32Array(churn.seatCount * 3).fill(-1);
    this.#copySeats(churn);
  }

  seat(seat: number, worker: number, task: number, devices = this.#chooseDevices(worker, task)): void {
    this.#seats[seat * 3] = worker;
    this.#seats[seat * 3 + 1] = task;
    this.#seats[seat * 3 + 2] = devices;
    this.#charge(worker, task, devices, -1);
  }

  unseat(seat: number): void {
    const worker = this.#seats[seat * 3] as number;
    if (worker >= 0) this.#charge(worker, this.#seats[seat * 3 + 1] as number, this.#seats[seat * 3 + 2] as number, 1);
    this.#seats[seat * 3] = -1;
  }

  #copySeats(churn: Churn): void {
    const positions = new Map(churn.workload.workers.map((worker, position) => [worker.id, position]));
    for (let seat = 0; seat < churn.seatCount; seat++) {
      const { task, placement } = churn.seated(seat);
      const devices = Object.values(placement?.devices ?? {}).flat();
      const set = devices.reduce((bits, device) => bits | (1 << device), 0);
      if (placement) this.seat(seat, positions.get(placement.worker) as number, task, set);
    }
  }

  #chooseDevices(worker: number, task: number): number {
    if (this.#deviceColumn < 0) return 0;
    const wanted = this.requests[task * this.names.length + this.#deviceColumn] as number;
    let chosen = 0;
    for (let left = wanted; left > 0; left -= WHOLE) {
      let fullest = 0;
      let least = Number.POSITIVE_INFINITY;
      for (let device = 0; device < MOST_DEVICES; device++) {
        const free = this.#devices[worker * MOST_DEVICES + device] as number;
        if (chosen & (1 << device) || free < Math.min(wanted, WHOLE) || free >= least) continue;
        fullest = device;
        least = free;
      }
      chosen |= 1 << fullest;
    }
    return chosen;
  }

  #charge(worker: number, task: number, devices: number, sign: number): void {
    for (let r = 0; r < this.names.length; r++) {
      const amount = this.requests[task * this.names.length + r] as number;
      const column = this.reach[r] as Float64Array;
      (this.scores[worker] as number) += sign * amount * (this.#weights[r] as number);
      if (r === this.#deviceColumn)
        column[worker] = this.#chargeDevices(worker, devices, sign * Math.min(amount, WHOLE));
      else (column[worker] as number) += sign * amount;
    }
  }

  /** Returns the worker's new reach. */
  #chargeDevices(worker: number, devices: number, change: number): number {
    let untouched = 0;
    let largest = 0;
    for (let device = 0; device < MOST_DEVICES; device++) {
      const at = worker * MOST_DEVICES + device;
      if (devices & (1 << device)) (this.#devices[at] as number) += change;
      if (this.#devices[at] === WHOLE) untouched += WHOLE;
      largest = Math.max(largest, this.#devices[at] as number);
    }
    return Math.max(untouched, largest);
  }
}
