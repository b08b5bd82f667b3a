// Calls that say what the ledger holds.

import { newestLease } from "../ledger/lease";
import { countPoolUsage, leaseCount, leaseNumbered } from "../ledger/leases";
import { firstPoolResource } from "../ledger/pool-resources";
import { Supply } from "../ledger/supply";
import { Worker } from "../ledger/worker";
import { workers } from "../ledger/workers";
import { toNumber } from "../model/amounts";
import { Resource } from "../model/resource";
import { ZERO_TOTAL } from "../model/total";
import { beginCall } from "./call";
import { makeRoomInOutbox, write, writeNamedPlacement, writeRecord } from "./outbox";

function writeSupply(supply: Supply): void {
  const unit = supply.resource.unit;
  const devices = supply.devices;
  makeRoomInOutbox(4 + (devices ? devices.count : 0));
  writeRecord(supply.resource);
  write(toNumber(supply.capacity, unit));
  write(toNumber(supply.free, unit));
  write(devices ? devices.count : 0);
  for (let device = 0; devices && device < devices.count; device++) write(toNumber(devices.free(device), unit));
}

/** Out: a state. */
export function describeWorker(worker: Worker): void {
  beginCall();
  makeRoomInOutbox(5 + 2 * <i32>worker.labelAndTaintCount);
  write(<f64>worker.draining);
  write(worker.tasks);
  write(worker.maxTasks);
  write(worker.labelAndTaintCount);
  for (let i = 0; i < <i32>worker.labelAndTaintCount; i++) {
    writeRecord(worker.labelAt(i).key);
    writeRecord(worker.labelAt(i).label);
  }
  write(worker.supplyCount);
  for (let i = 0; i < worker.supplyCount; i++) writeSupply(worker.supplyAt(i));
}

/** Out: named placements, newest first. Returns how many. */
export function listPlacements(worker: Worker): i32 {
  beginCall();
  let lease = newestLease(worker);
  while (lease) {
    writeNamedPlacement(lease);
    lease = lease.older;
  }
  return worker.tasks;
}

/** Out, if it is held: a named placement. */
export function describeLease(number: f64): bool {
  beginCall();
  const lease = leaseNumbered(number);
  if (lease) writeNamedPlacement(lease);
  return lease !== null;
}

/** Out, if it is held: priority, tenant, { resource, amount }..., 0. */
export function describeTask(number: f64): bool {
  beginCall();
  const lease = leaseNumbered(number);
  if (!lease) return false;
  makeRoomInOutbox(3 + 2 * lease.holdingCount);
  write(lease.priority);
  writeRecord(lease.tenant);
  for (let holding = lease.first; holding !== lease.end; holding = holding.next) {
    writeRecord(holding.resource);
    write(toNumber(holding.amount, holding.resource.unit));
  }
  write(0);
  return true;
}

function writeTotals(resource: Resource): void {
  const isInfinite = resource.infiniteHolders > 0;
  writeRecord(resource);
  write(isInfinite ? Infinity : resource.capacity.numberAbove(ZERO_TOTAL, resource.unit));
  write(isInfinite ? Infinity : resource.capacity.numberAbove(resource.held, resource.unit));
}

/** Out: workers, tasks, { resource, capacity, free }..., 0. */
export function describeTotals(): void {
  beginCall();
  countPoolUsage();
  makeRoomInOutbox(3);
  write(workers.length);
  write(leaseCount());
  let resource = firstPoolResource;
  while (resource) {
    makeRoomInOutbox(4);
    writeTotals(resource);
    resource = resource.nextInPool;
  }
  write(0);
}
