// Calls that take many rows. A batch comes in several messages, and is one transaction.

import { TaskId } from "../ledger/lease";
import { checkRoomForLeases, leaseNumbered, prefetchLeases } from "../ledger/leases";
import { prefetchIds, tryTakeId } from "../ledger/task-ids";
import { commit, rollBackTo } from "../ledger/transaction";
import { isPoolLarge } from "../ledger/workers";
import { placeTask, releaseLease } from "../match/changes";
import { checkpointLearning } from "../match/learning";
import { toAmount } from "../model/amounts";
import { Demand } from "../model/demand";
import { names } from "../model/names";
import { Resource } from "../model/resource";
import { TaskShape } from "../model/task-shape";
import { resetScratch, rewindScratch, scratch, scratchMark } from "../support/scratch";
import { Slice } from "../support/slice";
import { Span } from "../support/span";
import { beginCall, continueCall } from "./call";
import { position, positionAfter, readNumber, readRecord, readText, recordAt, skipTo } from "./inbox";
import { makeRoomInOutbox, outbox, placementWords, write, writePlacement } from "./outbox";
import { readId, readPassingShape } from "./read-task";
import { findRecentShape, noteNewShape } from "./recent-shapes";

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
    writePlacement(placeTask(shape, id));
  }
  return count;
}

/** @inline */
function addAmount(demands: Span<Demand>, resource: Resource, value: f64): void {
  if (value > 0) demands.append().init(resource, 0, toAmount(value, resource.unit));
}

/** One row as text, by which a recent shape can be found: its resident shape, the columns' names, and its amounts. */
@unmanaged
class Row {
  columnCount: i32;
  private textBytes: u32;

  /** For columns whose names are next in the inbox. */
  static read(columnCount: i32): Row {
    const textBytes = <usize>(1 + 2 * columnCount) * sizeof<f64>();
    const row = changetype<Row>(scratch(offsetof<Row>() + textBytes));
    row.columnCount = columnCount;
    row.textBytes = <u32>textBytes;
    for (let column = 0; column < columnCount; column++) store<f64>(row.word(1 + column), readNumber());
    return row;
  }

  /** The shape of the next row, which lasts until the one after. @inline */
  readShape(): TaskShape {
    const columnCount = this.columnCount;
    store<f64>(this.word(0), readNumber());
    for (let column = 0; column < columnCount; column++) store<f64>(this.word(1 + columnCount + column), readNumber());
    const recent = findRecentShape(this.word(0));
    return recent ? recent : this.makeShape();
  }

  private word(index: i32): usize {
    return changetype<usize>(this) + offsetof<Row>() + <usize>index * sizeof<f64>();
  }

  private resourceAt(column: i32): Resource {
    return recordAt<Resource>(this.word(1 + column));
  }

  private amountAt(column: i32): f64 {
    return load<f64>(this.word(1 + this.columnCount + column));
  }

  private columnOf(resource: Resource): i32 {
    let column = this.columnCount - 1;
    while (column >= 0 && this.resourceAt(column) !== resource) column--;
    return column;
  }

  /** Each amount takes the place of the shape's own demand for that resource, or comes after them. */
  private makeShape(): TaskShape {
    const base = recordAt<TaskShape>(this.word(0));
    const own = base.demands;
    const demands = Span.inScratch<Demand>(own.length + this.columnCount);
    for (let i = 0; i < own.length; i++) {
      const demand = own.at(i);
      const column = this.columnOf(demand.resource);
      if (column >= 0) addAmount(demands, demand.resource, this.amountAt(column));
      else demands.append().init(demand.resource, demand.devices, demand.amount);
    }
    for (let column = 0; column < this.columnCount; column++) {
      if (!base.demandFor(this.resourceAt(column))) addAmount(demands, this.resourceAt(column), this.amountAt(column));
    }
    const shape = base.withDemands(demands);
    shape.words = this.word(0);
    noteNewShape(shape);
    return shape;
  }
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
