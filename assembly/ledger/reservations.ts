// Room that is held for waiting tasks, so that later ones cannot starve them.
//
// A reservation takes nothing from a worker, a quota or a spread group, and `place` does not see it. Only the queue's
// attempts heed it.

import { Name } from "../model/names";
import { Resource } from "../model/resource";
import { TaskShape } from "../model/task-shape";
import { allocate, allocateZeroed, free, permanent } from "../support/heap";
import { addPair, findPair, Pair, removePair } from "../support/pairs";
import { Slice } from "../support/slice";
import { Allocation, Portion } from "./allocation";
import { now } from "./endings";
import { markFreed } from "./freed-workers";
import { Limit } from "./limit";
import { groupOf } from "./spread-groups";
import { Tenant } from "./tenants";
import { Worker } from "./worker";

/** Whatever waits: one task, or the members of a gang. */
@unmanaged
export class Waiter extends Name {
  priority: f64;
  /** That of its ticket. */
  key: f64;
  /** The longest of its tasks' durations, or Infinity if one has none. */
  duration: f64;
  /** They are bare. */
  shapes: Slice<TaskShape>;
  tenant: Tenant;
  reservation: Reservation | null;
  hasSpreadRules: bool;
  /** Whether it evicts tasks of lower priority. */
  preempts: bool;

  get isGang(): bool {
    return this.shapes.length > 1;
  }

  /** Whether it wants some of the same resources as a task. */
  sharesResourceWith(shape: TaskShape): bool {
    for (let i = 0; i < this.shapes.length; i++) {
      const isRepeat = i > 0 && this.shapes.at(i) === this.shapes.at(i - 1);
      if (!isRepeat && this.shapes.at(i).sharesResourceWith(shape)) return true;
    }
    return false;
  }

  /** Visits its tenant and its spread groups, some of them maybe twice. */
  eachLimit(visit: (limit: Limit, waiter: Waiter) => void): void {
    visit(this.tenant, this);
    for (let s = 0; s < this.shapes.length && this.hasSpreadRules; s++) {
      if (s > 0 && this.shapes.at(s) === this.shapes.at(s - 1)) continue;
      const spreads = this.shapes.at(s).spreads;
      for (let i = 0; i < spreads.length; i++) visit(groupOf(spreads.at(i)), this);
    }
  }

  /** Puts it in a list of pairs, unless it is there already. */
  join(list: usize): void {
    const item = changetype<usize>(this);
    if (!findPair<Pair>(list, item)) addPair<Pair>(allocate(offsetof<Pair>()), list, item);
  }

  leave(list: usize): void {
    const pair = findPair<Pair>(list, changetype<usize>(this));
    if (pair) removePair<Pair>(pair);
  }
}

export enum Hold {
  /** One place for each task, which the tasks there are expected to leave. */
  Planned = 0,
  /** Room on every worker that could take it, since nothing tells which will clear first. */
  Everywhere = 1,
  /** The place that tasks have been evicted from. */
  Handover = 2,
}

/** The `neededAt` of a reservation when durations do not tell. */
export const UNKNOWN_TIME: f64 = -Infinity;

/** Which of two waiters of one priority may use the room that both hold everywhere. Only the queue knows. */
@unmanaged
class BlanketOrder {
  precedes: (waiter: Waiter, other: Waiter) => bool;
}

export const blanketOrder = permanent<BlanketOrder>();

/** It holds the waiter's part of its quota, and with each claim, room on a worker and a place in that worker's domains. */
@unmanaged
export class Reservation {
  /** When the waiter is expected to start. */
  neededAt: f64;
  /** The number of the last lease when room was first held for it. */
  since: u64;
  /** The number of the lease that it expects to wait for longest, or 0. */
  awaited: u64;
  /** If it holds room everywhere, the largest whole device that its quota may have to pay for. Otherwise 0. */
  deviceSize: i64;
  waiter: Waiter;
  hold: Hold;
  firstClaim: Claim | null;

  /** Whether it goes before a task that wants its room. */
  outranks(other: Waiter): bool {
    const waiter = this.waiter;
    if (waiter.priority !== other.priority) return waiter.priority > other.priority;
    // A sieve asks with the lowest key of all what any line could use, the holder included.
    const key = this.hold === Hold.Handover ? -Infinity : waiter.key;
    return waiter !== other && (key < other.key || waiter.tenant !== other.tenant);
  }

  /** Whether a task must leave its room alone. Of two that hold the same room, the earlier may use it. */
  keepsOut(other: Waiter, holdsTheSame: bool): bool {
    const waiter = this.waiter;
    const endsAt = now + other.duration;
    // Once the task that it waits for has itself used the held room, others must end strictly sooner. Otherwise, on a
    // clock that stands still, they could follow each other for ever.
    if (this.awaited > this.since ? endsAt < this.neededAt : endsAt <= this.neededAt) return false;
    if (!holdsTheSame || waiter.priority !== other.priority) return this.outranks(other);
    const isFirm = this.hold === Hold.Handover;
    const othersHold = changetype<Reservation>(other.reservation).hold;
    const othersIsFirm = othersHold === Hold.Handover;
    if (this.hold === Hold.Everywhere && othersHold === Hold.Everywhere) return blanketOrder.precedes(waiter, other);
    return isFirm === othersIsFirm ? waiter.key < other.key : isFirm;
  }
}

