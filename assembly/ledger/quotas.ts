// What a quota leaves a waiter, once the reservations of its tenant's other tasks are counted.

import { plus } from "../model/amounts";
import { Resource } from "../model/resource";
import { ZERO_TOTAL } from "../model/total";
import { firstPair, Pair } from "../support/pairs";
import { Reservation, Waiter } from "./reservations";
import { rankOf } from "./stakes";
import { headroom, NO_QUOTA, Tenant } from "./tenants";
import { newestLeaseOf, olderOfTenant } from "./tenure";

/** The least that a waiter's tasks take of a resource, all together. */
export function leastTotal(waiter: Waiter, resource: Resource): i64 {
  let total: i64 = 0;
  for (let i = 0; i < waiter.shapes.length; i++) {
    const demand = waiter.shapes.at(i).demandFor(resource);
    if (demand) total = plus(total, demand.leastTotal);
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

function reservedAgainst(waiter: Waiter, resource: Resource): i64 {
  let total: i64 = 0;
  let pair = firstPair<Pair>(waiter.tenant.reservers);
  while (pair) {
    const other = changetype<Waiter>(pair.item);
    const keepsOut = changetype<Reservation>(other.reservation).keepsOut(waiter, waiter.reservation !== null);
    if (keepsOut) total = plus(total, leastTotal(other, resource));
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

/** The first resource of which a waiter would take more than it may, wherever it ran. */
export function firstOverQuota(waiter: Waiter, allowance: Allowance): Resource | null {
  const quotas = waiter.tenant.terms.quotas;
  for (let i = 0; i < quotas.length; i++) {
    const resource = quotas.at(i).resource;
    const total = leastTotal(waiter, resource);
    if (total > 0 && total > allowed(waiter, resource, allowance)) return resource;
  }
  return null;
}

/** @inline */
export function exceedsQuota(waiter: Waiter, allowance: Allowance): bool {
  return waiter.tenant.hasQuota && firstOverQuota(waiter, allowance) !== null;
}

/** Also where that depends on the workers, because it asks for whole devices and they differ in size. */
export function mayExceedQuota(waiter: Waiter): bool {
  if (!waiter.tenant.hasQuota) return false;
  for (let s = 0; s < waiter.shapes.length; s++) {
    const demands = waiter.shapes.at(s).demands;
    for (let i = 0; i < demands.length; i++) {
      if (demands.at(i).dependsOnDevices) return true;
    }
  }
  return exceedsQuota(waiter, Allowance.Unused);
}
