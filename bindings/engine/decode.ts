import type { Core } from "../core/core.js";
import type { Roster } from "./roster.js";
import type { HeldTask, Placement, Totals, WorkerState } from "./types.js";

/** Sets an entry whose name is the user's. Plain assignment would take `__proto__` for the prototype. */
export function setEntry<T>(record: Record<string, T>, name: string, value: T): void {
  if (name === "__proto__")
    Object.defineProperty(record, name, { value, enumerable: true, writable: true, configurable: true });
  else record[name] = value;
}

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

function readDevices({ outbox, names }: Core, count: number): Record<string, number[]> {
  const devices: Record<string, number[]> = {};
  for (let i = 0; i < count; i++) {
    const name = names.textOf(outbox.read());
    setEntry(devices, name, deviceNumbers(outbox.read() | 0, outbox.read() | 0));
  }
  return devices;
}

/** `knownId` is the task's id where the caller has it to hand, which saves reading it back. */
export function readPlacement(core: Core, roster: Roster, knownId?: string): Placement | null {
  const outbox = core.outbox;
  const lease = outbox.read();
  if (lease === 0) return null;
  const worker = roster.idAt(outbox.read());
  const id = outbox.read();
  const deviceCount = outbox.read();
  const devices = deviceCount === 0 ? undefined : readDevices(core, deviceCount);
  if (id === 0) return devices ? { lease, worker, devices } : { lease, worker };
  const task = knownId ?? core.names.read(id);
  return devices ? { lease, worker, task, devices } : { lease, worker, task };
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
  for (let tags = outbox.read(); tags > 0; tags--) {
    const key = outbox.read();
    const value = names.textOf(outbox.read());
    if (key === 0) state.taints.push(value);
    else setEntry(state.labels, names.textOf(key), value);
  }
  for (let stocks = outbox.read(); stocks > 0; stocks--) {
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
  for (let count = outbox.read(); count > 0; count--)
    setEntry(task.resources, names.textOf(outbox.read()), outbox.read());
  return task;
}

export function readTotals({ outbox, names }: Core): Totals {
  const totals: Totals = { workers: outbox.read(), tasks: outbox.read(), capacity: {}, free: {} };
  for (let count = outbox.read(); count > 0; count--) {
    const name = names.textOf(outbox.read());
    setEntry(totals.capacity, name, outbox.read());
    setEntry(totals.free, name, outbox.read());
  }
  return totals;
}
