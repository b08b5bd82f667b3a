import { freedListEpoch } from "../ledger/freed-workers";
import { TaskId } from "../ledger/lease";
import { poolVersion } from "../ledger/pool-version";
import { Waiter } from "../ledger/reservations";
import { groupOf } from "../ledger/spread-groups";
import { Strategy } from "../protocol";
import { Slice } from "../support/slice";

/** What is known about where a shape queue's first task could start. */
export enum Readiness {
  /** It may fit anywhere. */
  Untried = 0,
  /** The same, once its quota allows. */
  OverQuota = 1,
  /** It fits none of the workers but those that have been freed since it was tried. */
  Blocked = 2,
  /** The same, and one of those has room that is reserved for it. */
  Notified = 3,
  /** It fits none of the freed workers either, and is left out of searches until another is freed. */
  Parked = 4,
  /** A spread limit or a quota kept it from room that was free. */
  Limited = 5,
}

/** One waiting task, or one gang. The id of each of its tasks follows the record. */
@unmanaged
export class Submission {
  /** Its position in the order submitted. */
  arrival: f64;
  queue: ShapeQueue;
  previous: Submission | null;
  next: Submission | null;

  static bytes(taskCount: i32): usize {
    return offsetof<Submission>() + Slice.bytes<TaskId | null>(taskCount);
  }

  /** Each is retained. Only an `AsyncQueue`'s tasks may have none. */
  get ids(): Slice<TaskId | null> {
    return changetype<Slice<TaskId | null>>(changetype<usize>(this) + offsetof<Submission>());
  }
}

/**
 * The submissions that are alike in every way, oldest first. Only the first can be next, so searches see a shape queue
 * as one waiter, and a million tasks of 150 shapes cost them what 150 would.
 *
 * It is interned like a name. Its text is its shapes and then its strategy, which is how a new submission finds it.
 */
@unmanaged
export class ShapeQueue extends Waiter {
  readiness: Readiness;
  strategy: Strategy;
  first: Submission | null;
  last: Submission | null;
  /** Its tenant queue, its leaf in that one's tree, and how many dimensions there were when the leaf was made. */
  tenantQueue: usize;
  leaf: usize;
  dimensionCount: u8;
  /** It has reserved room, or tried to, and waits some rounds before it does again. */
  isBackingOff: bool;
  /** Its `limitsVersion` and the `freedVersion` when it was last tried. */
  triedUnder: u32;
  triedAt: u32;
  /** The `freedListEpoch` when it was notified. */
  notifiedIn: u32;
  nextParked: ShapeQueue | null;
  previousBackingOff: ShapeQueue | null;
  nextBackingOff: ShapeQueue | null;
  roundsLeft: i32;
  /** How many starts there had been when its present round of backing off began. */
  roundStart: f64;

  /** Changes whenever a spread limit or the quota may have. */
  get limitsVersion(): u32 {
    let sum = poolVersion + (this.tenant.hasQuota ? this.tenant.version : 0);
    for (let s = 0; s < this.shapes.length; s++) {
      const spreads = this.shapes.at(s).spreads;
      for (let i = 0; i < spreads.length; i++) sum += groupOf(spreads.at(i)).version;
    }
    return sum;
  }

  /** Whether only the freed workers can have room for it. */
  get isKnownBlocked(): bool {
    // A quota may have hidden it from the dispatch that its room came in.
    if (this.readiness === Readiness.Notified) return this.notifiedIn === freedListEpoch;
    if (this.readiness === Readiness.Limited) return this.triedUnder === this.limitsVersion;
    return this.readiness >= Readiness.Blocked;
  }

  /** Links a submission in by its arrival. */
  insert(submission: Submission): void {
    const last = this.last;
    // One that is not the newest has been evicted, and so belongs near the front.
    let next: Submission | null = last && last.arrival > submission.arrival ? this.first : null;
    while (next && next.arrival < submission.arrival) next = next.next;
    const previous = next ? next.previous : last;
    submission.queue = this;
    submission.previous = previous;
    submission.next = next;
    if (next) next.previous = submission;
    else this.last = submission;
    if (previous) previous.next = submission;
    else this.first = submission;
  }

  remove(submission: Submission): void {
    const previous = submission.previous;
    const next = submission.next;
    if (previous) previous.next = next;
    else this.first = next;
    if (next) next.previous = previous;
    else this.last = previous;
  }
}
