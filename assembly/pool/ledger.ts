// The one record of who holds what.

import { MAX_LEASES, NameKind, Refusal } from "../protocol";
import { HashTable } from "../support/hash-table";
import { allocate, endReservation, ensureBlocks, free } from "../support/heap";
import { refuse } from "../support/host";
import { Grant } from "./grant";
import { Holding, Lease, TaskId } from "./lease";
import { createName, findName, nameSize } from "./names";
import { Request } from "./request";
import { dropSettledDebts, ensureStocks } from "./restock";
import { SEAT_OWED } from "./stock";
import { Account, Tenant } from "./tenants";
import { createTerms, destroyTerms, needsTerms, Terms, termsBytes } from "./terms";
import { isWatched, noteRoomier } from "./watch";
import { Worker } from "./worker";

const leases = HashTable.create<Lease>();
let lastIssued: u64 = 0;
/** Once the engine has a queue, no lease has a lower priority than this. */
export let lowestPriority: f64 = Infinity;

export function setLowestPriority(priority: f64): void {
  lowestPriority = priority;
}

export function leaseCount(): i32 {
  return leases.size;
}

/** @inline */
export function findLease(number: u64): Lease | null {
  let lease = leases.first(<u32>number);
  while (lease && lease.number !== number) lease = lease.chain;
  return lease;
}

export function findId(text: usize): TaskId | null {
  return changetype<TaskId | null>(findName(NameKind.TaskId, null, text));
}

export function checkRoomForLeases(count: i32): void {
  if (leaseCount() + count > MAX_LEASES) refuse(Refusal.TooManyLeases, 0);
}

export function checkIdIsFree(text: usize): void {
  const held = text ? findId(text) : null;
  if (held) refuse(Refusal.DuplicateTask, changetype<usize>(held));
}

export function lastLeaseNumber(): u64 {
  return lastIssued;
}

/** Only for restoring a snapshot. */
export function setLastLeaseNumber(number: u64): void {
  lastIssued = number;
}

function idBytes(request: Request): usize {
  return request.id ? nameSize<TaskId>(request.id) : 0;
}

/** At most how much memory `openLease` takes. */
export function bytesToOpen(grant: Grant, request: Request): u64 {
  const bytes = leaseBytes(grant) + idBytes(request) + termsBytes(request) + <usize>grant.length * offsetof<Account>();
  // The heap rounds each block up.
  return <u64>bytes * 2 + 256;
}

function openAccounts(tenant: Tenant, grant: Grant): void {
  for (let i = 0; i < grant.length; i++) tenant.openAccount(grant.at(i).resource);
}

export function openAccountsOf(lease: Lease): void {
  for (let holding = lease.first; holding !== lease.end; holding = holding.next)
    lease.tenant.openAccount(holding.resource);
}

/** Records a task on a worker that has a stock for each part of the grant. */
export function openLease(worker: Worker, grant: Grant, request: Request, isInGang: bool): Lease {
  const hasTerms = isInGang || needsTerms(request);
  checkRoomForLeases(1);
  if (isWatched) openAccounts(request.tenant, grant);
  if (request.id || hasTerms) ensureBlocks(leaseBytes(grant), idBytes(request), hasTerms ? termsBytes(request) : 0);
  const lease = createLease(worker, grant);
  lease.number = ++lastIssued;
  lease.id = request.id ? createName<TaskId>(NameKind.TaskId, null, request.id) : null;
  lease.terms = hasTerms ? createTerms(request, worker) : null;
  lease.older = changetype<Lease | null>(worker.newestLease);
  lease.newer = null;
  link(lease);
  worker.tasks++;
  if (isWatched) chargeTenant(lease, 1);
  return lease;
}

/** The same, where the worker may lack some of the resources. */
export function openLeaseOnCredit(worker: Worker, grant: Grant, request: Request, isInGang: bool): Lease {
  checkRoomForLeases(1);
  ensureStocks(worker, grant, bytesToOpen(grant, request));
  const lease = openLease(worker, grant, request, isInGang);
  endReservation();
  return lease;
}

/** Adds a lease to its tenant's accounts if `sign` is 1, and takes it off if -1. */
export function chargeTenant(lease: Lease, sign: i32): void {
  for (let holding = lease.first; holding !== lease.end; holding = holding.next) {
    lease.tenant.charge(holding.resource, holding.amount, sign);
  }
  lowestPriority = min(lowestPriority, lease.priority);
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
  if (isWatched) chargeTenant(lease, -1);
  if (lease.terms) destroyTerms(changetype<Terms>(lease.terms));
  worker.tasks--;
  destroyLease(lease);
}

/** Gives a lease other holdings. It keeps its number and its age, but not its address. */
export function replaceLease(lease: Lease, grant: Grant): Lease {
  if (isWatched) openAccounts(lease.tenant, grant);
  const replacement = createLease(lease.worker, grant);
  replacement.terms = lease.terms;
  replacement.number = lease.number;
  replacement.id = lease.id;
  replacement.older = lease.older;
  replacement.newer = lease.newer;
  if (isWatched) {
    chargeTenant(replacement, 1);
    chargeTenant(lease, -1);
  }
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
  lease.bytes = <u16>bytes;
  lease.isSuspended = false;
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
  noteRoomier(worker);
  leases.remove(lease);
  free(changetype<usize>(lease), lease.bytes);
}
