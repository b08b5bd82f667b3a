// Finding what can start next.

import { clearFreedWorkers, freedWorkers } from "../ledger/freed-workers";
import { Hold } from "../ledger/reservations";
import { Worker } from "../ledger/worker";
import { Attempt } from "../search/attempt";
import { planEviction } from "../search/evict";
import { Floor } from "../search/evict/hosts";
import { planAsAssigned, planGroup, planOne } from "../search/group";
import { permanent } from "../support/heap";
import { List } from "../support/list";
import { resetScratch, scratchRecord } from "../support/scratch";
import { reviewHandover } from "./handover";
import { Line, Readiness, Submission } from "./line";
import { nextLine } from "./next";
import { Passing } from "./passing";
import { isOverQuota, setReadiness, unparkAll, watchLimits } from "./readiness";
import { answerAlarms, assignAsClaimed } from "./reserve";
import { mayEvict, rules } from "./rules";
import { findBottleneck, isStillShort } from "./shortfall";
import { FEW_FREED, freedRoom } from "./sieves";
import { dropBlankets } from "./strict";

/** A line's first, with a plan that nobody objects to. */
@unmanaged
export class Start {
  line: Line;
  attempt: Attempt;
  passing: Passing;
  /** Whether the plan counts on room that tasks have yet to leave. */
  makesRoom: bool;
}

/** What the evictions for one line have cost in this dispatch. The line is known by the key of its next. */
@unmanaged
class EvictionRun extends Floor {
  nextKey: f64;
}

const evictionRun = permanent<EvictionRun>();

export function endEvictionRun(): void {
  evictionRun.count = 0;
}

/** The search for a large gang is bounded, and must not miss the room that is held for it. */
function planOnReservation(attempt: Attempt, line: Line): bool {
  const reservation = line.reservation;
  if (!reservation || !line.isGang || reservation.hold === Hold.Everywhere) return false;
  return assignAsClaimed(attempt.members, reservation) && planAsAssigned(attempt);
}

/** `among` has the only workers that can have room for a lone task, if that is known. */
export function planInFreeRoom(attempt: Attempt, line: Line, among: List<Worker> | null): bool {
  if (among && !line.isGang && !attempt.topology) return planOne(attempt, among);
  return planGroup(attempt) || planOnReservation(attempt, line);
}

function planByEvicting(attempt: Attempt, line: Line, among: List<Worker> | null): bool {
  const reservation = line.reservation;
  if (reservation && reservation.hold === Hold.Handover) return false;
  if (!line.preempts || !mayEvict(line.priority)) return false;
  if (evictionRun.nextKey !== line.key) endEvictionRun();
  const next = line.first.next<Submission>();
  evictionRun.nextKey = next ? next.ticket.key : NaN;
  return planEviction(attempt, line.priority, among, evictionRun);
}

function setBack(line: Line, wasBlocked: bool): void {
  setReadiness(line, freedWorkers.length > 0 ? Readiness.Parked : Readiness.Blocked);
  if (wasBlocked) freedRoom.noteTryInVain(line.priority);
}

/** A plan for a line's first. If there is none, the line is set back. */
function tryToStart(line: Line): Start | null {
  if (isOverQuota(line)) {
    setReadiness(line, Readiness.OverQuota);
    return null;
  }
  const wasBlocked = line.isKnownBlocked;
  if (line.bottleneck && isStillShort(line)) {
    setBack(line, wasBlocked);
    return null;
  }
  if (line.bottleneck) setReadiness(line, Readiness.Untried);
  const among: List<Worker> | null = wasBlocked && freedWorkers.length <= FEW_FREED ? freedWorkers : null;
  const start = scratchRecord<Start>();
  start.line = line;
  start.attempt = line.newAttempt();
  if (wasBlocked) start.attempt.freed = freedWorkers;
  start.makesRoom = !planInFreeRoom(start.attempt, line, among);
  if (!start.makesRoom || planByEvicting(start.attempt, line, among)) return start;

  // A gang that keeps to one domain needs no bottleneck: it tries only the domains of the freed workers.
  if (line.isGang && !start.attempt.within) line.bottleneck = changetype<usize>(findBottleneck(line));
  if (start.attempt.hasMetLimit) watchLimits(line);
  setBack(line, wasBlocked);
  return null;
}

/** Before a start is planned. */
export function bringHoldsUpToDate(): void {
  answerAlarms(reviewHandover);
  if (rules.isStrict) dropBlankets(false);
}

/** The next task or gang to start, or null when none can. */
export function planNextStart(): Start | null {
  bringHoldsUpToDate();
  for (let line = nextLine(); line; line = nextLine()) {
    const start = tryToStart(line);
    const passing: Passing | null = start ? Passing.of(line, start.attempt.members) : null;
    if (start && passing) {
      start.passing = passing;
      return start;
    }
    resetScratch();
  }
  clearFreedWorkers();
  unparkAll();
  endEvictionRun();
  return null;
}
