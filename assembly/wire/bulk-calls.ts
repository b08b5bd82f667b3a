// Calls that take many rows. A batch comes in several messages, and is one transaction.

import { TaskId } from "../ledger/lease";
import { checkRoomForLeases, leaseNumbered, prefetchLeases } from "../ledger/leases";
import { prefetchIds, tryTakeId } from "../ledger/task-ids";
import { commit, rollBackTo } from "../ledger/transaction";
import { isPoolLarge } from "../ledger/workers";
import { placeTask, releaseLease } from "../match/changes";
import { checkpointLearning } from "../match/learning";
import { names } from "../model/names";
import { TaskShape } from "../model/task-shape";
import { resetScratch, rewindScratch, scratchMark } from "../support/scratch";
import { Slice } from "../support/slice";
import { beginCall, continueCall } from "./call";
import { position, positionAfter, readNumber, readRecord, readText, skipTo } from "./inbox";
import { makeRoomInOutbox, outbox, placementWords, write, writePlacementInline } from "./outbox";
import { Row } from "./read-row";
import { readId, readPassingShape } from "./read-task";

/** So many leases or ids are loaded together. More would push each other out of the cache. */
const PREFETCHED = 32;
const prefetched = changetype<Slice<usize>>(memory.data((1 + PREFETCHED) * sizeof<u32>(), 4));
/** More than the nearer caches hold. */
const MANY_NAMES: u32 = 16_384;

export function beginBatch(count: i32): void {
  beginCall();
  checkRoomForLeases(count);
  if (count > 1) checkpointLearning();
}

export function commitBatch(): void {
  commit();
}

export function rollBackBatch(): void {
  rollBackTo(0);
}

/** It leaves the inbox where it was. */
function prefetchNextIds(count: i32): void {
  const start = position();
  prefetched.length = 0;
  for (let i = 0; i < count; i++) {
    // A resident shape is an empty text.
    readText();
    const id = readId();
    if (id) prefetched.push(id);
  }
  skipTo(start);
  prefetchIds(prefetched);
}

/** In: tasks. Out: a placement for each. Returns how many it took, and stops short at one whose id is in use. */
export function placeTasks(count: i32): i32 {
  continueCall();
  for (let i = 0; i < count; i++) {
    if (i % PREFETCHED === 0 && names.size > MANY_NAMES) prefetchNextIds(min(count - i, PREFETCHED));
    resetScratch();
    const shape = readPassingShape();
    const text = readId();
    const id: TaskId | null = text ? tryTakeId(text) : null;
    if (text && !id) return i;
    makeRoomInOutbox(placementWords(shape.demands.length));
    writePlacementInline(placeTask(shape, id));
  }
  return count;
}

@unmanaged
class PlacedRow {
  lease: f64;
  slot: i32;
  private padding: u32;
}

/**
 * In: { resource }... for each column, then { resident shape, { amount }... }... for each row.
 * Out: { lease, [worker slot, unused] }... for each row, with 0 and -1 where it did not fit. Returns how many did.
 */
export function placeRows(count: i32, columnCount: i32): i32 {
  continueCall();
  assert(2 * count <= outbox.capacity);
  const row = Row.read(columnCount);
  const mark = scratchMark();
  let placed = 0;
  for (let i = 0; i < count; i++) {
    const lease = placeTask(columnCount > 0 ? row.readShape() : readRecord<TaskShape>(), null);
    const result = changetype<PlacedRow>(outbox.data + <usize>i * offsetof<PlacedRow>());
    result.lease = lease ? <f64>(<i64>lease.number) : 0;
    result.slot = lease ? lease.worker.slot : -1;
    placed += <i32>(lease !== null);
    rewindScratch(mark);
  }
  return placed;
}

function prefetchNextLeases(count: i32): void {
  prefetched.length = 0;
  for (let i = 0; i < count; i++) prefetched.push(<usize>(<i64>load<f64>(positionAfter(i))));
  prefetchLeases(prefetched);
}

/** In: leases. Out: those that were held. Returns how many. It needs no memory. */
export function releaseAll(count: i32): i32 {
  beginCall();
  for (let i = 0; i < count; i++) {
    if (i % PREFETCHED === 0 && isPoolLarge()) prefetchNextLeases(min(count - i, PREFETCHED));
    const number = readNumber();
    const lease = leaseNumbered(number);
    if (!lease) continue;
    releaseLease(lease);
    write(number);
  }
  return outbox.length;
}
