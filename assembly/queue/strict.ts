// Under a patience of 0, nothing that could delay the first task passes it. Where durations do not tell which worker will
// clear first, it holds room on each that a later task is about to use.

import { Allocation, addPortion, fullestWithRoom, Portion } from "../ledger/allocation";
import { Devices } from "../ledger/devices";
import { now } from "../ledger/endings";
import { Allowance, allowed } from "../ledger/quotas";
import { blanketOrder, claimOf, Hold, Reservation, Waiter } from "../ledger/reservations";
import { fitsSupply, shareOfEach, takesMixedWholes, totalTaken, totalWhenIdle } from "../ledger/room";
import { Worker } from "../ledger/worker";
import { workers } from "../ledger/workers";
import { couldTake } from "../match/fit";
import { hasDomains } from "../match/spread";
import { times } from "../model/amounts";
import { Demand } from "../model/demand";
import { TaskShape } from "../model/task-shape";
import { Strategy } from "../protocol";
import { isChargedUnevenly } from "../search/frugal";
import { Members } from "../search/members";
import { firstPair, Pair } from "../support/pairs";
import { sort, sortDistinct } from "../support/sort";
import { Span } from "../support/span";
import { blanketHolders, claim, holdPlaces, stopHolding } from "./holding";
import { Line, Readiness } from "./line";
import { Outlook } from "./outlook";
import { isOverQuota, setReadiness } from "./readiness";
import { reserveByForecast, reserveSooner, standAside } from "./reserve";
import { isAhead } from "./rivals";
import { tenantQueueOf } from "./tenant-queue";
import { vigilOf } from "./vigil";

/** Its tenant's later tasks raise that one's share, which could keep it from being first for long enough. */
const PASSES_TO_STAY_FIRST = 16;

/** All the room on a worker that a task might come to use. Any of the devices may be the ones that clear first. */
function blanketFor(worker: Worker, shape: TaskShape, count: i32): Allocation {
  const allocation = Span.inScratch<Portion>(shape.demands.length);
  for (let i = 0; i < shape.demands.length; i++) {
    const demand = shape.demands.at(i);
    const supply = worker.knownSupply(demand.resource);
    const devices = supply.devices;
    // Under a quota, a task may have to wait for smaller devices than those that are untouched now.
    if (devices && count === 1 && fitsSupply(demand, supply) && !takesMixedWholes(demand, devices)) {
      addPortion(allocation, demand.resource, totalTaken(demand, supply), fullestWithRoom(demand, devices));
    } else {
      const each = devices ? times(shareOfEach(demand, devices), devices.count) : demand.amount;
      const most = devices ? times(devices.size, devices.count) : supply.capacity;
      addPortion(allocation, demand.resource, min(times(each, count), most), devices ? devices.all : 0);
    }
  }
  return allocation;
}

/** Whole devices count at their size, so a quota may rule out some workers and not others. */
function isWithinQuotaOn(worker: Worker, shape: TaskShape, line: Line): bool {
  for (let i = 0; i < shape.demands.length; i++) {
    const demand = shape.demands.at(i);
    const taken = totalWhenIdle(demand, worker.knownSupply(demand.resource));
    if (taken > allowed(line, demand.resource, Allowance.Whole)) return false;
  }
  return true;
}

/** One claim for each run of like tasks that could use the worker. Returns whether there is any. */
function claimBlanket(line: Line, worker: Worker): bool {
  const shapes = line.shapes;
  const most = <Strategy>line.request.strategy === Strategy.StrictSpread ? 1 : shapes.length;
  const isShared = worker.claims !== 0;
  let end = 0;
  for (let start = 0; start < shapes.length; start = end) {
    const shape = shapes.at(start);
    while (end < shapes.length && shapes.at(end) === shape) end++;
    if (!couldTake(worker, shape) || !hasDomains(worker, shape) || !isWithinQuotaOn(worker, shape, line)) continue;
    claim(changetype<Reservation>(line.reservation), start, worker, blanketFor(worker, shape, min(end - start, most)));
  }
  // Of two that claim a worker, the earlier may use it.
  if (isShared) setReadiness(line, Readiness.Untried);
  return claimOf(line, worker) !== null;
}

function largestDeviceOf(demand: Demand, shape: TaskShape, line: Line): i64 {
  let largest: i64 = 0;
  for (let i = 0; i < workers.length && largest < demand.resource.largestDevice; i++) {
    const worker = workers.at(i);
    if (!couldTake(worker, shape) || !isWithinQuotaOn(worker, shape, line)) continue;
    largest = max(largest, changetype<Devices>(worker.knownSupply(demand.resource).devices).size);
  }
  return largest;
}

