// What the queue does when the pool, a lease, a tenant's terms or a priority changes.

import { smallestDevicesVersion } from "../ledger/change-supplies";
import { Lease, newestLease } from "../ledger/lease";
import { Limit } from "../ledger/limit";
import { firstClaimOn, Hold } from "../ledger/reservations";
import { keepsStakes, stakeOf } from "../ledger/stakes";
import { Tenant } from "../ledger/tenants";
import { setLeasePriority } from "../ledger/tenure";
import { Terms } from "../ledger/terms";
import { Worker } from "../ledger/worker";
import { gangOf } from "../search/evict/units";
import { endGuarantee } from "../support/heap";
import { firstPair, Pair } from "../support/pairs";
import { lineFor, moveTo } from "./backlog";
import { eachTenantQueue } from "./each";
import { noteRoomTaken } from "./handover";
import { blanketHolders, noteClaimFreed, stopHolding } from "./holding";
import { Line, Readiness, Submission } from "./line";
import { allWatchers, easeQuota, setReadiness, wakeWatchers } from "./readiness";
import { comeBack } from "./reserve";
import { rules } from "./rules";
import { dropBlankets } from "./strict";
import { markEased, TenantQueue } from "./tenant-queue";
import { Alarm, pace, stir, tickAlarms } from "./vigil";

function stirReservers(limit: Limit): void {
  let pair = firstPair<Pair>(limit.reservers);
  while (pair) {
    const line = changetype<Line>(pair.item);
    stir(line);
    if (line.readiness === <u8>Readiness.OverQuota) setReadiness(line, Readiness.Untried);
    pair = pair.next;
  }
}

export function onLeaseChanged(lease: Lease, hasEased: bool): void {
  const details = lease.details;
  pace.ticks++;
  if (rules.handsOver && !hasEased) noteRoomTaken(lease);
  if (details.tenant.hasQuota) {
    stirReservers(details.tenant);
    if (hasEased) easeQuota(details.tenant);
  }
  // Under a limit on skew, a task that joins a group can make room too.
  for (let i = 0; i < <i32>details.groupCount; i++) {
    stirReservers(details.membership(i).group);
    wakeWatchers(details.membership(i).group.watchers);
  }
}

export function onServiceEnded(): void {
  pace.falseServices++;
}

export function onClaimedWorkerFreed(worker: Worker): void {
  let claim = firstClaimOn(worker);
  while (claim) {
    const line = changetype<Line>(claim.reservation.waiter);
    if (claim.reservation.hold !== Hold.Handover) stir(line);
    noteClaimFreed(line);
    claim = claim.nextOnWorker;
  }
  let pair = firstPair<Pair>(blanketHolders);
  while (pair) {
    noteClaimFreed(changetype<Line>(pair.item));
    pair = pair.next;
  }
}

let quotasEasedAt: u32 = 0;

/** Whole devices count against a quota as the smallest that there are. */
function easeQuotasIfDevicesShrank(): void {
  if (quotasEasedAt === smallestDevicesVersion) return;
  quotasEasedAt = smallestDevicesVersion;
  eachTenantQueue((queue: TenantQueue): void => markEased(queue.link));
}

/** Any line may have become able to start, or stopped being so. It needs no memory. */
export function onPoolChanged(): void {
  wakeWatchers(allWatchers);
  easeQuotasIfDevicesShrank();
  dropBlankets(true);
  for (let alarm = tickAlarms.last; alarm && alarm.at === Infinity; alarm = tickAlarms.last) {
    comeBack(changetype<Line>(changetype<Alarm>(alarm).line));
  }
}

/** For a worker that has changed or is about to go. Whoever holds room there gives up all that it holds. */
export function dropClaimsOn(worker: Worker): void {
  for (let claim = firstClaimOn(worker); claim; claim = firstClaimOn(worker)) {
    stopHolding(changetype<Line>(claim.reservation.waiter));
  }
}

/** The tasks of a worker that is removed do not wait again, even those that had been evicted. */
export function cancelReturnsFrom(worker: Worker): void {
  let lease: Lease | null = keepsStakes ? newestLease(worker) : null;
  while (lease) {
    stakeOf(lease).waitsAgain = false;
    lease = lease.older;
  }
}

/** It takes the terms over, and needs no memory. */
export function changeTerms(tenant: Tenant, terms: Terms): void {
  tenant.setTerms(terms);
  stirReservers(tenant);
  easeQuota(tenant);
  onPoolChanged();
}

/** For it and the rest of its gang. */
export function changeLeasePriority(lease: Lease, priority: f64): void {
  const gang = gangOf(lease);
  for (let i = 0; i < gang.length; i++) setLeasePriority(gang.at(i), priority);
}

/** It keeps its ticket. */
export function changeWaitingPriority(submission: Submission, priority: f64): void {
  const request = submission.line.request.copy();
  request.priority = priority + 0;
  moveTo(submission, lineFor(request, submission.ticket, 0));
  endGuarantee();
}
