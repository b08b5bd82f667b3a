// Which shape queue is next in the order, of those that may be able to start.

import { freedVersion, freedWorkers } from "../ledger/freed-workers";
import { Tenant } from "../ledger/tenants";
import { freedRoom, mayUseFreedRoom, NextQuery } from "./freed-room";
import { exceedsQuota } from "./quota";
import { rules } from "./rules";
import { Readiness, ShapeQueue } from "./shape-queue";
import { Among, setReadiness, TreeQuery } from "./shape-tree";
import { TenantQueue, tenantQueues } from "./tenant-queue";

export let firstParked: ShapeQueue | null = null;
/** The `freedVersion` when the first of them was parked. */
let parkedAt: u32 = 0;

export function park(queue: ShapeQueue): void {
  if (!firstParked) parkedAt = freedVersion;
  queue.nextParked = firstParked;
  firstParked = queue;
  setReadiness(queue, Readiness.Parked);
}

export function unparkAll(): void {
  for (let queue = firstParked; queue; queue = firstParked) {
    firstParked = queue.nextParked;
    setReadiness(queue, Readiness.Blocked);
  }
}

/** Also true when its readiness is stale, so that a try corrects it. */
function isWorthTrying(_query: TreeQuery, queue: ShapeQueue): bool {
  if (exceedsQuota(queue)) return queue.readiness !== Readiness.OverQuota;
  if (queue.readiness !== Readiness.Limited || !queue.isKnownBlocked) return true;
  return queue.triedAt !== freedVersion && mayUseFreedRoom(queue);
}

function mayStartInFreedRoom(_query: TreeQuery, queue: ShapeQueue): bool {
  return !exceedsQuota(queue) && mayUseFreedRoom(queue);
}

function limitToQuota(query: TreeQuery, tenant: Tenant): void {
  query.limits.fill(Infinity);
  if (tenant.hasQuota) query.limits.limitToQuota(tenant);
}

function firstBlocked(tenantQueue: TenantQueue, before: f64, query: NextQuery): ShapeQueue | null {
  if (freedWorkers.length === 0 || tenantQueue.exhaustedAt === freedVersion) return null;
  if (!tenantQueue.tree.hasAny(Among.Blocked, before)) return null;
  query.filter = freedRoom.filterFor(tenantQueue.priority, query);
  query.accepts = mayStartInFreedRoom;
  limitToQuota(query, tenantQueue.tenant);
  const queue = tenantQueue.tree.earliest(query, Among.Blocked, before);
  if (!queue && before === Infinity) tenantQueue.exhaustedAt = freedVersion;
  return queue;
}

function firstOpen(tenantQueue: TenantQueue, before: f64, query: NextQuery): ShapeQueue | null {
  if (!tenantQueue.tree.hasAny(Among.Open, before)) return null;
  query.filter = null;
  query.accepts = isWorthTrying;
  limitToQuota(query, tenantQueue.tenant);
  return tenantQueue.tree.earliest(query, Among.Open, before);
}

/** A tenant queue's earliest shape queue before an arrival, of those that may be able to start. */
export function firstIn(tenantQueue: TenantQueue, before: f64, query: NextQuery): ShapeQueue | null {
  // The blocked ones go first, since the survey for them may open one.
  const blocked = firstBlocked(tenantQueue, before, query);
  const open = firstOpen(tenantQueue, blocked ? blocked.arrival : before, query);
  return open ? open : blocked;
}

/** Always returns false, so that the search visits every match. */
function reopen(_query: TreeQuery, queue: ShapeQueue): bool {
  if (mayUseFreedRoom(queue)) setReadiness(queue, Readiness.OverQuota);
  return false;
}

/** When none is next: those that only a quota kept from the room that is left can no longer count as blocked. */
export function reopenOverQuota(): void {
  if (freedWorkers.length === 0 || !rules.hasQuotas) return;
  const query = NextQuery.create();
  query.accepts = reopen;
  query.limits.fill(Infinity);
  for (let i = 0; i < tenantQueues.length; i++) {
    const tenantQueue = tenantQueues.at(i);
    if (!tenantQueue.tenant.hasQuota || !tenantQueue.tree.hasAny(Among.Blocked, Infinity)) continue;
    query.filter = freedRoom.filterFor(tenantQueue.priority, query);
    tenantQueue.tree.earliest(query, Among.Blocked, Infinity);
  }
}

/** The highest priority, then the lowest share, then the earliest arrival. */
export function nextShapeQueue(): ShapeQueue | null {
  const query = NextQuery.create();
  let first: ShapeQueue | null = null;
  let firstShare = Infinity;
  if (parkedAt !== freedVersion) unparkAll();
  for (let i = 0; i < tenantQueues.length && (!first || tenantQueues.at(i).priority === first.priority); i++) {
    const tenantQueue = tenantQueues.at(i);
    const share = tenantQueues.length > 1 ? tenantQueue.tenant.dominantShare : 0;
    if (share > firstShare) continue;
    const queue = firstIn(tenantQueue, first && share === firstShare ? first.arrival : Infinity, query);
    if (!queue) continue;
    first = queue;
    firstShare = share;
  }
  // One that was notified and then left for the next dispatch would have to ask every worker.
  return first || !query.hasNotified ? first : nextShapeQueue();
}
