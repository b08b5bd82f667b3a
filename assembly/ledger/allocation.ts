// An allocation says exactly what a task will hold on a worker. These functions work one out and change nothing.

import { Demand } from "../model/demand";
import { Resource } from "../model/resource";
import { Refusal } from "../protocol";
import { refuse } from "../support/host";
import { scratch } from "../support/scratch";
import { Span } from "../support/span";
import { DeviceSet, Devices, deviceBit, lowestDevice, Parts, shareOn } from "./devices";
import { Holding, Lease } from "./lease";
import { devicesSpanned, fitsSupply, isOneShare, nominalTotal, partOn, suitedDevices, takesMixedWholes } from "./room";
import { Supply } from "./supply";
import { Worker } from "./worker";

/** What an allocation has of one resource. */
@unmanaged
export class Portion {
  amount: i64;
  devices: DeviceSet;
  resource: Resource;
  /** Only on devices. They are borrowed, most often from the worker, so they last only until its supplies change. */
  parts: Parts;

  fill(demand: Demand, supply: Supply, set: DeviceSet): void {
    this.resource = demand.resource;
    this.amount = demand.devices ? nominalTotal(demand, supply) : demand.amount;
    this.devices = set;
    this.parts = 0;
    if (!takesMixedWholes(demand, supply.devices) || <i64>popcnt(set) < demand.devices) return;
    this.amount = changetype<Devices>(supply.devices).totalOf(set);
    this.parts = changetype<Devices>(supply.devices).partsOf(set);
  }
}

export type Allocation = Span<Portion>;

/** All zeros: a plain resource of no capacity. */
const NO_SUPPLY = changetype<Supply>(memory.data(offsetof<Supply>(), 8));

/** @inline */
export function addPortion(allocation: Allocation, resource: Resource, amount: i64, devices: DeviceSet): Portion {
  const portion = allocation.append();
  portion.resource = resource;
  portion.amount = amount;
  portion.devices = devices;
  portion.parts = 0;
  return portion;
}

export function fullestWithRoom(demand: Demand, devices: Devices): DeviceSet {
  const count = devicesSpanned(demand, devices);
  return devices.fullest(suitedDevices(demand, devices, true), count);
}

/** Fills an allocation, which must have the capacity. Returns false if the worker has no room for the demands. @inline */
export function tryAllocateOn(allocation: Allocation, worker: Worker, demands: Span<Demand>): bool {
  let portion = allocation.first;
  allocation.length = demands.length;
  for (let demand = demands.first, end = demands.end; demand !== end; demand = demands.after(demand)) {
    const supply = worker.supplyOf(demand.resource);
    if (!supply) return false;
    const fits = tryAllocateFrom(portion, demand, supply);
    if (!ASC_NO_ASSERT) assert(fits === fitsSupply(demand, supply));
    if (!fits) return false;
    portion = allocation.after(portion);
  }
  return true;
}

/** The same for demands that are known to fit. */
export function allocateOn(allocation: Allocation, worker: Worker, demands: Span<Demand>): void {
  const fits = tryAllocateOn(allocation, worker, demands);
  assert(fits);
}

/** It answers as `fitsSupply` does, but tests and fills together, so that each case is told apart only once. @inline */
function tryAllocateFrom(portion: Portion, demand: Demand, supply: Supply): bool {
  const devices = supply.devices;
  const amount = demand.amount;
  portion.resource = demand.resource;
  portion.amount = amount;
  if (!(<i64>changetype<usize>(devices) | demand.devices)) {
    portion.devices = 0;
    return amount <= supply.free;
  }
  if (!devices) return false;
  if (!isOneShare(demand, devices)) return tryAllocateDevices(portion, demand, supply, devices);
  portion.devices = deviceBit(devices.fullestWith(amount));
  portion.parts = 0;
  return amount <= devices.reach;
}

function tryAllocateDevices(portion: Portion, demand: Demand, supply: Supply, devices: Devices): bool {
  const count = devicesSpanned(demand, devices);
  const suited = suitedDevices(demand, devices, true);
  if (count === 0 || count > <i64>popcnt(suited)) return false;
  portion.fill(demand, supply, devices.fullest(suited, count));
  return true;
}

/**
 * For a task that runs there already, or that room is held for, whether or not it fits. `named` has the devices
 * that the caller gave. A debt past the range is refused if it is real, and otherwise left out.
 */
