// The cheapest victims among some leases. All are suspended, and the search resumes those that the members can do without.

import { Lease } from "../../ledger/lease";
import { latestNeedOn, UNKNOWN_TIME, Waiter } from "../../ledger/reservations";
import { EVICTED } from "../../ledger/stakes";
import { rollBackTo, savepoint, setSuspended } from "../../ledger/transaction";
import { Worker } from "../../ledger/worker";
import { rewindScratch, scratchMark, zeroedRecord } from "../../support/scratch";
import { Slice } from "../../support/slice";
import { sort } from "../../support/sort";
import { Span } from "../../support/span";
import { Attempt } from "../attempt";
import { planAsAssigned, planGroup } from "../group";
import { SMALL_GROUP } from "../members";
import { Run } from "../one-worker";
import { suspendAll } from "../suspend";
import { Choice } from "./choice";
import { Deficit, Deficits, deficitsWithout, fewestToCover, findDeficits } from "./deficits";
import { forgetWhoIsStranded, Unit, unitsOf } from "./units";

/** Among more units than this, the greedy choice stands. */
const MAX_UNITS = 256;
/** For a lone task: enough to try every subset of 13 units, and with pruning far more. */
const MAX_STEPS = 16_384;
/** A step that may search many workers costs 1, plus 1 for each 64 of them, up to 32. */
const WORKERS_PER_STEP = 64;
const MAX_STEP_COST = 32;

/** A large gang keeps the workers that it was first given. */
function isPinned(attempt: Attempt): bool {
  return attempt.members.length > SMALL_GROUP && !attempt.needsOneWorker;
}

function fitsAcrossWorkers(attempt: Attempt): bool {
  return isPinned(attempt) ? planAsAssigned(attempt) : planGroup(attempt);
}

/** Whether the members fit as things are: on the host, or without one anywhere. */
export function fitsNow(attempt: Attempt, host: Worker | null): bool {
  const mark = scratchMark();
  const fits = host ? Run.ofAll(attempt).fitsFreeRoom(host) : fitsAcrossWorkers(attempt);
  rewindScratch(mark);
  return fits;
}

/** Spread rules, quotas and domains can make it visit every worker that the attempt may use. */
function costOfFitting(attempt: Attempt): i32 {
  const hasQuota = changetype<Waiter>(attempt.waiter).tenant.hasQuota;
  const triesDomains = attempt.within !== null && !attempt.domain;
  if (isPinned(attempt) || !(attempt.members.hasSpreadRules || hasQuota || triesDomains)) return 1;
  return min(1 + attempt.workerCount / WORKERS_PER_STEP, MAX_STEP_COST);
}

/** The steps that `explore` may take. They depend on sizes, not on work done, so that a restored queue decides alike. */
function stepsFor(attempt: Attempt, host: Worker | null): i32 {
  const size = min(attempt.members.length, MAX_UNITS);
  return MAX_STEPS / (size * size * (host ? 1 : costOfFitting(attempt)));
}

function resume(unit: Unit): void {
  for (let i = 0; i < unit.leases.length; i++) setSuspended(unit.leases.at(i), false);
}

/** Sparing the small ones leaves the fewest victims. */
function isSparedSooner(a: Unit, b: Unit): bool {
  if (a.leases.length !== b.leases.length) return a.leases.length > b.leases.length;
  if (a.bulk !== b.bulk) return a.bulk < b.bulk;
  return a.stranded !== b.stranded ? a.stranded > b.stranded : a.isOlderThan(b);
}

@unmanaged
class Selection {
  attempt: Attempt;
  host: Worker | null;
  units: Slice<Unit>;
  leaving: Slice<Lease>;
  private bestCount: i32;
  private bestStranded: i32;
  /** Whether the best so far spares the oldest, among all that cost as much. */
  private isYoungest: bool;
  private stepsLeft: i32;

  run(deficits: Deficits): Choice | null {
    if (!this.keepLowestRanks()) return null;
    const start = savepoint();
    const isSmall = this.units.length <= MAX_UNITS;
    let movable = 0;
    for (let i = 0; i < this.units.length && isSmall; i++) {
      const unit = this.units.at(i);
      if (unit.leases.length <= MAX_UNITS) unit.countStranded();
      movable += unit.leases.length - unit.stranded;
    }
    suspendAll(this.leaving);
    for (let i = 0; i < this.units.length; i++) suspendAll(this.units.at(i).leases);
    this.heedOnce();
    this.spareGreedily();
    sort<Unit>(this.units.data, this.units.length, (a: Unit, b: Unit): bool => a.isOlderThan(b));
    this.stepsLeft = isSmall ? stepsFor(this.attempt, this.host) : 0;
    this.explore(0, 0, 0, movable, deficitsWithout(deficits, this.leaving, this.host));
    if (this.attempt.members.hasSpreadRules) this.spareMoreOfBest();
    const choice = this.finish();
    this.attempt.heeded = null;
    rollBackTo(start);
    return choice;
  }

  private fits(): bool {
    return fitsNow(this.attempt, this.host);
  }

  /** Unless durations tell when it is needed, the room that is held is the same whoever stays. */
  private heedOnce(): void {
    const host = this.host;
    if (!host || latestNeedOn(host) > UNKNOWN_TIME) return;
    this.attempt.heedClaims(host);
    this.attempt.heeded = host;
  }

