// The room on the freed workers, as a filter on the shape queues that were blocked.

import { freedListEpoch, freedVersion, freedWorkers } from "../ledger/freed-workers";
import { holdReservedRoom, reservationAgainst, reservationOn } from "../ledger/reservations";
import { rollBackTo, savepoint } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import { couldTake, hasRoomAndIsAllowed } from "../match/fit";
import { suspendBelow } from "../search/suspend";
import { allocateZeroed } from "../support/heap";
import { scratchRecord } from "../support/scratch";
import { DemandVector, DIMENSIONS, RoomFilter, VECTOR_BYTES } from "./demand-vector";
import { mayEvict } from "./rules";
import { Readiness, ShapeQueue } from "./shape-queue";
import { setReadiness, TreeQuery } from "./shape-tree";

/** Asking this many workers costs about as much as one search of the index. */
export const FEW_FREED = 16;
const MAX_ROOMS = 32;

/** A query for the next shape queue to try. */
@unmanaged
export class NextQuery extends TreeQuery {
  /** Whether a survey has notified some shape queue, which may be one that the query had passed. */
  hasNotified: bool;

  static create(): NextQuery {
    const query = scratchRecord<NextQuery>();
    query.hasNotified = false;
    return query;
  }
}

function mayUse(queue: ShapeQueue, worker: Worker): bool {
  const evicts = mayEvict(queue.priority);
  for (let i = 0; i < queue.shapes.length; i++) {
    const shape = queue.shapes.at(i);
    if (evicts ? couldTake(worker, shape) : hasRoomAndIsAllowed(worker, shape)) return true;
  }
  return false;
}

export function mayUseFreedRoom(queue: ShapeQueue): bool {
  if (freedWorkers.length > FEW_FREED) return true;
  for (let i = 0; i < freedWorkers.length; i++) {
    if (mayUse(queue, freedWorkers.at(i))) return true;
  }
  return false;
}

/** How far `vector` falls short of `room`: roughly the sum of the logarithms of the ratios. */
function shortfall(vector: DemandVector, room: DemandVector): f64 {
  let sum: f64 = 0;
  for (let i = 0; i < DIMENSIONS; i++)
    sum += <f64>max(reinterpret<i64>(room.at(i)) - reinterpret<i64>(vector.at(i)), 0);
  return sum;
}

function widen(vector: DemandVector, room: DemandVector): void {
  for (let i = 0; i < DIMENSIONS; i++) vector.set(i, max(vector.at(i), room.at(i)));
}

/** Adds a worker's room to the filter: as an entry of its own while there is space, and then by widening the nearest. */
function addRoom(rooms: RoomFilter, worker: Worker): void {
  const room = rooms.at(rooms.length);
  room.setToRoom(worker, false);
  if (rooms.passes(room)) return;
  let nearest = rooms.at(0);
  for (let i = 0; i < rooms.length; i++) {
    const vector = rooms.at(i);
    if (vector.isWithin(room)) {
      widen(vector, room);
      return;
    }
    if (rooms.length === MAX_ROOMS && shortfall(vector, room) < shortfall(nearest, room)) nearest = vector;
  }
  if (rooms.length < MAX_ROOMS) rooms.length++;
  else widen(nearest, room);
}

/** The filter leaves out reserved room, so the shape queue that it is reserved for is told. Returns whether it was. */
function notify(queue: ShapeQueue, worker: Worker): bool {
  if (queue.readiness !== Readiness.Blocked || !mayUse(queue, worker)) return false;
  queue.notifiedIn = freedListEpoch;
  setReadiness(queue, Readiness.Notified);
  return true;
}

/** A cache of the filter. The filter follows the record, and has a spare vector at its end. */
@unmanaged
class FreedRoom {
  /** Until another worker is freed, the filter hides nothing from this priority or a lower one. */
  private validUpTo: f64;
  /** For priorities above this, a new survey would give the same filter. */
  private exactAbove: f64;
  private validAt: u32;
  private triesInVain: i32;

  static create(): FreedRoom {
    const bytes = offsetof<FreedRoom>() + offsetof<RoomFilter>() + <usize>(MAX_ROOMS + 1) * VECTOR_BYTES;
    const room = changetype<FreedRoom>(allocateZeroed(bytes));
    room.validUpTo = -Infinity;
    return room;
  }

  noteRoomTaken(): void {
    this.exactAbove = Infinity;
  }

  noteTryInVain(): void {
    this.triesInVain++;
  }

  /** The filter for tasks of a priority. A survey of many workers is put off until tries in vain have cost as much. */
  filterFor(priority: f64, query: NextQuery): RoomFilter {
    const isValid = this.validAt === freedVersion && priority <= this.validUpTo;
    const pays = (this.triesInVain + 1) * FEW_FREED >= freedWorkers.length;
    if (isValid && (priority > this.exactAbove || !pays)) return this.filter;
    this.validAt = freedVersion;
    if (pays) this.survey(priority, query);
    else this.letEverythingPass();
    return this.filter;
  }

  private get filter(): RoomFilter {
    return changetype<RoomFilter>(changetype<usize>(this) + offsetof<FreedRoom>());
  }

  private letEverythingPass(): void {
    this.validUpTo = Infinity;
    this.exactAbove = Infinity;
    this.filter.length = 1;
    this.filter.at(0).fill(Infinity);
  }

  private survey(priority: f64, query: NextQuery): void {
    // A survey that runs out of memory must not leave half a filter in use.
    this.validUpTo = -Infinity;
    this.exactAbove = mayEvict(priority) ? priority : -Infinity;
    this.triesInVain = 0;
    this.filter.length = 0;
    for (let i = 0; i < freedWorkers.length; i++) this.surveyWorker(freedWorkers.at(i), priority, query);
    this.validUpTo = priority;
  }

  private surveyWorker(worker: Worker, priority: f64, query: NextQuery): void {
    const reservation = reservationOn(worker);
    if (reservation && notify(changetype<ShapeQueue>(reservation.waiter), worker)) query.hasNotified = true;
    const start = savepoint();
    if (mayEvict(priority)) suspendBelow(worker, priority);
    if (reservation && reservationAgainst(worker, priority)) holdReservedRoom(worker, reservation);
    else if (reservation) this.exactAbove = max(this.exactAbove, reservation.waiter.priority);
    if (worker.isOpen) addRoom(this.filter, worker);
    rollBackTo(start);
  }
}

export const freedRoom = FreedRoom.create();
