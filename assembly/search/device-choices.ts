// The other ways to put a task's shares on a worker's devices, for when the fullest are the wrong ones.

import { Allocation, fullestWithRoom, Portion } from "../ledger/allocation";
import { DeviceSet, Devices, deviceBit, lowestDevice } from "../ledger/devices";
import { isShortOnlyOfDevices } from "../ledger/room";
import { Worker } from "../ledger/worker";
import { couldTake } from "../match/fit";
import { Demand } from "../model/demand";
import { TaskShape } from "../model/task-shape";

/** Whether a task could take part of a device. */
export function sharesDevices(shape: TaskShape): bool {
  for (let i = 0; i < shape.demands.length; i++) {
    const demand = shape.demands.at(i);
    const resource = demand.resource;
    const isWhole =
      demand.amount === 0 || (resource.unitDeviceHolders === resource.deviceHolders && demand.amount >= resource.unit);
    if (resource.deviceHolders > 0 && !isWhole) return true;
  }
  return false;
}

/** Those with more room, and the later ones that have as much but are of another size. */
function emptierThan(devices: Devices, device: i32): DeviceSet {
  let set = devices.withRoomFor(devices.free(device) + 1);
  for (let later = device + 1; devices.isMixed && later < devices.count; later++) {
    if (devices.free(later) === devices.free(device) && devices.sizeOf(later) !== devices.sizeOf(device))
      set |= deviceBit(later);
  }
  return set;
}

/**
 * The set after this one, or 0. Devices of equal room and size are interchangeable, so a step moves the emptiest chosen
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

function advance(portion: Portion, demand: Demand, devices: Devices): bool {
  // Whole devices are always the smallest that will do.
  if (demand.amount === 0 || <i64>popcnt(portion.devices) > max(demand.devices, 1)) return false;
  const next = nextSet(devices, portion.devices);
  portion.devices = next ? next : fullestWithRoom(demand, devices);
  return next !== 0;
}

/** Moves an allocation, which is not held, on to its next choice of devices. Returns false after the last. */
export function nextDeviceChoice(worker: Worker, shape: TaskShape, allocation: Allocation): bool {
  for (let i = 0; i < allocation.length; i++) {
    const devices = worker.knownSupply(allocation.at(i).resource).devices;
    if (devices && advance(allocation.at(i), shape.demands.at(i), devices)) return true;
  }
  return false;
}

/** Whether a task that a worker turns down has room there in all but its devices. Only then can other choices help it. */
export function lacksOnlyDevices(worker: Worker, shape: TaskShape): bool {
  return couldTake(worker, shape) && isShortOnlyOfDevices(worker, shape.demands);
}
