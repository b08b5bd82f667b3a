// Replacing a worker's supplies while its tasks stay. `planSupplies` may refuse; `installSupplies` cannot.

import { INFINITE, minus, plus, TOO_DEEP, TOO_MUCH, times } from "../model/amounts";
import { Resource } from "../model/resource";
import { MAX_RESOURCES, Refusal } from "../protocol";
import { allocate, free, guarantee } from "../support/heap";
import { refuse } from "../support/host";
import { scratch } from "../support/scratch";
import { Span } from "../support/span";
import { Allocation } from "./allocation";
import { Devices, Parts, partAt, setPart } from "./devices";
import { newestLease } from "./lease";
import { enterPool, leavePool } from "./pool-resources";
import { noteCapacityAdded, noteCapacityRemoved } from "./scales";
import { NO_CAPACITY, ONLY_OWED, Supply } from "./supply";
import { Worker } from "./worker";

/** Rises whenever a resource's `smallestDevice` falls. */
export let smallestDevicesVersion: u32 = 0;

/** A supply that a worker is to have. */
@unmanaged
export class SupplySpec {
  /** With devices, the size of the largest. */
  amount: i64;
  capacity: i64;
  /** Worked out by `planSupplies`. */
  free: i64;
  resource: Resource;
  /** 0 for a plain quantity. */
  devices: i32;
  /** 0 unless the devices are mixed. */
  sizes: Parts;
  /** The worker does not list it, but tasks hold some. */
  isOwed: bool;
  private padding: u16;

  get deviceBytes(): usize {
    return this.devices ? Devices.bytesFor(this.devices, this.sizes !== 0) : 0;
  }
}

export function addSupplySpec(specs: Span<SupplySpec>, resource: Resource, devices: i32, amount: i64): SupplySpec {
  const spec = specs.append();
  spec.resource = resource;
  spec.devices = devices;
  spec.amount = amount;
  spec.capacity = devices ? times(amount, devices) : amount;
  spec.sizes = 0;
  spec.isOwed = false;
  return spec;
}

/** For devices that each have a size, which `sizeOf` is asked for in order. Equal sizes are the same as one for all. */
export function addSizedSpec(
  specs: Span<SupplySpec>,
  resource: Resource,
  devices: i32,
  sizeOf: (resource: Resource) => i64,
): void {
  const spec = addSupplySpec(specs, resource, devices, 0);
  const sizes = scratch(<usize>devices * sizeof<i64>());
  for (let device = 0; device < devices; device++) {
    const size = sizeOf(resource);
    setPart(sizes, device, size);
    spec.amount = max(spec.amount, size);
    spec.capacity = plus(spec.capacity, size);
    if (size === 0 || size !== partAt(sizes, 0)) spec.sizes = sizes;
  }
}

function isListed(specs: Span<SupplySpec>, resource: Resource): bool {
  for (let i = 0; i < specs.length; i++) {
    if (specs.at(i).resource === resource) return true;
  }
  return false;
}

/** An infinite supply keeps no total, so its leases are asked. */
function isInUse(worker: Worker, supply: Supply): bool {
  if (supply.capacity !== INFINITE) return supply.free !== supply.capacity;
  let lease = newestLease(worker);
  while (lease && !lease.holdingOf(supply.resource)) lease = lease.older;
  return lease !== null;
}

/**
 * Checks the specs against what the worker's tasks hold, and adds one for each resource that would be left owed.
 * The span must have the capacity for that.
 */
export function planSupplies(worker: Worker, specs: Span<SupplySpec>): void {
  for (let i = 0; i < worker.supplyCount; i++) {
    const supply = worker.supplyAt(i);
    if (isListed(specs, supply.resource) || !isInUse(worker, supply)) continue;
    addSupplySpec(specs, supply.resource, 0, 0).isOwed = true;
  }
  if (specs.length > MAX_RESOURCES) refuse(Refusal.TooManyResources, 0);
  for (let i = 0; i < specs.length; i++) planSupply(worker, specs.at(i));
}

