// Which running tasks a waiter can expect to end. Without durations, one that never will looks like any other until it has
// outlived some that started after it. The bar rises as the waiter is passed, so that in the end it waits for any task that ends.

import { expectedEnd, now } from "../ledger/endings";
import { Lease, newestLease } from "../ledger/lease";
import { lastLeaseNumber, leaseCount } from "../ledger/leases";
import { Membership, SpreadGroup } from "../ledger/spread-groups";
import { isEvicted } from "../ledger/stakes";
import { newestLeaseOf, olderOfTenant } from "../ledger/tenure";
import { Worker } from "../ledger/worker";
import { workers } from "../ledger/workers";
import { Strategy } from "../protocol";
import { groupsOf, memberCount } from "../search/suspend";
import { Slice } from "../support/slice";
import { sort } from "../support/sort";
import { hasClockStopped, TURNOVERS } from "./clock";
import { Line } from "./line";
import { linesWithoutDuration } from "./open-line";
import { rules } from "./rules";
import { pace, Vigil, vigilOf } from "./vigil";

/** A task may outlive one more of its fellows for so many passes. */
const PASSES_PER_OUTLIVED = 30;
/** The part of its duration by which a task may overrun and still be taken at its word. */
const LEEWAY = 0.1;
/** Tasks that say they will never end are believed until so many have ended. Then they are judged like those with no duration. */
const FALSE_SERVICES = 64;

/** A task that has outlived so many more than a long-lived one must is taken for one that will never end. */
export const ENDLESS_MARGIN = 512;

/** When a task that has a duration stops being taken at its word. */
export function doubtedAt(lease: Lease): f64 {
  return expectedEnd(lease) + LEEWAY * lease.details.duration;
}

/** When it is given up on. The longer the waiter had waited, the longer it gives the task. */
export function givenUpAt(lease: Lease, vigil: Vigil): f64 {
  return doubtedAt(lease) + max(expectedEnd(lease) - vigil.firstPassedAt, 0);
}

/**
 * Lines without durations cannot backfill, so they would stand still until this task ended. That is too long to wait
 * if, at the rate so far, it is going to outlive as many more as an endless one does.
 */
function endsTooLate(lease: Lease, outlived: u32, line: Line): bool {
  if (rules.isStrict || linesWithoutDuration === <i32>(line.duration === Infinity)) return false;
  const left = expectedEnd(lease) - now;
  return <f64>outlived * left > ENDLESS_MARGIN * (lease.details.duration - left);
}

/**
 * A task that fills its worker outlives nobody there. A gang waits for several workers, so it goes by what a task of this
 * age has outlived on so many, on average.
 */
function outlivedBesideGang(age: f64, line: Line): f64 {
  if (!line.isGang || <Strategy>line.request.strategy === Strategy.StrictPack) return 0;
  return min(<f64>line.shapes.length / <f64>workers.length, 1) * (age - <f64>leaseCount());
}

/** `outlived` counts the tasks on its worker, or under its limit, that started after it and have ended. */
function isLongLived(lease: Lease, outlived: u32, line: Line, margin: i32): bool {
  const vigil = vigilOf(line);
  const duration = lease.details.duration;
  if (isEvicted(lease)) return false;
  if (duration === Infinity && pace.falseServices < vigil.falseServicesBefore + FALSE_SERVICES) return true;
  if (now > givenUpAt(lease, vigil)) return true;
  const isOnTime = duration < Infinity && now <= doubtedAt(lease) && !hasClockStopped();
  if (isOnTime && !endsTooLate(lease, outlived, line)) return false;
  const age = <f64>(lastLeaseNumber - lease.number);
  return (
    max(<f64>outlived, outlivedBesideGang(age, line)) - margin >= 1 + floor(vigil.passes / PASSES_PER_OUTLIVED) ||
    age - margin > TURNOVERS * <f64>leaseCount() + vigil.passes / 2
  );
}

/** Adds the leases on a worker that a line can expect to end, if each may outlive so many more. */
export function addFleetingOn(worker: Worker, line: Line, margin: i32, leases: Slice<Lease>): void {
  let lease = newestLease(worker);
  for (let younger: u32 = 0; lease; younger++) {
    const outlived = worker.starts - lease.details.workerOrdinal - younger;
    if (!isLongLived(lease, outlived, line, margin)) leases.push(lease);
    lease = lease.older;
  }
}

function addFleetingOfTenant(line: Line, margin: i32, leases: Slice<Lease>): void {
  const tenant = line.tenant;
  let lease = newestLeaseOf(tenant);
  for (let younger: u32 = 0; lease; younger++) {
    const outlived = tenant.starts - lease.details.tenantOrdinal - younger;
    if (!isLongLived(lease, outlived, line, margin)) leases.push(lease);
    lease = olderOfTenant(lease);
  }
}

function isYounger(a: Membership, b: Membership): bool {
  return changetype<Lease>(a.lease).number > changetype<Lease>(b.lease).number;
}

function addFleetingIn(group: SpreadGroup, line: Line, margin: i32, leases: Slice<Lease>): void {
  const members = Slice.inScratch<Membership>(memberCount(group));
  let member = group.firstMember;
  while (member) {
    members.push(member);
    member = member.next;
  }
  sort<Membership>(members.data, members.length, isYounger);
  for (let younger = 0; younger < members.length; younger++) {
    const lease = changetype<Lease>(members.at(younger).lease);
    const outlived = group.starts - members.at(younger).ordinal - <u32>younger;
    if (!isLongLived(lease, outlived, line, margin)) leases.push(lease);
  }
}

/** Those that count toward a line's spread rules, and if asked its quota, with space for so many more. */
export function fleetingUnderLimits(line: Line, margin: i32, ofQuota: bool, more: i32): Slice<Lease> {
  const groups = groupsOf(line);
  let count = more + (ofQuota ? line.tenant.leaseCount : 0);
  for (let i = 0; i < groups.length; i++) count += memberCount(groups.at(i));
  const leases = Slice.inScratch<Lease>(count);
  if (ofQuota) addFleetingOfTenant(line, margin, leases);
  for (let i = 0; i < groups.length; i++) addFleetingIn(groups.at(i), line, margin, leases);
  return leases;
}
