import { addLabel } from "../ledger/change-labels";
import { addSizedSpec, addSupplySpec, SupplySpec } from "../ledger/change-supplies";
import { changedWorkerCount, takeChangedWorker } from "../ledger/changed-workers";
import { newestLease } from "../ledger/lease";
import { ONLY_OWED } from "../ledger/supply";
import { Worker, WorkerLabel } from "../ledger/worker";
import { createWorker, WorkerChange } from "../ledger/workers";
import { indexWorker, makeRoomInIndex } from "../match/index/upkeep";
import { makeRoomInPolicy } from "../match/policy";
import { INFINITE, MAX_AMOUNT } from "../model/amounts";
import { Label } from "../model/label";
import { Name } from "../model/names";
import { Resource } from "../model/resource";
import { MAX_DEVICES, MAX_LABELS, MAX_LEASES, MAX_RESOURCES, MAX_SIZED_RESOURCES, NameKind } from "../protocol";
import { resetScratch, scratchRecord } from "../support/scratch";
import { Span } from "../support/span";
import { readLease, writeLease } from "./leases";
import { expectDistinct, readName, startDistinct, writeName } from "./names";
import { ShapeParser } from "./queue/shapes";
import { expect, readCount, readFloat, readUnsigned, writeFloat, writeUnsigned } from "./stream";

function writeLabels(worker: Worker, start: i32, end: i32): void {
  writeUnsigned(end - start);
  for (let i = start; i < end; i++) writeName(worker.labelAt(i).label);
}

/** The supplies that are only owed come back with the leases that owe them. */
function writeSupplies(worker: Worker): void {
  let listed = 0;
  for (let i = 0; i < worker.supplyCount; i++) listed += <i32>(worker.supplyAt(i).index !== ONLY_OWED);
  writeUnsigned(listed);
  for (let i = 0; i < worker.supplyCount; i++) {
    const supply = worker.supplyAt(i);
    const devices = supply.devices;
    if (supply.index === ONLY_OWED) continue;
    writeName(supply.resource);
    if (devices && devices.isMixed) {
      writeUnsigned(MAX_DEVICES + devices.count);
      for (let device = 0; device < devices.count; device++) writeUnsigned(devices.sizeOf(device));
      continue;
    }
    writeUnsigned(devices ? devices.count : 0);
    writeUnsigned(devices ? devices.size : supply.capacity);
  }
}

function writeLeases(worker: Worker): void {
  let lease = newestLease(worker);
  while (lease && lease.older) lease = lease.older;
  writeUnsigned(worker.tasks);
  while (lease) {
    writeLease(lease);
    lease = lease.newer;
  }
}

export function writeWorker(worker: Worker): void {
  writeUnsigned(<u64>worker.draining);
  writeFloat(worker.maxTasks);
  writeLabels(worker, 0, worker.labelCount);
  writeLabels(worker, worker.labelCount, worker.labelAndTaintCount);
  writeSupplies(worker);
  writeLeases(worker);
}

function readLabels(haveKeys: bool): Span<WorkerLabel> {
  const count = readCount(MAX_LABELS);
  const labels = Span.inScratch<WorkerLabel>(count);
  startDistinct();
  for (let i = 0; i < count; i++) {
    const label = readName<Label>(NameKind.Label);
    expect((label.scope !== null) === haveKeys);
    expectDistinct(haveKeys ? changetype<Name>(label.scope) : label);
    addLabel(labels, label);
  }
  return labels;
}

function readSupplySpecs(): Span<SupplySpec> {
  const count = readCount(MAX_RESOURCES);
  const specs = Span.inScratch<SupplySpec>(count);
  let sized = 0;
  startDistinct();
  for (let i = 0; i < count; i++) {
    const resource = readName<Resource>(NameKind.Resource);
    const devices = readCount(2 * MAX_DEVICES);
    expectDistinct(resource);
    if (devices > MAX_DEVICES) {
      expect(++sized <= MAX_SIZED_RESOURCES);
      addSizedSpec(specs, resource, devices - MAX_DEVICES, (): i64 => readUnsigned(MAX_AMOUNT));
      continue;
    }
    const amount = <i64>readUnsigned(INFINITE);
    expect(devices ? amount > 0 && amount <= MAX_AMOUNT : amount <= MAX_AMOUNT || amount === INFINITE);
    addSupplySpec(specs, resource, devices, amount);
  }
  return specs;
}

export function readWorker(slot: i32, lastLease: u64, parse: ShapeParser): Worker {
  resetScratch();
  const change = scratchRecord<WorkerChange>();
  change.draining = readCount(1);
  change.maxTasks = readFloat();
  change.labels = readLabels(true);
  change.taints = readLabels(false);
  change.supplies = readSupplySpecs();
  expect(change.maxTasks >= 0 && change.maxTasks === floor(change.maxTasks));
  makeRoomInPolicy();
  const worker = createWorker(slot, change);
  let previous: u64 = 0;
  for (let leases = readCount(MAX_LEASES); leases > 0; leases--) {
    resetScratch();
    previous = readLease(worker, previous, lastLease, parse);
  }
  makeRoomInIndex();
  // The index has yet to see the worker at all, so it has nothing to catch up with.
  assert(changedWorkerCount === <i32>worker.isChanged);
  takeChangedWorker();
  indexWorker(worker);
  return worker;
}
