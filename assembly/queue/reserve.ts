// Holding room for a line that has been passed too often, and moving or dropping that as the queue learns more.

import { now } from "../ledger/endings";
import { markFreed } from "../ledger/freed-workers";
import { competesWith } from "../ledger/held-room";
import { leaseCount } from "../ledger/leases";
import { Allowance, exceedsQuota } from "../ledger/quotas";
import { Claim, firstClaimOn, Hold, Reservation } from "../ledger/reservations";
import { isEvicted } from "../ledger/stakes";
import { Worker } from "../ledger/worker";
import { workers } from "../ledger/workers";
import { Members } from "../search/members";
import { resetScratch } from "../support/scratch";
import { easeLimits, holdPlaces, stopHolding } from "./holding";
import { Line } from "./line";
import { doubtedAt, givenUpAt } from "./long-lived";
import { Outlook } from "./outlook";
import { rules } from "./rules";
import { refreshLine } from "./tenant-queue";
import { Alarm, pace, tickAlarms, timeAlarms, vigilOf } from "./vigil";

/** Work past the first figure earns a pause, of one tick for so much. */
const FREE_WORK = 1024;
const WORK_PER_TICK = 2;
/** A line that stands aside misses one start for so many passes that it has had, and so more each time. */
const PASSES_PER_MISSED_START = 8;
/** A task is submitted, starts and ends. */
const TICKS_PER_START = 3;

export function isQuiet(): bool {
  return pace.ticks < pace.quietUntil && !rules.isStrict;
}

/** One search that went astray must not keep room from being held while the pool turns over many times. */
function payFor(outlook: Outlook): void {
  const ticks = (outlook.attempt.work - FREE_WORK) / WORK_PER_TICK;
  pace.quietUntil = pace.ticks + <f64>min(ticks, leaseCount() + workers.length);
}

/** Lets later lines be first until a tick, or at Infinity until the pool or a quota changes. */
export function standAside(line: Line, until: f64): void {
  line.standsAside = true;
  vigilOf(line).tickAlarm.set(tickAlarms, line, until);
  refreshLine(line);
}

export function comeBack(line: Line): void {
  line.standsAside = false;
  vigilOf(line).clearAlarms();
  refreshLine(line);
}

/** The starts that it will miss count as passes, so that its bar for long-lived tasks still rises. */
function giveWay(line: Line): void {
  const vigil = vigilOf(line);
  const starts = floor(vigil.passes / PASSES_PER_MISSED_START);
  if (starts < 1) return;
  vigil.passes += starts;
  standAside(line, pace.ticks + TICKS_PER_START * starts);
}

function firstRivalClaim(claim: Claim): Claim | null {
  let other = firstClaimOn(claim.worker);
  while (other) {
    const isOthers = other.reservation !== claim.reservation && other.reservation.hold !== Hold.Handover;
    if (isOthers && competesWith(other, claim.shape)) return other;
    other = other.nextOnWorker;
  }
  return null;
}

/** Later lines that hold the same room give it up. */
function displaceRivals(reservation: Reservation): void {
  let claim = reservation.firstClaim;
  while (claim) {
    const rival = firstRivalClaim(claim);
    if (rival) stopHolding(changetype<Line>(rival.reservation.waiter));
    else claim = claim.next;
  }
}

/** It is to be looked at again when the task that it waits for may have shown itself to be long-lived. */
function setAlarms(line: Line, outlook: Outlook): void {
  const vigil = vigilOf(line);
  const awaited = outlook.awaited;
  vigil.clearAlarms();
  vigil.tickAlarm.set(tickAlarms, line, pace.ticks + <f64>leaseCount() + 16);
  // One that has been evicted is never given up on, so its alarm would ring for ever.
  if (!awaited || !(awaited.details.duration < Infinity) || isEvicted(awaited)) return;
  vigil.timeAlarm.set(timeAlarms, line, now <= doubtedAt(awaited) ? doubtedAt(awaited) : givenUpAt(awaited, vigil));
}

function noteOutlook(reservation: Reservation, outlook: Outlook): void {
  const awaited = outlook.awaited;
  reservation.neededAt = outlook.neededAt;
  reservation.awaited = awaited ? awaited.number : 0;
  setAlarms(changetype<Line>(reservation.waiter), outlook);
}

/**
 * One that waits for its quota idles no worker meanwhile. But it keeps those that it has while only tasks with
 * durations are in its way, since its own tenant's backfilling may be what fills the quota.
 */
function mayHoldWorkers(line: Line, outlook: Outlook): bool {
  const reservation = line.reservation;
  const awaited = outlook.awaited;
  if (!exceedsQuota(line, Allowance.Unused)) return true;
  return (
    reservation !== null && reservation.firstClaim !== null && awaited !== null && awaited.details.duration < Infinity
  );
}

