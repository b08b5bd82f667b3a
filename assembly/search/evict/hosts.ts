// The worker on which room is cheapest to make, for tasks that must share one.

import { logWorker } from "../../ledger/freed-workers";
import { Lease, newestLease } from "../../ledger/lease";
import { firstStakeFrom, isEvicted, rankOf, Stake, stakeOf } from "../../ledger/stakes";
import { rollBackTo, savepoint } from "../../ledger/transaction";
import { Worker } from "../../ledger/worker";
import { workers } from "../../ledger/workers";
import { couldTake, hasRoomAndIsAllowed } from "../../match/fit";
import { List } from "../../support/list";
import { rewindScratch, scratchMark, zeroedRecord } from "../../support/scratch";
import { Slice } from "../../support/slice";
import { Attempt } from "../attempt";
import { suspendAll } from "../suspend";
import { Choice, cheaper } from "./choice";
import { deficitsWithout, fewestToCover, findDeficits, mayCover } from "./deficits";
import { FEW_HOSTS } from "./futility";
import { selectVictims } from "./selection";
import { couldStartElsewhere, forgetWhoIsStranded, gangOf } from "./units";

/** Once there is a way, so many more workers are asked for one with fewer victims, those with the youngest tasks first. */
const MOST_HOSTS = 2048;
/** Of those whose victims are as low and as few as the best's, so many are compared further. */
const TIES = 256;
/** The same in a run of evictions, in a pool that is not small. With any fewer, a search among a few could end otherwise. */
const TIES_IN_A_RUN = FEW_HOSTS;
const SMALL_POOL = 64;

/** What the last of a run of evictions for like tasks has cost. The next can do no better, so it stops at as much. */
@unmanaged
export class Floor {
  rank: f64;
  /** 0 if there was none. */
  count: i32;

  note(choice: Choice): void {
    this.rank = choice.rank;
    this.count = choice.victims.length;
  }
}

let searchCount: u32 = 0;

/** How many tasks go if this one does. */
function unitSize(lease: Lease): i32 {
  if (isEvicted(lease) || lease.details.gangSize === 0) return <i32>!isEvicted(lease);
  const stake = stakeOf(lease);
  if (stake.countedBy === searchCount) return stake.gangSize;
  const gang = gangOf(lease);
  for (let i = 0; i < gang.length; i++) {
    stakeOf(gang.at(i)).countedBy = searchCount;
    stakeOf(gang.at(i)).gangSize = gang.length;
  }
  return gang.length;
}

/** On its worker, among those that are not suspended. */
function isYoungestOfRank(lease: Lease): bool {
  let newer = lease.newer;
  while (newer && (newer.isSuspended || rankOf(newer) !== rankOf(lease))) newer = newer.newer;
  return !newer && !lease.isSuspended;
}

/** The leases on a worker that are not suspended, with a rank below one bound and at most another. */
function leasesOn(worker: Worker, below: f64, upTo: f64): Slice<Lease> {
  const leases = Slice.inScratch<Lease>(worker.tasks);
  let lease = newestLease(worker);
  while (lease) {
    if (!lease.isSuspended && rankOf(lease) < below && rankOf(lease) <= upTo) leases.push(lease);
    lease = lease.older;
  }
  return leases;
}

/** Whether as many victims as the best's, from these leases, could be younger or better able to start elsewhere. */
function mayBreakTie(leases: Slice<Lease>, best: Choice): bool {
  const count = best.victims.length;
  let younger = 0;
  let movable = 0;
  for (let i = 0; i < leases.length; i++) {
    if (count === 0 || leases.at(i).details.gangSize > 0) return true;
    younger += <i32>(leases.at(i).number > best.victims.at(0).number);
  }
  for (let i = 0; i < leases.length && younger < count && best.stranded > 0; i++) {
    movable += <i32>couldStartElsewhere(leases.at(i));
  }
  return younger >= count || movable > count - best.stranded;
}

