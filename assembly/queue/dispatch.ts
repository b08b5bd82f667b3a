// Finding what can start next.

import { clearFreedWorkers, freedVersion, freedWorkers } from "../ledger/freed-workers";
import { workers } from "../ledger/workers";
import { Attempt, Obstacle } from "../search/attempt";
import { planEviction } from "../search/evict";
import { planAsAssigned, planGroup, planOne } from "../search/group";
import { resetScratch } from "../support/scratch";
import { addDimensions, dimensions } from "./demand-vector";
import { FEW_FREED, freedRoom, NextQuery } from "./freed-room";
import { firstIn, nextShapeQueue, park, reopenOverQuota, unparkAll } from "./next";
import { exceedsQuota } from "./quota";
import { cancelReservationsOverQuota, reserveAheadOf } from "./reserve";
import { mayEvict } from "./rules";
import { Readiness, ShapeQueue } from "./shape-queue";
import { setReadiness } from "./shape-tree";
import { tenantQueueOf, tenantQueues } from "./tenant-queue";

/** So many searches for the next shape queue cost about as much as trying one in every tenant queue. */
const FAILURES_PER_SWEEP = 64;

/** Where the last search for victims found its plan. The workers before that have most likely been cleared already. */
let victimCursor = 0;

/** The search for a large gang is bounded, and must not miss the room that was reserved for it. */
function planOnReservation(attempt: Attempt, queue: ShapeQueue): bool {
  const members = attempt.members;
  let reservation = queue.firstReservation;
  while (reservation && queue.isGang) {
    for (let i = 0; i < members.length; i++) members.at(i).worker = reservation.workerFor(members.at(i).index);
    if (planAsAssigned(attempt)) return true;
    reservation = reservation.next;
  }
  return false;
}

/** In free room, then in the room that is reserved for it, then by evicting. */
function planStart(attempt: Attempt, queue: ShapeQueue, isKnownBlocked: bool): bool {
  const looksAtFew = !queue.isGang && freedWorkers.length <= FEW_FREED && isKnownBlocked;
  if (looksAtFew ? planOne(attempt, freedWorkers) : planGroup(attempt)) return true;
  if (planOnReservation(attempt, queue)) return true;
  if (!mayEvict(queue.priority)) return false;
  attempt.victimCursor = victimCursor;
  const isPlanned = planEviction(attempt, queue.priority, isKnownBlocked ? freedWorkers : workers);
  victimCursor = attempt.victimCursor;
  return isPlanned;
}

function setBack(queue: ShapeQueue, readiness: Readiness): void {
  if (readiness === Readiness.Parked) park(queue);
  else setReadiness(queue, readiness);
  addDimensions(queue.shapes.at(0));
  if (<i32>queue.dimensionCount === dimensions.length) return;
  tenantQueueOf(queue).tree.remove(queue);
  tenantQueueOf(queue).tree.add(queue);
}

/** The attempt that gives a shape queue's first a plan. If there is none, the queue is set back. */
function tryToStart(queue: ShapeQueue): Attempt | null {
  resetScratch();
  if (exceedsQuota(queue)) {
    setBack(queue, Readiness.OverQuota);
    return null;
  }
  const isKnownBlocked = queue.isKnownBlocked;
  const attempt = Attempt.of(queue.shapes, queue.strategy, queue);
  if (planStart(attempt, queue, isKnownBlocked)) return attempt;

  const staysLimited = isKnownBlocked && queue.readiness === Readiness.Limited;
  const blocked = freedWorkers.length > 0 ? Readiness.Parked : Readiness.Blocked;
  queue.triedUnder = queue.limitsVersion;
  queue.triedAt = freedVersion;
  freedRoom.noteTryInVain();
  setBack(queue, staysLimited || attempt.obstacle !== Obstacle.None ? Readiness.Limited : blocked);
  return null;
}

/** Sets shape queues back until each tenant queue's first can start. The order does not matter, which saves comparing. */
function sweepTenantQueues(): void {
  for (let i = 0; i < tenantQueues.length; ) {
    resetScratch();
    const queue = firstIn(tenantQueues.at(i), Infinity, NextQuery.create());
    if (!queue || tryToStart(queue)) i++;
  }
}

/** The successful attempt of the next task or gang to start, or null when none can. */
export function planNextStart(): Attempt | null {
  cancelReservationsOverQuota();
  freedRoom.noteRoomTaken();
  let failures = 0;
  for (let queue = nextShapeQueue(); queue; queue = nextShapeQueue()) {
    const attempt = tryToStart(queue);
    if (attempt && !reserveAheadOf(queue, attempt.members)) return attempt;
    if (attempt) freedRoom.noteRoomTaken();
    else if (++failures % FAILURES_PER_SWEEP === 0) sweepTenantQueues();
  }
  reopenOverQuota();
  clearFreedWorkers();
  unparkAll();
  return null;
}
