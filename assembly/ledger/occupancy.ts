// A lease's record, and the room that it takes. The transaction tries leases out with these alone;
// `leases.ts` adds what makes one real.

import { TaskShape } from "../model/task-shape";
import { allocateRecord, freeRecord } from "../support/heap";
import { Allocation } from "./allocation";
import { hasQueue } from "./freed-workers";
import { Holding, Lease, LeaseState, PLAIN_BYTES } from "./lease";
import { LeaseDetails, needsDetails } from "./lease-details";
import { tenantOf } from "./tenants";
import { chargeUsage, countTowardQuota, isCountingUsage, openAccounts } from "./usage";
import { Worker } from "./worker";

/** @inline */
function adjustRoom(lease: Lease, sign: i64): void {
  const worker = lease.worker;
  const end = lease.end;
  let holding = lease.first;
  while (holding !== end) {
    const supply = worker.knownSupply(holding.resource);
    if (holding.isOnDevices) {
      supply.adjustDevices(holding, holding.devices, sign);
      holding = holding.next;
    } else {
      supply.adjustFree(sign * holding.amount);
      holding = holding.nextAfterPlain;
    }
  }
  worker.tasks -= <i32>sign;
}

/** Takes a lease's room, and counts it in its spread groups. It needs no memory. */
export function occupy(lease: Lease): void {
  adjustRoom(lease, -1);
  if (lease.hasDetails) lease.details.joinGroups();
}

/** Undoes `occupy`. */
export function vacate(lease: Lease): void {
  adjustRoom(lease, 1);
  if (lease.hasDetails) lease.details.leaveGroups();
}

/** @inline */
export function baseBytesFor(allocation: Allocation): usize {
  let bytes = offsetof<Lease>();
  for (let portion = allocation.first, end = allocation.end; portion !== end; portion = allocation.after(portion)) {
    bytes += portion.devices ? Holding.bytesOnDevices(portion.devices, portion.parts) : PLAIN_BYTES;
  }
  return bytes;
}

/** A record that has taken its room, with space for details of this size, if any. */
export function allocateLease(worker: Worker, allocation: Allocation, detailBytes: usize, state: LeaseState): Lease {
  const baseBytes = baseBytesFor(allocation);
  const lease = changetype<Lease>(allocateRecord(baseBytes + detailBytes));
  lease.worker = worker;
  lease.baseBytes = <u16>baseBytes;
  lease.state = <u8>state;
  lease.hasDetails = detailBytes > 0;
  let holding = lease.first;
  for (let portion = allocation.first, end = allocation.end; portion !== end; portion = allocation.after(portion)) {
    const resource = portion.resource;
    const amount = portion.amount;
    const devices = portion.devices;
    const supply = worker.knownSupply(resource);
    if (devices) {
      holding = holding.writeOnDevices(resource, amount, devices, portion.parts);
      supply.adjustDevices(portion, devices, -1);
    } else {
      holding = holding.write(resource, amount);
      supply.adjustFree(-amount);
    }
  }
  worker.tasks++;
  return lease;
}

function createChargedLease(worker: Worker, allocation: Allocation, shape: TaskShape, wantsDetails: bool): Lease {
  const hasDetails = needsDetails(shape) || wantsDetails || hasQueue;
  if (hasQueue) openAccounts(tenantOf(shape), allocation);
  const lease = allocateLease(worker, allocation, hasDetails ? LeaseDetails.bytesFor(shape) : 0, LeaseState.Active);
  if (hasDetails) {
    lease.details.init(shape, worker);
    lease.details.joinGroups();
  }
  chargeUsage(lease, 1);
  return lease;
}

/**
 * A lease that occupies its room and counts toward its tenant, but has no number.
 * The worker has a supply for each part of the allocation.
 * @inline
 */
export function createLease(worker: Worker, allocation: Allocation, shape: TaskShape, wantsDetails: bool): Lease {
  const mayCount = <i32>shape.hasOptions | <i32>wantsDetails | <i32>isCountingUsage;
  if (mayCount) return createChargedLease(worker, allocation, shape, wantsDetails);
  return allocateLease(worker, allocation, 0, LeaseState.Active);
}

/** Undoes `createLease`. */
export function destroyLease(lease: Lease): void {
  destroyLeaseInline(lease);
}

/** @inline */
export function destroyLeaseInline(lease: Lease): void {
  if (!lease.isSuspended) adjustRoom(lease, 1);
  if (<i32>lease.hasDetails | <i32>isCountingUsage) freeChargedLease(lease);
  else freeRecord(changetype<usize>(lease), lease.baseBytes);
}

function freeChargedLease(lease: Lease): void {
  const bytes = lease.bytes;
  if (lease.isSuspended) countTowardQuota(lease, 1);
  if (lease.state !== <u8>LeaseState.RoomOnly) chargeUsage(lease, -1);
  if (lease.hasDetails) disposeDetails(lease);
  freeRecord(changetype<usize>(lease), bytes);
}

function disposeDetails(lease: Lease): void {
  if (!lease.isSuspended) lease.details.leaveGroups();
  lease.details.dispose();
}
