import type { Outbox } from "../core/boxes.js";
import type { Core } from "../core/core.js";
import { setEntry } from "./records.js";
import type { HeldTask, Placement, Totals, WorkerState } from "./types.js";
import type { WorkerIds } from "./worker-ids.js";

function lowestBit(bits: number): number {
  return 31 - Math.clz32(bits & -bits);
}

function deviceNumbers(low: number, high: number): number[] {
  // One device is by far the commonest case, and a literal is much cheaper than an array that grows.
  if (high === 0 && (low & (low - 1)) === 0) return [lowestBit(low)];
  const numbers: number[] = [];
  for (let bits = low; bits !== 0; bits &= bits - 1) numbers.push(lowestBit(bits));
  for (let bits = high; bits !== 0; bits &= bits - 1) numbers.push(32 + lowestBit(bits));
  return numbers;
}

type Devices = Record<string, number[]>;

/** They start at a half of the outbox. */
function readDevices({ outbox: { halves }, names }: Core, start: number, count: number): Devices {
  const devices: Devices = {};
  for (let at = start; at < start + 4 * count; at += 4) {
    const name = names.textOf((halves[at + 2] as number) >>> 0);
    const numbers = deviceNumbers(halves[at] as number, halves[at + 1] as number);
    // A store that has seen only a name or two is ten times as quick as the one in `setEntry`, which has seen them all.
    if (name === "__proto__") setEntry(devices, name, numbers);
    else devices[name] = numbers;
  }
  return devices;
}

function placementOf(lease: number, worker: string, task: string | undefined, devices: Devices | undefined): Placement {
  if (task === undefined) return devices === undefined ? { lease, worker } : { lease, worker, devices };
  return devices === undefined ? { lease, worker, task } : { lease, worker, task, devices };
}

/** If it `isNamed`, its task's id follows it in the outbox. Otherwise that is `id`. */
export function readPlacement(
  core: Core,
  workerIds: WorkerIds,
  id: string | undefined,
  isNamed: boolean,
): Placement | null {
  const outbox = core.outbox;
  const { position, halves } = outbox;
  const lease = outbox.words[position] as number;
  if (lease === 0) {
    outbox.position = position + 1;
    return null;
  }
  const worker = workerIds.idAt(halves[2 * position + 2] as number);
  const count = halves[2 * position + 3] as number;
  outbox.position = position + 2 + 2 * count;
  const devices = count === 0 ? undefined : readDevices(core, 2 * position + 4, count);
  return placementOf(lease, worker, isNamed ? outbox.readText() || undefined : id, devices);
}

/** The start of a call's only placement. */
export function readLeaseAndSlot({ words, halves }: Outbox): { lease: number; slot: number } | undefined {
  const lease = words[0] as number;
  return lease === 0 ? undefined : { lease, slot: halves[2] as number };
}

export function readWorkerState({ outbox, names }: Core, id: string): WorkerState {
  const draining = outbox.read() === 1;
  const tasks = outbox.read();
  const maxTasks = outbox.read();
  const state: WorkerState = {
    id,
    labels: {},
    taints: [],
    draining,
    tasks,
    maxTasks,
    capacity: {},
    free: {},
    devices: {},
  };
  for (let left = outbox.read(); left > 0; left--) {
    const key = outbox.read();
    const value = names.textOf(outbox.read());
    if (key === 0) state.taints.push(value);
    else setEntry(state.labels, names.textOf(key), value);
  }
  for (let left = outbox.read(); left > 0; left--) {
    const name = names.textOf(outbox.read());
    setEntry(state.capacity, name, outbox.read());
    setEntry(state.free, name, outbox.read());
    const deviceCount = outbox.read();
    if (deviceCount > 0) setEntry(state.devices, name, Array.from(outbox.view(deviceCount)));
  }
  return state;
}

export function readHeldTask({ outbox, names }: Core): HeldTask {
  const task: HeldTask = { resources: {}, priority: outbox.read(), tenant: names.textOf(outbox.read()) };
  for (let id = outbox.read(); id !== 0; id = outbox.read()) setEntry(task.resources, names.textOf(id), outbox.read());
  return task;
}

export function readTotals({ outbox, names }: Core): Totals {
  const totals: Totals = { workers: outbox.read(), tasks: outbox.read(), capacity: {}, free: {} };
  for (let id = outbox.read(); id !== 0; id = outbox.read()) {
    const name = names.textOf(id);
    setEntry(totals.capacity, name, outbox.read());
    setEntry(totals.free, name, outbox.read());
  }
  return totals;
}
