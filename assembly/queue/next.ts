// Which line is next in the order, of those that may be able to start.

import { freedWorkers } from "../ledger/freed-workers";
import { scratchRecord } from "../support/scratch";
import { keyAfter, Line } from "./line";
import { Among, TreeQuery } from "./line-tree";
import { allowanceAt, isOverQuota, unparkIfFreed } from "./readiness";
import { claimedRoom, FEW_FREED, freedRoom, quotaLeft } from "./sieves";
import { Flag } from "./summary";
import { levels, markEased, queuesOf, TenantLink, TenantQueue } from "./tenant-queue";
import { Walk } from "./walk";

function acceptAny(_query: TreeQuery, _line: Line): bool {
  return true;
}

function isWithinQuota(_query: TreeQuery, line: Line): bool {
  return !isOverQuota(line);
}

function keyOf(line: Line | null, otherwise: f64): f64 {
  return line ? line.key : otherwise;
}

/** Before one key, by what the quota leaves once the reservations before another are counted. */
function firstUnderQuota(query: TreeQuery, queue: TenantQueue, before: f64, heeded: f64): Line | null {
  if (!queue.tree.hasAny(Among.OverQuota, before)) return null;
  quotaLeft.aimAt(queue.tenant, queue.priority, heeded, allowanceAt(queue.priority, true));
  return queue.tree.findFirst(query, Among.OverQuota, quotaLeft, before);
}

/** Of a tenant's queues below a priority, the first that has a line over quota whose class is within it now. */
function firstWithinQuota(link: TenantLink | null, below: f64): TenantLink | null {
  if (!link || !quotaLeft.passesAnyOf(link.total)) return null;
  if (link.queue.priority < below) {
    const earlier = firstWithinQuota(changetype<TenantLink | null>(link.left), below);
    if (earlier || quotaLeft.passesAnyOf(link.own)) return earlier ? earlier : link;
  }
  return firstWithinQuota(changetype<TenantLink | null>(link.right), below);
}

function easeNextWithinQuota(queue: TenantQueue): void {
  quotaLeft.aimAt(queue.tenant, queue.priority, Infinity, allowanceAt(queue.priority, true));
  markEased(firstWithinQuota(changetype<TenantLink>(queuesOf(queue.tenant).root), queue.priority));
}

/** The first before a key that was over its quota, and is no longer. */
export function firstBackUnderQuota(query: TreeQuery, queue: TenantQueue, before: f64): Line | null {
  if (!queue.isQuotaEased) return null;
  const firstHolder = queue.tree.lowestKey(Among.Holding);
  query.accepts = isWithinQuota;
  let first = firstUnderQuota(query, queue, min(before, keyAfter(min(firstHolder, f64.MAX_VALUE))), -Infinity);
  if (!first && firstHolder < before) {
    first = firstUnderQuota(query, queue, min(before, keyAfter(queue.heldUpTo)), keyAfter(firstHolder));
    if (!first) first = firstUnderQuota(query, queue, before, Infinity);
  }
  if (first || before < Infinity) return first;
  // This may run out of memory, so the mark stays until it has been passed on.
  if (queue.link.next<TenantLink>()) easeNextWithinQuota(queue);
  queue.isQuotaEased = false;
  queue.refresh();
  return null;
}

/** The sieve of freed room leaves out what is held, which the holders and the lines before them may use. */
function firstForClaimedRoom(query: TreeQuery, queue: TenantQueue): Line | null {
  const isAimed = claimedRoom.isFresh && claimedRoom.priority === queue.priority;
  if (!isAimed) claimedRoom.aimAt(queue.priority, freedWorkers.length > FEW_FREED);
  const before = freedWorkers.length > 0 ? queue.claimsFreedBefore : 0;
  const line = queue.tree.findFirst(query, Among.Blocked, claimedRoom, before);
  if (line) return line;
  queue.claimsFreedBefore = 0;
  queue.refresh();
  return null;
}

function firstForFreedRoom(query: TreeQuery, queue: TenantQueue, before: f64): Line | null {
  if (freedWorkers.length === 0 || !queue.tree.hasAny(Among.Blocked, before)) return null;
  freedRoom.descendTo(queue.priority);
  return queue.tree.findFirst(query, Among.Blocked, freedRoom.sieve, before);
}

function firstIn(walk: Walk, queue: TenantQueue): Line | null {
  const tree = queue.tree;
  walk.accepts = acceptAny;
  let first: Line | null = tree.hasAny(Among.Untried) ? tree.findFirst(walk, Among.Untried, null, Infinity) : null;
  const claimant: Line | null = queue.claimsFreedBefore > 0 ? firstForClaimedRoom(walk, queue) : null;
  if (claimant && claimant.key < keyOf(first, Infinity)) first = claimant;
  const blocked = firstForFreedRoom(walk, queue, keyOf(first, Infinity));
  if (blocked) first = blocked;
  const underQuota = firstBackUnderQuota(walk, queue, keyOf(first, Infinity));
  return underQuota ? underQuota : first;
}

/** The highest priority, then the lowest share, then the lowest key. */
export function nextLine(): Line | null {
  const top = levels.first;
  if (!top) return null;
  const walk = scratchRecord<Walk>();
  unparkIfFreed();
  freedRoom.begin(top.priority);
  walk.aim(Flag.Untried | Flag.Eased, freedWorkers.length > 0 ? Flag.Blocked : 0, freedRoom.sieve);
  walk.visit = firstIn;
  return walk.run();
}
