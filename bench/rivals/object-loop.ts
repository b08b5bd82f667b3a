// Best fit as people write it by hand, for resources whose names are not known in advance, with the usual care:
// each worker's score is kept up to date, and is tested first. Amounts are whole thousandths, so that it is exact.

import type { Churn, Contender } from "../churn.js";
import { Columns, MOST_DEVICES, WHOLE } from "./columns.js";

type Amounts = Record<string, number>;

interface Worker {
  id: string;
  /** For devices, the largest request that fits. */
  free: Amounts;
  devices: number[];
  score: number;
}

interface Lease {
  worker: Worker;
  task: Amounts;
  devices: number[];
}

/** The starting leases share these lists, or millions of them would fill the heap. */
const DEVICES_IN_SET = Array.from({ length: 2 ** MOST_DEVICES }, (_, set) =>
  [...Array(MOST_DEVICES).keys()].filter((device) => set & (1 << device)),
);

function fits(worker: Worker, task: Amounts): boolean {
  for (const name in task) {
    if ((worker.free[name] as number) < (task[name] as number)) return false;
  }
  return true;
}

function choose(workers: readonly Worker[], task: Amounts): Worker | undefined {
  let best: Worker | undefined;
  for (const worker of workers) {
    if ((!best || worker.score < best.score) && fits(worker, task)) best = worker;
  }
  return best;
}

function chooseDevices({ devices }: Worker, wanted: number): number[] {
  const chosen: number[] = [];
  for (let left = wanted; left > 0; left -= WHOLE) {
    let fullest = -1;
    for (let device = 0; device < devices.length; device++) {
      const free = devices[device] as number;
      if (free < Math.min(wanted, WHOLE) || chosen.includes(device)) continue;
      if (fullest < 0 || free < (devices[fullest] as number)) fullest = device;
    }
    chosen.push(fullest);
  }
  return chosen;
}

/** Returns the largest request that then fits. */
function chargeDevices({ worker, devices }: Lease, change: number): number {
  for (const device of devices) (worker.devices[device] as number) += change;
  let untouched = 0;
  let largest = 0;
  for (const free of worker.devices) {
    if (free === WHOLE) untouched += WHOLE;
    if (free > largest) largest = free;
  }
  return Math.max(untouched, largest);
}

/** The starting state, as objects. */
function toObjects(churn: Churn, columns: Columns): { workers: Worker[]; tasks: Amounts[]; leases: (Lease | null)[] } {
  const { names, requests, seats } = columns;
  const workers = churn.workload.workers.map(({ id }, i) => ({
    id,
    free: Object.fromEntries(names.map((name, r) => [name, columns.reach[r]?.[i] as number])),
    devices: Array.from(columns.devices.subarray(i * MOST_DEVICES, (i + 1) * MOST_DEVICES)),
    score: columns.scores[i] as number,
  }));
  const tasks = churn.workload.tasks.map((_, task): Amounts => {
    const amounts = names.map((name, r) => [name, requests[task * names.length + r]]);
    return Object.fromEntries(amounts.filter(([, amount]) => amount));
  });
  const leases = Array.from({ length: churn.seatCount }, (_, seat) => {
    const position = seats[seat * 3] as number;
    if (position < 0) return null;
    const task = tasks[seats[seat * 3 + 1] as number] as Amounts;
    return {
      worker: workers[position] as Worker,
      task,
      devices: DEVICES_IN_SET[seats[seat * 3 + 2] as number] as number[],
    };
  });
  return { workers, tasks, leases };
}

export function objectLoop(churn: Churn): Contender {
  const columns = new Columns(churn);
  const { workers, tasks, leases } = toObjects(churn, columns);
  const weights = Object.fromEntries(columns.names.map((name, r) => [name, columns.weights[r] as number]));
  const onDevices = columns.names[columns.deviceColumn] ?? "";

  function charge(lease: Lease, sign: number): void {
    const { worker, task } = lease;
    for (const name in task) {
      const amount = task[name] as number;
      worker.score += sign * amount * (weights[name] as number);
      if (name === onDevices) worker.free[name] = chargeDevices(lease, sign * Math.min(amount, WHOLE));
      else (worker.free[name] as number) += sign * amount;
    }
  }

  return churn.follower("loop over objects", (seat, arrival) => {
    const ended = leases[seat];
    if (ended) charge(ended, 1);
    const task = tasks[arrival] as Amounts;
    const worker = choose(workers, task);
    const lease = worker ? { worker, task, devices: chooseDevices(worker, task[onDevices] ?? 0) } : null;
    if (lease) charge(lease, -1);
    leases[seat] = lease;
    return worker ? worker.id : null;
  });
}
