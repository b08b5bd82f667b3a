// Every reservation must belong to a task that waits and could use it, and its workers must know of it.

import { Reservation, reservationOn, reservingWaiters, Waiter } from "../ledger/reservations";
import { Account, hasQuotaAlarmRung } from "../ledger/tenants";
import { Worker } from "../ledger/worker";
import { workers } from "../ledger/workers";
import { couldTake } from "../match/fit";
import { firstBackingOff } from "../queue/back-off";
import { leastTotal } from "../queue/quota";
import { ShapeQueue } from "../queue/shape-queue";
import { tenantQueueOf, tenantQueues } from "../queue/tenant-queue";

function checkReservation(reservation: Reservation, waiter: Waiter): void {
  assert(reservation.waiter === waiter && reservation.arrival === waiter.arrival);
  for (let i = 0; i < waiter.shapes.length; i++) {
    const worker = reservation.workerFor(i);
    const heeded = reservationOn(worker);
    assert(workers.at(worker.index) === worker && heeded !== null && heeded.waiter === waiter);
    assert(!worker.draining && couldTake(worker, waiter.shapes.at(i)));
  }
}

/** Unless the alarm has rung, it must ring when the tenant no longer has the headroom. */
function checkQuotaIsWatched(queue: ShapeQueue): void {
  let account: Account | null = queue.tenant.firstQuota;
  while (account && !hasQuotaAlarmRung()) {
    assert(account.alarmBelow >= leastTotal(queue, account.resource));
    account = account.nextQuota;
  }
}

function checkWaiter(waiter: Waiter, index: i32): void {
  let reservation = waiter.firstReservation;
  assert(waiter.index === index && reservation !== null && changetype<ShapeQueue>(waiter).first !== null);
  checkQuotaIsWatched(changetype<ShapeQueue>(waiter));
  while (reservation) {
    checkReservation(reservation, waiter);
    reservation = reservation.next;
  }
}

function checkReservedWorker(worker: Worker, heeded: Reservation): void {
  let reservation = heeded.waiter.firstReservation;
  while (reservation && reservation !== heeded) reservation = reservation.next;
  assert(reservation !== null && reservingWaiters.at(heeded.waiter.index) === heeded.waiter);
  let position = 0;
  while (position < heeded.waiter.shapes.length && heeded.workerFor(position) !== worker) position++;
  assert(position < heeded.waiter.shapes.length);
}

/** Adds `sign` to its tenant queue's count for each shape queue that backs off with a reservation. */
function countBackingOff(sign: i32): void {
  let previous: ShapeQueue | null = null;
  let queue = firstBackingOff;
  while (queue) {
    assert(queue.isBackingOff && queue.previousBackingOff === previous && queue.roundsLeft > 0);
    if (queue.firstReservation) tenantQueueOf(queue).reservingCount += sign;
    previous = queue;
    queue = queue.nextBackingOff;
  }
}

export function checkReservations(): void {
  for (let i = 0; i < reservingWaiters.length; i++) checkWaiter(reservingWaiters.at(i), i);
  for (let i = 0; i < workers.length; i++) {
    const reservation = reservationOn(workers.at(i));
    if (reservation) checkReservedWorker(workers.at(i), reservation);
  }
  countBackingOff(-1);
  for (let i = 0; i < tenantQueues.length; i++) assert(tenantQueues.at(i).reservingCount === 0);
  countBackingOff(1);
}