@unmanaged
export class HostSearch {
  private attempt: Attempt;
  private below: f64;
  private floor: Floor;
  private best: Choice | null;
  private tiesLeft: i32;
  private hostsLeft: i32;

  static of(attempt: Attempt, below: f64, floor: Floor): HostSearch {
    const search = zeroedRecord<HostSearch>();
    search.attempt = attempt;
    search.below = below;
    search.floor = floor;
    search.tiesLeft = floor.count > 0 && workers.length > SMALL_POOL ? TIES_IN_A_RUN : TIES;
    search.hostsLeft = MOST_HOSTS;
    searchCount++;
    forgetWhoIsStranded();
    return search;
  }

  among(listed: List<Worker>): Choice | null {
    for (let i = 0; i < listed.length; i++) {
      const worker = listed.at(i);
      const mark = scratchMark();
      const leases = leasesOn(worker, this.below, Infinity);
      if (!this.mayFit(worker, leases) || !this.keepIfBest(worker, leases)) rewindScratch(mark);
    }
    return this.best;
  }

  /** It goes through the leases from a rank up, the youngest first, and asks each worker once for each rank. */
  fromRank(lowest: f64): Choice | null {
    let stake = firstStakeFrom(lowest);
    while (stake && stake.rank < this.below && !this.isOverAt(stake.rank)) {
      const lease = changetype<Lease>(stake.lease);
      if (isYoungestOfRank(lease)) this.visit(lease.worker, stake.rank);
      stake = stake.next<Stake>();
    }
    return this.best;
  }

  private isOverAt(rank: f64): bool {
    const best = this.best;
    if (!best || rank > best.rank) return best !== null;
    const fewest = best.rank === this.floor.rank ? max(this.floor.count, 1) : 1;
    return this.hostsLeft <= 0 || (this.tiesLeft <= 0 && best.victims.length <= fewest);
  }

  private visit(worker: Worker, rank: f64): void {
    if (!couldTake(worker, this.attempt.members.at(0).shape)) return;
    const mark = scratchMark();
    const best = this.best;
    const leases = leasesOn(worker, this.below, rank);
    const fits = this.mayFit(worker, leases);
    // Held room may keep these tasks out and let others in, so no shape may note that it is futile there.
    if (fits && worker.claims && !best) logWorker(worker);
    if (!fits || (best && !this.mayWin(worker, leases, best)) || !this.keepIfBest(worker, leases)) rewindScratch(mark);
  }

  /** By room alone, once these leases have gone. */
  private mayFit(worker: Worker, leases: Slice<Lease>): bool {
    const shape = this.attempt.members.at(0).shape;
    if (leases.length === 0 || worker.isExcluded || !couldTake(worker, shape)) return false;
    if (!this.attempt.isInDomain(worker) || !mayCover(worker, shape, leases)) return false;
    const start = savepoint();
    suspendAll(leases);
    const hasRoom = hasRoomAndIsAllowed(worker, shape);
    rollBackTo(start);
    return hasRoom;
  }

  private keepIfBest(worker: Worker, leases: Slice<Lease>): bool {
    const choice = selectVictims(this.attempt, worker, leases);
    this.best = cheaper(this.best, choice);
    return choice !== null && this.best === choice;
  }

  private mayWin(worker: Worker, leases: Slice<Lease>, best: Choice): bool {
    const leaving = Slice.inScratch<Lease>(leases.length);
    let smallestUnit = i32.MAX_VALUE;
    for (let i = 0; i < leases.length; i++) {
      smallestUnit = min(smallestUnit, unitSize(leases.at(i)));
      if (isEvicted(leases.at(i))) leaving.push(leases.at(i));
    }
    const deficits = deficitsWithout(findDeficits(this.attempt.members, worker, leases), leaving, worker);
    const fewest = max(smallestUnit, fewestToCover(deficits));
    this.hostsLeft--;
    if (fewest !== best.victims.length) return fewest < best.victims.length;
    return this.tiesLeft-- > 0 && mayBreakTie(leases, best);
  }
}