function holdAsPlanned(line: Line, outlook: Outlook): void {
  const members: Members | null = mayHoldWorkers(line, outlook) ? outlook.attempt.members : null;
  const reservation = holdPlaces(line, Hold.Planned, members);
  displaceRivals(reservation);
  noteOutlook(reservation, outlook);
}

/** Holds the room that durations say will clear first. Returns false if they do not tell. */
export function reserveByForecast(line: Line, outlook: Outlook): bool {
  if (!outlook.forecast() || !outlook.settle()) return false;
  holdAsPlanned(line, outlook);
  return true;
}

/** A task that has ended early may let another place clear first. Returns whether it holds that one instead. */
export function reserveSooner(line: Line, neededAt: f64): bool {
  const outlook = Outlook.of(line);
  if (!outlook.forecast() || outlook.neededAt >= neededAt || !outlook.settle()) return false;
  if (outlook.neededAt >= neededAt || outlook.neededAt < now) return false;
  holdAsPlanned(line, outlook);
  return true;
}

function reserveAnywhere(line: Line, outlook: Outlook, seed: Worker | null): void {
  if (reserveByForecast(line, outlook)) return;
  if (outlook.findClearingPlace(seed) && outlook.settle()) {
    holdAsPlanned(line, outlook);
    return;
  }
  stopHolding(line);
  // It stays first, though it holds nothing, while the tasks in its way may well end.
  if (outlook.hasHope()) return;
  if (outlook.isFeasible()) giveWay(line);
  else standAside(line, Infinity);
}

/** Tries to hold room for a line, on this worker if nothing tells of a better. It may stand aside instead. */
export function reserve(line: Line, seed: Worker | null): void {
  const outlook = Outlook.of(line);
  reserveAnywhere(line, outlook, seed);
  payFor(outlook);
}

/** Puts the members where the reservation has them. Returns false if it has no places. */
export function assignAsClaimed(members: Members, reservation: Reservation): bool {
  let claim = reservation.firstClaim;
  while (claim) {
    members.records.at(claim.member).worker = claim.worker;
    claim = claim.next;
  }
  return reservation.firstClaim !== null;
}

/** Other devices, or another time, may let others use room that they could not. */
function updateClaims(reservation: Reservation, outlook: Outlook): void {
  const members = outlook.attempt.members;
  const awaited = outlook.awaited;
  const isSameTime =
    reservation.neededAt === outlook.neededAt && reservation.awaited === (awaited ? awaited.number : 0);
  let hasSameDevices = true;
  let claim = reservation.firstClaim;
  while (claim) {
    const allocation = members.records.at(claim.member).allocation;
    const isSame = claim.has(allocation);
    if (!isSame || !(isSameTime || max(reservation.neededAt, outlook.neededAt) < now)) markFreed(claim.worker);
    hasSameDevices = hasSameDevices && isSame;
    claim.set(allocation);
    claim = claim.next;
  }
  if (!isSameTime || !hasSameDevices) easeLimits(changetype<Line>(reservation.waiter));
  noteOutlook(reservation, outlook);
}

/** It keeps its workers for as long as they can be expected to clear. */
function review(line: Line, reservation: Reservation): void {
  const outlook = Outlook.of(line);
  const members = outlook.attempt.members;
  members.arrange();
  const isPlaced = assignAsClaimed(members, reservation) && outlook.settle() && mayHoldWorkers(line, outlook);
  const isCertain = !outlook.awaited || outlook.neededAt >= now;
  if (isPlaced && (isCertain || !rules.isStrict)) updateClaims(reservation, outlook);
  else if (rules.isStrict) stopHolding(line);
  else reserveAnywhere(line, outlook, null);
  payFor(outlook);
}

type Review = (line: Line, reservation: Reservation) => void;

function answer(alarm: Alarm, reviewHandover: Review): void {
  const line = changetype<Line>(alarm.line);
  const reservation = line.reservation;
  const vigil = vigilOf(line);
  if (!reservation) {
    comeBack(line);
  } else if (reservation.hold === Hold.Handover) {
    resetScratch();
    reviewHandover(line, reservation);
  } else if (reservation.hold !== Hold.Planned) {
    vigil.clearAlarms();
  } else if (isQuiet()) {
    vigil.clearAlarms();
    vigil.tickAlarm.set(tickAlarms, line, pace.quietUntil);
  } else {
    resetScratch();
    review(line, reservation);
  }
}

function firstRinging(): Alarm | null {
  const byTicks = tickAlarms.first;
  const byTime = timeAlarms.first;
  if (byTicks && byTicks.at <= pace.ticks) return byTicks;
  return byTime && byTime.at < now ? byTime : null;
}

/** Before each start. */
export function answerAlarms(reviewHandover: Review): void {
  for (let alarm = firstRinging(); alarm; alarm = firstRinging()) answer(alarm, reviewHandover);
}