/** Room for one task on one worker. Its allocation follows the record. */
@unmanaged
export class Claim {
  reservation: Reservation;
  worker: Worker;
  /** The task's position among the waiter's shapes. */
  member: i32;
  next: Claim | null;
  /** Those of one reservation are together. */
  nextOnWorker: Claim | null;
  private padding: u32;

  static bytes(portions: i32): usize {
    return offsetof<Claim>() + offsetof<Allocation>() + <usize>portions * offsetof<Portion>();
  }

  get shape(): TaskShape {
    return this.reservation.waiter.shapes.at(this.member);
  }

  get allocation(): Allocation {
    return changetype<Allocation>(changetype<usize>(this) + offsetof<Claim>());
  }

  amountOf(resource: Resource): i64 {
    for (let i = 0; i < this.allocation.length; i++) {
      if (this.allocation.at(i).resource === resource) return this.allocation.at(i).amount;
    }
    return 0;
  }

  /** Whether it has just the room of an allocation for the same task on the same worker. */
  has(allocation: Allocation): bool {
    for (let i = 0; i < allocation.length; i++) {
      if (allocation.at(i).devices !== this.allocation.at(i).devices) return false;
    }
    return true;
  }

  set(allocation: Allocation): void {
    memory.copy(changetype<usize>(this.allocation), changetype<usize>(allocation), allocation.bytes);
  }
}

export let reservationCount = 0;

export function firstClaimOn(worker: Worker): Claim | null {
  return changetype<Claim | null>(worker.claims);
}

export function claimOf(waiter: Waiter, worker: Worker): Claim | null {
  let claim = firstClaimOn(worker);
  while (claim && claim.reservation.waiter !== waiter) claim = claim.nextOnWorker;
  return claim;
}

export function latestNeedOn(worker: Worker): f64 {
  let latest = UNKNOWN_TIME;
  let claim = firstClaimOn(worker);
  while (claim) {
    latest = max(latest, claim.reservation.neededAt);
    claim = claim.nextOnWorker;
  }
  return latest;
}

/** The most memory that a waiter's reservation takes, with so many claims. The heap rounds each block up. */
export function reservationBytes(waiter: Waiter, claimCount: i32): u64 {
  let mostDemands = 0;
  let limits = 1;
  for (let i = 0; i < waiter.shapes.length; i++) {
    mostDemands = max(mostDemands, waiter.shapes.at(i).demands.length);
    limits += waiter.shapes.at(i).spreads.length;
  }
  const fixed = offsetof<Reservation>() + <usize>limits * offsetof<Pair>();
  return (<u64>fixed + <u64>claimCount * Claim.bytes(mostDemands)) * 2;
}

export function addReservation(waiter: Waiter, hold: Hold, since: u64): Reservation {
  assert(!waiter.reservation);
  const reservation = changetype<Reservation>(allocateZeroed(offsetof<Reservation>()));
  reservation.waiter = waiter;
  reservation.hold = hold;
  reservation.since = since;
  reservation.neededAt = UNKNOWN_TIME;
  waiter.reservation = reservation;
  waiter.eachLimit((limit: Limit, joiner: Waiter): void => joiner.join(limit.reservers));
  reservationCount++;
  return reservation;
}

/** A worker's claims are in the order of their waiters' keys, whenever they were made. */
export function addClaim(reservation: Reservation, member: i32, worker: Worker, allocation: Allocation): Claim {
  const claim = changetype<Claim>(allocate(Claim.bytes(allocation.length)));
  let previous: Claim | null = null;
  let next = firstClaimOn(worker);
  while (next && next.reservation.waiter.key < reservation.waiter.key) {
    previous = next;
    next = next.nextOnWorker;
  }
  claim.reservation = reservation;
  claim.worker = worker;
  claim.member = member;
  claim.set(allocation);
  claim.next = reservation.firstClaim;
  claim.nextOnWorker = next;
  reservation.firstClaim = claim;
  if (previous) previous.nextOnWorker = claim;
  else worker.claims = changetype<usize>(claim);
  return claim;
}

function unlinkFromWorker(claim: Claim): void {
  let previous = changetype<Claim>(claim.worker.claims);
  if (previous === claim) {
    claim.worker.claims = changetype<usize>(claim.nextOnWorker);
    return;
  }
  while (previous.nextOnWorker !== claim) previous = changetype<Claim>(previous.nextOnWorker);
  previous.nextOnWorker = claim.nextOnWorker;
}

/** It needs no memory. */
export function removeReservation(reservation: Reservation): void {
  const waiter = reservation.waiter;
  for (let claim = reservation.firstClaim; claim; claim = reservation.firstClaim) {
    reservation.firstClaim = claim.next;
    unlinkFromWorker(claim);
    if (!claimOf(waiter, claim.worker)) markFreed(claim.worker);
    free(changetype<usize>(claim), Claim.bytes(claim.allocation.length));
  }
  waiter.eachLimit((limit: Limit, leaver: Waiter): void => leaver.leave(limit.reservers));
  waiter.reservation = null;
  reservationCount--;
  free(changetype<usize>(reservation), offsetof<Reservation>());
}
