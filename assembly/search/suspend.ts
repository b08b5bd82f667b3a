import { Lease, newestLease } from "../ledger/lease";
import { findLease } from "../ledger/leases";
import { setSuspended } from "../ledger/transaction";
import { Worker } from "../ledger/worker";

/** As if a lease, with the rest of its gang, were evicted, or after all were not. */
export function setGangSuspended(lease: Lease, isSuspended: bool): void {
  const details = lease.details;
  setSuspended(lease, isSuspended);
  for (let i = 0; i < details.gangSize; i++) {
    const member = findLease(details.gangStart + i);
    if (member) setSuspended(member, isSuspended);
  }
}

/** As if every lease on the worker that has a lower priority were evicted. */
export function suspendBelow(worker: Worker, priority: f64): void {
  let lease = newestLease(worker);
  while (lease) {
    if (lease.priority < priority && !lease.isSuspended) setGangSuspended(lease, true);
    lease = lease.older;
  }
}
