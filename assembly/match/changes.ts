// The changes that callers make to the pool, one task or one worker at a time.

import { openLeaseOnCredit } from "../ledger/adoption";
import { Allocation, allocateRegardless, allocateResized, Portion } from "../ledger/allocation";
import { hasQueue } from "../ledger/freed-workers";
import { Lease, newestLease, TaskId } from "../ledger/lease";
import { closeLease, prefetchNeighbours, replaceLease } from "../ledger/leases";
import { prefetchTenure } from "../ledger/tenure";
import { openLeaseInline, shapeToRemember } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import {
  changeWorker,
  createWorker,
  destroyWorker,
  giveNextOrder,
  isPoolLarge,
  ordersAreExhausted,
  renumberWorkers,
  WorkerChange,
} from "../ledger/workers";
import { Demand } from "../model/demand";
import { TaskShape } from "../model/task-shape";
import { MAX_RESOURCES } from "../protocol";
import { Span } from "../support/span";
import { Node } from "./index/node";
import {
  checkRoomToRebuild,
  indexWorker,
  limitChanged,
  limitUnsettled,
  makeRoomInIndex,
  rebuild,
  reindexUpdated,
  unindexWorker,
  updateIndex,
} from "./index/upkeep";
import { learnFrom } from "./learning";
import { chooseDevices, makeRoomInPolicy, removeFromPolicy } from "./policy";
import { allocateOnBest } from "./search";

/** Working space for the task being placed. */
const chosen = changetype<Allocation>(memory.data(offsetof<Allocation>() + MAX_RESOURCES * offsetof<Portion>(), 8));

/** After this, one worker can take the next order and enter the index. */
function makeRoomAtTheBack(): void {
  if (ordersAreExhausted()) {
    checkRoomToRebuild();
    renumberWorkers();
    rebuild();
  }
  makeRoomInIndex();
}

export function addToPool(slot: i32, change: WorkerChange): Worker {
  makeRoomAtTheBack();
  makeRoomInPolicy();
  const worker = createWorker(slot, change);
  indexWorker(worker);
  return worker;
}

/** Makes a worker lose every tie, as if it had just been added. */
export function sendToBack(worker: Worker): void {
  // Catching up may use the spare nodes, so it comes first.
  updateIndex();
  makeRoomAtTheBack();
  unindexWorker(worker);
  giveNextOrder(worker);
  indexWorker(worker);
}

export function updateInPool(worker: Worker, change: WorkerChange): void {
  changeWorker(worker, change);
  reindexUpdated(worker);
}

export function removeFromPool(worker: Worker): void {
  for (let lease = newestLease(worker); lease; lease = newestLease(worker)) closeLease(lease);
  unindexWorker(worker);
  removeFromPolicy(worker);
  destroyWorker(worker);
  limitUnsettled();
}

/** Opens a lease on the best worker that fits, if one does. The caller resets the scratch space. */
export function placeTask(shape: TaskShape, id: TaskId | null): Lease | null {
  const worker = allocateOnBest(chosen, shape);
  let lease: Lease | null = null;
  if (worker) {
    chooseDevices(chosen, worker, shape);
    lease = openLeaseInline(worker, chosen, shape, id, false);
  }
  learnFrom(shape);
  return lease;
}

export function adoptTask(shape: TaskShape, id: TaskId | null, worker: Worker, namedDevices: Allocation): Lease {
  const allocation = allocateRegardless(worker, shape.demands, namedDevices, true);
  const lease = openLeaseOnCredit(worker, allocation, shape, id, false);
  learnFrom(shape);
  limitChanged();
  return lease;
}

export function resizeLease(lease: Lease, demands: Span<Demand>): Lease | null {
  const allocation = allocateResized(lease, demands);
  if (!allocation) return null;
  const before = lease.details.shape;
  const after: TaskShape | null = before ? shapeToRemember(before.copyWith(demands)) : null;
  const resized = replaceLease(lease, lease.worker, allocation);
  if (before && after) {
    after.retain();
    before.release();
    resized.details.shape = after;
  }
  limitChanged();
  return resized;
}

/** In a large pool a release misses the cache many times, as does the index after it. This makes the misses overlap. */
function prefetchForRelease(lease: Lease): void {
  const worker = lease.worker;
  const id = lease.id;
  prefetchNeighbours(lease);
  if (hasQueue) prefetchTenure(lease);
  changetype<Node>(worker.parent).prefetch();
  if (id) id.prefetchBucket();
}

/** @inline */
export function releaseLease(lease: Lease): void {
  closeLease(lease);
  limitChanged();
}

/** @inline */
export function releaseLoneLease(lease: Lease): void {
  if (isPoolLarge()) prefetchForRelease(lease);
  releaseLease(lease);
}
