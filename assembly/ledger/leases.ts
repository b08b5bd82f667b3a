// The one record of who holds what.

import { MAX_LEASES, Refusal } from "../protocol";
import { HashTable } from "../support/hash-table";
import { free } from "../support/heap";
import { refuse } from "../support/host";
import { prefetch, prefetchLines } from "../support/prefetch";
import { Slice } from "../support/slice";
import { Allocation } from "./allocation";
import { dropSettledDebts } from "./change-supplies";
import { markChanged } from "./changed-workers";
import { hasQueue, markFreed } from "./freed-workers";
import { Lease, LeaseState, newestLease, TaskId } from "./lease";
import { allocateLease, destroyLease, vacate } from "./occupancy";
import { chargePool, chargeUsage, isCountingUsage, openAccounts, startCountingUsage } from "./usage";
import { Worker } from "./worker";

const leases = changetype<HashTable<Lease>>(memory.data(offsetof<HashTable<Lease>>(), 8));
leases.init();

export let lastLeaseNumber: u64 = 0;
/** Once the engine has a queue, no lease has a lower priority than this. */
export let lowestPriority: f64 = Infinity;

export function setLastLeaseNumber(number: u64): void {
  lastLeaseNumber = number;
}

/** For a caller that has looked at every lease, and so knows a tighter bound. */
export function setLowestPriority(priority: f64): void {
  lowestPriority = priority;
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
function unlink(lease: Lease): void {
  const older = lease.older;
  const newer = lease.newer;
  const id = lease.id;
  if (older) older.newer = newer;
  if (newer) newer.older = older;
  else lease.worker.newestLease = changetype<usize>(older);
  leases.remove(lease);
  if (!id) return;
  id.lease = null;
  id.release();
}

/** Lets the queue know that a lease has come, gone or changed for good. */
export function tellQueue(lease: Lease): void {
  const details = lease.details;
  lowestPriority = min(lowestPriority, details.priority);
  details.tenant.noteChanged();
  for (let i = 0; i < <i32>details.groupCount; i++) details.membership(i).group.version++;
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
  if (hasQueue) tellQueue(lease);
}

/** Undoes the last `issueLease`, as if its number had never been given out. */
export function revokeLastLease(): void {
  const lease = changetype<Lease>(assert(findLease(lastLeaseNumber)));
  lastLeaseNumber--;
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
  if (hasQueue) tellQueue(lease);
  unlink(lease);
  destroyLease(lease);
  noteRoomGained(worker);
}

/** Gives a lease other holdings. It keeps its number and its age, but not its address. */
export function replaceLease(old: Lease, allocation: Allocation): Lease {
  const detailBytes = old.bytes - old.baseBytes;
  if (hasQueue) openAccounts(old.tenant, allocation);
  const lease = allocateLease(old.worker, allocation, detailBytes, LeaseState.Active);
  vacate(old);
  memory.copy(changetype<usize>(lease.end), changetype<usize>(old.end), detailBytes);
  if (lease.hasDetails) lease.details.joinGroups();
  chargeUsage(lease, 1);
  chargeUsage(old, -1);
  lease.tenant.noteChanged();

  lease.number = old.number;
  leases.remove(old);
  link(lease, old.worker, old.older, old.newer, old.id);
  free(changetype<usize>(old), old.bytes);
  noteRoomGained(lease.worker);
  return lease;
}

/** From now on, each resource knows how much of it is held. */
export function countPoolUsage(): void {
  if (isCountingUsage) return;
  eachLease((lease: Lease): void => chargePool(lease, 1));
  startCountingUsage();
}
