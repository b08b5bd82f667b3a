// The one record of who holds what.

import { MAX_LEASES, NameKind, Refusal } from "../protocol";
import { HashTable } from "../support/hash-table";
import { allocate, ensureBlocks, free } from "../support/heap";
import { refuse } from "../support/host";
import { Grant } from "./grant";
import { Holding, Lease, TaskId } from "./lease";
import { createName, findName, nameSize } from "./names";
import { dropSettledDebts, ensureStocks } from "./restock";
import { SEAT_OWED } from "./stock";
import { Worker } from "./worker";

const leases = HashTable.create<Lease>();
let lastIssued: u64 = 0;

export function leaseCount(): i32 {
  return leases.size;
}

/** @inline */
export function findLease(number: u64): Lease | null {
  let lease = leases.first(<u32>number);
  while (lease && lease.number !== number) lease = lease.chain;
  return lease;
}

export function findLeaseById(text: usize): Lease | null {
  const id = findName(NameKind.TaskId, null, text);
  return id ? changetype<TaskId>(id).lease : null;
}

export function checkRoomForLeases(count: i32): void {
  if (leaseCount() + count > MAX_LEASES) refuse(Refusal.TooManyLeases, 0);
}

export function checkIdIsFree(text: usize): void {
  const held = text ? findName(NameKind.TaskId, null, text) : null;
  if (held) refuse(Refusal.DuplicateTask, changetype<usize>(held));
}

/** Records a task on a worker that has a stock for each part of the grant. `id` is text, or 0. */
export function openLease(worker: Worker, grant: Grant, id: usize): Lease {
  checkRoomForLeases(1);
  if (id) ensureBlocks(leaseBytes(grant), nameSize<TaskId>(id), 0);
  const lease = createLease(worker, grant);
  lease.number = ++lastIssued;
  lease.id = id ? createName<TaskId>(NameKind.TaskId, null, id) : null;
  lease.older = changetype<Lease | null>(worker.newestLease);
  lease.newer = null;
  link(lease);
  worker.tasks++;
  return lease;
}

/** The same, where the worker may lack some of the resources. */
export function openLeaseOnCredit(worker: Worker, grant: Grant, id: usize): Lease {
  checkRoomForLeases(1);
  ensureStocks(worker, grant, leaseBytes(grant), id ? nameSize<TaskId>(id) : 0);
  return openLease(worker, grant, id);
}

export function closeLease(lease: Lease): void {
  const worker = lease.worker;
  const older = lease.older;
  const newer = lease.newer;
  const id = lease.id;
  if (older) older.newer = newer;
  if (newer) newer.older = older;
  else worker.newestLease = changetype<usize>(older);
  if (id) id.release();
  worker.tasks--;
  destroyLease(lease);
}

/** Gives a lease other holdings. It keeps its number and its age, but not its address. */
export function replaceLease(lease: Lease, grant: Grant): Lease {
  const replacement = createLease(lease.worker, grant);
  replacement.number = lease.number;
  replacement.id = lease.id;
  replacement.older = lease.older;
  replacement.newer = lease.newer;
  destroyLease(lease);
  link(replacement);
  return replacement;
}

/** @inline */
function leaseBytes(grant: Grant): usize {
  let bytes = offsetof<Lease>();
  for (let i = 0; i < grant.length; i++) bytes += Holding.bytes(grant.at(i).devices !== 0);
  return bytes;
}

/** @inline */
function createLease(worker: Worker, grant: Grant): Lease {
  const bytes = leaseBytes(grant);
  const lease = changetype<Lease>(allocate(bytes));
  lease.worker = worker;
  lease.bytes = <u32>bytes;
  let holding = lease.first;
  for (let i = 0; i < grant.length; i++) {
    const portion = grant.at(i);
    holding.write(portion.resource, portion.amount, portion.devices);
    worker.heldStock(portion.resource).take(portion.amount, portion.devices);
    holding = holding.next;
  }
  return lease;
}

/** Makes everything that should refer to the lease do so. @inline */
function link(lease: Lease): void {
  const older = lease.older;
  const newer = lease.newer;
  const id = lease.id;
  if (older) older.newer = lease;
  if (newer) newer.older = lease;
  else lease.worker.newestLease = changetype<usize>(lease);
  if (id) id.lease = lease;
  leases.insert(lease);
}

/** @inline */
function destroyLease(lease: Lease): void {
  const worker = lease.worker;
  let owed = false;
  for (let holding = lease.first; holding !== lease.end; holding = holding.next) {
    const stock = worker.heldStock(holding.resource);
    stock.giveBack(holding.amount, holding.devices);
    if (stock.seat === SEAT_OWED) owed = true;
  }
  if (owed) dropSettledDebts(worker);
  leases.remove(lease);
  free(changetype<usize>(lease), lease.bytes);
}
