// What is free must be the capacity less what the leases hold, and every list must agree with what is in it.

import { changedWorkerCount } from "../ledger/changed-workers";
import { DeviceSet, Devices, deviceBit, shareOn } from "../ledger/devices";
import { Lease, LeaseState, newestLease } from "../ledger/lease";
import { findLease, lastLeaseNumber, leaseCount } from "../ledger/leases";
import { ONLY_OWED, Supply } from "../ledger/supply";
import { isTransactionOpen } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import { workers } from "../ledger/workers";
import { INFINITE } from "../model/amounts";

/** What the worker's leases hold of a supply: on one device, or for -1 in all. */
function held(worker: Worker, supply: Supply, device: i32): i64 {
  let sum: i64 = 0;
  let lease = newestLease(worker);
  while (lease) {
    const holding = lease.holdingOf(supply.resource);
    if (holding && device < 0) sum += holding.amount;
    if (holding && device >= 0 && holding.devices & deviceBit(device))
      sum += shareOn(holding.amount, holding.devices, holding.parts, device);
    lease = lease.older;
  }
  return sum;
}

function checkDevices(worker: Worker, supply: Supply, devices: Devices): void {
  const resource = supply.resource;
  let untouched: DeviceSet = 0;
  let largestFree: i64 = 0;
  let untouchedUnits: i64 = 0;
  let capacity: i64 = 0;
  for (let device = 0; device < devices.count; device++) {
    const size = devices.sizeOf(device);
    const free = devices.free(device);
    assert(free === size - held(worker, supply, device));
    assert(((devices.unfilled & deviceBit(device)) !== 0) === free > 0);
    assert(size === 0 || (resource.smallestDevice <= size && size <= devices.size && size <= resource.largestDevice));
    if (size > 0 && free === size) untouched |= deviceBit(device);
    if (size === resource.unit && free === size) untouchedUnits += size;
    largestFree = max(largestFree, free);
    capacity += size;
  }
  assert(devices.untouched === untouched && devices.largestFree === largestFree);
  assert(devices.reach === max(untouchedUnits, largestFree));
  assert(supply.capacity === capacity);
}

function checkSupply(worker: Worker, supply: Supply): void {
  const devices = supply.devices;
  assert(supply.free === (supply.capacity === INFINITE ? INFINITE : supply.capacity - held(worker, supply, -1)));
  assert(
    supply.capacity > 0 ? supply.resource.holders.at(supply.index) === changetype<usize>(worker) : supply.index < 0,
  );
  assert(supply.index !== ONLY_OWED || (supply.free < 0 && worker.hasDebts));
  assert(!supply.isScored || supply.resource.unsettled || <f64>supply.capacity <= supply.resource.scaleAmount);
  if (devices) checkDevices(worker, supply, devices);
}

function checkLeases(worker: Worker): void {
  let count = 0;
  let newer: Lease | null = null;
  let lease = newestLease(worker);
  while (lease) {
    const id = lease.id;
    assert(lease.worker === worker && lease.newer === newer && lease.state === <u8>LeaseState.Active);
    assert(findLease(lease.number) === lease && lease.number <= (newer ? newer.number - 1 : lastLeaseNumber));
    assert(!id || (id.lease === lease && !id.submission));
    assert(lease.details.isMovable === (lease.details.shape !== null));
    for (let i = 0; i < <i32>lease.details.groupCount; i++) assert(lease.details.membership(i).worker === worker);
    count++;
    newer = lease;
    lease = lease.older;
  }
  assert(worker.tasks === count);
}

export function checkLedger(): void {
  let leases = 0;
  let changed = 0;
  assert(!isTransactionOpen());
  for (let index = 0; index < workers.length; index++) {
    const worker = workers.at(index);
    assert(worker.index === index && !worker.isExcluded);
    for (let i = 0; i < worker.supplyCount; i++) checkSupply(worker, worker.supplyAt(i));
    for (let i = 0; i < <i32>worker.labelAndTaintCount; i++)
      assert(worker.labelAt(i).label.holders.at(worker.labelAt(i).index) === changetype<usize>(worker));
    checkLeases(worker);
    leases += worker.tasks;
    changed += <i32>worker.isChanged;
  }
  assert(leaseCount() === leases && changedWorkerCount === changed);
}
