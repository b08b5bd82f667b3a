import { Worker } from "../ledger/worker";
import { addToPool, removeFromPool, updateInPool } from "../match/changes";
import { noteFactsChanged, noteSlotVacated } from "../match/cohorts/fact-columns";
import { cancelReturnsFrom, dropClaimsOn, onPoolChanged } from "../queue/changes";
import { beginCall } from "./call";
import { readWorkerChange } from "./read-worker";

/** In: a worker of so many words. */
export function addWorker(slot: i32, words: i32): Worker {
  beginCall();
  const worker = addToPool(slot, readWorkerChange(words, 0));
  noteFactsChanged(worker);
  onPoolChanged();
  return worker;
}

/** In: a worker of so many words. */
export function updateWorker(worker: Worker, words: i32): void {
  beginCall();
  updateInPool(worker, readWorkerChange(words, worker.supplyCount));
  noteFactsChanged(worker);
  dropClaimsOn(worker);
  onPoolChanged();
}

export function removeWorker(worker: Worker): void {
  const slot = worker.slot;
  dropClaimsOn(worker);
  cancelReturnsFrom(worker);
  removeFromPool(worker);
  noteSlotVacated(slot);
  onPoolChanged();
}

export function slotOf(worker: Worker): i32 {
  return worker.slot;
}
