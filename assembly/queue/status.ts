// Why a task waits, and where it stands. Asking changes no decision.

import { now } from "../ledger/endings";
import { Lease } from "../ledger/lease";
import { findLease } from "../ledger/leases";
import { Allowance, firstOverQuota, LARGEST, SMALLEST } from "../ledger/quotas";
import { Hold } from "../ledger/reservations";
import { Resource } from "../model/resource";
import { WaitReason } from "../protocol";
import { Attempt, Regard } from "../search/attempt";
import { planEviction } from "../search/evict";
import { Floor } from "../search/evict/hosts";
import { planGroup } from "../search/group";
import { scratch, zeroedRecord } from "../support/scratch";
import { planInFreeRoom } from "./dispatch";
import { Line, Submission } from "./line";
import { TreeQuery } from "./line-tree";
import { Outlook } from "./outlook";
import { isOverQuota } from "./readiness";
import { mayEvict } from "./rules";
import { Level, levels, TenantQueue, tenantQueueOf } from "./tenant-queue";

@unmanaged
class Census extends TreeQuery {
  count: i32;
}

function countAhead(query: TreeQuery, line: Line): bool {
  let submission = line.submissions.first;
  while (submission && submission.ticket.key < query.before) {
    changetype<Census>(query).count++;
    submission = submission.next<Submission>();
  }
  return false;
}

/** Those of a level's tenant queues before one of them, or all. */
function countIn(level: Level, end: TenantQueue | null): i32 {
  let count = 0;
  let queue = level.queues.first;
  while (queue && queue !== end) {
    count += queue.submissionCount;
    queue = queue.next<TenantQueue>();
  }
  return count;
}

/** A gang takes one position. */
function positionOf(submission: Submission): i32 {
  const queue = tenantQueueOf(submission.line);
  const census = zeroedRecord<Census>();
  census.before = submission.ticket.key;
  census.accepts = countAhead;
  queue.tree.each(census);
  queue.level.putInOrder();
  let level = changetype<Level>(levels.first);
  for (; level !== queue.level; level = changetype<Level>(level.next<Level>())) census.count += countIn(level, null);
  return census.count + countIn(level, queue);
}

/** The line as it would be if this were its first. */
function standIn(submission: Submission): Line {
  const line = submission.line;
  if (line.first === submission) return line;
  const bytes = line.textOffset + line.textBytes;
  const copy = changetype<Line>(scratch(bytes));
  memory.copy(changetype<usize>(copy), changetype<usize>(line), bytes);
  copy.key = submission.ticket.key;
  copy.reservation = null;
  return copy;
}

function canStart(line: Line): bool {
  const attempt = line.newAttempt();
  if (planInFreeRoom(attempt, line, null)) return true;
  const reservation = line.reservation;
  if (!line.preempts || !mayEvict(line.priority) || (reservation && reservation.hold === Hold.Handover)) return false;
  return planEviction(attempt, line.priority, null, zeroedRecord<Floor>());
}

function fitsButForHeldRoom(attempt: Attempt): bool {
  attempt.regard = Regard.Ignore;
  return planGroup(attempt);
}

/** Only a waiter's tasks keep to a quota. */
function fitsButForQuota(attempt: Attempt): bool {
  attempt.waiter = null;
  return fitsButForHeldRoom(attempt);
}

function isFeasibleButForQuota(outlook: Outlook): bool {
  outlook.attempt.waiter = null;
  return outlook.isFeasible();
}

@unmanaged
export class Status {
  waited: f64;
  /** NaN where durations do not tell. */
  expectedStart: f64;
  position: i32;
  reason: WaitReason;
  /** For the reasons that are about a quota. */
  resource: Resource | null;
  /** The task that it waits for longest, where that is known. */
  awaited: Lease | null;

  static of(submission: Submission): Status {
    const status = zeroedRecord<Status>();
    const line = standIn(submission);
    status.waited = now - submission.ticket.submittedAt;
    status.position = positionOf(submission);
    status.expectedStart = NaN;
    status.reason = status.findReason(line);
    if (status.reason !== WaitReason.Ready && status.reason < WaitReason.NoWorker) status.lookAhead(line);
    return status;
  }

  private findReason(line: Line): WaitReason {
    const reservation = line.reservation;
    if (this.isOver(line, Allowance.Whole, SMALLEST)) return WaitReason.BeyondQuota;
    if (!isOverQuota(line) && canStart(line)) return WaitReason.Ready;
    if (reservation && reservation.hold === Hold.Handover) return WaitReason.Handover;
    if (!Outlook.of(line).isFeasible()) return this.findWhyInfeasible(line);
    if (this.isOver(line, Allowance.Unused, SMALLEST)) return WaitReason.Quota;
    if (fitsButForHeldRoom(line.newAttempt())) return WaitReason.HeldRoom;
    if (this.isOver(line, Allowance.Unused, LARGEST) && fitsButForQuota(line.newAttempt())) return WaitReason.Quota;
    return reservation ? WaitReason.Holding : WaitReason.Busy;
  }

  private findWhyInfeasible(line: Line): WaitReason {
    const isQuota = this.isOver(line, Allowance.Whole, LARGEST) && isFeasibleButForQuota(Outlook.of(line));
    return isQuota ? WaitReason.BeyondQuota : WaitReason.NoWorker;
  }

  /** It notes the resource. */
  private isOver(line: Line, allowance: Allowance, deviceSize: i64): bool {
    this.resource = firstOverQuota(line, allowance, deviceSize);
    return this.resource !== null;
  }

  /** Only the first task, and one that holds room, can tell that nothing else will take its place. */
  private lookAhead(line: Line): void {
    const reservation = line.reservation;
    if (reservation && reservation.hold === Hold.Planned) {
      this.awaited = findLease(reservation.awaited);
      if (this.awaited && reservation.neededAt >= now) this.expectedStart = reservation.neededAt;
      if (this.awaited) return;
    }
    const outlook = Outlook.of(line);
    if ((this.position > 0 && !reservation) || this.reason === WaitReason.Handover || !outlook.forecast()) return;
    this.awaited = outlook.awaited;
    this.expectedStart = outlook.neededAt;
  }
}
