// Calls that take many rows. A batch comes in several messages, and is one transaction.

import { TaskId } from "../ledger/lease";
import { checkRoomForLeases, leaseNumbered, prefetchLeases } from "../ledger/leases";
import { tryTakeId } from "../ledger/task-ids";
import { commit, rollBackTo } from "../ledger/transaction";
import { isPoolLarge } from "../ledger/workers";
import { placeTask, releaseLease } from "../match/changes";
import { checkpointLearning } from "../match/learning";
import { toAmount } from "../model/amounts";
import { Demand } from "../model/demand";
import { Resource } from "../model/resource";
import { TaskShape } from "../model/task-shape";
import { resetScratch, rewindScratch, scratchMark, scratchRecord } from "../support/scratch";
import { Slice } from "../support/slice";
import { Span } from "../support/span";
import { beginCall, continueCall } from "./call";
import { position, positionAfter, readAddress, readNumber, skipTo } from "./inbox";
import { makeRoomInOutbox, outbox, write } from "./outbox";
import { readId, readShape } from "./read-task";
import { placeAndWrite } from "./task-calls";

/** So many leases are loaded together. More would push each other out of the cache. */
const PREFETCHED_LEASES = 32;
const prefetched = changetype<Slice<u32>>(memory.data((1 + PREFETCHED_LEASES) * sizeof<u32>(), 4));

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

/** In: tasks. Out: a placement for each. Returns how many it took, and stops short at one whose id is in use. */
export function placeTasks(count: i32): i32 {
  continueCall();
  for (let i = 0; i < count; i++) {
    resetScratch();
    const shape = readShape();
    const text = readId();
    const id: TaskId | null = text ? tryTakeId(text) : null;
    if (text && !id) return i;
    placeAndWrite(shape, id);
  }
  return count;
}

/** @inline */
function addAmount(demands: Span<Demand>, resource: Resource, value: f64): void {
  if (value > 0) demands.append().init(resource, 0, toAmount(value, resource.unit));
}

/** The names of a batch's columns, and then one row's amounts, as the inbox has them. */
@unmanaged
class Row {
  columnCount: i32;
  resources: usize;
  amounts: usize;

  resourceAt(column: i32): Resource {
    return load<Resource>(this.resources + <usize>column * sizeof<f64>());
  }

  amountAt(column: i32): f64 {
    return load<f64>(this.amounts + <usize>column * sizeof<f64>());
  }

  columnOf(resource: Resource): i32 {
    let column = this.columnCount - 1;
    while (column >= 0 && this.resourceAt(column) !== resource) column--;
    return column;
  }

  /** Each amount takes the place of the shape's own demand for that resource, or comes after them. @inline */
  applyTo(base: TaskShape): TaskShape {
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
    return base.withDemands(demands);
  }
}

/**
 * In: { resource }... for each column, then { resident shape, { amount }... }... for each row, with the addresses in
 * the words' lower halves. Out: { lease, worker slot }... for each row, with 0 and -1 where it did not fit.
 */
export function placeRows(count: i32, columnCount: i32): void {
  continueCall();
  makeRoomInOutbox(2 * count);
  const row = scratchRecord<Row>();
  const mark = scratchMark();
  row.columnCount = columnCount;
  row.resources = position();
  skipTo(positionAfter(columnCount));
  for (let i = 0; i < count; i++) {
    const base = readAddress<TaskShape>();
    row.amounts = position();
    skipTo(positionAfter(columnCount));
    const lease = placeTask(columnCount > 0 ? row.applyTo(base) : base, null);
    write(lease ? <f64>(<i64>lease.number) : 0);
    write(lease ? lease.worker.slot : -1);
    rewindScratch(mark);
  }
}

function prefetchNext(count: i32): void {
  prefetched.length = 0;
  for (let i = 0; i < count; i++) prefetched.push(<u32>(<i64>load<f64>(positionAfter(i))));
  prefetchLeases(prefetched);
}

/** In: leases. Out: those that were held. Returns how many. It needs no memory. */
export function releaseAll(count: i32): i32 {
  beginCall();
  for (let i = 0; i < count; i++) {
    if (i % PREFETCHED_LEASES === 0 && isPoolLarge()) prefetchNext(min(count - i, PREFETCHED_LEASES));
    const number = readNumber();
    const lease = leaseNumbered(number);
    if (!lease) continue;
    releaseLease(lease);
    write(number);
  }
  return outbox.length;
}
