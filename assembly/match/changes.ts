// Everything that changes the pool. Each makes its change in the ledger, then brings the index up to date.

import { Demand } from "../pool/demand";
import { Grant, grantRegardless, grantResized, Portion } from "../pool/grant";
import { Lease, TaskId } from "../pool/lease";
import { closeLease, openLease, openLeaseOnCredit, replaceLease } from "../pool/ledger";
import { names } from "../pool/names";
import { Request } from "../pool/request";
import { Worker } from "../pool/worker";
import {
  changeWorker,
  createWorker,
  destroyWorker,
  giveNextOrder,
  ordersAreExhausted,
  renumberWorkers,
  WorkerChange,
} from "../pool/workers";
import { prefetch, prefetchBlock } from "../support/prefetch";
import { Span } from "../support/span";
import { Node } from "./index/node";
import {
  checkRoomToRebuild,
  indexWorker,
  limitUnsettled,
  makeRoomInIndex,
  rebuild,
  reindex,
  reindexChanged,
  unindexWorker,
} from "./index/upkeep";
import { grantByPolicy, learnFrom } from "./policy";
import { chooseWorker } from "./search";

/** After this, one worker can take the next order and enter the index. */
function makeRoomAtTheBack(): void {
  if (ordersAreExhausted()) {
    checkRoomToRebuild();
    renumberWorkers();
    rebuild();
  }
  makeRoomInIndex();
}

export function addWorker(slot: i32, change: WorkerChange): Worker {
  makeRoomAtTheBack();
  const worker = createWorker(slot, change);
  indexWorker(worker);
  return worker;
}

/** Makes a worker lose every tie, as if it had just been added. */
export function sendToBack(worker: Worker): void {
  makeRoomAtTheBack();
  unindexWorker(worker);
  giveNextOrder(worker);
  indexWorker(worker);
}

export function updateWorker(worker: Worker, change: WorkerChange): void {
  changeWorker(worker, change);
  reindexChanged(worker);
}

export function removeWorker(worker: Worker): void {
  unindexWorker(worker);
  destroyWorker(worker);
  limitUnsettled();
}

export function place(request: Request): Lease | null {
  const worker = chooseWorker(request, null);
  const lease: Lease | null = worker ? placeOn(worker, request) : null;
  learnFrom(request);
  return lease;
}

function placeOn(worker: Worker, request: Request): Lease {
  const grant = Span.inScratch<Portion>(request.demands.length);
  grantByPolicy(grant, worker, request);
  return open(worker, grant, request);
}

/** Gives a task a grant that is known to fit. @inline */
export function open(worker: Worker, grant: Grant, request: Request): Lease {
  const lease = openLease(worker, grant, request, false);
  reindex(worker);
  return lease;
}

export function adopt(request: Request, worker: Worker, namedDevices: Grant): Lease {
  const lease = openLeaseOnCredit(worker, grantRegardless(worker, request.demands, namedDevices, true), request, false);
  reindex(worker);
  learnFrom(request);
  return lease;
}

export function resize(lease: Lease, demands: Span<Demand>): Lease | null {
  const grant = grantResized(lease, demands);
  if (!grant) return null;
  const resized = replaceLease(lease, grant);
  reindex(resized.worker);
  return resized;
}

/** Among a million ids, a release misses the cache several times. This makes the misses overlap. */
function prefetchForRelease(worker: Worker, id: TaskId): void {
  const chain = names.first(id.hash);
  prefetch(changetype<usize>(worker) + offsetof<Worker>("roomierSeat"));
  prefetchBlock(worker.stocks, worker.stockBytes);
  changetype<Node>(worker.parent).prefetchLane(worker.lane);
  prefetch(changetype<usize>(chain));
}

export function release(lease: Lease): void {
  const worker = lease.worker;
  const id = lease.id;
  if (id) prefetchForRelease(worker, id);
  closeLease(lease);
  reindex(worker);
}
