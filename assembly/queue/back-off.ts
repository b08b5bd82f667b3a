// After a shape queue has reserved room, or tried to, it backs off before it may reserve more.
//
// A reserved worker may hold a task that never ends. So after a round, in which as many tasks start as are running,
// a shape queue that still waits may reserve again. Each back-off is twice as long, so that it idles few workers.

import { leaseCount } from "../ledger/leases";
import { cancelReservations } from "../ledger/reservations";
import { Worker } from "../ledger/worker";
import { rules } from "./rules";
import { ShapeQueue } from "./shape-queue";
import { setBackingOff } from "./shape-tree";
import { tenantQueueOf } from "./tenant-queue";

const MAX_DOUBLINGS = 30;

/** The shape queues that are backing off, earliest round first. */
export let firstBackingOff: ShapeQueue | null = null;
let lastBackingOff: ShapeQueue | null = null;
let startCount: f64 = 0;

function startRound(queue: ShapeQueue): void {
  const last = lastBackingOff;
  queue.roundStart = startCount;
  queue.previousBackingOff = last;
  queue.nextBackingOff = null;
  if (last) last.nextBackingOff = queue;
  else firstBackingOff = queue;
  lastBackingOff = queue;
  if (queue.firstReservation) tenantQueueOf(queue).reservingCount++;
}

function endRound(queue: ShapeQueue): void {
  const previous = queue.previousBackingOff;
  const next = queue.nextBackingOff;
  if (previous) previous.nextBackingOff = next;
  else firstBackingOff = next;
  if (next) next.previousBackingOff = previous;
  else lastBackingOff = previous;
  if (queue.firstReservation) tenantQueueOf(queue).reservingCount--;
}

export function backOff(queue: ShapeQueue): void {
  queue.roundsLeft = 1 << queue.backOffs;
  startRound(queue);
  setBackingOff(queue, true);
}

/** Cancels a shape queue's reservations, and any back-off. `used` is a worker on which it has just taken that room. */
export function giveUpRoom(queue: ShapeQueue, used: Worker | null): void {
  if (queue.isBackingOff) {
    endRound(queue);
    setBackingOff(queue, false);
  }
  cancelReservations(queue, used);
  queue.backOffs = 0;
}

/** Counts a start toward the rounds. */
export function noteStart(): void {
  startCount++;
  const oldest = firstBackingOff;
  if (!oldest || startCount - oldest.roundStart < max(rules.patience, <f64>leaseCount())) return;
  endRound(oldest);
  if (--oldest.roundsLeft > 0) {
    startRound(oldest);
    return;
  }
  oldest.backOffs = min(oldest.backOffs + 1, MAX_DOUBLINGS);
  setBackingOff(oldest, false);
}
