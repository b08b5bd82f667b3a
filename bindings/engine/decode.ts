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

function readDevices({ outbox, names }: Core): Devices | undefined {
  const count = outbox.read();
  if (count === 0) return undefined;
  const devices: Devices = {};
  for (let i = 0; i < count; i++) {
    const name = names.textOf(outbox.read());
    setEntry(devices, name, deviceNumbers(outbox.read() | 0, outbox.read() | 0));
  }
  return devices;
}

function placementOf(lease: number, worker: string, task: string | undefined, devices: Devices | undefined): Placement {
  if (task === undefined) return devices ? { lease, worker, devices } : { lease, worker };
  return devices ? { lease, worker, task, devices } : { lease, worker, task };
}

export function readPlacement(core: Core, workerIds: WorkerIds, id: string | undefined): Placement | null {
  const lease = core.outbox.read();
  if (lease === 0) return null;
  return placementOf(lease, workerIds.idAt(core.outbox.read() | 0), id, readDevices(core));
}

export function readNamedPlacement(core: Core, workerIds: WorkerIds): Placement {
  const lease = core.outbox.read();
  const worker = workerIds.idAt(core.outbox.read());
  const devices = readDevices(core);
  return placementOf(lease, worker, core.outbox.readText() || undefined, devices);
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
