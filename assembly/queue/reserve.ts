// Who gets a reservation, and when.
//
// Nothing searches for the best place to wait. When a task is about to start on a worker that an impatient one
// could use, the impatient one reserves that worker first. So an infeasible task never reserves anything.

import {
  addReservation,
  mayReserve,
  reservationAgainst,
  reservationOn,
  reservingWaiters,
  Waiter,
} from "../ledger/reservations";
import { hasQuotaAlarmRung, resetQuotaAlarm } from "../ledger/tenants";
import { Worker } from "../ledger/worker";
import { couldTake } from "../match/fit";
import { brokenRule } from "../match/spread";
import { Strategy } from "../protocol";
import { Attempt, fitsHeadroomOn } from "../search/attempt";
import { planAcrossWorkers } from "../search/group";
import { Members } from "../search/members";
import { Run } from "../search/one-worker";
import { scratchRecord } from "../support/scratch";
import { backOff, giveUpRoom } from "./back-off";
import { exceedsQuota, watchQuota } from "./quota";
import { ShapeQueue } from "./shape-queue";
import { Among, TreeQuery } from "./shape-tree";
import { TenantQueue, tenantQueueOf, tenantQueues } from "./tenant-queue";

/** Each reservation idles a worker and slows searches, so a tenant queue's later tasks wait until one has started. */
const MAX_RESERVING_PER_TENANT_QUEUE = 256;

/** Whoever has reserved the worker gives up all its room. */
export function cancelReservationOn(worker: Worker): void {
  const reservation = reservationOn(worker);
  if (reservation) giveUpRoom(changetype<ShapeQueue>(reservation.waiter), null);
}

/** A task that would exceed its quota holds nothing. */
export function cancelReservationsOverQuota(): void {
  if (!hasQuotaAlarmRung()) return;
  resetQuotaAlarm();
  for (let i = reservingWaiters.length - 1; i >= 0; i--) {
    const queue = changetype<ShapeQueue>(reservingWaiters.at(i));
    if (exceedsQuota(queue)) giveUpRoom(queue, null);
    else watchQuota(queue);
  }
}

/** A query for the impatient shape queues that could use a worker which another is about to start on. */
@unmanaged
class ImpatientQuery extends TreeQuery {
  worker: Worker;
  starter: ShapeQueue;

  /** The highest priority, then the earliest arrival. */
  findFirst(): ShapeQueue | null {
    let first: ShapeQueue | null = null;
    for (let i = 0; i < tenantQueues.length; i++) {
      const lowest = first ? first.priority : this.starter.priority;
      if (tenantQueues.at(i).priority < lowest) break;
      const queue = this.findFirstIn(tenantQueues.at(i), first ? first.arrival : Infinity);
      if (queue) first = queue;
    }
    return first;
  }

  private findFirstIn(tenantQueue: TenantQueue, limit: f64): ShapeQueue | null {
    const tree = tenantQueue.tree;
    const reservation = reservationAgainst(this.worker, tenantQueue.priority);
    const holder: Waiter | null = reservation ? reservation.waiter : null;
    const among = holder ? Among.ReservingGangs : Among.Reserving;
    if (tenantQueue.reservingCount >= MAX_RESERVING_PER_TENANT_QUEUE) return null;
    if (holder && holder.priority > tenantQueue.priority) return null;
    // This test is quicker than the next, which compares shares.
    if (!tree.hasAny(among, min(limit, tenantQueue.impatientBefore))) return null;
    const before = min(min(limit, this.mayReserveBefore(tenantQueue)), holder ? holder.arrival : Infinity);
    if (!tree.hasAny(among, before)) return null;
    this.limits.setToRoom(this.worker, true);
    this.limits.limitToQuota(tenantQueue.tenant);
    return tree.earliest(this, among, before);
  }

  /** A tenant queue's tasks that arrived before this may reserve room that the starter would take. */
  private mayReserveBefore(tenantQueue: TenantQueue): f64 {
    const lead = tenantQueue.leadOver(tenantQueueOf(this.starter));
    if (lead === 0) return min(tenantQueue.impatientBefore, this.starter.arrival);
    return lead > 0 || tenantQueue.isOwedRoom ? tenantQueue.impatientBefore : 0;
  }
}

function wantsWorker(query: TreeQuery, queue: ShapeQueue): bool {
  const worker = changetype<ImpatientQuery>(query).worker;
  const reservation = reservationOn(worker);
  if (queue === changetype<ImpatientQuery>(query).starter || (reservation && reservation.waiter === queue))
    return false;
  if (!mayReserve(queue, worker) || exceedsQuota(queue)) return false;
  for (let i = 0; i < queue.shapes.length; i++) {
    const shape = queue.shapes.at(i);
    if (couldTake(worker, shape) && fitsHeadroomOn(worker, shape) && !brokenRule(worker, shape)) return true;
  }
  return false;
}

/** Where a shape queue's first would go if nothing ran, starting from one worker. Null if it finds no place. */
function planReservation(queue: ShapeQueue, worker: Worker): Members | null {
  const attempt = Attempt.of(queue.shapes, queue.strategy, queue);
  const members = attempt.members;
  if (!queue.isGang) {
    members.at(0).worker = worker;
    return members;
  }
  attempt.evictsBelow = Infinity;
  attempt.reservesFrom = worker;
  members.arrange();
  const isStrict = queue.strategy === Strategy.StrictPack;
  const isPlanned = isStrict ? Run.ofAll(attempt).fitsWorker(worker) : planAcrossWorkers(attempt);
  return isPlanned ? members : null;
}

function reserve(queue: ShapeQueue, members: Members): void {
  const reservation = addReservation(queue);
  for (let i = 0; i < members.length; i++) {
    const worker = changetype<Worker>(members.at(i).worker);
    const rival = reservationOn(worker);
    if (rival && rival.waiter !== queue) cancelReservationOn(worker);
    reservation.setWorker(members.at(i).index, worker);
  }
  watchQuota(queue);
  tenantQueueOf(queue).isOwedRoom = false;
}

/** Lets an impatient shape queue reserve a worker that the plan is about to use. Returns whether one tried. */
export function reserveAheadOf(starter: ShapeQueue, plan: Members): bool {
  const query = scratchRecord<ImpatientQuery>();
  query.filter = null;
  query.accepts = wantsWorker;
  query.starter = starter;
  for (let i = 0; i < plan.length; i++) {
    query.worker = changetype<Worker>(plan.at(i).worker);
    const impatient: ShapeQueue | null = i > 0 && plan.at(i - 1).worker === query.worker ? null : query.findFirst();
    if (!impatient) continue;
    const members = planReservation(impatient, query.worker);
    if (members) reserve(impatient, members);
    backOff(impatient);
    return true;
  }
  return false;
}
