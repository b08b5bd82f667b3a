// Which slot each task of a batch is in, as the annealer starts from it.

import { devicesOf } from "../../ledger/allocation";
import { Devices, lowestDevice } from "../../ledger/devices";
import { holderAt, Worker } from "../../ledger/worker";
import { workersInOrder } from "../../ledger/workers";
import { Demand } from "../../model/demand";
import { Resource } from "../../model/resource";
import { TaskShape } from "../../model/task-shape";
import { scratchRecord } from "../../support/scratch";
import { Span } from "../../support/span";
import { Member, Members } from "../members";
import { Batch } from "./batch";
import { Host, Item, MEAN, Slot } from "./records";

@unmanaged
export class Assignment {
  /** The workers in order, then the host of the unplaced tasks. */
  hosts: Span<Host>;
  slots: Span<Slot>;
  items: Span<Item>;
  /** The size of that host's devices. */
  deviceSize: i64;

  get unplaced(): Host {
    return this.hosts.at(this.hosts.length - 1);
  }

  addHost(worker: Worker | null): Host {
    const host = cleared<Host>(this.hosts.append());
    host.worker = worker;
    host.firstSlot = this.slots.length;
    this.addSlot(host, 0, 0);
    return host;
  }

  addSlot(host: Host, room: i64, device: i32): Slot {
    const slot = cleared<Slot>(this.slots.append());
    slot.host = host;
    slot.room = room;
    slot.device = device;
    host.slotCount++;
    return slot;
  }
}

function cleared<T>(record: T): T {
  memory.fill(changetype<usize>(record), 0, offsetof<T>());
  return record;
}

/** How much of one device a demand takes wherever it goes, or 0 if it may take several, or all of any. */
function fixedShare(demand: Demand): i64 {
  const resource = demand.resource;
  const isUniform = resource.smallestDevice === resource.largestDevice;
  const share = demand.amount === 0 && isUniform ? resource.largestDevice : demand.amount;
  const mayTakeSeveral = demand.devices > 1 || (resource.mayHaveUnitDevices && share > resource.unit);
  return mayTakeSeveral || resource.deviceHolders < resource.holders.length ? 0 : share;
}

/** Whether the search can move a task. The others are placed first, by the engine's own rules, and stay. */
export function isMovable(shape: TaskShape, batch: Batch): bool {
  if (shape.workerId || shape.spreads.length > 0 || shape.isChoosy) return false;
  for (let i = 0; i < shape.demands.length; i++) {
    const demand = shape.demands.at(i);
    if (batch.find(demand.resource) < 0) return false;
    const isPlain = demand.resource.deviceHolders === 0;
    if (demand.resource === batch.devices ? fixedShare(demand) === 0 : !isPlain) return false;
  }
  return true;
}

function layOutWorker(assignment: Assignment, batch: Batch, worker: Worker): void {
  const host = assignment.addHost(worker);
  for (let i = 0; i < batch.dimensions.length; i++) {
    const resource = batch.dimensions.at(i).resource;
    if (!resource) {
      host.set(i, (worker.maxTasks - worker.tasks) * MEAN);
      continue;
    }
    const supply = worker.supplyOf(resource);
    if (supply) host.set(i, ceil((<f64>supply.free * MEAN) / batch.dimensions.at(i).meanAsked));
    const devices =
      supply && supply.isScored && resource === batch.devices ? supply.devices : changetype<Devices | null>(0);
    for (let device = 0; devices && device < devices.count; device++)
      assignment.addSlot(host, max(devices.free(device), 1), device);
  }
}

function describeItem(item: Item, batch: Batch, member: Member): void {
  const shape = member.shape;
  const onDevices = shape.demandFor(batch.devices);
  item.member = member;
  item.worth = <f32>batch.worthOf(shape);
  item.share = onDevices ? fixedShare(onDevices) : 0;
  for (let i = 0; i < batch.dimensions.length; i++) {
    const dimension = batch.dimensions.at(i);
    const demand = shape.demandFor(dimension.resource);
    if (!dimension.resource) item.set(i, MEAN);
    else if (demand && demand !== onDevices) item.set(i, (<f64>demand.amount * MEAN) / dimension.meanAsked);
  }
}

/** Where the member is in the plan that the search starts from. */
function startingSlot(assignment: Assignment, item: Item, batch: Batch): Slot {
  const worker = item.member.worker;
  const host = worker ? assignment.hosts.at(worker.index) : assignment.unplaced;
  if (item.share === 0) return assignment.slots.at(host.firstSlot);
  if (!worker) return assignment.addSlot(host, max(assignment.deviceSize, item.share), 0);
  return assignment.slots.at(
    host.firstSlot + 1 + lowestDevice(devicesOf(item.member.allocation, changetype<Resource>(batch.devices))),
  );
}

/** The members from `start` on are movable. They have a plan, but hold nothing. */
export function layOut(batch: Batch, members: Members, start: i32): Assignment {
  const inOrder = workersInOrder();
  const devices = batch.devices;
  const assignment = scratchRecord<Assignment>();
  let slotCount = inOrder.length + 1 + members.length - start;
  for (let i = 0; devices && i < devices.holders.length; i++) {
    const held = holderAt(devices, i).knownSupply(devices).devices;
    if (held) slotCount += held.count;
  }
  assignment.deviceSize = devices ? devices.largestDevice : 0;
  assignment.hosts = Span.inScratch<Host>(inOrder.length + 1);
  assignment.slots = Span.inScratch<Slot>(slotCount);
  assignment.items = Span.inScratch<Item>(members.length - start);
  for (let i = 0; i < inOrder.length; i++) layOutWorker(assignment, batch, inOrder.at(i));
  assignment.addHost(null);
  for (let position = start; position < members.length; position++) {
    const item = cleared<Item>(assignment.items.append());
    describeItem(item, batch, members.at(position));
    startingSlot(assignment, item, batch).put(item);
  }
  return assignment;
}
