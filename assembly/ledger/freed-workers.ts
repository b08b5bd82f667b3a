// The workers that may have gained room since the last dispatch. A task that was blocked can fit only there,
// so a dispatch costs only as much as has changed.

import { permanent } from "../support/heap";
import { List } from "../support/list";
import { Worker } from "./worker";

/** Nothing is listed or counted for a queue until the engine has one. */
export let hasQueue = false;
/** It always has the capacity for every worker, so that a release needs no memory. */
export const freedWorkers = permanent<List<Worker>>();
/** Rises whenever a worker may have gained room. */
export let freedVersion: u32 = 0;
/** Rises whenever the list is cleared. */
export let freedListEpoch: u32 = 0;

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
  if (worker.freedIndex) return;
  freedWorkers.push(worker);
  worker.freedIndex = freedWorkers.length;
}

export function clearFreedWorkers(): void {
  freedListEpoch++;
  while (freedWorkers.length > 0) freedWorkers.pop().freedIndex = 0;
}

export function forgetFreed(worker: Worker): void {
  if (!worker.freedIndex) return;
  freedWorkers.swapRemove(worker.freedIndex - 1).freedIndex = worker.freedIndex;
  worker.freedIndex = 0;
}
