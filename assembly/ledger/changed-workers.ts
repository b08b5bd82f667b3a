// The workers that have changed since the index last looked. The ledger lists them, and the index catches up
// before it is next read, so nobody has to remember to update it.

import { Worker } from "./worker";

export let firstChangedWorker: Worker | null = null;
export let changedWorkerCount = 0;

/** @inline */
export function markChanged(worker: Worker): void {
  if (worker.isChanged) return;
  worker.isChanged = true;
  worker.nextChanged = firstChangedWorker;
  firstChangedWorker = worker;
  changedWorkerCount++;
}

/** Takes any one off the list. @inline */
export function takeChangedWorker(): Worker | null {
  const worker = firstChangedWorker;
  if (!worker) return null;
  worker.isChanged = false;
  firstChangedWorker = worker.nextChanged;
  changedWorkerCount--;
  return worker;
}
