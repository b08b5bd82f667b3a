// Where and when a blocked line can expect to start.

import { Ending, endings, expectedEnd, now } from "../ledger/endings";
import { Lease, newestLease } from "../ledger/lease";
import { Allowance, exceedsQuota, mayExceedQuota } from "../ledger/quotas";
import { UNKNOWN_TIME } from "../ledger/reservations";
import { rollBackTo, savepoint, setSuspended } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import { Attempt, Regard } from "../search/attempt";
import { fitsAsAssigned, planByClearing, planGroup } from "../search/group";
import { leasesUnderLimits, suspendAll } from "../search/suspend";
import { rewindScratch, scratchMark, zeroedRecord } from "../support/scratch";
import { Slice } from "../support/slice";
import { sort, sortDistinct } from "../support/sort";
import { Line } from "./line";
import { addFleetingOn, ENDLESS_MARGIN, fleetingUnderLimits } from "./long-lived";

const NO_MARGIN = 0;

function clearAll(attempt: Attempt, worker: Worker): void {
  let lease = newestLease(worker);
  while (lease) {
    setSuspended(lease, true);
    attempt.work++;
    lease = lease.older;
  }
}

function clearWithin(margin: i32, attempt: Attempt, worker: Worker): void {
  let count = 0;
  for (let lease = newestLease(worker); lease; lease = changetype<Lease>(lease).older) count++;
  const mark = scratchMark();
  const leases = Slice.inScratch<Lease>(count);
  addFleetingOn(worker, changetype<Line>(attempt.waiter), margin, leases);
  suspendAll(leases);
  attempt.work += count;
  rewindScratch(mark);
}

function clearFleeting(attempt: Attempt, worker: Worker): void {
  clearWithin(NO_MARGIN, attempt, worker);
}

function clearAllButEndless(attempt: Attempt, worker: Worker): void {
  clearWithin(ENDLESS_MARGIN, attempt, worker);
}

/** Those that have durations by their ends, and then the others from the oldest. */
function isExpectedSooner(a: Lease, b: Lease): bool {
  return expectedEnd(a) !== expectedEnd(b) ? expectedEnd(a) < expectedEnd(b) : a.number < b.number;
}

function suspendRange(leases: Slice<Lease>, start: i32, end: i32): void {
  for (let i = start; i < end; i++) setSuspended(leases.at(i), true);
}

function fitsAnywhere(attempt: Attempt): bool {
  const mark = scratchMark();
  const fits = planGroup(attempt);
  rewindScratch(mark);
  return fits;
}

/** The search for room to hold. Each step that succeeds leaves the attempt's members assigned. */
@unmanaged
export class Outlook {
  attempt: Attempt;
  /** The task that it has to wait for longest, or null if it could start now. */
  awaited: Lease | null;
  private line: Line;

  static of(line: Line): Outlook {
    const outlook = zeroedRecord<Outlook>();
    outlook.line = line;
    outlook.attempt = line.newAttempt();
    outlook.attempt.regard = Regard.Avoid;
    return outlook;
  }

  get neededAt(): f64 {
    const awaited = this.awaited;
    if (!awaited) return UNKNOWN_TIME;
    return expectedEnd(awaited) < Infinity ? expectedEnd(awaited) : UNKNOWN_TIME;
  }

  /** Whether it could start if nothing ran and nothing were held. */
  isFeasible(): bool {
    if (exceedsQuota(this.line, Allowance.Whole)) return false;
    this.attempt.regard = Regard.Ignore;
    const isFeasible = this.planWithout(leasesUnderLimits(this.line), clearAll);
    this.attempt.regard = Regard.Avoid;
    return isFeasible;
  }

  /** The place that clears first, going by the durations that have not run out. */
  forecast(): bool {
    const attempt = this.attempt;
    const start = savepoint();
    let ending = endings.first;
    while (ending && ending.endsAt < now) {
      ending = ending.next<Ending>();
      attempt.work++;
    }
    let fits = false;
    // Batches that double keep the cost in proportion to how many tasks must end.
    for (let size = 1; ending && !fits; size *= 2) {
      const batch = Slice.inScratch<Lease>(size);
      while (ending && batch.length < size) {
        batch.push(ending.lease);
        ending = ending.next<Ending>();
      }
      fits = this.findAwaited(batch, fitsAnywhere);
    }
    rollBackTo(start);
    return fits;
  }

  /** A place where only tasks that can be expected to end are in the way. It tries the seed first. */
  findClearingPlace(seed: Worker | null): bool {
    this.attempt.seed = seed;
    return this.planWithout(this.fleetingUnderLimits(NO_MARGIN), clearFleeting);
  }

  /** Whether there is a place where no task that seems endless is in the way. */
  hasHope(): bool {
    return this.planWithout(this.fleetingUnderLimits(ENDLESS_MARGIN), clearAllButEndless);
  }

  /** Works out whom it waits for on the workers that it is assigned. False if one of them is long-lived. */
  settle(): bool {
    const attempt = this.attempt;
    const hosts = attempt.members.listWorkers();
    hosts.length = sortDistinct(hosts.data, hosts.length);
    let count = 0;
    for (let i = 0; i < hosts.length; i++) count += hosts.at(i).tasks;
    const leases = this.fleetingUnderLimits(NO_MARGIN, count);
    for (let i = 0; i < hosts.length; i++) addFleetingOn(hosts.at(i), this.line, NO_MARGIN, leases);
    sort<Lease>(leases.data, leases.length, isExpectedSooner);
    attempt.work += count;
    this.awaited = null;
    if (fitsAsAssigned(attempt)) return true;
    const start = savepoint();
    const fits = this.findAwaited(leases, fitsAsAssigned);
    rollBackTo(start);
    return fits;
  }

  private fleetingUnderLimits(margin: i32, more: i32 = 0): Slice<Lease> {
    const ofQuota = mayExceedQuota(this.line, Allowance.Unused);
    if (ofQuota) this.attempt.work += this.line.tenant.leaseCount;
    return fleetingUnderLimits(this.line, margin, ofQuota, more);
  }

  private planWithout(leases: Slice<Lease>, clear: (attempt: Attempt, worker: Worker) => void): bool {
    const attempt = this.attempt;
    const start = savepoint();
    suspendAll(leases);
    attempt.work += leases.length;
    attempt.clear = clear;
    const fits = !exceedsQuota(this.line, Allowance.Unused) && planByClearing(attempt);
    attempt.clear = null;
    rollBackTo(start);
    return fits;
  }

  /** Suspends the fewest of these leases, from the first on, that let the test pass, or else all of them. */
  private findAwaited(leases: Slice<Lease>, fits: (attempt: Attempt) => bool): bool {
    const attempt = this.attempt;
    const start = savepoint();
    attempt.work += leases.length;
    suspendAll(leases);
    if (leases.length === 0 || !fits(attempt)) return false;
    rollBackTo(start);
    let tooFew = 0;
    let enough = leases.length;
    while (enough - tooFew > 1) {
      const middle = (tooFew + enough) >> 1;
      const before = savepoint();
      suspendRange(leases, tooFew, middle);
      if (fits(attempt)) {
        enough = middle;
        rollBackTo(before);
      } else {
        tooFew = middle;
      }
    }
    suspendRange(leases, tooFew, enough);
    this.awaited = leases.at(tooFew);
    return fits(attempt);
  }
}
