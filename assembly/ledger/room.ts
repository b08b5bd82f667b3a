// Whether a worker has room for demands. These are the only tests of amounts.

import { times } from "../model/amounts";
import { Demand } from "../model/demand";
import { MAX_GROUP } from "../protocol";
import { Span } from "../support/span";
import { Devices } from "./devices";
import { Supply } from "./supply";
import { Worker } from "./worker";

/** How many of these devices a demand spans, or 0 if it can never be cut to their size. @inline */
export function devicesSpanned(demand: Demand, devices: Devices): i64 {
  if (demand.amount <= devices.size) return max(demand.devices, 1);
  if (demand.devices || !devices.areUnits) return 0;
  const count = demand.amount / devices.size;
  return count * devices.size === demand.amount ? count : 0;
}

/** Whether a demand is a plain quantity that goes on one device, as most are. @inline */
export function isOneShare(demand: Demand, devices: Devices): i32 {
  return <i32>(demand.devices === 0) & <i32>(demand.amount <= devices.size);
}

/** How much a demand takes of each device that it spans. */
export function shareOfEach(demand: Demand, devices: Devices): i64 {
  return demand.amount === 0 ? devices.size : min(demand.amount, devices.size);
}

/** How much a demand takes in all. A device that the worker lacks counts as 1. @inline */
export function totalTaken(demand: Demand, supply: Supply): i64 {
  return demand.devices === 0 ? demand.amount : totalOverDevices(demand, supply);
}

function totalOverDevices(demand: Demand, supply: Supply): i64 {
  const devices = supply.devices;
  const whole = devices ? devices.size : demand.resource.unit;
  return times(demand.amount ? demand.amount : whole, demand.devices);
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
  const share = shareOfEach(demand, devices);
  if (count === 0) return false;
  if (share === devices.size) return count <= devices.untouchedCount;
  return count === 1 ? share <= devices.largestFree : count <= <i64>popcnt(devices.withRoomFor(share));
}

function fitsCapacity(demand: Demand, supply: Supply): bool {
  const devices = supply.devices;
  if (!devices) return demand.devices === 0 && demand.amount <= supply.capacity;
  const count = devicesSpanned(demand, devices);
  return count > 0 && count <= devices.count;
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
  const share = shareOfEach(demand, devices);
  let shares: i64 = 0;
  for (let device = 0; device < devices.count; device++) shares += min(max(devices.free(device), 0) / share, MAX_GROUP);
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
