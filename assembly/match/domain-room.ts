// How many tasks of one kind a domain has places for. Each domain keeps its counts for the last few kinds until one of its
// workers changes. The watch for changes ends once it has cost as much as counting afresh would.

import { timesFitting } from "../ledger/room";
import { holderAt, Worker } from "../ledger/worker";
import { workers } from "../ledger/workers";
import { Label, ROOM_BYTES } from "../model/label";
import { freeShapeCopy, tryCopyShape } from "../model/resident-shapes";
import { TaskShape } from "../model/task-shape";
import { trySpare } from "../support/heap";
import { isAllowed } from "./fit";

/** In place of a batch: a worker takes one task at most. */
export const ONE_EACH = 0;

@unmanaged
class DomainRoom {
  /** Its places, and in the lower half, the order of its first worker. The lower of two has less room, or was there first. */
  rank: u64;
  /** That of the measure that counted them. */
  serial: u64;
}

const MEASURES = <i32>(ROOM_BYTES / offsetof<DomainRoom>());

/** What places are counted for. */
@unmanaged
export class Measure {
  /** No other has had it. */
  serial: u64;
  /** A copy, or null if its counts are not kept. */
  shape: TaskShape | null;
  /** A worker with fewer places than this has none. */
  batch: i32;
}

const measures = memory.data(MEASURES * <i32>offsetof<Measure>(), 8);
let lastSerial: u64 = 0;
/** How many more changes end the watch. 0 while there is none. */
let changesLeft = 0;

/** Measures take the slots in turn. */
function slotOf(serial: u64): usize {
  return <usize>serial % MEASURES;
}

function measureIn(slot: usize): Measure {
  return changetype<Measure>(measures + slot * offsetof<Measure>());
}

function vacate(measure: Measure): void {
  const shape = measure.shape;
  if (shape) freeShapeCopy(shape);
  measure.shape = null;
}

export function forgetMeasures(): void {
  for (let slot = 0; slot < MEASURES; slot++) vacate(measureIn(slot));
  changesLeft = 0;
}

function forgetRoomAround(worker: Worker): void {
  for (let i = 0; i < <i32>worker.labelCount; i++) worker.labelAt(i).label.forgetRoom();
  if (--changesLeft === 0) forgetMeasures();
}

/** For a worker that has been added, or has changed in any way. It needs no memory. @inline */
export function noteRoomChanged(worker: Worker): void {
  if (changesLeft > 0) forgetRoomAround(worker);
}

/** Starts or renews the watch. The index must be up to date. */
export function measureFor(shape: TaskShape, batch: i32): Measure {
  changesLeft = workers.length;
  for (let slot = 0; slot < MEASURES; slot++) {
    const known = measureIn(slot);
    if (known.shape && known.batch === batch && shape.isLike(changetype<TaskShape>(known.shape))) return known;
  }
  const measure = measureIn(slotOf(++lastSerial));
  vacate(measure);
  measure.serial = lastSerial;
  measure.batch = batch;
  measure.shape = tryCopyShape(shape);
  return measure;
}

function countRoom(domain: Label, shape: TaskShape, batch: i32): u64 {
  let total: u64 = 0;
  let firstOrder = u32.MAX_VALUE;
  for (let i = 0; i < domain.holders.length; i++) {
    const worker = holderAt(domain, i);
    const places = timesFitting(worker, shape.demands);
    if (places >= max(batch, 1) && isAllowed(worker, shape)) total += batch === ONE_EACH ? 1 : places;
    firstOrder = min(firstOrder, worker.order);
  }
  return (min<u64>(total, i32.MAX_VALUE) << 32) | firstOrder;
}

/** A domain's `DomainRoom.rank`, for the shape that the measure was just asked for. Without memory, it counts each time. */
export function rankOfRoom(domain: Label, shape: TaskShape, measure: Measure): u64 {
  if (!domain.room) {
    domain.room = trySpare(ROOM_BYTES);
    if (!domain.room) return countRoom(domain, shape, measure.batch);
    memory.fill(domain.room, 0, ROOM_BYTES);
  }
  const room = changetype<DomainRoom>(domain.room + slotOf(measure.serial) * offsetof<DomainRoom>());
  if (room.serial !== measure.serial) room.rank = countRoom(domain, shape, measure.batch);
  room.serial = measure.serial;
  if (!ASC_NO_ASSERT) assert(room.rank === countRoom(domain, shape, measure.batch));
  return room.rank;
}
