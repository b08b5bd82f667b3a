// What the pool and each tenant have in use. Neither is counted until somebody asks, so plain placing does not pay.

import { Allocation } from "./allocation";
import { hasQueue } from "./freed-workers";
import { Lease } from "./lease";
import { Account, Tenant } from "./tenants";

/** Whether the pool's use of each resource is counted. The tenants' is, too, once the engine has a queue. */
export let isCountingUsage = false;

export function startCountingUsage(): void {
  isCountingUsage = true;
}

/** Adds what a lease holds to the pool's use if `sign` is 1, and takes it off if -1. */
export function chargePool(lease: Lease, sign: i32): void {
  for (let holding = lease.first; holding !== lease.end; holding = holding.next) {
    holding.resource.held.add(holding.amount * sign);
  }
}

/** The same for its tenant, whose accounts must be open. */
export function chargeTenant(lease: Lease, sign: i32): void {
  const tenant = lease.tenant;
  for (let holding = lease.first; holding !== lease.end; holding = holding.next) {
    changetype<Account>(assert(tenant.findAccount(holding.resource))).charge(holding.amount, sign);
  }
}

/** A suspended lease does not count toward a quota, but it keeps its accounts open. */
export function countTowardQuota(lease: Lease, sign: i32): void {
  const tenant = lease.tenant;
  if (!tenant.hasQuota) return;
  for (let holding = lease.first; holding !== lease.end; holding = holding.next) {
    changetype<Account>(assert(tenant.findAccount(holding.resource))).used.add(holding.amount * sign);
  }
}

/** Whichever of the two are counted. @inline */
export function chargeUsage(lease: Lease, sign: i32): void {
  if (!isCountingUsage) return;
  chargePool(lease, sign);
  if (hasQueue) chargeTenant(lease, sign);
}

/** After this, a lease with this allocation can be charged to the tenant. */
export function openAccounts(tenant: Tenant, allocation: Allocation): void {
  for (let i = 0; i < allocation.length; i++) tenant.openAccount(allocation.at(i).resource);
}
