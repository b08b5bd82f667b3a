import * as changes from "../match/changes";
import { Worker } from "../pool/worker";
import { dropClaimOn } from "../queue/claims";
import { beginCall } from "./call";
import { writePlacementsOn, writeWorkerState } from "./outbox";
import { readWorkerChange } from "./read-worker";

/** In: a worker of so many words. */
export function addWorker(slot: i32, words: i32): Worker {
  beginCall();
  return changes.addWorker(slot, readWorkerChange(words, 0));
}

/** In: a worker of so many words. */
export function updateWorker(worker: Worker, words: i32): void {
  beginCall();
  changes.updateWorker(worker, readWorkerChange(words, worker.stockCount));
  dropClaimOn(worker);
}

export function removeWorker(worker: Worker): void {
  dropClaimOn(worker);
  changes.removeWorker(worker);
}

export function slotOf(worker: Worker): i32 {
  return worker.slot;
}

/** Out: a state. */
export function describeWorker(worker: Worker): void {
  beginCall();
  writeWorkerState(worker);
}

/** Out: placements, newest first. Returns how many. */
export function listPlacements(worker: Worker): i32 {
  beginCall();
  writePlacementsOn(worker);
  return worker.tasks;
}
