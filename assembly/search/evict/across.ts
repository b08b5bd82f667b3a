// Making room where the victims may be on several workers: for a gang, or under a quota or a spread limit.

import { Lease } from "../../ledger/lease";
import { Waiter } from "../../ledger/reservations";
import { hasRankBelow, rankOf, Stake, stakes } from "../../ledger/stakes";
import { exclude, rollBackTo, savepoint, setSuspended, suspendedSince } from "../../ledger/transaction";
import { Worker } from "../../ledger/worker";
import { Key } from "../../model/label";
import { TaskShape } from "../../model/task-shape";
import { Strategy } from "../../protocol";
import { rewindScratch, scratchMark, zeroedRecord } from "../../support/scratch";
import { Slice } from "../../support/slice";
import { Attempt } from "../attempt";
import { confine, domainsFor, Order, takeDomain } from "../domains";
import { planByClearing, planGroup } from "../group";
import { Member, SMALL_GROUP } from "../members";
import { leasesUnderLimits, suspendAll, suspendBelow } from "../suspend";
import { Choice, cheaper } from "./choice";
import { Floor, HostSearch } from "./hosts";
import { fitsNow, selectVictims } from "./selection";
import { harmlessTo, oneWorkerPerDomain } from "./skew";

/** With no more leases than this to choose from, a small group's search is over all of them at once. */
const FEW_LEASES = 32;
/** Among more, it tries sparing all but one domain for so many domains. */
const DOMAINS_SPARED = 8;
/** So many domains in which room can be made are compared. After them, another must have victims of a lower rank. */
const DOMAINS_COMPARED = 4;

export function clearByEviction(attempt: Attempt, worker: Worker): void {
  suspendBelow(worker, attempt.evictsBelow);
}

/** All the leases below a rank, if they are few. */
function fewLeasesBelow(rank: f64): Slice<Lease> | null {
  const leases = Slice.inScratch<Lease>(FEW_LEASES);
  let stake = stakes.first;
  while (stake && stake.rank < rank) {
    if (leases.length === FEW_LEASES) return null;
    leases.push(changetype<Lease>(stake.lease));
    stake = stake.next<Stake>();
  }
  return leases;
}

/** For each rank that some lease has below this one, the next above it. */
function boundsBelow(rank: f64): Slice<f64> {
  let count = 0;
  for (let stake = stakes.first; stake && stake.rank < rank; stake = changetype<Stake>(stake).next<Stake>()) count++;
  const bounds = Slice.inScratch<f64>(count);
  let stake = changetype<Stake>(stakes.first);
  while (--count > 0) {
    const next = changetype<Stake>(stake.next<Stake>());
    if (next.rank !== stake.rank) bounds.push(next.rank);
    stake = next;
  }
  bounds.push(rank);
  return bounds;
}

/** Leaves the attempt's members assigned, and its victims suspended. */
function makeRoomOnOneWorker(attempt: Attempt, below: f64, floor: Floor): bool {
  if (planGroup(attempt)) return true;
  const search = HostSearch.of(attempt, below, floor);
  const among = attempt.among;
  const choice = among ? search.among(among) : search.fromRank(floor.count > 0 ? floor.rank : -Infinity);
  if (!choice) return false;
  floor.note(choice);
  suspendAll(choice.leaving);
  suspendAll(choice.victims);
  return fitsNow(attempt, choice.workers.at(0));
}

@unmanaged
class Clearance {
  attempt: Attempt;
  /** The leases under the waiter's limits, if they may go wherever they run. */
  limiting: Slice<Lease>;

  choose(below: f64): Choice | null {
    if (!this.fitsBelow(below)) return null;
    const bounds = boundsBelow(below);
    let tooLow = -1;
    let enough = bounds.length - 1;
    while (enough - tooLow > 1) {
      const middle = (tooLow + enough) >> 1;
      if (this.fitsBelow(bounds.at(middle))) enough = middle;
      else tooLow = middle;
    }
    return selectVictims(this.attempt, null, this.findCandidates(bounds.at(enough)));
  }

  chooseInOneDomain(key: Key, below: f64): Choice | null {
    const attempt = this.attempt;
    const domains = domainsFor(attempt, key, attempt.freed, Order.Roomiest);
    let best: Choice | null = null;
    let bound = below;
    let compared = 0;
    while (hasRankBelow(bound) && confine(attempt, takeDomain(domains))) {
      const choice = this.choose(bound);
      best = cheaper(best, choice);
      if (choice && ++compared >= DOMAINS_COMPARED) bound = changetype<Choice>(best).rank;
    }
    confine(attempt, null);
    return best;
  }

