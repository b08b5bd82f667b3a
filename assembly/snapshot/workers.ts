import { indexWorker, makeRoomInIndex } from "../match/index/upkeep";
import { INFINITE, MAX_AMOUNT } from "../pool/amounts";
import { Label, Tag } from "../pool/label";
import { newestLease } from "../pool/lease";
import { Name } from "../pool/names";
import { Resource } from "../pool/resource";
import { addOffer, Offer } from "../pool/restock";
import { addTag } from "../pool/retag";
import { SEAT_OWED } from "../pool/stock";
import { Worker } from "../pool/worker";
import { createWorker, WorkerChange } from "../pool/workers";
import { MAX_DEVICES, MAX_LEASES, MAX_RESOURCES, MAX_TAGS, NameKind } from "../protocol";
import { resetScratch, scratchRecord } from "../support/scratch";
import { Span } from "../support/span";
import { readLease, writeLease } from "./leases";
import { expectDistinct, readName, startDistinct, writeName } from "./names";
import { expect, readCount, readFloat, readUnsigned, writeFloat, writeUnsigned } from "./stream";

function writeTags(worker: Worker, start: i32, end: i32): void {
  writeUnsigned(end - start);
  for (let i = start; i < end; i++) writeName(worker.tagAt(i).label);
}

/** The stocks that are only owed come back with the leases that owe them. */
function writeStocks(worker: Worker): void {
  let listed = 0;
  for (let i = 0; i < worker.stockCount; i++) listed += <i32>(worker.stockAt(i).seat !== SEAT_OWED);
  writeUnsigned(listed);
  for (let i = 0; i < worker.stockCount; i++) {
    const stock = worker.stockAt(i);
    const devices = stock.devices;
    if (stock.seat === SEAT_OWED) continue;
    writeName(stock.resource);
    writeUnsigned(devices ? devices.count : 0);
    writeUnsigned(devices ? devices.size : stock.capacity);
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
  writeTags(worker, 0, worker.labelCount);
  writeTags(worker, worker.labelCount, worker.tagCount);
  writeStocks(worker);
  writeLeases(worker);
}

function readTags(haveKeys: bool): Span<Tag> {
  const count = readCount(MAX_TAGS);
  const tags = Span.inScratch<Tag>(count);
  startDistinct();
  for (let i = 0; i < count; i++) {
    const label = readName<Label>(NameKind.Label);
    expect((label.scope !== null) === haveKeys);
    expectDistinct(haveKeys ? changetype<Name>(label.scope) : label);
    addTag(tags, label);
  }
  return tags;
}

function readOffers(): Span<Offer> {
  const count = readCount(MAX_RESOURCES);
  const offers = Span.inScratch<Offer>(count);
  startDistinct();
  for (let i = 0; i < count; i++) {
    const resource = readName<Resource>(NameKind.Resource);
    const devices = readCount(MAX_DEVICES);
    const amount = <i64>readUnsigned(INFINITE);
    expectDistinct(resource);
    expect(devices ? amount > 0 && amount <= MAX_AMOUNT : amount <= MAX_AMOUNT || amount === INFINITE);
    addOffer(offers, resource, devices, amount);
  }
  return offers;
}

export function readWorker(slot: i32, lastLease: u64): Worker {
  resetScratch();
  const change = scratchRecord<WorkerChange>();
  change.draining = readCount(1);
  change.maxTasks = readFloat();
  change.labels = readTags(true);
  change.taints = readTags(false);
  change.offers = readOffers();
  expect(change.maxTasks >= 0 && change.maxTasks === floor(change.maxTasks));
  const worker = createWorker(slot, change);
  let previous: u64 = 0;
  for (let leases = readCount(MAX_LEASES); leases > 0; leases--) {
    resetScratch();
    previous = readLease(worker, previous, lastLease);
  }
  makeRoomInIndex();
  indexWorker(worker);
  return worker;
}
