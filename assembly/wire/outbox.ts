// Where a call leaves its answer. `protocol.ts` has the grammar.

import { toNumber } from "../pool/amounts";
import { Holding, Lease, newestLease } from "../pool/lease";
import { Request } from "../pool/request";
import { Stock } from "../pool/stock";
import { Worker } from "../pool/worker";
import { permanent } from "../support/heap";
import { viewsMoved } from "../support/host";
import { List } from "../support/list";
import { Span } from "../support/span";

export const outbox = permanent<List<f64>>();

/** The most words that the placement of a task with so many demands takes. */
export function placementWords(demands: i32): i32 {
  return 4 + 3 * demands;
}

/** After this, so many more words can be written whatever happens to the heap. @inline */
export function makeRoomInOutbox(words: i32): void {
  if (outbox.length + words > outbox.capacity) growOutbox(words);
}

function growOutbox(words: i32): void {
  outbox.makeRoom(words);
  viewsMoved();
}

/** There must be room. @inline */
export function write(word: f64): void {
  assert(outbox.length < outbox.capacity);
  outbox.length++;
  outbox.set(outbox.length - 1, word);
}

export function writeRecord<T>(record: T): void {
  write(<f64>changetype<usize>(record));
}

/** A lease number of 0, alone, stands for no placement. */
export function writePlacement(lease: Lease | null): void {
  write(lease ? <f64>(<i64>lease.number) : 0);
  if (!lease) return;
  write(lease.worker.slot);
  writeRecord(lease.id);
  const countAt = outbox.length;
  write(0);
  for (let holding = lease.first; holding !== lease.end; holding = holding.next) {
    if (!holding.devices) continue;
    writeRecord(holding.resource);
    write(<u32>holding.devices);
    write(<u32>(holding.devices >> 32));
    outbox.set(countAt, outbox.at(countAt) + 1);
  }
}

export function makeRoomForPlacement(lease: Lease | null): void {
  makeRoomInOutbox(placementWords(lease ? <i32>lease.bytes / <i32>Holding.bytes(true) : 0));
}

export function makeRoomForGroup(requests: Span<Request>): void {
  let words = 0;
  for (let i = 0; i < requests.length; i++) words += placementWords(requests.at(i).demands.length);
  makeRoomInOutbox(words);
}

/** Newest first. */
export function writePlacementsOn(worker: Worker): void {
  let lease = newestLease(worker);
  while (lease) {
    makeRoomForPlacement(lease);
    writePlacement(lease);
    lease = lease.older;
  }
}

function writeStock(stock: Stock): void {
  const unit = stock.resource.unit;
  const devices = stock.devices;
  makeRoomInOutbox(4 + (devices ? devices.count : 0));
  writeRecord(stock.resource);
  write(toNumber(stock.capacity, unit));
  write(toNumber(stock.free, unit));
  write(devices ? devices.count : 0);
  for (let device = 0; devices && device < devices.count; device++) write(toNumber(devices.free(device), unit));
}

export function writeWorkerState(worker: Worker): void {
  makeRoomInOutbox(5 + 2 * worker.tagCount);
  write(<f64>worker.draining);
  write(worker.tasks);
  write(worker.maxTasks);
  write(worker.tagCount);
  for (let i = 0; i < worker.tagCount; i++) {
    writeRecord(worker.tagAt(i).key);
    writeRecord(worker.tagAt(i).label);
  }
  write(worker.stockCount);
  for (let i = 0; i < worker.stockCount; i++) writeStock(worker.stockAt(i));
}