/** Of those that it could take whole. */
function largestDeviceFor(line: Line): i64 {
  const shapes = line.shapes;
  let largest: i64 = 0;
  for (let s = 0; s < shapes.length; s++) {
    const shape = shapes.at(s);
    if ((s > 0 && shape === shapes.at(s - 1)) || !isChargedUnevenly(shape, line)) continue;
    for (let i = 0; i < shape.demands.length; i++) {
      const demand = shape.demands.at(i);
      if (demand.dependsOnDevices) largest = max(largest, largestDeviceOf(demand, shape, line));
    }
  }
  return largest;
}

/** It holds its places in its domains at once, with all the room there that it might use. */
function holdEverywhere(line: Line, plan: Members): void {
  const holdsDomains = line.hasSpreadRules && !isOverQuota(line);
  const reservation = holdPlaces(line, Hold.Everywhere, holdsDomains && line.isGang ? plan : null);
  reservation.deviceSize = largestDeviceFor(line);
  if (holdsDomains) claimHosts(line, plan);
}

function claimHosts(line: Line, plan: Members): void {
  const hosts = plan.listWorkers();
  hosts.length = sortDistinct(hosts.data, hosts.length);
  sort<Worker>(hosts.data, hosts.length, (a: Worker, b: Worker): bool => a.order < b.order);
  for (let i = 0; i < hosts.length; i++) claimBlanket(line, hosts.at(i));
}

/** Makes sure that a start on a worker, or with none under its limits, cannot delay a line. Returns whether it held more. */
export function shield(line: Line, worker: Worker | null): bool {
  const reservation = line.reservation;
  if (reservation && reservation.hold === Hold.Everywhere)
    return worker !== null && !claimOf(line, worker) && claimBlanket(line, worker);
  if (reservation && reservation.hold === Hold.Handover) return false;
  if (reservation && reservation.neededAt >= now) {
    const isHeededHere = worker !== null && !line.isGang && claimOf(line, worker) !== null;
    return !isHeededHere && reserveSooner(line, reservation.neededAt);
  }
  const outlook = Outlook.of(line);
  if (!reservation && reserveByForecast(line, outlook)) return true;
  if (outlook.isFeasible()) {
    holdEverywhere(line, outlook.attempt.members);
  } else {
    stopHolding(line);
    standAside(line, Infinity);
  }
  return true;
}

function staysFirst(line: Line): bool {
  return vigilOf(line).passes >= PASSES_TO_STAY_FIRST;
}

/** The same for the lines that stay first, whose tenants may by now be behind the starter's. */
export function shieldThoseThatStayFirst(starter: Line, worker: Worker): bool {
  let hasHeldMore = false;
  let pair = firstPair<Pair>(blanketHolders);
  // It goes through them all, since a restored queue lists them in another order.
  while (pair) {
    const line = changetype<Line>(pair.item);
    const isFirst = line.tenant !== starter.tenant && line.priority === starter.priority && staysFirst(line);
    if (isFirst && !isOverQuota(line) && shield(line, worker)) hasHeldMore = true;
    pair = pair.next;
  }
  return hasHeldMore;
}

blanketOrder.precedes = (waiter: Waiter, otherWaiter: Waiter): bool => {
  const line = changetype<Line>(waiter);
  const other = changetype<Line>(otherWaiter);
  if (line.tenant === other.tenant) return line.key < other.key;
  if (staysFirst(line) !== staysFirst(other)) return staysFirst(line);
  return staysFirst(line) ? line.key < other.key : tenantQueueOf(line).precedes(tenantQueueOf(other));
};

/** For a start that is final. */
export function countOwnPasses(starter: Line): void {
  let pair = firstPair<Pair>(blanketHolders);
  while (pair) {
    const line = changetype<Line>(pair.item);
    const isPassed = line.tenant === starter.tenant && isAhead(line, starter);
    if (isPassed && ++vigilOf(line).passes === PASSES_TO_STAY_FIRST) setReadiness(line, Readiness.Untried);
    pair = pair.next;
  }
}

function mayNoLongerBeFirst(line: Line): bool {
  const queue = tenantQueueOf(line);
  queue.level.putInOrder();
  return (
    (queue.level.queues.first !== queue && !staysFirst(line)) ||
    (changetype<Reservation>(line.reservation).firstClaim !== null && isOverQuota(line))
  );
}

/** Such room is held again as soon as it is needed, so it can be dropped whenever there is a doubt. */
export function dropBlankets(isAll: bool): void {
  let pair = firstPair<Pair>(blanketHolders);
  while (pair) {
    const line = changetype<Line>(pair.item);
    pair = pair.next;
    if (isAll || mayNoLongerBeFirst(line)) stopHolding(line);
  }
}