  private suspendLimiting(below: f64): void {
    for (let i = 0; i < this.limiting.length; i++) {
      if (rankOf(this.limiting.at(i)) < below) setSuspended(this.limiting.at(i), true);
    }
  }

  private fitsBelow(rank: f64): bool {
    const attempt = this.attempt;
    const start = savepoint();
    this.suspendLimiting(rank);
    attempt.evictsBelow = rank;
    attempt.clear = clearByEviction;
    const fits = planByClearing(attempt);
    attempt.clear = null;
    rollBackTo(start);
    return fits;
  }

  /** Leases whose going is enough, as few as is quick to find. It leaves the members assigned. */
  private findCandidates(below: f64): Slice<Lease> {
    const attempt = this.attempt;
    const start = savepoint();
    this.suspendLimiting(below);
    const isPlaced = attempt.needsOneWorker
      ? makeRoomOnOneWorker(attempt, below, zeroedRecord<Floor>())
      : this.placeOneByOne(below);
    let leases = suspendedSince(start);
    rollBackTo(start);
    if (isPlaced) return leases;

    this.fitsBelow(below);
    this.suspendLimiting(below);
    for (let i = 0; i < attempt.members.length; i++)
      suspendBelow(changetype<Worker>(attempt.members.at(i).worker), below);
    leases = suspendedSince(start);
    rollBackTo(start);
    return leases;
  }

  /** Each member takes the room that is cheapest to make for it alone. */
  private placeOneByOne(below: f64): bool {
    const members = this.attempt.members;
    const floor = zeroedRecord<Floor>();
    for (let i = 0; i < members.length; i++) {
      if (i > 0 && members.at(i).kind !== members.at(i - 1).kind) floor.count = 0;
      if (!this.place(members.at(i), below, floor)) return false;
    }
    return true;
  }

  private place(member: Member, below: f64, floor: Floor): bool {
    const mark = scratchMark();
    const shapes = Slice.inScratch<TaskShape>(1);
    shapes.push(member.shape);
    const alone = Attempt.of(shapes, Strategy.Pack, this.attempt.waiter);
    alone.domain = this.attempt.domain;
    alone.among = this.attempt.among;
    alone.selector = this.attempt.selector;
    if (!makeRoomOnOneWorker(alone, below, floor)) return false;
    const worker = changetype<Worker>(alone.members.at(0).worker);
    member.worker = worker;
    alone.members.at(0).holdPlace();
    if (this.attempt.strategy === Strategy.StrictSpread) exclude(worker);
    rewindScratch(mark);
    return true;
  }
}

/** If the leases are few, they are all that may go. Otherwise they are those under its limits, and others go from its hosts. */
function chooseAmong(attempt: Attempt, below: f64, leases: Slice<Lease>, areFew: bool): Choice | null {
  if (areFew) return selectVictims(attempt, null, leases);
  const clearance = zeroedRecord<Clearance>();
  clearance.attempt = attempt;
  clearance.limiting = leases;
  const within = attempt.within;
  return within ? clearance.chooseInOneDomain(within, below) : clearance.choose(below);
}

/** With `liftsLimits`, it also evicts tasks whose room is of no use, to get under the waiter's quota and spread rules. */
export function chooseAcrossWorkers(attempt: Attempt, below: f64, liftsLimits: bool): Choice | null {
  const members = attempt.members;
  const few: Slice<Lease> | null = members.length <= SMALL_GROUP ? fewLeasesBelow(below) : null;
  const leases = few ? few : liftsLimits ? leasesUnderLimits(changetype<Waiter>(attempt.waiter)) : Slice.empty<Lease>();
  let best = chooseAmong(attempt, below, leases, few !== null);
  if (!members.hasSpreadRules || (best && !few)) return best;
  const hosts = oneWorkerPerDomain(leases, below, members, few ? FEW_LEASES : DOMAINS_SPARED);
  for (let i = 0; i < hosts.length; i++) {
    const harmless = harmlessTo(hosts.at(i), leases, members);
    if (harmless.length < leases.length) best = cheaper(best, chooseAmong(attempt, below, harmless, few !== null));
  }
  return best;
}