function planSupply(worker: Worker, spec: SupplySpec): void {
  const subject = changetype<usize>(spec.resource);
  if (spec.capacity === TOO_MUCH) refuse(Refusal.CapacityOutOfRange, subject);
  const supply = worker.supplyOf(spec.resource);
  spec.free = supply && isInUse(worker, supply) ? freeAfterChange(worker, supply, spec) : spec.capacity;
  if (spec.free === TOO_DEEP) refuse(Refusal.DebtOutOfRange, subject);
  if (!supply || supply.capacity === 0) spec.resource.holders.makeRoom(1);
}

function freeAfterChange(worker: Worker, supply: Supply, spec: SupplySpec): i64 {
  const devices = supply.devices;
  if ((spec.capacity | spec.devices) > 0 && spec.devices > 0 !== (devices !== null)) {
    refuse(Refusal.KindInUse, changetype<usize>(supply.resource));
  }
  if (devices) checkDevicesStay(supply, devices, spec);
  if (spec.capacity === INFINITE) return INFINITE;
  if (supply.capacity === INFINITE) return freeAfterLeases(worker, spec);
  return minus(supply.free, supply.capacity - spec.capacity);
}

function checkDevicesStay(supply: Supply, devices: Devices, spec: SupplySpec): void {
  const subject = changetype<usize>(spec.resource);
  for (let device = spec.devices; device < devices.count; device++) {
    if (devices.free(device) !== devices.sizeOf(device)) refuse(Refusal.DeviceInUse, subject);
  }
  if (!supply.canOwe(0)) refuse(Refusal.DebtOutOfRange, subject);
}

/** An infinite supply keeps no total, so the leases are added up. */
function freeAfterLeases(worker: Worker, spec: SupplySpec): i64 {
  let left = spec.capacity;
  let lease = newestLease(worker);
  while (lease && left !== TOO_DEEP) {
    const holding = lease.holdingOf(spec.resource);
    if (holding) left = minus(left, holding.amount);
    lease = lease.older;
  }
  return left;
}

export function supplyBytes(specs: Span<SupplySpec>): usize {
  let bytes = <usize>specs.length * offsetof<Supply>();
  for (let i = 0; i < specs.length; i++) {
    bytes += specs.at(i).deviceBytes;
  }
  return bytes;
}

export function installSupplies(worker: Worker, specs: Span<SupplySpec>): void {
  const bytes = supplyBytes(specs);
  const block = allocate(bytes);
  let spare = block + <usize>specs.length * offsetof<Supply>();
  for (let i = 0; i < specs.length; i++) {
    const spec = specs.at(i);
    const supply = changetype<Supply>(block + <usize>i * offsetof<Supply>());
    supply.devices = spec.devices ? changetype<Devices>(spare) : null;
    spare += spec.deviceBytes;
    fillSupply(supply, spec, worker.supplyOf(spec.resource));
  }
  removeSupplies(worker);
  worker.supplies = block;
  worker.supplyCount = specs.length;
  worker.supplyBytes = bytes;
  worker.hasDebts = false;
  for (let i = 0; i < worker.supplyCount; i++) addHolder(worker, worker.supplyAt(i));
}

function fillSupply(supply: Supply, spec: SupplySpec, old: Supply | null): void {
  supply.resource = spec.resource;
  supply.capacity = spec.capacity;
  supply.free = spec.free;
  supply.index = spec.isOwed ? ONLY_OWED : NO_CAPACITY;
  enterPool(spec.resource);
  const devices = supply.devices;
  if (devices) devices.init(spec.devices, spec.amount, spec.sizes, spec.resource.unit, old ? old.devices : null);
  // Before the old supply goes, so that the resource is never for a moment without devices.
  if (supply.capacity > 0) countKind(supply, 1);
}

