// A grant says exactly what a task will hold on a worker. These functions work one out and change nothing.

import { Refusal } from "../protocol";
import { refuse } from "../support/host";
import { Span } from "../support/span";
import { Demand } from "./demand";
import { DeviceSet, Devices, deviceBit, lowestDevice, shareOn } from "./devices";
import { Holding, Lease } from "./lease";
import { Resource } from "./resource";
import { Stock } from "./stock";
import { Worker } from "./worker";

@unmanaged
export class Portion {
  amount: i64;
  devices: DeviceSet;
  resource: Resource;
}

export type Grant = Span<Portion>;

/** All zeros: a plain resource of no capacity. */
const NO_STOCK = changetype<Stock>(memory.data(offsetof<Stock>(), 8));

/** @inline */
export function addPortion(grant: Grant, resource: Resource, amount: i64, devices: DeviceSet): void {
  const portion = grant.append();
  portion.resource = resource;
  portion.amount = amount;
  portion.devices = devices;
}

function fullestWithRoom(demand: Demand, devices: Devices): DeviceSet {
  const count = demand.countOn(devices);
  const share = demand.shareOf(devices);
  return count === 1 ? deviceBit(devices.fullestWith(share)) : devices.fullest(devices.withRoomFor(share), count);
}

/** For demands that are known to fit, into a grant that has the room. */
export function fillGrant(grant: Grant, worker: Worker, demands: Span<Demand>): void {
  grant.length = 0;
  for (let i = 0; i < demands.length; i++) {
    const demand = demands.at(i);
    const stock = worker.heldStock(demand.resource);
    const devices = stock.devices;
    addPortion(grant, demand.resource, demand.totalOn(stock), devices ? fullestWithRoom(demand, devices) : 0);
  }
}

/**
 * For a task that runs there already, or that room is held for, whether or not it fits. `named` has the devices
 * that the caller gave. A debt past the range is refused if it is real, and otherwise left out.
 */
export function grantRegardless(worker: Worker, demands: Span<Demand>, named: Grant, isReal: bool): Grant {
  const grant = Span.inScratch<Portion>(demands.length);
  for (let i = 0; i < demands.length; i++) {
    const demand = demands.at(i);
    const found = worker.stockOf(demand.resource);
    const stock = found ? found : NO_STOCK;
    const amount = demand.totalOn(stock);
    const devices = adoptedDevices(demand, stock, devicesOf(named, demand.resource));
    if (stock.canOwe(amount)) addPortion(grant, demand.resource, amount, devices);
    else if (isReal) refuse(Refusal.DebtOutOfRange, changetype<usize>(demand.resource));
  }
  for (let i = 0; i < named.length; i++) {
    const resource = named.at(i).resource;
    if (!devicesOf(grant, resource)) refuse(Refusal.WrongDeviceCount, changetype<usize>(resource));
  }
  return grant;
}

export function devicesOf(grant: Grant, resource: Resource): DeviceSet {
  for (let i = 0; i < grant.length; i++) {
    if (grant.at(i).resource === resource) return grant.at(i).devices;
  }
  return 0;
}

function adoptedDevices(demand: Demand, stock: Stock, named: DeviceSet): DeviceSet {
  const devices = stock.devices;
  const subject = changetype<usize>(demand.resource);
  if (named & ~(devices ? devices.all : 0)) refuse(Refusal.NoSuchDevice, subject);
  if (!devices) return 0;
  // A task that fits no set of these devices is spread over as many as its size calls for.
  const wanted = demand.devices ? demand.devices : (demand.amount - 1) / devices.size + 1;
  const count = min(wanted, <i64>devices.count);
  if (!named) return demand.fits(stock) ? fullestWithRoom(demand, devices) : devices.emptiest(count);
  if (<i64>popcnt(named) !== count) refuse(Refusal.WrongDeviceCount, subject);
  return named;
}

/** For new demands in place of what a lease holds, or null if they do not fit. */
export function grantResized(lease: Lease, demands: Span<Demand>): Grant | null {
  const grant = Span.inScratch<Portion>(demands.length);
  for (let i = 0; i < demands.length; i++) {
    const demand = demands.at(i);
    const stock = lease.worker.stockOf(demand.resource);
    if (!stock) return null;
    const held = lease.holdingOf(demand.resource);
    const devices = stock.devices;
    const set = devices ? resizedDevices(demand, devices, held) : 0;
    if (devices ? set === 0 : !plainResizeFits(demand, stock, held ? held.amount : 0)) return null;
    addPortion(grant, demand.resource, demand.totalOn(stock), set);
  }
  return grant;
}

function plainResizeFits(demand: Demand, stock: Stock, held: i64): bool {
  return demand.devices === 0 && demand.amount - held <= max(stock.free, 0);
}

/** It keeps as many of its devices as it still needs, and takes others only when it needs more. 0 if it cannot. */
function resizedDevices(demand: Demand, devices: Devices, held: Holding | null): DeviceSet {
  const count = demand.countOn(devices);
  const share = demand.shareOf(devices);
  const before = held ? held.devices : 0;
  const kept = held ? devices.fullest(keepable(held, devices, share), count) : 0;
  if (<i64>popcnt(kept) < min(count, <i64>popcnt(before))) return 0;
  const added = devices.fullest(devices.withRoomFor(share) & ~before, count - <i64>popcnt(kept));
  return <i64>popcnt(kept | added) === count ? kept | added : 0;
}

/** The holding's devices on which its part can become `share`. */
function keepable(held: Holding, devices: Devices, share: i64): DeviceSet {
  let set: DeviceSet = 0;
  for (let rest = held.devices; rest; rest &= rest - 1) {
    const device = lowestDevice(rest);
    const growth = share - shareOn(held.amount, held.devices, device);
    if (growth <= max(devices.free(device), 0)) set |= deviceBit(device);
  }
  return set;
}
