// Replacing a worker's stocks while its tasks stay. `planStocks` may refuse; `installStocks` cannot.

import { MAX_RESOURCES, Refusal } from "../protocol";
import { allocate, free, reserve } from "../support/heap";
import { refuse } from "../support/host";
import { Span } from "../support/span";
import { INFINITE, minus, TOO_DEEP, TOO_MUCH, times } from "./amounts";
import { Devices } from "./devices";
import { Grant } from "./grant";
import { newestLease } from "./lease";
import { Resource } from "./resource";
import { noteCapacityAdded, noteCapacityRemoved } from "./scales";
import { SEAT_NONE, SEAT_OWED, Stock } from "./stock";
import { Worker } from "./worker";

/** A stock that a worker is to have. */
@unmanaged
export class Offer {
  /** With devices, the size of each. */
  amount: i64;
  /** Worked out by `planStocks`. */
  free: i64;
  resource: Resource;
  /** 0 for a plain quantity. */
  devices: i32;
  /** The worker does not list it, but tasks hold some. */
  isOwed: bool;

  get capacity(): i64 {
    return this.devices ? times(this.amount, this.devices) : this.amount;
  }
}

export function addOffer(offers: Span<Offer>, resource: Resource, devices: i32, amount: i64): Offer {
  const offer = offers.append();
  offer.resource = resource;
  offer.devices = devices;
  offer.amount = amount;
  offer.isOwed = false;
  return offer;
}

function isOffered(offers: Span<Offer>, resource: Resource): bool {
  for (let i = 0; i < offers.length; i++) {
    if (offers.at(i).resource === resource) return true;
  }
  return false;
}

/** Checks the offers against what the worker's tasks hold, and completes them. They need room for its present stocks too. */
export function planStocks(worker: Worker, offers: Span<Offer>): void {
  for (let i = 0; i < worker.stockCount; i++) {
    const stock = worker.stockAt(i);
    if (stock.users > 0 && !isOffered(offers, stock.resource)) addOffer(offers, stock.resource, 0, 0).isOwed = true;
  }
  if (offers.length > MAX_RESOURCES) refuse(Refusal.TooManyResources, 0);
  for (let i = 0; i < offers.length; i++) planOffer(worker, offers.at(i));
}

function planOffer(worker: Worker, offer: Offer): void {
  const subject = changetype<usize>(offer.resource);
  if (offer.capacity === TOO_MUCH) refuse(Refusal.CapacityOutOfRange, subject);
  const stock = worker.stockOf(offer.resource);
  offer.free = stock && stock.users > 0 ? freeAfterChange(worker, stock, offer) : offer.capacity;
  if (offer.free === TOO_DEEP) refuse(Refusal.DebtOutOfRange, subject);
  if (!stock || stock.capacity === 0) offer.resource.holders.makeRoom(1);
}

function freeAfterChange(worker: Worker, stock: Stock, offer: Offer): i64 {
  const devices = stock.devices;
  if (offer.capacity > 0 && offer.devices > 0 !== (devices !== null)) {
    refuse(Refusal.KindInUse, changetype<usize>(stock.resource));
  }
  if (devices) checkDevicesStay(stock, devices, offer);
  if (offer.capacity === INFINITE) return INFINITE;
  if (stock.capacity === INFINITE) return freeAfterLeases(worker, offer);
  return minus(stock.free, stock.capacity - offer.capacity);
}

function checkDevicesStay(stock: Stock, devices: Devices, offer: Offer): void {
  const subject = changetype<usize>(offer.resource);
  for (let device = offer.devices; device < devices.count; device++) {
    if (devices.free(device) !== devices.size) refuse(Refusal.DeviceInUse, subject);
  }
  if (!stock.canOwe(0)) refuse(Refusal.DebtOutOfRange, subject);
}

/** An infinite stock keeps no total, so the leases are added up. */
function freeAfterLeases(worker: Worker, offer: Offer): i64 {
  let left = offer.capacity;
  let lease = newestLease(worker);
  while (lease && left !== TOO_DEEP) {
    const holding = lease.holdingOf(offer.resource);
    if (holding) left = minus(left, holding.amount);
    lease = lease.older;
  }
  return left;
}

export function stockBytes(offers: Span<Offer>): usize {
  let bytes = <usize>offers.length * offsetof<Stock>();
  for (let i = 0; i < offers.length; i++) {
    if (offers.at(i).devices) bytes += Devices.bytes(offers.at(i).devices);
  }
  return bytes;
}

