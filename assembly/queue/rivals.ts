// Whom a start passes: the first blocked line before it that wants the same worker, the same quota or the same domains.

import { Allowance, exceedsQuota, SMALLEST, totalAsked } from "../ledger/quotas";
import { Hold, Reservation, reservationCount } from "../ledger/reservations";
import { SpreadGroup } from "../ledger/spread-groups";
import { Worker } from "../ledger/worker";
import { couldTake } from "../match/fit";
import { hasDomains } from "../match/spread";
import { TaskShape } from "../model/task-shape";
import { withinKeyOf } from "../model/topology";
import { hasUnheldRoomButForSpread } from "../search/group";
import { groupsOf } from "../search/suspend";
import { permanent } from "../support/heap";
import { firstPair, Pair } from "../support/pairs";
import { rewindScratch, scratchMark, scratchRecord } from "../support/scratch";
import { Slice } from "../support/slice";
import { eachLine } from "./each";
import { Line, Readiness } from "./line";
import { Among, TreeQuery } from "./line-tree";
import { isOverQuota, setReadiness } from "./readiness";
import { rules } from "./rules";
import { findBottleneck } from "./shortfall";
import { Sieve } from "./sieve";
import { oneWorker, quotaLeft } from "./sieves";
import { Flag } from "./summary";
import { Level, levels, queuesOf, TenantLink, TenantQueue, tenantQueueOf } from "./tenant-queue";
import { Walk } from "./walk";

@unmanaged
class RivalSearch extends Walk {
  starter: Line;
  shape: TaskShape;
  worker: Worker;

  /** The key before which a tenant queue's lines are ahead of the starter. */
  boundIn(queue: TenantQueue): f64 {
    return queue === tenantQueueOf(this.starter) ? this.starter.key : Infinity;
  }

  /** The first line of the starter's own tenant that is ahead of it, and passes. */
  firstOwn(among: Among, sieve: Sieve | null): Line | null {
    let link = queuesOf(this.starter.tenant).first;
    while (link && link.queue.priority >= this.starter.priority) {
      const rival = link.queue.tree.findFirst(this, among, sieve, this.boundIn(link.queue));
      if (rival) return rival;
      link = link.next<TenantLink>();
    }
    return null;
  }
}

function wantsWorker(query: TreeQuery, line: Line): bool {
  const search = changetype<RivalSearch>(query);
  const worker = search.worker;
  const within = withinKeyOf(line.request.topology);
  if (within && !worker.labelOf(within)) return false;
  for (let i = 0; i < line.shapes.length; i++) {
    const shape = line.shapes.at(i);
    if (i > 0 && shape === line.shapes.at(i - 1)) continue;
    if (!couldTake(worker, shape) || !hasDomains(worker, shape)) continue;
    if (worker.maxTasks < Infinity || shape.sharesResourceWith(search.shape)) return true;
    if (shape.sharesGroupWith(search.shape)) return true;
  }
  return false;
}

function contends(_query: TreeQuery, line: Line): bool {
  if (!isOverQuota(line)) return true;
  setReadiness(line, Readiness.OverQuota);
  return false;
}

function contendsForWorker(query: TreeQuery, line: Line): bool {
  return contends(query, line) && wantsWorker(query, line);
}

function holdsForWorker(query: TreeQuery, line: Line): bool {
  const reservation = changetype<Reservation>(line.reservation);
  return reservation.hold === Hold.Planned && reservation.firstClaim !== null && wantsWorker(query, line);
}

/** Across tenants the order changes with every start, so at one priority a holder keeps its room until it has started. */
function holderBefore(search: RivalSearch, rival: Line): Line | null {
  search.aim(0, Flag.Holding, oneWorker);
  search.endAfter(rival.priority, null);
  search.accepts = holdsForWorker;
  search.visit = (walk: Walk, queue: TenantQueue): Line | null =>
    queue.tree.findFirst(walk, Among.Holding, oneWorker, Infinity);
  const holder = search.run();
  return holder && changetype<Reservation>(holder.reservation).outranks(rival) ? holder : null;
}

function searchOn(starter: Line, shape: TaskShape, worker: Worker): RivalSearch {
  const search = scratchRecord<RivalSearch>();
  search.starter = starter;
  search.shape = shape;
  search.worker = worker;
  oneWorker.aimAt(worker, shape);
  return search;
}

/** Among the lines of the starter's own tenant. */
export function ownRivalForWorker(starter: Line, shape: TaskShape, worker: Worker): Line | null {
  const search = searchOn(starter, shape, worker);
  search.accepts = contendsForWorker;
  return search.firstOwn(Among.Contending, oneWorker);
}

