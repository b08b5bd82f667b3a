// Setting a batch out on the board.

import { Demand } from "../../pool/demand";
import { Devices, lowestDevice } from "../../pool/devices";
import { devicesOf } from "../../pool/grant";
import { Request } from "../../pool/request";
import { Resource } from "../../pool/resource";
import { Worker } from "../../pool/worker";
import { workersInOrder } from "../../pool/workers";
import { scratchRecord } from "../../support/scratch";
import { Span } from "../../support/span";
import { Member, Members } from "../members";
import { Batch } from "./batch";
import { Host, Item, MEAN, Slot } from "./board";

@unmanaged
export class Board {
  /** The workers in order, then the bench. */
  hosts: Span<Host>;
  slots: Span<Slot>;
  items: Span<Item>;
  /** The size of the bench's devices. */
  deviceSize: i64;

  get bench(): Host {
    return this.hosts.at(this.hosts.length - 1);
  }

  addHost(worker: Worker | null): Host {
    const host = zeroed<Host>(this.hosts.append());
    host.worker = worker;
    host.firstSlot = this.slots.length;
    this.addSlot(host, 0, 0);
    return host;
  }

  addSlot(host: Host, room: i64, device: i32): Slot {
    const slot = zeroed<Slot>(this.slots.append());
    slot.host = host;
    slot.room = room;
    slot.device = device;
    host.slotCount++;
    return slot;
  }
}

function zeroed<T>(record: T): T {
  memory.fill(changetype<usize>(record), 0, offsetof<T>());
  return record;
}

/** How much of one device a demand takes wherever it goes, or 0 if it may take several, or all of any. */
function shareOf(demand: Demand): i64 {
  const resource = demand.resource;
  const isUniform = resource.smallestDevice === resource.largestDevice;
  const share = demand.amount === 0 && isUniform ? resource.largestDevice : demand.amount;
  const mayTakeSeveral = demand.devices > 1 || (resource.unitDeviceHolders > 0 && share > resource.unit);
  return mayTakeSeveral || resource.deviceHolders < resource.holders.length ? 0 : share;
}

/** Whether the search can move a task. The others are placed first, by the engine's own rules, and stay. */
export function isMovable(request: Request, batch: Batch): bool {
  if (request.pin || request.spreads.length > 0 || request.preferences.length > 0) return false;
  for (let i = 0; i < request.demands.length; i++) {
    const demand = request.demands.at(i);
    if (batch.find(demand.resource) < 0) return false;
    const isPlain = demand.resource.deviceHolders === 0;
    if (demand.resource === batch.devices ? shareOf(demand) === 0 : !isPlain) return false;
  }
  return true;
}

function layOutWorker(board: Board, batch: Batch, worker: Worker): void {
  const host = board.addHost(worker);
  for (let i = 0; i < batch.dimensions.length; i++) {
    const resource = batch.dimensions.at(i).resource;
    if (!resource) {
      host.set(i, (worker.maxTasks - worker.tasks) * MEAN);
      continue;
    }
    const stock = worker.stockOf(resource);
    if (stock) host.set(i, ceil((<f64>stock.free * MEAN) / batch.dimensions.at(i).meanAsked));
    const devices = stock && resource === batch.devices ? stock.devices : changetype<Devices | null>(0);
    for (let device = 0; devices && device < devices.count; device++)
      board.addSlot(host, max(devices.free(device), 1), device);
  }
}

function describeItem(item: Item, batch: Batch, member: Member): void {
  const request = member.request;
  const onDevices = request.demandFor(batch.devices);
  item.member = member;
  item.worth = <f32>batch.worthOf(request);
  item.share = onDevices ? shareOf(onDevices) : 0;
  for (let i = 0; i < batch.dimensions.length; i++) {
    const dimension = batch.dimensions.at(i);
    const demand = request.demandFor(dimension.resource);
    if (!dimension.resource) item.set(i, MEAN);
    else if (demand && demand !== onDevices) item.set(i, (<f64>demand.amount * MEAN) / dimension.meanAsked);
  }
}

/** Where the member is in the plan that the search starts from. */
function startingSlot(board: Board, item: Item, batch: Batch): Slot {
  const worker = item.member.worker;
  const host = worker ? board.hosts.at(worker.seat) : board.bench;
  if (item.share === 0) return board.slots.at(host.firstSlot);
  if (!worker) return board.addSlot(host, max(board.deviceSize, item.share), 0);
  return board.slots.at(
    host.firstSlot + 1 + lowestDevice(devicesOf(item.member.grant, changetype<Resource>(batch.devices))),
  );
}

/** The members from `start` on are movable. They have a plan, but are not taken. */
export function layOut(batch: Batch, members: Members, start: i32): Board {
  const inOrder = workersInOrder();
  const devices = batch.devices;
  const board = scratchRecord<Board>();
  let slotCount = inOrder.length + 1 + members.length - start;
  for (let i = 0; devices && i < devices.holders.length; i++) {
    const held = changetype<Worker>(devices.holders.at(i)).heldStock(devices).devices;
    if (held) slotCount += held.count;
  }
  board.deviceSize = devices ? devices.largestDevice : 0;
  board.hosts = Span.inScratch<Host>(inOrder.length + 1);
  board.slots = Span.inScratch<Slot>(slotCount);
  board.items = Span.inScratch<Item>(members.length - start);
  for (let i = 0; i < inOrder.length; i++) layOutWorker(board, batch, inOrder.at(i));
  board.addHost(null);
  for (let position = start; position < members.length; position++) {
    const item = zeroed<Item>(board.items.append());
    describeItem(item, batch, members.at(position));
    startingSlot(board, item, batch).put(item);
  }
  return board;
}