export function installStocks(worker: Worker, offers: Span<Offer>): void {
  const bytes = stockBytes(offers);
  const block = allocate(bytes);
  let spare = block + <usize>offers.length * offsetof<Stock>();
  for (let i = 0; i < offers.length; i++) {
    const offer = offers.at(i);
    const stock = changetype<Stock>(block + <usize>i * offsetof<Stock>());
    stock.devices = offer.devices ? changetype<Devices>(spare) : null;
    if (offer.devices) spare += Devices.bytes(offer.devices);
    fillStock(stock, offer, worker.stockOf(offer.resource));
  }
  removeStocks(worker);
  worker.stocks = block;
  worker.stockCount = offers.length;
  worker.stockBytes = bytes;
  for (let i = 0; i < worker.stockCount; i++) enrol(worker, worker.stockAt(i));
}

function fillStock(stock: Stock, offer: Offer, old: Stock | null): void {
  stock.resource = offer.resource;
  stock.capacity = offer.capacity;
  stock.free = offer.free;
  stock.users = old ? old.users : 0;
  stock.seat = offer.isOwed ? SEAT_OWED : SEAT_NONE;
  offer.resource.retain();
  const devices = stock.devices;
  if (devices) fillDevices(devices, offer, old ? old.devices : null);
  // Before the old stock goes, so that the resource is never for a moment without devices.
  if (stock.capacity > 0) countKind(stock, 1);
}

function fillDevices(devices: Devices, offer: Offer, old: Devices | null): void {
  devices.size = offer.amount;
  devices.count = offer.devices;
  for (let device = 0; device < devices.count; device++) {
    const used = old && device < old.count ? old.size - old.free(device) : 0;
    devices.setFree(device, devices.size - used);
  }
  devices.recount();
}

export function removeStocks(worker: Worker): void {
  for (let i = 0; i < worker.stockCount; i++) {
    const stock = worker.stockAt(i);
    if (stock.capacity > 0) withdraw(worker, stock);
    stock.resource.release();
  }
  free(worker.stocks, worker.stockBytes);
}

function enrol(worker: Worker, stock: Stock): void {
  if (stock.capacity === 0) return;
  stock.seat = stock.resource.holders.length;
  stock.resource.holders.push(changetype<usize>(worker));
  noteCapacityAdded(stock);
}

function withdraw(worker: Worker, stock: Stock): void {
  const moved = changetype<Worker>(stock.resource.holders.swapRemove(stock.seat));
  if (moved !== worker) moved.heldStock(stock.resource).seat = stock.seat;
  countKind(stock, -1);
  noteCapacityRemoved(stock);
}

function countKind(stock: Stock, change: i32): void {
  const resource = stock.resource;
  const devices = stock.devices;
  if (stock.capacity === INFINITE) resource.infiniteHolders += change;
  else resource.capacity.add(stock.capacity * change);
  if (!devices) return;
  resource.deviceHolders += change;
  resource.largestDevice = max(resource.largestDevice, devices.size);
  if (devices.size === resource.unit) resource.unitDeviceHolders += change;
  if (resource.smallestDevice === 0 || devices.size < resource.smallestDevice) resource.smallestDevice = devices.size;
  if (resource.deviceHolders > 0) return;
  resource.smallestDevice = 0;
  resource.largestDevice = 0;
}

/** Adds an empty stock for each part of a grant that has none, and if it does, reserves `nextBytes` for what follows. */
export function ensureStocks(worker: Worker, grant: Grant, nextBytes: u64): void {
  let lacking = 0;
  for (let i = 0; i < grant.length; i++) lacking += <i32>!worker.stockOf(grant.at(i).resource);
  if (lacking === 0) return;
  const offers = Span.inScratch<Offer>(worker.stockCount + grant.length);
  for (let i = 0; i < worker.stockCount; i++) {
    const stock = worker.stockAt(i);
    const devices = stock.devices;
    const offer = addOffer(
      offers,
      stock.resource,
      devices ? devices.count : 0,
      devices ? devices.size : stock.capacity,
    );
    offer.isOwed = stock.seat === SEAT_OWED;
  }
  for (let i = 0; i < grant.length; i++) {
    if (!worker.stockOf(grant.at(i).resource)) addOffer(offers, grant.at(i).resource, 0, 0).isOwed = true;
  }
  planStocks(worker, offers);
  reserve(<u64>stockBytes(offers) * 2 + nextBytes);
  installStocks(worker, offers);
}

/** Removes the stocks that were there only for tasks which have now gone. */
export function dropSettledDebts(worker: Worker): void {
  let kept = 0;
  for (let i = 0; i < worker.stockCount; i++) {
    const stock = worker.stockAt(i);
    if (stock.seat === SEAT_OWED && stock.users === 0) stock.resource.release();
    else memory.copy(changetype<usize>(worker.stockAt(kept++)), changetype<usize>(stock), offsetof<Stock>());
  }
  worker.stockCount = kept;
}