/** The first line of the starter's own tenant that waits for a worker, whichever that is. */
export function ownRivalForShare(starter: Line): Line | null {
  const search = scratchRecord<RivalSearch>();
  search.starter = starter;
  search.accepts = contends;
  return search.firstOwn(Among.Contending, null);
}

/** For one of the starter's tasks on a worker. */
export function rivalForWorker(starter: Line, shape: TaskShape, worker: Worker): Line | null {
  const search = searchOn(starter, shape, worker);
  search.aim(0, Flag.Contending, oneWorker);
  search.endAfter(starter.priority, tenantQueueOf(starter));
  search.accepts = contendsForWorker;
  search.visit = (walk: Walk, queue: TenantQueue): Line | null =>
    queue.tree.findFirst(walk, Among.Contending, oneWorker, changetype<RivalSearch>(walk).boundIn(queue));
  const rival = search.run();
  if (!rival || rival.reservation || reservationCount === 0 || rules.isStrict) return rival;
  const holder = holderBefore(search, rival);
  return holder ? holder : rival;
}

function shareQuota(line: Line, other: Line): bool {
  const quotas = line.tenant.terms.quotas;
  for (let i = 0; i < quotas.length; i++) {
    const resource = quotas.at(i).resource;
    if (totalAsked(line, resource, SMALLEST) > 0 && totalAsked(other, resource, SMALLEST) > 0) return true;
  }
  return false;
}

function wantsQuota(query: TreeQuery, line: Line): bool {
  return shareQuota(line, changetype<RivalSearch>(query).starter) && !exceedsQuota(line, Allowance.Whole);
}

export function rivalForQuota(starter: Line): Line | null {
  if (!shareQuota(starter, starter)) return null;
  const search = scratchRecord<RivalSearch>();
  search.starter = starter;
  search.accepts = wantsQuota;
  quotaLeft.aimAt(starter.tenant, starter.priority, Infinity, Allowance.Whole);
  return search.firstOwn(Among.Standing, quotaLeft);
}

/** Whether one line is before another in the order. */
export function isAhead(line: Line, other: Line): bool {
  const queue = tenantQueueOf(line);
  if (line.priority !== other.priority) return line.priority > other.priority;
  if (line.tenant === other.tenant) return line.key < other.key;
  queue.level.putInOrder();
  return queue.precedes(tenantQueueOf(other));
}

/** A line of which this is true has met a limit when it was last tried, and so watches its groups. */
function lacksOnlyDomains(line: Line): bool {
  if (line.standsAside || isOverQuota(line)) return false;
  if (!line.isGang) return hasUnheldRoomButForSpread(line.newAttempt());
  const shortfall = line.shortfall;
  const hasPlaces = findBottleneck(line) === null;
  line.shortfall = shortfall;
  return hasPlaces;
}

function sharesGroup(line: Line, groups: Slice<SpreadGroup>): bool {
  const own = groupsOf(line);
  for (let i = 0; i < own.length; i++) {
    for (let j = 0; j < groups.length; j++) {
      if (own.at(i) === groups.at(j)) return true;
    }
  }
  return false;
}

@unmanaged
class DomainSearch {
  starter: Line;
  groups: Slice<SpreadGroup>;
  isOwn: bool;
  rival: Line;

  consider(line: Line): void {
    if (!line.hasSpreadRules || (this.isOwn && line.tenant !== this.starter.tenant)) return;
    if (!isAhead(line, this.rival)) return;
    const mark = scratchMark();
    if (sharesGroup(line, this.groups) && lacksOnlyDomains(line)) this.rival = line;
    rewindScratch(mark);
  }
}

const domainSearch = permanent<DomainSearch>();

/**
 * With `isOwn`, only among the lines of the starter's own tenant. When a worker asks for work, the lines before
 * the starter have not been tried, so they may not be watching yet.
 */
export function rivalForDomains(starter: Line, isOwn: bool, isPulled: bool): Line | null {
  const groups = groupsOf(starter);
  domainSearch.starter = starter;
  domainSearch.groups = groups;
  domainSearch.isOwn = isOwn;
  domainSearch.rival = starter;
  if (isPulled) {
    // Putting a level in order in mid-tour would move its tenant queues.
    for (let level = levels.first; level; level = changetype<Level>(level).next<Level>()) level.putInOrder();
    eachLine((line: Line): void => domainSearch.consider(line));
  }
  for (let i = 0; i < groups.length && !isPulled; i++) {
    let pair = firstPair<Pair>(groups.at(i).watchers);
    while (pair) {
      domainSearch.consider(changetype<Line>(pair.item));
      pair = pair.next;
    }
  }
  return domainSearch.rival === starter ? null : domainSearch.rival;
}