  /** Drops the units above the lowest rank that is enough. Returns false if none is. */
  private keepLowestRanks(): bool {
    const units = this.units;
    const start = savepoint();
    sort<Unit>(units.data, units.length, (a: Unit, b: Unit): bool => a.rank < b.rank);
    suspendAll(this.leaving);
    let count = 0;
    let fits = this.leaving.length > 0 && this.fits();
    while (!fits && count < units.length) {
      const rank = units.at(count).rank;
      while (count < units.length && units.at(count).rank === rank) suspendAll(units.at(count++).leases);
      fits = this.fits();
    }
    rollBackTo(start);
    units.length = count;
    return fits;
  }

  private trySparing(unit: Unit): bool {
    const before = savepoint();
    resume(unit);
    if (this.fits()) return true;
    rollBackTo(before);
    return false;
  }

  /** Finds a choice in which no victim is needless, as the one to beat. */
  private spareGreedily(): void {
    const units = this.units;
    const start = savepoint();
    sort<Unit>(units.data, units.length, isSparedSooner);
    for (let i = 0; i < units.length; i++) units.at(i).goes = true;
    this.spareAllThatCan();
    rollBackTo(start);
  }

  /** `explore` may have run out of steps before it met the same choice without a victim that turned out needless. */
  private spareMoreOfBest(): void {
    const start = savepoint();
    for (let i = 0; i < this.units.length; i++) {
      const unit = this.units.at(i);
      unit.goes = unit.goesInBest;
      if (!unit.goes) resume(unit);
    }
    this.spareAllThatCan();
    rollBackTo(start);
  }

  private spareAllThatCan(): void {
    // Under a limit on skew, one task's staying can make room for another's.
    while (this.spareEach() && this.attempt.members.hasSpreadRules);
    this.keepAsBest();
  }

  /** Returns whether it has spared any. */
  private spareEach(): bool {
    let hasSpared = false;
    for (let i = 0; i < this.units.length; i++) {
      const unit = this.units.at(i);
      if (!unit.goes || !this.trySparing(unit)) continue;
      unit.goes = false;
      hasSpared = true;
    }
    return hasSpared;
  }

  private keepAsBest(): void {
    this.bestCount = 0;
    this.bestStranded = 0;
    for (let i = 0; i < this.units.length; i++) {
      const unit = this.units.at(i);
      unit.goesInBest = unit.goes;
      if (!unit.goes) continue;
      this.bestCount += unit.leases.length;
      this.bestStranded += unit.stranded;
    }
  }

  private mayWin(count: i32, stranded: i32): bool {
    if (count !== this.bestCount) return count < this.bestCount;
    return this.isYoungest ? stranded < this.bestStranded : stranded <= this.bestStranded;
  }

  /**
   * Decides the units from a position on, sparing each first, so that of equal choices it meets the youngest first.
   * `movable` counts the tasks from there on that could start elsewhere.
   */
  private explore(position: i32, count: i32, stranded: i32, movable: i32, deficits: Deficits): void {
    const more = max(fewestToCover(deficits), <i32>(count === 0 && position < this.units.length));
    if (this.stepsLeft-- <= 0 || !this.mayWin(count + more, stranded + max(more - movable, 0))) return;
    if (position === this.units.length) {
      this.keepAsBest();
      this.isYoungest = true;
      return;
    }
    const unit = this.units.at(position);
    const size = unit.leases.length;
    const movableAfter = movable - (size - unit.stranded);
    const before = savepoint();
    const mark = scratchMark();
    unit.goes = false;
    if (this.trySparing(unit)) this.explore(position + 1, count, stranded, movableAfter, deficits);
    rollBackTo(before);
    unit.goes = true;
    const left = deficitsWithout(deficits, unit.leases, this.host);
    this.explore(position + 1, count + size, stranded + unit.stranded, movableAfter, left);
    rewindScratch(mark);
  }

  private finish(): Choice {
    const choice = zeroedRecord<Choice>();
    choice.victims = Slice.inScratch<Lease>(this.bestCount);
    choice.stranded = this.bestStranded;
    choice.leaving = this.leaving;
    choice.rank = EVICTED;
    for (let u = 0; u < this.units.length; u++) {
      const unit = this.units.at(u);
      if (unit.goesInBest) choice.rank = max(choice.rank, unit.rank);
      else resume(unit);
      for (let i = 0; i < unit.leases.length && unit.goesInBest; i++) choice.victims.push(unit.leases.at(i));
    }
    const fits = this.fits();
    assert(fits);
    choice.workers = this.attempt.members.listWorkers();
    return choice;
  }
}

/** Null if evicting them all is not enough. With a host, the leases are on it. It sorts them. */
export function selectVictims(attempt: Attempt, host: Worker | null, leases: Slice<Lease>): Choice | null {
  const selection = zeroedRecord<Selection>();
  selection.attempt = attempt;
  selection.host = host;
  if (!host) forgetWhoIsStranded();
  selection.leaving = Slice.inScratch<Lease>(leases.length);
  selection.units = unitsOf(leases, selection.leaving);
  return selection.run(host ? findDeficits(attempt.members, host, leases) : Span.empty<Deficit>());
}
