// Giving an engine its queue. From then on the ledger keeps what the queue needs to know of every lease.

import { chargeDrained, countDrained } from "../ledger/drained";
import { makeRoomForFreedWorkers, queueListener, startListingFreedWorkers } from "../ledger/freed-workers";
import { Lease } from "../ledger/lease";
import { countPoolUsage, leasesInOrder, withDetails } from "../ledger/leases";
import { startKeepingStakes } from "../ledger/stakes";
import { beginTenure, TENURE_BYTES } from "../ledger/tenure";
import { chargeTenant } from "../ledger/usage";
import { workers } from "../ledger/workers";
import { endGuarantee, guarantee } from "../support/heap";
import { Slice } from "../support/slice";
import { onClaimedWorkerFreed, onLeaseChanged, onServiceEnded } from "./changes";
import { makeRoomForClasses } from "./classes";
import { rules } from "./rules";
import { makeRoomForTurns } from "./turns";

/** Does all that can be refused, and guarantees the rest with so many more bytes. Returns the leases, oldest first. */
export function prepareToAttach(moreBytes: u64): Slice<Lease> {
  const leases = leasesInOrder();
  makeRoomForFreedWorkers(workers.length);
  makeRoomForClasses();
  makeRoomForTurns();
  for (let i = 0; i < leases.length; i++) {
    const lease = withDetails(leases.at(i));
    leases.set(i, lease);
    for (let holding = lease.first; holding !== lease.end; holding = holding.next) {
      lease.tenant.openAccount(holding.resource);
    }
  }
  guarantee(<u64>leases.length * (TENURE_BYTES + 16) + moreBytes + 1);
  return leases;
}

/** Once the rules are set. It ends the guarantee. */
export function attach(leases: Slice<Lease>): void {
  queueListener.leaseChanged = onLeaseChanged;
  queueListener.serviceEnded = onServiceEnded;
  queueListener.claimedWorkerFreed = onClaimedWorkerFreed;
  if (rules.preempts) startKeepingStakes();
  countPoolUsage();
  for (let i = 0; i < leases.length; i++) {
    chargeTenant(leases.at(i), 1);
    beginTenure(leases.at(i));
    // Its tenure has counted it toward a draining worker, as the worker will below.
    chargeDrained(leases.at(i), -1);
  }
  for (let i = 0; i < workers.length; i++) countDrained(workers.at(i), 1);
  startListingFreedWorkers();
  endGuarantee();
}