export function removeSupplies(worker: Worker): void {
  for (let i = 0; i < worker.supplyCount; i++) {
    const supply = worker.supplyAt(i);
    if (supply.capacity > 0) removeHolder(worker, supply);
    leavePool(supply.resource);
  }
  free(worker.supplies, worker.supplyBytes);
}

function addHolder(worker: Worker, supply: Supply): void {
  if (supply.index === ONLY_OWED) worker.hasDebts = true;
  if (supply.capacity === 0) return;
  supply.index = supply.resource.holders.length;
  supply.resource.holders.push(changetype<usize>(worker));
  noteCapacityAdded(supply);
}

function removeHolder(worker: Worker, supply: Supply): void {
  const moved = changetype<Worker>(supply.resource.holders.swapRemove(supply.index));
  if (moved !== worker) moved.knownSupply(supply.resource).index = supply.index;
  countKind(supply, -1);
  noteCapacityRemoved(supply);
}

function countKind(supply: Supply, change: i32): void {
  const resource = supply.resource;
  const devices = supply.devices;
  if (supply.capacity === INFINITE) resource.infiniteHolders += change;
  else resource.capacity.add(supply.capacity * change);
  if (!devices) return;
  resource.deviceHolders += change;
  resource.largestDevice = max(resource.largestDevice, devices.size);
  if (devices.isMixed) resource.mixedHolders += change;
  const smallest = devices.isMixed ? devices.totalOf(devices.smallest(devices.all, 1)) : devices.size;
  if (smallest === resource.unit && devices.size === resource.unit) resource.unitDeviceHolders += change;
  if (smallest < resource.smallestDevice || resource.deviceHolders === 0) smallestDevicesVersion++;
  if (resource.smallestDevice === 0 || smallest < resource.smallestDevice) resource.smallestDevice = smallest;
  if (resource.deviceHolders > 0) return;
  resource.smallestDevice = 0;
  resource.largestDevice = 0;
}

/** Adds an owed supply for each part of an allocation that has none. If it does, it guarantees `nextBytes` more. */
export function ensureSupplies(worker: Worker, allocation: Allocation, nextBytes: u64): void {
  let lacking = 0;
  for (let i = 0; i < allocation.length; i++) lacking += <i32>!worker.supplyOf(allocation.at(i).resource);
  if (lacking === 0) return;
  const specs = Span.inScratch<SupplySpec>(worker.supplyCount + allocation.length);
  for (let i = 0; i < worker.supplyCount; i++) {
    const supply = worker.supplyAt(i);
    const devices = supply.devices;
    const spec = addSupplySpec(
      specs,
      supply.resource,
      devices ? devices.count : 0,
      devices ? devices.size : supply.capacity,
    );
    spec.isOwed = supply.index === ONLY_OWED;
    spec.capacity = supply.capacity;
    if (devices && devices.isMixed) spec.sizes = devices.sizes;
  }
  for (let i = 0; i < allocation.length; i++) {
    if (!worker.supplyOf(allocation.at(i).resource))
      addSupplySpec(specs, allocation.at(i).resource, 0, 0).isOwed = true;
  }
  planSupplies(worker, specs);
  guarantee(<u64>supplyBytes(specs) * 2 + nextBytes);
  installSupplies(worker, specs);
}

/** Removes the supplies that were there only for tasks which have now gone. */
export function dropSettledDebts(worker: Worker): void {
  let kept = 0;
  worker.hasDebts = false;
  for (let i = 0; i < worker.supplyCount; i++) {
    const supply = worker.supplyAt(i);
    if (supply.index === ONLY_OWED && supply.free === 0) {
      leavePool(supply.resource);
      continue;
    }
    if (supply.index === ONLY_OWED) worker.hasDebts = true;
    memory.copy(changetype<usize>(worker.supplyAt(kept++)), changetype<usize>(supply), offsetof<Supply>());
  }
  worker.supplyCount = kept;
}
