// Every reservation must belong to a task that waits and could use it, and its workers and limits must know of it.

import { Limit } from "../ledger/limit";
import { Claim, claimOf, firstClaimOn, Hold, Reservation, Waiter } from "../ledger/reservations";
import { Worker } from "../ledger/worker";
import { workers } from "../ledger/workers";
import { couldTake } from "../match/fit";
import { eachLine } from "../queue/each";
import { Line } from "../queue/line";
import { rules } from "../queue/rules";
import { tenantQueueOf } from "../queue/tenant-queue";
import { vigilOf } from "../queue/vigil";
import { findPair, Pair } from "../support/pairs";

/** Returns how many there are. */
function checkClaims(reservation: Reservation): i32 {
  let count = 0;
  let claim = reservation.firstClaim;
  while (claim) {
    const worker = claim.worker;
    assert(claim.reservation === reservation && claimOf(reservation.waiter, worker) !== null);
    assert(workers.at(worker.index) === worker && !worker.draining && couldTake(worker, claim.shape));
    assert(claim.allocation.length === claim.shape.demands.length);
    count++;
    claim = claim.next;
  }
  return count;
}

function checkHolder(line: Line): void {
  const reservation = line.reservation;
  // Nothing else would bring it back.
  assert(!line.standsAside || (vigilOf(line).tickAlarm.line === line && !reservation));
  if (!reservation) return;
  const claims = checkClaims(reservation);
  assert(reservation.waiter === line && line.key <= tenantQueueOf(line).heldUpTo);
  assert(reservation.hold === Hold.Everywhere ? rules.isStrict : claims === 0 || claims === line.shapes.length);
  assert(reservation.hold !== Hold.Planned || vigilOf(line).tickAlarm.line === line);
  line.eachLimit((limit: Limit, waiter: Waiter): void => {
    assert(findPair<Pair>(limit.reservers, changetype<usize>(waiter)));
  });
}

function isInItsReservation(sought: Claim): bool {
  let claim = sought.reservation.firstClaim;
  while (claim && claim !== sought) claim = claim.next;
  return claim !== null;
}

function checkClaimedWorker(worker: Worker): void {
  let claim = firstClaimOn(worker);
  while (claim) {
    assert(claim.worker === worker && claim.reservation.waiter.reservation === claim.reservation);
    assert(isInItsReservation(claim));
    claim = claim.nextOnWorker;
  }
}

export function checkReservations(): void {
  eachLine(checkHolder);
  for (let i = 0; i < workers.length; i++) checkClaimedWorker(workers.at(i));
}
