// What an engine that has a queue knows of each lease besides its room: when it started among its fellows, when it should
// end, and what an eviction would cost it.

import { prefetch } from "../support/prefetch";
import { chargeDrained } from "./drained";
import { addEnding, Ending, endingOf, removeEnding } from "./endings";
import { markFreed, queueListener } from "./freed-workers";
import { Lease } from "./lease";
import { LeaseDetails } from "./lease-details";
import { addStake, isEvicted, keepsStakes, rankOf, removeStake, Stake, setRank, stakeOf } from "./stakes";
import { Tenant } from "./tenants";

/** The most memory that `beginTenure` takes. */
export const TENURE_BYTES = offsetof<Ending>() + offsetof<Stake>();

export function newestLeaseOf(tenant: Tenant): Lease | null {
  return changetype<Lease | null>(tenant.newestLease);
}

export function olderOfTenant(lease: Lease): Lease | null {
  return changetype<Lease | null>(lease.details.olderOfTenant);
}

/** Makes everything that should refer to the lease do so, also after it has moved. */
export function linkTenure(lease: Lease): void {
  const details = lease.details;
  const address = changetype<usize>(lease);
  if (details.olderOfTenant) changetype<Lease>(details.olderOfTenant).details.newerOfTenant = address;
  if (details.newerOfTenant) changetype<Lease>(details.newerOfTenant).details.olderOfTenant = address;
  else details.tenant.newestLease = address;
  for (let i = 0; i < <i32>details.groupCount; i++) details.membership(i).lease = address;
  if (details.ending) changetype<Ending>(details.ending).lease = lease;
  if (details.stake) stakeOf(lease).lease = lease;
}

/** For the newest lease. If this is refused, `endTenure` still applies. */
export function beginTenure(lease: Lease): void {
  const details = lease.details;
  const tenant = details.tenant;
  details.olderOfTenant = tenant.newestLease;
  details.newerOfTenant = 0;
  details.ending = 0;
  details.stake = 0;
  linkTenure(lease);
  details.workerOrdinal = ++lease.worker.starts;
  details.tenantOrdinal = ++tenant.starts;
  for (let i = 0; i < <i32>details.groupCount; i++)
    details.membership(i).ordinal = ++details.membership(i).group.starts;
  tenant.lowestPriority = tenant.leaseCount++ > 0 ? min(tenant.lowestPriority, details.priority) : details.priority;
  noteTenureChanged(lease, 1);
  if (details.duration < Infinity) addEnding(lease);
  if (keepsStakes) addStake(lease);
}

/** For a lease that has taken its room (1) or is about to give it up (-1). */
export function noteTenureChanged(lease: Lease, sign: i32): void {
  lease.tenant.noteChanged();
  chargeDrained(lease, sign);
  queueListener.leaseChanged(lease, sign < 0);
}

/** Starts to load what `endTenure` will write. Leases are mostly of one size, so it guesses where. @inline */
export function prefetchTenure(lease: Lease): void {
  const links = <usize>lease.baseBytes + offsetof<LeaseDetails>("newerOfTenant");
  prefetch(lease.details.olderOfTenant + offsetof<Lease>("baseBytes"));
  prefetch(lease.details.newerOfTenant + offsetof<Lease>("baseBytes"));
  prefetch(lease.details.olderOfTenant + links);
  prefetch(lease.details.newerOfTenant + links);
}

/** It needs no memory. */
export function endTenure(lease: Lease): void {
  const details = lease.details;
  const ending = endingOf(lease);
  if (details.olderOfTenant) changetype<Lease>(details.olderOfTenant).details.newerOfTenant = details.newerOfTenant;
  if (details.newerOfTenant) changetype<Lease>(details.newerOfTenant).details.olderOfTenant = details.olderOfTenant;
  else details.tenant.newestLease = details.olderOfTenant;
  details.tenant.leaseCount--;
  if (details.duration === Infinity && !isEvicted(lease)) queueListener.serviceEnded();
  if (ending) removeEnding(ending);
  if (details.stake) removeStake(stakeOf(lease));
  noteTenureChanged(lease, -1);
}

/** The same for the newest lease, as if it had never started. */
export function revokeTenure(lease: Lease): void {
  const details = lease.details;
  endTenure(lease);
  lease.worker.starts--;
  details.tenant.starts--;
  for (let i = 0; i < <i32>details.groupCount; i++) details.membership(i).group.starts--;
}

export function setLeasePriority(lease: Lease, priority: f64): void {
  lease.details.priority = priority;
  if (keepsStakes && !stakeOf(lease).isEvicted) setRank(stakeOf(lease), priority);
  noteRankChanged(lease);
}

/** Tasks that could not evict it before may now. */
export function noteRankChanged(lease: Lease): void {
  const tenant = lease.tenant;
  tenant.lowestPriority = min(tenant.lowestPriority, rankOf(lease));
  tenant.noteChanged();
  queueListener.leaseChanged(lease, true);
  markFreed(lease.worker);
}
