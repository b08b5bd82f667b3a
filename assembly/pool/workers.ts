// The workers that are present.

import { MAX_WORKERS, Refusal } from "../protocol";
import { allocateZeroed, ensureBlocks, free, permanent } from "../support/heap";
import { refuse } from "../support/host";
import { List } from "../support/list";
import { sort } from "../support/sort";
import { Span } from "../support/span";
import { Tag } from "./label";
import { newestLease } from "./lease";
import { closeLease } from "./ledger";
import { installStocks, Offer, planStocks, removeStocks, stockBytes } from "./restock";
import { installTags, planTags, removeTags, tagBytes } from "./retag";
import { forgetRoomier, isWatched, makeRoomToWatch, notePoolChanged, noteRoomier } from "./watch";
import { Worker } from "./worker";

/** The fields that a call gives a worker. Null, or -1, leaves one as it is. */
@unmanaged
export class WorkerChange {
  maxTasks: f64;
  draining: i32;
  offers: Span<Offer> | null;
  labels: Span<Tag> | null;
  taints: Span<Tag> | null;
}

/** In no order, unless `workersInOrder` has just been called. */
export const workers = permanent<List<Worker>>();
/** All zeros: a worker with nothing, which a new one is planned against. */
const BLANK = permanent<Worker>();
let lastOrder: u32 = 0;
let isInOrder = true;

export function workersInOrder(): List<Worker> {
  if (isInOrder) return workers;
  sort<Worker>(workers.data, workers.length, (a: Worker, b: Worker): bool => a.order < b.order);
  for (let seat = 0; seat < workers.length; seat++) workers.at(seat).seat = seat;
  isInOrder = true;
  return workers;
}

/** Whether `renumberWorkers` is due before the next one is added. */
export function ordersAreExhausted(): bool {
  return lastOrder === u32.MAX_VALUE;
}

export function renumberWorkers(): void {
  const inOrder = workersInOrder();
  for (let seat = 0; seat < inOrder.length; seat++) inOrder.at(seat).order = seat + 1;
  lastOrder = inOrder.length;
}

/** From now on it counts as added last. */
export function giveNextOrder(worker: Worker): void {
  worker.order = ++lastOrder;
  isInOrder = false;
}

export function createWorker(slot: i32, change: WorkerChange): Worker {
  if (workers.length === MAX_WORKERS) refuse(Refusal.TooManyWorkers, 0);
  workers.makeRoom(1);
  if (isWatched) makeRoomToWatch(workers.length + 1);
  const tags = plan(BLANK, change, offsetof<Worker>());
  const worker = changetype<Worker>(allocateZeroed(offsetof<Worker>()));
  worker.slot = slot;
  worker.order = ++lastOrder;
  worker.maxTasks = Infinity;
  worker.seat = workers.length;
  workers.push(worker);
  apply(worker, change, tags);
  return worker;
}

export function changeWorker(worker: Worker, change: WorkerChange): void {
  apply(worker, change, plan(worker, change, 0));
}

/** Does everything that can refuse the call. Returns the new tags, if they change. */
function plan(worker: Worker, change: WorkerChange, recordBytes: usize): Span<Tag> | null {
  const offers = change.offers;
  if (offers) planStocks(worker, offers);
  const tags = change.labels || change.taints ? planTags(worker, change.labels, change.taints) : null;
  ensureBlocks(recordBytes, offers ? stockBytes(offers) : 0, tags ? tagBytes(tags.length) : 0);
  return tags;
}

function apply(worker: Worker, change: WorkerChange, tags: Span<Tag> | null): void {
  const offers = change.offers;
  if (offers) installStocks(worker, offers);
  if (tags) installTags(worker, tags);
  if (change.maxTasks >= 0) worker.maxTasks = change.maxTasks;
  if (change.draining >= 0) worker.draining = <bool>change.draining;
  noteRoomier(worker);
  notePoolChanged();
}

export function destroyWorker(worker: Worker): void {
  for (let lease = newestLease(worker); lease; lease = newestLease(worker)) closeLease(lease);
  removeStocks(worker);
  removeTags(worker);
  forgetRoomier(worker);
  notePoolChanged();
  const moved = workers.swapRemove(worker.seat);
  moved.seat = worker.seat;
  if (moved !== worker) isInOrder = false;
  free(changetype<usize>(worker), offsetof<Worker>());
}
