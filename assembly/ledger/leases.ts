// The one record of who holds what.

import { MAX_LEASES, Refusal } from "../protocol";
import { HashTable } from "../support/hash-table";
import { allocate, free } from "../support/heap";
import { refuse } from "../support/host";
import { prefetch, prefetchLines } from "../support/prefetch";
import { Slice } from "../support/slice";
import { sort } from "../support/sort";
import { Allocation } from "./allocation";
import { dropSettledDebts } from "./change-supplies";
import { markChanged } from "./changed-workers";
import { hasQueue, markFreed } from "./freed-workers";
import { Lease, LeaseState, newestLease, TaskId } from "./lease";
import { LeaseDetails } from "./lease-details";
import { allocateLease, destroyLease, destroyLeaseInline, vacate } from "./occupancy";
import { endTenure, linkTenure, noteTenureChanged, revokeTenure } from "./tenure";
import { chargePool, chargeUsage, isCountingUsage, openAccounts, startCountingUsage } from "./usage";
import { Worker } from "./worker";
import { workers } from "./workers";

const leases = changetype<HashTable<Lease>>(memory.data(offsetof<HashTable<Lease>>(), 8));
leases.init();

export let lastLeaseNumber: u64 = 0;

export function setLastLeaseNumber(number: u64): void {
  lastLeaseNumber = number;
}

export function leaseCount(): i32 {
  return leases.size;
}

/** @inline */
export function findLease(number: u64): Lease | null {
  let lease = leases.first(<u32>number);
  while (lease) {
    if (lease.number === number) break;
    lease = lease.chain;
  }
  return lease;
}

/** The lease of a number as callers have it, which may be any double. @inline */
export function leaseNumbered(number: f64): Lease | null {
  const lease = findLease(<i64>number);
  return floor(number) === number ? lease : null;
}

/** Starts to load what releasing these leases will read, one step for them all at a time. */
export function prefetchLeases(numbers: Slice<usize>): void {
  for (let i = 0; i < numbers.length; i++) prefetch(leases.bucketOf(<u32>numbers.at(i)));
  for (let i = 0; i < numbers.length; i++) prefetchLines(changetype<usize>(leases.first(<u32>numbers.at(i))), 2);
  for (let i = 0; i < numbers.length; i++) {
    const lease = leases.first(<u32>numbers.at(i));
    if (lease) prefetchNeighbours(lease);
  }
}

/** @inline */
export function prefetchNeighbours(lease: Lease): void {
  prefetch(changetype<usize>(lease.older) + offsetof<Lease>("newer"));
  prefetch(changetype<usize>(lease.newer) + offsetof<Lease>("older"));
  prefetch(changetype<usize>(lease.id));
  lease.worker.prefetch();
}

export function eachLease(visit: (lease: Lease) => void): void {
  leases.each(visit);
}

/** @inline */
export function checkRoomForLeases(count: i32): void {
  if (leaseCount() + count > MAX_LEASES) refuse(Refusal.TooManyLeases, 0);
}

/** Makes everything that should refer to the lease do so. @inline */
function link(lease: Lease, worker: Worker, older: Lease | null, newer: Lease | null, id: TaskId | null): void {
  lease.older = older;
  lease.newer = newer;
  lease.id = id;
  if (older) older.newer = lease;
  if (newer) newer.older = lease;
  else worker.newestLease = changetype<usize>(lease);
  if (id) id.lease = lease;
  leases.insert(lease);
}

/** @inline */
function leaveWorker(lease: Lease): void {
  const older = lease.older;
  const newer = lease.newer;
  if (older) older.newer = newer;
  if (newer) newer.older = older;
  else lease.worker.newestLease = changetype<usize>(older);
}

/** @inline */
function unlink(lease: Lease): void {
  const id = lease.id;
  leaveWorker(lease);
  leases.remove(lease);
  if (!id) return;
  id.lease = null;
  id.release();
}

/** Makes a new lease real: it gets the next number, and can be found by that, by its id and by its worker. @inline */
export function issueLease(lease: Lease, id: TaskId | null): void {
  const worker = lease.worker;
  const number = lastLeaseNumber + 1;
  lastLeaseNumber = number;
  lease.number = number;
  link(lease, worker, newestLease(worker), null, id);
  if (id) id.retain();
  markChanged(worker);
}

