// Room that is held for waiting tasks, so that later ones cannot starve them.
//
// A reservation takes nothing from a worker, and `place` does not see it. The queue's searches make it felt by
// holding its room in the transaction while they try a worker.

import { Demand } from "../model/demand";
import { Name } from "../model/names";
import { TaskShape } from "../model/task-shape";
import { allocate, free, permanent } from "../support/heap";
import { List } from "../support/list";
import { rewindScratch, scratchMark } from "../support/scratch";
import { Slice } from "../support/slice";
import { Span } from "../support/span";
import { Allocation, allocateRegardless, Portion } from "./allocation";
import { markFreed } from "./freed-workers";
import { devicesSpanned, fitsSupply, isShortOnlyOfDevices, shareOfEach } from "./room";
import { Supply } from "./supply";
import { Tenant } from "./tenants";
import { holdRoom } from "./transaction";
import { Worker } from "./worker";

/** Whatever waits: one task, or the members of a gang. */
@unmanaged
export class Waiter extends Name {
  priority: f64;
  /** Its position in the order submitted. */
  arrival: f64;
  shapes: Slice<TaskShape>;
  tenant: Tenant;
  firstReservation: Reservation | null;
  /** Its position in `reservingWaiters`. */
  index: i32;
  /** How often it has waited on its reservations in vain. */
  backOffs: i32;

  get isGang(): bool {
    return this.shapes.length > 1;
  }
}

/** The waiters that have reservations. */
export const reservingWaiters = permanent<List<Waiter>>();

/** One way for a waiter to start, once its workers have room. A worker for each of the waiter's shapes follows. */
@unmanaged
export class Reservation {
  waiter: Waiter;
  next: Reservation | null;
  /** That of the task which it is for, since a waiter stands for one task after another. */
  arrival: f64;

  static bytes(shapeCount: i32): usize {
    return offsetof<Reservation>() + <usize>shapeCount * sizeof<usize>();
  }

  workerFor(position: i32): Worker {
    return load<Worker>(changetype<usize>(this) + Reservation.bytes(position));
  }

  /** A worker that is in several of a waiter's reservations heeds the first. No other waiter may have it. */
  setWorker(position: i32, worker: Worker): void {
    const first = reservationOn(worker);
    assert(!first || first.waiter === this.waiter);
    store<Worker>(changetype<usize>(this) + Reservation.bytes(position), worker);
    if (!first) worker.reservation = changetype<usize>(this);
  }
}

export function reservationOn(worker: Worker): Reservation | null {
  return changetype<Reservation | null>(worker.reservation);
}

/** It has no workers until the caller has set one for each shape. */
export function addReservation(waiter: Waiter): Reservation {
  reservingWaiters.makeRoom(1);
  const reservation = changetype<Reservation>(allocate(Reservation.bytes(waiter.shapes.length)));
  if (!waiter.firstReservation) {
    waiter.index = reservingWaiters.length;
    reservingWaiters.push(waiter);
  }
  reservation.waiter = waiter;
  reservation.arrival = waiter.arrival;
  reservation.next = waiter.firstReservation;
  waiter.firstReservation = reservation;
  return reservation;
}

/** `used` is a worker that gains no room by this, since the waiter has just taken what was held there. */
export function cancelReservations(waiter: Waiter, used: Worker | null): void {
  if (waiter.firstReservation) reservingWaiters.swapRemove(waiter.index).index = waiter.index;
  for (let reservation = waiter.firstReservation; reservation; reservation = waiter.firstReservation) {
    waiter.firstReservation = reservation.next;
    for (let i = 0; i < waiter.shapes.length; i++) {
      const worker = reservation.workerFor(i);
      worker.reservation = 0;
      if (worker !== used) markFreed(worker);
    }
    free(changetype<usize>(reservation), Reservation.bytes(waiter.shapes.length));
  }
}

/**
 * Whether a waiter may reserve a worker. A reservation gives way to a higher priority. It gives way to an older gang
 * too, which needs all its workers at once and could otherwise wait for ever.
 */
export function mayReserve(waiter: Waiter, worker: Worker): bool {
  const reservation = reservationOn(worker);
  if (worker.draining || !reservation) return !worker.draining;
  const holder = reservation.waiter;
  if (holder === waiter) return true;
  if (holder.priority !== waiter.priority) return holder.priority < waiter.priority;
  return waiter.isGang && waiter.arrival < holder.arrival;
}

/** The reservation on a worker that tasks of this priority must leave room for. */
export function reservationAgainst(worker: Worker, priority: f64): Reservation | null {
  const reservation = reservationOn(worker);
  return reservation && reservation.waiter.priority >= priority ? reservation : null;
}

/** The emptiest device may have a share that never ends, so a waiter that has waited in vain holds them all. */
function widenToAllDevices(worker: Worker, allocation: Allocation): void {
  for (let i = 0; i < allocation.length; i++) {
    const portion = allocation.at(i);
    const devices = worker.knownSupply(portion.resource).devices;
    if (!devices) continue;
    portion.amount = (portion.amount / <i64>popcnt(portion.devices)) * devices.count;
    portion.devices = devices.all;
  }
}

/** Takes a reservation's room on one of its workers, in the transaction. What is not free yet becomes a debt. */
export function holdReservedRoom(worker: Worker, reservation: Reservation): void {
  const waiter = reservation.waiter;
  const mark = scratchMark();
  for (let i = 0; i < waiter.shapes.length; i++) {
    if (reservation.workerFor(i) !== worker) continue;
    const demands = waiter.shapes.at(i).demands;
    const allocation = allocateRegardless(worker, demands, Span.empty<Portion>(), false);
    if (waiter.backOffs > 0 && isShortOnlyOfDevices(worker, demands)) widenToAllDevices(worker, allocation);
    holdRoom(worker, allocation);
  }
  rewindScratch(mark);
}

/** Whether a demand that is still short of room has reserved all that there is for another. */
function leavesNothing(supply: Supply, waiting: Demand, other: Demand): bool {
  const devices = supply.devices;
  if (fitsSupply(waiting, supply)) return false;
  return !devices || shareOfEach(other, devices) === devices.size || devicesSpanned(waiting, devices) === devices.count;
}

/** True only if a task that fits the worker would not with the room held. It is quick, as a search may meet hundreds. */
export function plainlyBlocks(reservation: Reservation, worker: Worker, shape: TaskShape): bool {
  if (reservation.workerFor(0) !== worker) return false;
  const demands = reservation.waiter.shapes.at(0).demands;
  for (let i = 0; i < demands.length; i++) {
    const other = shape.demandFor(demands.at(i).resource);
    if (other && leavesNothing(worker.knownSupply(other.resource), demands.at(i), other)) return true;
  }
  return false;
}
