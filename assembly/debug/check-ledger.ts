// What is free must be the capacity less what the leases hold, and every list must agree with what is in it.

import { INFINITE } from "../pool/amounts";
import { Devices, deviceBit, shareOn } from "../pool/devices";
import { Lease, newestLease } from "../pool/lease";
import { findLease, lastLeaseNumber, leaseCount } from "../pool/ledger";
import { SEAT_OWED, Stock } from "../pool/stock";
import { Worker } from "../pool/worker";
import { workers } from "../pool/workers";

/** What the worker's leases hold of a stock: on one device, or for -1 in all. With `counts`, how many hold any. */
function held(worker: Worker, stock: Stock, device: i32, counts: bool): i64 {
  let sum: i64 = 0;
  let lease = newestLease(worker);
  while (lease) {
    const holding = lease.holdingOf(stock.resource);
    if (holding && device < 0) sum += counts ? 1 : holding.amount;
    if (holding && device >= 0 && holding.devices & deviceBit(device))
      sum += shareOn(holding.amount, holding.devices, device);
    lease = lease.older;
  }
  return sum;
}

function checkDevices(worker: Worker, stock: Stock, devices: Devices): void {
  let untouched = 0;
  let largestFree = i64.MIN_VALUE;
  for (let device = 0; device < devices.count; device++) {
    assert(devices.free(device) === devices.size - held(worker, stock, device, false));
    untouched += <i32>(devices.free(device) === devices.size);
    largestFree = max(largestFree, devices.free(device));
  }
  assert(devices.untouched === untouched && devices.largestFree === largestFree);
  assert(stock.capacity === devices.size * devices.count);
  assert(stock.resource.smallestDevice <= devices.size && devices.size <= stock.resource.largestDevice);
}

function checkStock(worker: Worker, stock: Stock): void {
  const devices = stock.devices;
  assert(stock.free === (stock.capacity === INFINITE ? INFINITE : stock.capacity - held(worker, stock, -1, false)));
  assert(stock.users === held(worker, stock, -1, true));
  assert(stock.capacity > 0 ? stock.resource.holders.at(stock.seat) === changetype<usize>(worker) : stock.seat < 0);
  assert(stock.seat !== SEAT_OWED || stock.users > 0);
  assert(!stock.isScored || stock.resource.unsettled || <f64>stock.capacity <= stock.resource.scaleAmount);
  if (devices) checkDevices(worker, stock, devices);
}

function checkLeases(worker: Worker): void {
  let count = 0;
  let newer: Lease | null = null;
  let lease = newestLease(worker);
  while (lease) {
    const id = lease.id;
    assert(lease.worker === worker && lease.newer === newer && !lease.isSuspended);
    assert(findLease(lease.number) === lease && lease.number <= (newer ? newer.number - 1 : lastLeaseNumber()));
    assert(!id || id.lease === lease);
    count++;
    newer = lease;
    lease = lease.older;
  }
  assert(worker.tasks === count);
}

export function checkLedger(): void {
  let leases = 0;
  for (let seat = 0; seat < workers.length; seat++) {
    const worker = workers.at(seat);
    assert(worker.seat === seat && !worker.isSetAside);
    for (let i = 0; i < worker.stockCount; i++) checkStock(worker, worker.stockAt(i));
    for (let i = 0; i < worker.tagCount; i++)
      assert(worker.tagAt(i).label.holders.at(worker.tagAt(i).seat) === changetype<usize>(worker));
    checkLeases(worker);
    leases += worker.tasks;
  }
  assert(leaseCount() === leases);
}
