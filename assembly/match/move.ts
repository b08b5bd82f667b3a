// Taking a movable task to another place, which must fit while the old one is still held.

import { Allocation, allocateRegardless, Portion } from "../ledger/allocation";
import { DeviceSet, lowestDevice } from "../ledger/devices";
import { Lease } from "../ledger/lease";
import { replaceLease } from "../ledger/leases";
import { Supply } from "../ledger/supply";
import { exclude, holdRoom, rollBackTo, setSuspended } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import { TaskShape } from "../model/task-shape";
import { Span } from "../support/span";
import { hasRoomAndIsAllowed } from "./fit";
import { updateIndex } from "./index/upkeep";
import { allocateByPolicy } from "./policy";
import { bestWorker } from "./search";
import { brokenRule } from "./spread";

/** Whether more is held than there is, of a plain supply or of any of these devices. */
export function isOverdrawn(supply: Supply, set: DeviceSet): bool {
  const devices = supply.devices;
  if (!devices) return supply.free < 0;
  for (let rest = set; rest; rest &= rest - 1) {
    if (devices.free(lowestDevice(rest)) < 0) return true;
  }
  return false;
}

function hasRoomOnDevices(worker: Worker, allocation: Allocation): bool {
  let hasRoom = true;
  holdRoom(worker, allocation);
  for (let i = 0; i < allocation.length; i++) {
    const portion = allocation.at(i);
    if (isOverdrawn(worker.knownSupply(portion.resource), portion.devices)) hasRoom = false;
  }
  rollBackTo(0);
  return hasRoom;
}

/** The wanted worker if the spread rules allow it, or without one, the best other. The task counts once in its groups. */
function destination(lease: Lease, shape: TaskShape, wanted: Worker | null): Worker | null {
  setSuspended(lease, true);
  exclude(lease.worker);
  const worker = wanted ? wanted : bestWorker(shape, null);
  const isAdmitted = worker !== null && !brokenRule(worker, shape);
  rollBackTo(0);
  return isAdmitted ? worker : null;
}

/** Returns null, and changes nothing, if it does not fit. Devices may be named only with a worker. */
export function moveLease(lease: Lease, shape: TaskShape, wanted: Worker | null, named: Allocation): Lease | null {
  const namesDevices = named.length > 0;
  const allocation = namesDevices
    ? allocateRegardless(changetype<Worker>(wanted), shape.demands, named, false)
    : Span.inScratch<Portion>(shape.demands.length);
  if (wanted && !hasRoomAndIsAllowed(wanted, shape)) return null;
  const worker = destination(lease, shape, wanted);
  if (!worker) return null;
  updateIndex();
  if (!namesDevices) allocateByPolicy(allocation, worker, shape);
  else if (!hasRoomOnDevices(worker, allocation)) return null;
  return replaceLease(lease, worker, allocation);
}
