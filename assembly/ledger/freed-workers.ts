// The workers that may have gained room since the last dispatch. A task that was blocked can fit only there,
// so a dispatch costs only as much as has changed.

import { permanent } from "../support/heap";
import { List } from "../support/list";
import { Lease } from "./lease";
import { Worker } from "./worker";

/** What the queue is told at once. None may need memory. */
@unmanaged
class QueueListener {
  /** A lease has come or changed for good, or with `hasEased`, is in the way of less than it was. */
  leaseChanged: (lease: Lease, hasEased: bool) => void;
  /** A task that said it would never end has ended, and was not evicted. */
  serviceEnded: () => void;
  claimedWorkerFreed: (worker: Worker) => void;
}

export const queueListener = permanent<QueueListener>();

/** Nothing is listed or counted for a queue until the engine has one. */
export let hasQueue = false;
/** It always has the capacity for every worker, so that a release needs no memory. */
export const freedWorkers = permanent<List<Worker>>();
/** Rises whenever a worker may have gained room. */
export let freedVersion: u64 = 0;

/** A log of the latest freed workers, which a dispatch does not clear. */
export const LOG_SIZE: u64 = 4096;
const log = memory.data(<i32>LOG_SIZE * sizeof<usize>(), 4);
/** How many entries it has ever had. */
export let logEnd: u64 = 0;

function logSlot(entry: u64): usize {
  return log + <usize>(entry % LOG_SIZE) * sizeof<usize>();
}

/** It may have been removed since. */
export function loggedWorker(entry: u64): Worker {
  return load<Worker>(logSlot(entry));
}

export function logWorker(worker: Worker): void {
  store<Worker>(logSlot(logEnd++), worker);
}

export function startListingFreedWorkers(): void {
  hasQueue = true;
}

export function makeRoomForFreedWorkers(workerCount: i32): void {
  freedWorkers.makeRoom(workerCount - freedWorkers.length);
}

/** @inline */
export function markFreed(worker: Worker): void {
  if (hasQueue) addFreed(worker);
}

function addFreed(worker: Worker): void {
  freedVersion++;
  logWorker(worker);
  if (worker.claims) queueListener.claimedWorkerFreed(worker);
  if (worker.freedIndex) return;
  freedWorkers.push(worker);
  worker.freedIndex = freedWorkers.length;
}

export function clearFreedWorkers(): void {
  while (freedWorkers.length > 0) freedWorkers.pop().freedIndex = 0;
}

export function forgetFreed(worker: Worker): void {
  if (!worker.freedIndex) return;
  freedWorkers.swapRemove(worker.freedIndex - 1).freedIndex = worker.freedIndex;
  worker.freedIndex = 0;
}
