// Which leases stand in a waiter's way, and supposing that they have gone.

import { Lease, newestLease } from "../ledger/lease";
import { Allowance, mayExceedQuota } from "../ledger/quotas";
import { Waiter } from "../ledger/reservations";
import { groupOf, SpreadGroup } from "../ledger/spread-groups";
import { rankOf } from "../ledger/stakes";
import { newestLeaseOf, olderOfTenant } from "../ledger/tenure";
import { setSuspended } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import { Slice } from "../support/slice";
import { sortDistinct } from "../support/sort";

export function suspendAll(leases: Slice<Lease>): void {
  for (let i = 0; i < leases.length; i++) setSuspended(leases.at(i), true);
}

/** As if every lease on the worker that has a lower rank were evicted. Their gangs' other tasks stay. */
export function suspendBelow(worker: Worker, rank: f64): void {
  let lease = newestLease(worker);
  while (lease) {
    if (rankOf(lease) < rank) setSuspended(lease, true);
    lease = lease.older;
  }
}

/** Each of a waiter's spread groups, once. */
export function groupsOf(waiter: Waiter): Slice<SpreadGroup> {
  const shapes = waiter.shapes;
  let rules = 0;
  for (let i = 0; i < shapes.length; i++) rules += shapes.at(i).spreads.length;
  const groups = Slice.inScratch<SpreadGroup>(rules);
  for (let s = 0; s < shapes.length; s++) {
    const spreads = shapes.at(s).spreads;
    for (let i = 0; i < spreads.length; i++) groups.push(groupOf(spreads.at(i)));
  }
  groups.length = sortDistinct(groups.data, rules);
  return groups;
}

export function memberCount(group: SpreadGroup): i32 {
  let count = 0;
  let member = group.firstMember;
  while (member) {
    count++;
    member = member.next;
  }
  return count;
}

/** The leases that count toward a waiter's spread rules, or a quota that is in its way, wherever they run. Some may come twice. */
export function leasesUnderLimits(waiter: Waiter): Slice<Lease> {
  const groups = groupsOf(waiter);
  const ofQuota = mayExceedQuota(waiter, Allowance.Unreserved);
  let count = ofQuota ? waiter.tenant.leaseCount : 0;
  for (let i = 0; i < groups.length; i++) count += memberCount(groups.at(i));
  const leases = Slice.inScratch<Lease>(count);
  let lease: Lease | null = ofQuota ? newestLeaseOf(waiter.tenant) : null;
  while (lease) {
    leases.push(lease);
    lease = olderOfTenant(lease);
  }
  for (let i = 0; i < groups.length; i++) {
    let member = groups.at(i).firstMember;
    while (member) {
      leases.push(changetype<Lease>(assert(member.lease)));
      member = member.next;
    }
  }
  return leases;
}