/** Undoes the last `issueLease`, as if its number had never been given out. */
export function revokeLastLease(): void {
  const lease = changetype<Lease>(assert(findLease(lastLeaseNumber)));
  lastLeaseNumber--;
  if (hasQueue) revokeTenure(lease);
  markChanged(lease.worker);
  unlink(lease);
  destroyLease(lease);
}

/** @inline */
function noteRoomGained(worker: Worker): void {
  if (worker.hasDebts) dropSettledDebts(worker);
  markChanged(worker);
  markFreed(worker);
}

/** Ends a lease. It needs no memory. */
export function closeLease(lease: Lease): void {
  const worker = lease.worker;
  if (hasQueue) endTenure(lease);
  unlink(lease);
  destroyLeaseInline(lease);
  noteRoomGained(worker);
}

/** Gives a lease other holdings, on any worker. It keeps its number and its age, but not its address. */
export function replaceLease(old: Lease, worker: Worker, allocation: Allocation): Lease {
  const left = old.worker;
  const detailBytes = old.bytes - old.baseBytes;
  if (hasQueue) openAccounts(old.tenant, allocation);
  const lease = allocateLease(worker, allocation, detailBytes, LeaseState.Active);
  vacate(old);
  memory.copy(changetype<usize>(lease.end), changetype<usize>(old.end), detailBytes);
  for (let i = 0; i < <i32>lease.details.groupCount; i++) lease.details.membership(i).worker = worker;
  if (lease.hasDetails) lease.details.joinGroups();
  chargeUsage(lease, 1);
  chargeUsage(old, -1);
  if (hasQueue) {
    linkTenure(lease);
    noteTenureChanged(old, -1);
    noteTenureChanged(lease, 1);
  }
  takeOver(old, lease);
  noteRoomGained(left);
  return lease;
}

/** Takes a lease out of its worker's list, and gives it the neighbours that its age calls for on its successor's. */
function changeNeighbours(old: Lease, successor: Lease): void {
  const worker = successor.worker;
  leaveWorker(old);
  old.newer = null;
  old.older = newestLease(worker);
  // Arriving counts as a start there, but no task has outlived another by it.
  successor.details.workerOrdinal = ++worker.starts;
  for (let next = old.older; next && next.number > old.number; next = old.older) {
    if (hasQueue) next.details.workerOrdinal++;
    successor.details.workerOrdinal--;
    old.newer = next;
    old.older = next.older;
  }
  markChanged(worker);
}

function takeOver(old: Lease, lease: Lease): void {
  lease.number = old.number;
  leases.remove(old);
  if (lease.worker !== old.worker) changeNeighbours(old, lease);
  link(lease, lease.worker, old.older, old.newer, old.id);
  free(changetype<usize>(old), old.bytes);
}

/** The same lease, which may have moved, with details of its own. */
export function withDetails(old: Lease): Lease {
  if (old.hasDetails) return old;
  const lease = changetype<Lease>(allocate(old.bytes + LeaseDetails.bytes(0)));
  memory.copy(changetype<usize>(lease), changetype<usize>(old), old.bytes);
  memory.copy(changetype<usize>(lease.end), changetype<usize>(old.details), LeaseDetails.bytes(0));
  lease.hasDetails = true;
  lease.tenant.retain();
  takeOver(old, lease);
  return lease;
}

/** All of them, oldest first, in the scratch space. */
export function leasesInOrder(): Slice<Lease> {
  const all = Slice.inScratch<Lease>(leaseCount());
  for (let i = 0; i < workers.length; i++) {
    let lease = newestLease(workers.at(i));
    while (lease) {
      all.push(lease);
      lease = lease.older;
    }
  }
  sort<Lease>(all.data, all.length, (a: Lease, b: Lease): bool => a.number < b.number);
  return all;
}

/** From now on, each resource knows how much of it is held. */
export function countPoolUsage(): void {
  if (isCountingUsage) return;
  eachLease((lease: Lease): void => chargePool(lease, 1));
  startCountingUsage();
}
