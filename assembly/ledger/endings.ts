// When the tasks that have durations are expected to end. It is kept only once the engine has a queue.

import { allocate, free, permanent } from "../support/heap";
import { Treap, TreapNode } from "../support/treap";
import { Lease } from "./lease";

/** The queue's time. It follows the caller's clock, but never goes back. */
export let now: f64 = 0;

@unmanaged
export class Ending extends TreapNode {
  lease: Lease;
  endsAt: f64;

  precedes(other: Ending): bool {
    return this.endsAt !== other.endsAt ? this.endsAt < other.endsAt : this.lease.number < other.lease.number;
  }
}

export const endings = permanent<Treap<Ending>>();

export function endingOf(lease: Lease): Ending | null {
  return changetype<Ending | null>(lease.details.ending);
}

/** Infinity unless it has a finite duration. */
export function expectedEnd(lease: Lease): f64 {
  const ending = endingOf(lease);
  return ending ? ending.endsAt : Infinity;
}

export function addEnding(lease: Lease): void {
  const ending = changetype<Ending>(allocate(offsetof<Ending>()));
  ending.lease = lease;
  ending.endsAt = now + lease.details.duration;
  endings.insert(ending);
  lease.details.ending = changetype<usize>(ending);
}

export function removeEnding(ending: Ending): void {
  endings.remove(ending);
  free(changetype<usize>(ending), offsetof<Ending>());
}

export function setEnd(ending: Ending, endsAt: f64): void {
  endings.remove(ending);
  ending.endsAt = endsAt;
  endings.insert(ending);
}

export function setNow(time: f64): void {
  now = time;
}
