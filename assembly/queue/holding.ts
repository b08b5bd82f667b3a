// A line's taking a reservation, and giving it up.

import { Allocation } from "../ledger/allocation";
import { lastLeaseNumber } from "../ledger/leases";
import { Limit } from "../ledger/limit";
import {
  addClaim,
  addReservation,
  Hold,
  Reservation,
  removeReservation,
  reservationBytes,
  Waiter,
} from "../ledger/reservations";
import { Worker } from "../ledger/worker";
import { Members } from "../search/members";
import { endGuarantee, guarantee } from "../support/heap";
import { Pair } from "../support/pairs";
import { keyAfter, Line, Readiness } from "./line";
import { Among } from "./line-tree";
import { easeQuota, setReadiness, wakeWatchers } from "./readiness";
import { refreshLine, tenantQueueOf } from "./tenant-queue";
import { vigilOf } from "./vigil";

/** The owner of a pair with each line that holds room everywhere. */
export const blanketHolders = memory.data(sizeof<usize>(), 4);

/** The most memory that a reservation with a claim for each task takes. */
export function holdingBytes(line: Line): u64 {
  return reservationBytes(line, line.shapes.length) + 2 * offsetof<Pair>();
}

/** The caller has guaranteed the memory. */
export function beginHolding(line: Line, hold: Hold, since: u64): Reservation {
  const reservation = addReservation(line, hold, since);
  const queue = tenantQueueOf(line);
  if (hold === Hold.Everywhere) line.join(blanketHolders);
  queue.heldUpTo = queue.tree.hasAny(Among.Holding) ? max(queue.heldUpTo, line.key) : line.key;
  // Of two that hold the same room, or places in one domain, the earlier may take it. A handover has been found to
  // be within its quota.
  if (line.hasSpreadRules || hold !== Hold.Planned) setReadiness(line, Readiness.Untried);
  else refreshLine(line);
  return reservation;
}

/** The sieve of freed room leaves out what is held, so a holder whose worker is among the freed must be tried apart. */
export function noteClaimFreed(line: Line): void {
  const queue = tenantQueueOf(line);
  queue.claimsFreedBefore = max(queue.claimsFreedBefore, keyAfter(line.key));
  queue.refresh();
}

export function claim(reservation: Reservation, member: i32, worker: Worker, allocation: Allocation): void {
  addClaim(reservation, member, worker, allocation);
  if (worker.freedIndex) noteClaimFreed(changetype<Line>(reservation.waiter));
}

export function claimPlaces(reservation: Reservation, members: Members): void {
  for (let i = 0; i < members.length; i++) {
    const member = members.records.at(i);
    claim(reservation, i, changetype<Worker>(member.worker), member.allocation);
  }
}

/** In place of any reservation that it has. With no members, it holds only its part of its quota. */
export function holdPlaces(line: Line, hold: Hold, members: Members | null): Reservation {
  const old = line.reservation;
  const since = old ? old.since : lastLeaseNumber;
  guarantee(holdingBytes(line));
  stopHolding(line);
  const reservation = beginHolding(line, hold, since);
  if (members) claimPlaces(reservation, members);
  endGuarantee();
  return reservation;
}

/** Wakes the lines that its reservation has kept from their limits. */
export function easeLimits(line: Line): void {
  if (line.tenant.hasQuota) easeQuota(line.tenant);
  if (line.hasSpreadRules) line.eachLimit((limit: Limit, _waiter: Waiter): void => wakeWatchers(limit.watchers));
}

/** It needs no memory. */
export function stopHolding(line: Line): void {
  const reservation = line.reservation;
  if (!reservation) return;
  if (reservation.hold === Hold.Everywhere) line.leave(blanketHolders);
  // It has not looked for other victims meanwhile.
  if (reservation.hold === Hold.Handover) setReadiness(line, Readiness.Untried);
  removeReservation(reservation);
  if (line.vigil) vigilOf(line).clearAlarms();
  refreshLine(line);
  easeLimits(line);
}
