// The other ways to put a task's shares on a worker's devices, for when the fullest are the wrong ones.

import { couldTake, firstShortage } from "../match/fit";
import { DeviceSet, Devices, lowestDevice } from "../pool/devices";
import { Grant, Portion } from "../pool/grant";
import { Request } from "../pool/request";
import { Worker } from "../pool/worker";

/** Whether a task could take part of a device. */
export function sharesDevices(request: Request): bool {
  for (let i = 0; i < request.demands.length; i++) {
    const demand = request.demands.at(i);
    const resource = demand.resource;
    const isWhole =
      demand.amount === 0 || (resource.unitDeviceHolders === resource.deviceHolders && demand.amount >= resource.unit);
    if (resource.deviceHolders > 0 && !isWhole) return true;
  }
  return false;
}

function emptierThan(devices: Devices, device: i32): DeviceSet {
  return devices.withRoomFor(devices.free(device) + 1);
}

/**
 * The set after this one, or 0. Devices with equal room are interchangeable, so a step moves the emptiest chosen
 * device that can move to the next amount of room, and starts the ones after it again from there.
 */
function nextSet(devices: Devices, set: DeviceSet): DeviceSet {
  const count = <i64>popcnt(set);
  for (let keep = count - 1; keep >= 0; keep--) {
    const kept = devices.fullest(set, keep);
    const moved = lowestDevice(devices.fullest(set & ~kept, 1));
    const rest = devices.fullest(emptierThan(devices, moved), count - keep);
    if (<i64>popcnt(rest) === count - keep) return kept | rest;
  }
  return 0;
}

function advance(portion: Portion, devices: Devices): bool {
  const count = <i64>popcnt(portion.devices);
  const next = nextSet(devices, portion.devices);
  portion.devices = next ? next : devices.fullest(devices.withRoomFor(portion.amount / count), count);
  return next !== 0;
}

/** Moves a grant, which is not taken, on to its next choice of devices. Returns false after the last. */
export function nextDeviceChoice(worker: Worker, grant: Grant): bool {
  for (let i = 0; i < grant.length; i++) {
    const devices = worker.heldStock(grant.at(i).resource).devices;
    if (devices && advance(grant.at(i), devices)) return true;
  }
  return false;
}

/** Whether a task that a worker turns down has room there in all but its devices. Only then can other choices help it. */
export function lacksOnlyDevices(worker: Worker, request: Request): bool {
  for (let i = 0; i < request.demands.length; i++) {
    const stock = worker.stockOf(request.demands.at(i).resource);
    if (!stock || (!stock.devices && !request.demands.at(i).fits(stock))) return false;
  }
  return worker.isOpen && couldTake(worker, request) && firstShortage(worker, request.demands) !== null;
}
