// The workers that are present.

import { MAX_WORKERS, Refusal } from "../protocol";
import { allocate, allocateZeroed, ensureBlocks, free, permanent } from "../support/heap";
import { refuse } from "../support/host";
import { List } from "../support/list";
import { sort } from "../support/sort";
import { Span } from "../support/span";
import { installLabels, labelBytes, planLabels, removeLabels } from "./change-labels";
import { installSupplies, planSupplies, removeSupplies, SupplySpec, supplyBytes } from "./change-supplies";
import { countDrained } from "./drained";
import { forgetFreed, hasQueue, makeRoomForFreedWorkers, markFreed } from "./freed-workers";
import { newestLease } from "./lease";
import { LeaseDetails } from "./lease-details";
import { notePoolChanged } from "./pool-version";
import { countInDomains } from "./spread-groups";
import { Worker, WorkerLabel } from "./worker";

/** The fields that a call gives a worker. Null, or -1, leaves one as it is. */
@unmanaged
export class WorkerChange {
  maxTasks: f64;
  draining: i32;
  supplies: Span<SupplySpec> | null;
  labels: Span<WorkerLabel> | null;
  taints: Span<WorkerLabel> | null;
}

/** In no order. `workersInOrder` sorts them. */
export const workers = changetype<List<Worker>>(memory.data(offsetof<List<Worker>>(), 8));
/** All zeros: a worker with nothing, which a new one is planned against. */
const BLANK = permanent<Worker>();
/** A worker's record, with the policy's storage. */
let workerBytes = offsetof<Worker>();
let lastOrder: u32 = 0;
let isInOrder = true;

export function setPolicyBytesPerWorker(bytes: usize): void {
  assert(workers.length === 0);
  workerBytes = offsetof<Worker>() + bytes;
}

/** Whether the pool has outgrown the processor's nearer caches, so that loading ahead pays. @inline */
export function isPoolLarge(): bool {
  return workers.length > 4096;
}

export function workersInOrder(): List<Worker> {
  if (isInOrder) return workers;
  sort<Worker>(workers.data, workers.length, (a: Worker, b: Worker): bool => a.order < b.order);
  for (let index = 0; index < workers.length; index++) workers.at(index).index = index;
  isInOrder = true;
  return workers;
}

/** Whether no more orders can be given out until `renumberWorkers`. */
export function ordersAreExhausted(): bool {
  return lastOrder === u32.MAX_VALUE;
}

export function renumberWorkers(): void {
  const inOrder = workersInOrder();
  for (let index = 0; index < inOrder.length; index++) inOrder.at(index).order = index + 1;
  lastOrder = inOrder.length;
}

/** From now on it counts as added last. */
export function giveNextOrder(worker: Worker): void {
  assert(!ordersAreExhausted());
  worker.order = ++lastOrder;
  isInOrder = false;
}

export function createWorker(slot: i32, change: WorkerChange): Worker {
  if (workers.length === MAX_WORKERS) refuse(Refusal.TooManyWorkers, 0);
  workers.makeRoom(1);
  if (hasQueue) makeRoomForFreedWorkers(workers.length + 1);
  const labels = plan(BLANK, change, workerBytes);
  const worker = changetype<Worker>(allocateZeroed(workerBytes));
  worker.slot = slot;
  worker.order = ++lastOrder;
  worker.maxTasks = Infinity;
  worker.index = workers.length;
  workers.push(worker);
  installRules(worker, change, labels, installRoom(worker, change, labels));
  return worker;
}

export function changeWorker(worker: Worker, change: WorkerChange): void {
  const labels = plan(worker, change, 0);
  if (hasQueue) countDrained(worker, -1);
  const labelBlock = installRoom(worker, change, labels);
  // Other labels may put the worker's tasks in other domains.
  if (labels) eachDetailsOn(worker, (details: LeaseDetails): void => details.leaveGroups());
  countInDomains(worker, -1);
  installRules(worker, change, labels, labelBlock);
  if (labels) eachDetailsOn(worker, (details: LeaseDetails): void => details.joinGroups());
}

function eachDetailsOn(worker: Worker, visit: (details: LeaseDetails) => void): void {
  let lease = newestLease(worker);
  while (lease) {
    visit(lease.details);
    lease = lease.older;
  }
}

/** Does everything that can refuse the call. Returns the new labels and taints, if they change. */
function plan(worker: Worker, change: WorkerChange, recordBytes: usize): Span<WorkerLabel> | null {
  const specs = change.supplies;
  if (specs) planSupplies(worker, specs);
  const labels = change.labels || change.taints ? planLabels(worker, change.labels, change.taints) : null;
  ensureBlocks(recordBytes, specs ? supplyBytes(specs) : 0, labels ? labelBytes(labels.length) : 0);
  return labels;
}

/** Takes the blocks that `plan` made sure of, before any cache can. Returns the one for the labels. */
function installRoom(worker: Worker, change: WorkerChange, labels: Span<WorkerLabel> | null): usize {
  const specs = change.supplies;
  if (specs) installSupplies(worker, specs);
  return labels ? allocate(labelBytes(labels.length)) : 0;
}

function installRules(worker: Worker, change: WorkerChange, labels: Span<WorkerLabel> | null, labelBlock: usize): void {
  if (labels) installLabels(worker, labels, labelBlock);
  const maxTasks = change.maxTasks >= 0 ? change.maxTasks : worker.maxTasks;
  worker.setAdmission(maxTasks, change.draining >= 0 ? <bool>change.draining : worker.draining);
  if (hasQueue) countDrained(worker, 1);
  markFreed(worker);
  notePoolChanged();
  countInDomains(worker, 1);
}

export function destroyWorker(worker: Worker): void {
  assert(worker.tasks === 0 && !worker.isChanged && !worker.claims);
  if (hasQueue) countDrained(worker, -1);
  countInDomains(worker, -1);
  removeSupplies(worker);
  removeLabels(worker);
  forgetFreed(worker);
  notePoolChanged();
  const moved = workers.swapRemove(worker.index);
  moved.index = worker.index;
  if (moved !== worker) isInOrder = false;
  free(changetype<usize>(worker), workerBytes);
}
