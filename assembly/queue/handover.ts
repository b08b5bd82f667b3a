// With `handover`, victims keep their room until they are released. The task that asked waits in a line of its own, and
// that room is held for it.

import { Lease } from "../ledger/lease";
import { lastLeaseNumber } from "../ledger/leases";
import { firstClaimOn, Hold, Reservation } from "../ledger/reservations";
import { isEvicted } from "../ledger/stakes";
import { rollBackTo, savepoint, setSuspended } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import { Attempt } from "../search/attempt";
import { fitsAsAssigned } from "../search/group";
import { leasesUnderLimits, suspendBelow } from "../search/suspend";
import { endGuarantee, guarantee } from "../support/heap";
import { lineFor, moveTo } from "./backlog";
import { beginHolding, claimPlaces, holdingBytes, stopHolding } from "./holding";
import { Line } from "./line";
import { markEvicted } from "./requeue";
import { assignAsClaimed, comeBack } from "./reserve";
import { openVigil, stir, Vigil, vigilOf } from "./vigil";

function clearEvicted(_attempt: Attempt, worker: Worker): void {
  suspendBelow(worker, -f64.MAX_VALUE);
}

/** Whether the room that it was promised will be there once the victims have gone. */
function isHandoverPending(attempt: Attempt, reservation: Reservation): bool {
  const start = savepoint();
  const limiting = leasesUnderLimits(reservation.waiter);
  for (let i = 0; i < limiting.length; i++) {
    if (isEvicted(limiting.at(i))) setSuspended(limiting.at(i), true);
  }
  attempt.clear = clearEvicted;
  const isPending = assignAsClaimed(attempt.members, reservation) && fitsAsAssigned(attempt);
  attempt.clear = null;
  rollBackTo(start);
  return isPending;
}

/** If others have taken the room or the quota that it was promised, it gives up the rest, and may ask anew. */
export function reviewHandover(line: Line, reservation: Reservation): void {
  const attempt = line.newAttempt();
  attempt.members.arrange();
  if (!isHandoverPending(attempt, reservation)) stopHolding(line);
  vigilOf(line).clearAlarms();
}

function stirHandoversBelow(worker: Worker, priority: f64): void {
  let claim = firstClaimOn(worker);
  while (claim) {
    const line = changetype<Line>(claim.reservation.waiter);
    if (claim.reservation.hold === Hold.Handover && line.priority < priority) stir(line);
    claim = claim.nextOnWorker;
  }
}

/** Whether the leases being opened are the queue's own. */
let isStarting = false;

export function setStarting(value: bool): void {
  isStarting = value;
}

/** The queue's own starts leave the room of equal or higher priorities alone, but may swap devices with them. */
export function noteRoomTaken(lease: Lease): void {
  let isPlain = true;
  for (let holding = lease.first; holding !== lease.end; holding = holding.next) isPlain = isPlain && !holding.devices;
  stirHandoversBelow(lease.worker, isStarting && isPlain ? lease.priority : Infinity);
}

/** It changes nothing if it is refused. */
export function beginHandover(shared: Line, attempt: Attempt): void {
  const submission = shared.first;
  const request = shared.request.copy();
  request.serial = submission.ticket.arrival;
  const bytes = holdingBytes(shared) + 2 * offsetof<Vigil>();
  const line = lineFor(request, submission.ticket, bytes);
  guarantee(bytes);
  moveTo(submission, line);
  stopHolding(line);
  openVigil(line);
  comeBack(line);
  claimPlaces(beginHolding(line, Hold.Handover, lastLeaseNumber), attempt.members);
  endGuarantee();
  markEvicted(attempt.victims);
  for (let i = 0; i < attempt.members.length; i++) {
    stirHandoversBelow(changetype<Worker>(attempt.members.at(i).worker), line.priority);
  }
}
