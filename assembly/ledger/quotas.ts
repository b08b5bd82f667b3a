// What a quota leaves a waiter, once the reservations of its tenant's other tasks are counted.

import { plus } from "../model/amounts";
import { Resource } from "../model/resource";
import { ZERO_TOTAL } from "../model/total";
import { firstPair, Pair } from "../support/pairs";
import { Hold, Reservation, Waiter } from "./reservations";
import { rankOf } from "./stakes";
import { headroom, NO_QUOTA, Tenant } from "./tenants";
import { newestLeaseOf, olderOfTenant } from "./tenure";

/** Whole devices count by their size, so what a task takes depends on the size that it is taken to get. */
export const SMALLEST: i64 = 0;
export const LARGEST: i64 = i64.MAX_VALUE;

/** What a waiter's tasks take of a resource, all together. */
export function totalAsked(waiter: Waiter, resource: Resource, deviceSize: i64): i64 {
  let total: i64 = 0;
  for (let i = 0; i < waiter.shapes.length; i++) {
    const demand = waiter.shapes.at(i).demandFor(resource);
    if (demand) total = plus(total, demand.totalUpTo(deviceSize));
  }
  return total;
}

/** How much of a tenant's quota is meant. */
export enum Allowance {
  /** All of it, as if the tenant held nothing. */
  Whole = 0,
  /** What its held tasks leave. */
  Unused = 1,
  /** What the reservations that go before the waiter leave of that. */
  Unreserved = 2,
  /** That, and what its tasks of lower priority hold. */
  AfterEviction = 3,
}

/** What its places take, once it has one for each task. */
function reservedBy(reservation: Reservation, resource: Resource): i64 {
  let claim = reservation.firstClaim;
  if (!claim || reservation.hold === Hold.Everywhere)
    return totalAsked(reservation.waiter, resource, reservation.deviceSize);
  let total: i64 = 0;
  while (claim) {
    total = plus(total, claim.amountOf(resource));
    claim = claim.next;
  }
  return total;
}

function reservedAgainst(waiter: Waiter, resource: Resource): i64 {
  let total: i64 = 0;
  let pair = firstPair<Pair>(waiter.tenant.reservers);
  while (pair) {
    const reservation = changetype<Reservation>(changetype<Waiter>(pair.item).reservation);
    const keepsOut = reservation.keepsOut(waiter, waiter.reservation !== null);
    if (keepsOut) total = plus(total, reservedBy(reservation, resource));
    pair = pair.next;
  }
  return total;
}

function sumBelow(tenant: Tenant, resource: Resource, priority: f64): i64 {
  let sum: i64 = 0;
  let lowest = Infinity;
  let lease = newestLeaseOf(tenant);
  while (lease) {
    const holding = lease.holdingOf(resource);
    if (holding && rankOf(lease) < priority) sum = plus(sum, holding.amount);
    lowest = min(lowest, rankOf(lease));
    lease = olderOfTenant(lease);
  }
  tenant.lowestPriority = lowest;
  return sum;
}

/** What a tenant's tasks below a priority hold. */
function heldBelow(tenant: Tenant, resource: Resource, priority: f64): i64 {
  const account = tenant.findAccount(resource);
  if (!account || tenant.lowestPriority >= priority) return 0;
  if (account.evictableAt !== tenant.changedAt || account.evictableBelow !== priority) {
    account.evictable = sumBelow(tenant, resource, priority);
    account.evictableBelow = priority;
    account.evictableAt = tenant.changedAt;
  }
  return account.evictable;
}

/** How much of a resource a waiter may take, or NO_QUOTA. It may be negative. */
export function allowed(waiter: Waiter, resource: Resource, allowance: Allowance): i64 {
  if (allowance === Allowance.Whole) {
    const quota = waiter.tenant.terms.quotaOf(resource);
    return quota ? quota.total.above(ZERO_TOTAL) : NO_QUOTA;
  }
  const left = headroom(waiter.tenant, resource);
  if (left === NO_QUOTA || allowance === Allowance.Unused) return left;
  const evictable = allowance === Allowance.AfterEviction ? heldBelow(waiter.tenant, resource, waiter.priority) : 0;
  const most = left > 0 ? plus(left, evictable) : left + evictable;
  const reserved = reservedAgainst(waiter, resource);
  return most < i64.MIN_VALUE + reserved ? i64.MIN_VALUE : most - reserved;
}

/** The first resource of which a waiter would take more than it may, with whole devices of this size. */
export function firstOverQuota(waiter: Waiter, allowance: Allowance, deviceSize: i64): Resource | null {
  const quotas = waiter.tenant.terms.quotas;
  for (let i = 0; i < quotas.length; i++) {
    const resource = quotas.at(i).resource;
    const total = totalAsked(waiter, resource, deviceSize);
    if (total > 0 && total > allowed(waiter, resource, allowance)) return resource;
  }
  return null;
}

/** @inline */
export function exceedsQuota(waiter: Waiter, allowance: Allowance): bool {
  return waiter.tenant.hasQuota && firstOverQuota(waiter, allowance, SMALLEST) !== null;
}

/** Also where that depends on the workers. */
export function mayExceedQuota(waiter: Waiter, allowance: Allowance): bool {
  return firstOverQuota(waiter, allowance, LARGEST) !== null;
}
