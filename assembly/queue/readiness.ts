// Keeping what is known about each line true, as room and limits change.

import { freedVersion } from "../ledger/freed-workers";
import { Limit } from "../ledger/limit";
import { Allowance, exceedsQuota } from "../ledger/quotas";
import { Hold, Reservation, Waiter } from "../ledger/reservations";
import { Tenant } from "../ledger/tenants";
import { firstPair, Pair } from "../support/pairs";
import { Line, Readiness } from "./line";
import { mayEvict } from "./rules";
import { markEased, queuesOf, refreshLine } from "./tenant-queue";

export let firstParked: Line | null = null;
/** The `freedVersion` when the first of them was parked. */
let parkedAt: u64 = 0;
/** The owner of a pair with each line that watches its limits. */
export const allWatchers = memory.data(sizeof<usize>(), 4);

export function setReadiness(line: Line, readiness: Readiness): void {
  if (line.readiness === <u8>Readiness.Parked) unparkAll();
  if (readiness === Readiness.Parked) addParked(line);
  if (readiness < Readiness.Blocked) line.bottleneck = 0;
  if (readiness < Readiness.Blocked && line.isWatching) stopWatching(line);
  line.readiness = <u8>readiness;
  refreshLine(line);
}

function addParked(line: Line): void {
  if (!firstParked) parkedAt = freedVersion;
  line.nextParked = firstParked;
  firstParked = line;
}

export function unparkAll(): void {
  for (let line = firstParked; line; line = firstParked) {
    firstParked = line.nextParked;
    line.readiness = <u8>Readiness.Blocked;
    refreshLine(line);
  }
}

export function unparkIfFreed(): void {
  if (parkedAt !== freedVersion) unparkAll();
}

/** What a line of this priority may count on of its tenant's quota. */
export function allowanceAt(priority: f64, preempts: bool): Allowance {
  return preempts && mayEvict(priority) ? Allowance.AfterEviction : Allowance.Unreserved;
}

/** @inline */
export function isOverQuota(line: Line): bool {
  return line.tenant.hasQuota && exceedsQuota(line, allowanceAt(line.priority, line.preempts));
}

/** For a line that a limit has kept from a worker: it is tried everywhere again when one of its limits changes. */
export function watchLimits(line: Line): void {
  line.isWatching = true;
  line.join(allWatchers);
  line.eachLimit((limit: Limit, waiter: Waiter): void => waiter.join(limit.watchers));
}

function stopWatching(line: Line): void {
  line.eachLimit((limit: Limit, waiter: Waiter): void => waiter.leave(limit.watchers));
  line.leave(allWatchers);
  line.isWatching = false;
}

/** It needs no memory. */
export function wakeWatchers(list: usize): void {
  for (let pair = firstPair<Pair>(list); pair; pair = firstPair<Pair>(list)) {
    setReadiness(changetype<Line>(pair.item), Readiness.Untried);
  }
}

/** The sieve of quotas would count a handover's own reservation against it. */
function wakeHandovers(tenant: Tenant): void {
  let pair = firstPair<Pair>(tenant.reservers);
  while (pair) {
    const line = changetype<Line>(pair.item);
    const isHandover = changetype<Reservation>(line.reservation).hold === Hold.Handover;
    if (isHandover && line.readiness === <u8>Readiness.OverQuota) setReadiness(line, Readiness.Untried);
    pair = pair.next;
  }
}

/** For a tenant whose quota may leave more than it did. It needs no memory. */
export function easeQuota(tenant: Tenant): void {
  wakeWatchers(tenant.watchers);
  wakeHandovers(tenant);
  markEased(queuesOf(tenant).first);
}
