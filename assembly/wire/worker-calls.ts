import { Worker } from "../ledger/worker";
import { addToPool, removeFromPool, updateInPool } from "../match/changes";
import { cancelReservationOn } from "../queue/reserve";
import { beginCall } from "./call";
import { readWorkerChange } from "./read-worker";

/** In: a worker of so many words. */
export function addWorker(slot: i32, words: i32): Worker {
  beginCall();
  return addToPool(slot, readWorkerChange(words, 0));
}

/** In: a worker of so many words. */
export function updateWorker(worker: Worker, words: i32): void {
  beginCall();
  updateInPool(worker, readWorkerChange(words, worker.supplyCount));
  cancelReservationOn(worker);
}

export function removeWorker(worker: Worker): void {
  cancelReservationOn(worker);
  removeFromPool(worker);
}

export function slotOf(worker: Worker): i32 {
  return worker.slot;
}