export function allocateRegardless(worker: Worker, demands: Span<Demand>, named: Allocation, isReal: bool): Allocation {
  const allocation = Span.inScratch<Portion>(demands.length);
  for (let i = 0; i < demands.length; i++) {
    const demand = demands.at(i);
    const found = worker.supplyOf(demand.resource);
    const supply = found ? found : NO_SUPPLY;
    const portion = allocation.append();
    portion.fill(demand, supply, adoptedDevices(demand, supply, devicesOf(named, demand.resource)));
    if (portion.parts) portion.parts = copyOfParts(portion.parts, changetype<Devices>(supply.devices).count);
    if (supply.canOwe(portion.amount)) continue;
    if (isReal) refuse(Refusal.DebtOutOfRange, changetype<usize>(demand.resource));
    allocation.length--;
  }
  for (let i = 0; i < named.length; i++) {
    const resource = named.at(i).resource;
    if (!devicesOf(allocation, resource)) refuse(Refusal.WrongDeviceCount, changetype<usize>(resource));
  }
  return allocation;
}

/** A new debt replaces the worker's supplies, and their parts with them, before the lease is opened. */
function copyOfParts(parts: Parts, count: i32): Parts {
  const copy = scratch(<usize>count * sizeof<i64>());
  memory.copy(copy, parts, <usize>count * sizeof<i64>());
  return copy;
}

export function devicesOf(allocation: Allocation, resource: Resource): DeviceSet {
  for (let i = 0; i < allocation.length; i++) {
    if (allocation.at(i).resource === resource) return allocation.at(i).devices;
  }
  return 0;
}

function adoptedDevices(demand: Demand, supply: Supply, named: DeviceSet): DeviceSet {
  const devices = supply.devices;
  const subject = changetype<usize>(demand.resource);
  if (named & ~(devices ? devices.all : 0)) refuse(Refusal.NoSuchDevice, subject);
  if (!devices) return 0;
  // A task that fits no set of these devices is spread over as many as its size calls for.
  const wanted = demand.devices
    ? demand.devices
    : max(devicesSpanned(demand, devices), (demand.amount - 1) / devices.size + 1);
  const count = min(wanted, <i64>devices.count);
  if (!named)
    return fitsSupply(demand, supply) ? fullestWithRoom(demand, devices) : emptiestSuited(demand, devices, count);
  if (<i64>popcnt(named) !== count) refuse(Refusal.WrongDeviceCount, subject);
  return named;
}

function emptiestSuited(demand: Demand, devices: Devices, count: i64): DeviceSet {
  const suited = suitedDevices(demand, devices, false);
  return devices.emptiest(<i64>popcnt(suited) < count ? devices.all : suited, count);
}

/** For new demands in place of what a lease holds, or null if they do not fit. */
export function allocateResized(lease: Lease, demands: Span<Demand>): Allocation | null {
  const allocation = Span.inScratch<Portion>(demands.length);
  for (let i = 0; i < demands.length; i++) {
    const demand = demands.at(i);
    const supply = lease.worker.supplyOf(demand.resource);
    if (!supply) return null;
    const held = lease.holdingOf(demand.resource);
    const devices = supply.devices;
    const set = devices ? resizedDevices(demand, devices, held) : 0;
    if (devices ? set === 0 : !plainResizeFits(demand, supply, held ? held.amount : 0)) return null;
    allocation.append().fill(demand, supply, set);
  }
  return allocation;
}

function plainResizeFits(demand: Demand, supply: Supply, held: i64): bool {
  return demand.devices === 0 && demand.amount - held <= max(supply.free, 0);
}

/** It keeps as many of its devices as it still needs, and takes others only when it needs more. 0 if it cannot. */
function resizedDevices(demand: Demand, devices: Devices, held: Holding | null): DeviceSet {
  const count = devicesSpanned(demand, devices);
  const before = held ? held.devices : 0;
  const kept = held ? devices.fullest(keepable(held, devices, demand), count) : 0;
  if (<i64>popcnt(kept) < min(count, <i64>popcnt(before))) return 0;
  const added = devices.fullest(suitedDevices(demand, devices, true) & ~before, count - <i64>popcnt(kept));
  return <i64>popcnt(kept | added) === count ? kept | added : 0;
}

/** The holding's devices on which its part can become the demand's. */
function keepable(held: Holding, devices: Devices, demand: Demand): DeviceSet {
  let set: DeviceSet = 0;
  for (let rest = held.devices; rest; rest &= rest - 1) {
    const device = lowestDevice(rest);
    const part = partOn(demand, devices, device);
    const growth = part - shareOn(held.amount, held.devices, held.parts, device);
    if (part > 0 && growth <= max(devices.free(device), 0)) set |= deviceBit(device);
  }
  return set;
}
