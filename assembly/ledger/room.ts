// Whether a worker has room for demands. These are the only tests of amounts.

import { times } from "../model/amounts";
import { Demand } from "../model/demand";
import { MAX_GROUP } from "../protocol";
import { Span } from "../support/span";
import { DeviceSet, Devices, deviceBit, lowestDevice } from "./devices";
import { Supply } from "./supply";
import { Worker } from "./worker";

/** How many devices of size 1 a plain quantity takes, if it is a whole number above 1 and there are so many. Otherwise 0. @inline */
function unitsSpanned(demand: Demand, devices: Devices): i64 {
  const unit = demand.resource.unit;
  if (demand.amount <= unit || demand.devices) return 0;
  const count = demand.amount / unit;
  return count * unit === demand.amount && count <= <i64>devices.unitCount ? count : 0;
}

/** How many of these devices a demand spans, or 0 if it can never be cut to their size. */
export function devicesSpanned(demand: Demand, devices: Devices): i64 {
  const units = unitsSpanned(demand, devices);
  return units > 0 || demand.amount > devices.size ? units : max(demand.devices, 1);
}

/** Whether a demand is a plain quantity that goes on one of several like devices, as most are. @inline */
export function isOneShare(demand: Demand, devices: Devices): i32 {
  return <i32>((demand.devices | <i64>devices.isMixed) === 0) & <i32>(demand.amount <= devices.size);
}

/** How much a demand takes of each device that it spans. Whole devices count as the largest. */
export function shareOfEach(demand: Demand, devices: Devices): i64 {
  if (demand.amount === 0) return devices.size;
  return devices.isMixed && takesUnits(demand, devices) ? demand.resource.unit : min(demand.amount, devices.size);
}

function takesUnits(demand: Demand, devices: Devices): bool {
  return demand.devices === 0 && devicesSpanned(demand, devices) > 1;
}

/** How much a demand would take of one device, or 0 if that is of the wrong size. */
export function partOn(demand: Demand, devices: Devices, device: i32): i64 {
  const size = devices.sizeOf(device);
  if (demand.amount === 0) return size;
  if (takesUnits(demand, devices)) return size === demand.resource.unit ? size : 0;
  return demand.amount <= size ? demand.amount : 0;
}

/** The devices that are of a size for a demand. With `mustHaveRoom`, only those that have the room now. */
export function suitedDevices(demand: Demand, devices: Devices, mustHaveRoom: bool): DeviceSet {
  const takesWholes = demand.amount === 0 || (demand.amount >= devices.size && !devices.isMixed);
  if (mustHaveRoom && takesWholes) return devices.untouched;
  if (mustHaveRoom && !devices.isMixed) return devices.withRoomFor(demand.amount);
  let set: DeviceSet = 0;
  for (let device = 0; device < devices.count; device++) {
    const part = partOn(demand, devices, device);
    if (part > 0 && (!mustHaveRoom || part <= devices.free(device))) set |= deviceBit(device);
  }
  return set;
}

/** Whether what a demand takes depends on which of the devices it gets. */
export function takesMixedWholes(demand: Demand, devices: Devices | null): bool {
  return demand.amount === 0 && devices !== null && devices.isMixed;
}

/** How much a demand that fits takes in all. @inline */
export function totalTaken(demand: Demand, supply: Supply): i64 {
  return demand.devices === 0 ? demand.amount : totalOverDevices(demand, supply);
}

function totalOverDevices(demand: Demand, supply: Supply): i64 {
  const devices = supply.devices;
  if (devices && takesMixedWholes(demand, devices))
    return devices.totalOf(devices.fullest(devices.untouched, demand.devices));
  return nominalTotal(demand, supply);
}

/** The same for any demand, with each whole device counted as the largest, or as 1 if the worker has none. */
export function nominalTotal(demand: Demand, supply: Supply): i64 {
  const devices = supply.devices;
  const whole = devices ? devices.size : demand.resource.unit;
  return times(demand.amount ? demand.amount : whole, max(demand.devices, 1));
}

/** How much a demand would take in all if the worker held nothing. */
export function totalWhenIdle(demand: Demand, supply: Supply): i64 {
  const devices = supply.devices;
  if (!devices || !takesMixedWholes(demand, devices)) return nominalTotal(demand, supply);
  return devices.totalOf(devices.smallest(suitedDevices(demand, devices, false), demand.devices));
}

/** @inline */
export function fitsSupply(demand: Demand, supply: Supply): bool {
  const devices = supply.devices;
  if (!(<i64>changetype<usize>(devices) | demand.devices)) return demand.amount <= supply.free;
  if (!devices) return false;
  return isOneShare(demand, devices) ? demand.amount <= devices.reach : fitsDevices(demand, devices);
}

function fitsDevices(demand: Demand, devices: Devices): bool {
  const count = devicesSpanned(demand, devices);
  return count > 0 && count <= <i64>popcnt(suitedDevices(demand, devices, true));
}

function fitsCapacity(demand: Demand, supply: Supply): bool {
  const devices = supply.devices;
  if (!devices) return demand.devices === 0 && demand.amount <= supply.capacity;
  const count = devicesSpanned(demand, devices);
  return count > 0 && count <= (devices.isMixed ? <i64>popcnt(suitedDevices(demand, devices, false)) : devices.count);
}

/** The first demand that there is no room for now. @inline */
export function firstShortage(worker: Worker, demands: Span<Demand>): Demand | null {
  for (let demand = demands.first, end = demands.end; demand !== end; demand = demands.after(demand)) {
    const supply = worker.supplyOf(demand.resource);
    if (!supply) return demand;
    if (!fitsSupply(demand, supply)) return demand;
  }
  return null;
}

/** The first demand that would not fit even if the worker held nothing. */
export function firstBeyondCapacity(worker: Worker, demands: Span<Demand>): Demand | null {
  for (let i = 0; i < demands.length; i++) {
    const demand = demands.at(i);
    const supply = worker.supplyOf(demand.resource);
    if (!supply || !fitsCapacity(demand, supply)) return demand;
  }
  return null;
}

/** Whether a worker that is large enough for the demands is short of room on its devices, and of nothing else. */
export function isShortOnlyOfDevices(worker: Worker, demands: Span<Demand>): bool {
  for (let i = 0; i < demands.length; i++) {
    const supply = worker.knownSupply(demands.at(i).resource);
    if (!supply.devices && !fitsSupply(demands.at(i), supply)) return false;
  }
  return worker.isOpen && firstShortage(worker, demands) !== null;
}

function timesOnDevices(demand: Demand, devices: Devices): i64 {
  const spanned = devicesSpanned(demand, devices);
  let shares: i64 = 0;
  for (let rest = suitedDevices(demand, devices, true); rest; rest &= rest - 1) {
    const device = lowestDevice(rest);
    shares += min(devices.free(device) / partOn(demand, devices, device), MAX_GROUP);
  }
  return spanned > 0 ? shares / spanned : 0;
}

/** No more tasks with these demands than this fit the worker together. */
export function timesFitting(worker: Worker, demands: Span<Demand>): i32 {
  let most = <i64>max(worker.taskLimit - worker.tasks, 0);
  if (firstShortage(worker, demands)) return 0;
  for (let i = 0; i < demands.length; i++) {
    const demand = demands.at(i);
    const supply = worker.knownSupply(demand.resource);
    const devices = supply.devices;
    if (devices) most = min(most, timesOnDevices(demand, devices));
    else if (supply.isScored) most = min(most, supply.free / demand.amount);
  }
  return <i32>min(most, MAX_GROUP);
}
