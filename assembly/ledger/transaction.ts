// The one way to change the ledger and be able to take it back. Each change is made at once, and written in a journal.
//
// A search takes a savepoint, tries things, and rolls back to it. Savepoints nest. A call that is to keep its changes
// ends with `commit`, and one that is refused is rolled back whole. So the journal is empty between calls.

import { Name } from "../model/names";
import { retainRespelled } from "../model/resident-shapes";
import { TaskShape } from "../model/task-shape";
import { isGuaranteed } from "../support/heap";
import { onRefusal } from "../support/host";
import { List } from "../support/list";
import { Slice } from "../support/slice";
import { Span } from "../support/span";
import { Allocation, Portion } from "./allocation";
import { markChanged } from "./changed-workers";
import { hasQueue } from "./freed-workers";
import { Lease, LeaseState, TaskId } from "./lease";
import { checkRoomForLeases, closeLease, issueLease, revokeLastLease } from "./leases";
import { allocateLease, createLease, destroyLease, occupy, vacate } from "./occupancy";
import { beginTenure } from "./tenure";
import { countTowardQuota } from "./usage";
import { Worker } from "./worker";

/**
 * The length of the journal, and in the upper half, how many leases the transaction had opened. Those are the leases
 * with the highest numbers, so they need no entries, and a batch of millions takes no memory to be able to undo.
 */
export type Savepoint = u64;

/** State outside the ledger that is to be put back if the transaction is rolled back past this point. */
@unmanaged
export class Checkpoint {
  /** Called once, when the checkpoint leaves the journal. It must not need memory. */
  end: (checkpoint: Checkpoint, isRolledBack: bool) => void;
}

enum Step {
  /** Its subject is a lease that has no number, and is never committed. */
  Hold = 0,
  HoldRoom = 1,
  Suspend = 2,
  Resume = 3,
  /** A worker. */
  Exclude = 4,
  /** A name. */
  Release = 5,
  Checkpoint = 6,
}

/** An entry is its subject's address, whose lowest bits are free to hold the step. */
const STEP_MASK: usize = 7;

/** It always has room for one more entry, so a change that has been made can always be recorded. */
const journal = changetype<List<usize>>(memory.data(offsetof<List<usize>>(), 8));
journal.makeRoom(64);
/** The index has been told of the entries before this one. Most are rolled back before it looks. */
let reported = 0;
let openedCount: u32 = 0;

onRefusal((): void => {
  assert(!isGuaranteed(), "a call was refused after it had been guaranteed its memory");
  rollBackTo(0);
});

function stepOf(entry: usize): Step {
  return <Step>(entry & STEP_MASK);
}

function subjectOf<T>(entry: usize): T {
  return changetype<T>(entry & ~STEP_MASK);
}

/** @inline */
function record<T>(step: Step, subject: T): void {
  journal.push(changetype<usize>(subject) | <usize>step);
  if (journal.length === journal.capacity) journal.makeRoom(1);
}

export function savepoint(): Savepoint {
  return ((<u64>openedCount) << 32) | <u64>journal.length;
}

export function isTransactionOpen(): bool {
  return (journal.length | openedCount) !== 0;
}

/** Tries a task out on a worker: it takes room and counts toward its tenant and its spread groups, but gets no lease. */
export function hold(worker: Worker, allocation: Allocation, shape: TaskShape): void {
  record(Step.Hold, createLease(worker, allocation, shape, false));
}

/** Takes room for no task in particular. */
export function holdRoom(worker: Worker, allocation: Allocation): void {
  const lease = allocateLease(worker, allocation, 0, LeaseState.RoomOnly);
  worker.tasks--;
  record(Step.HoldRoom, lease);
}

/** The same for one of the worker's `maxTasks`. */
export function holdSlot(worker: Worker): void {
  record(Step.Hold, allocateLease(worker, Span.empty<Portion>(), 0, LeaseState.RoomOnly));
}

/** Starts a task on a worker. With `wantsDetails`, the lease has details even if its shape calls for none. */
export function openLease(
  worker: Worker,
  allocation: Allocation,
  shape: TaskShape,
  id: TaskId | null,
  wantsDetails: bool,
): Lease {
  return openLeaseInline(worker, allocation, shape, id, wantsDetails);
}

/** @inline */
export function openLeaseInline(
  worker: Worker,
  allocation: Allocation,
  shape: TaskShape,
  id: TaskId | null,
  wantsDetails: bool,
): Lease {
  checkRoomForLeases(1);
  const lease = createLease(worker, allocation, shape, wantsDetails);
  issueLease(lease, id);
  openedCount++;
  if (id) dropReleaseOf(id);
  if (hasQueue) beginTenure(lease);
  if (shape.isMovable) lease.details.shape = retainRespelled(shape);
  return lease;
}

/** A lease keeps its own id alive, so the transaction need not. */
function dropReleaseOf(id: TaskId): void {
  const entry = changetype<usize>(id) | <usize>Step.Release;
  if (journal.length === 0 || journal.at(journal.length - 1) !== entry) return;
  journal.length--;
  reported = min(reported, journal.length);
  id.release();
}

function applySuspension(lease: Lease, isSuspended: bool): void {
  if (isSuspended) vacate(lease);
  lease.state = <u8>(isSuspended ? LeaseState.Suspended : LeaseState.Active);
  if (!isSuspended) occupy(lease);
  countTowardQuota(lease, isSuspended ? -1 : 1);
}

/** Evicts a lease, which the commit then closes. Only a search, which rolls back, may resume one. */
export function setSuspended(lease: Lease, isSuspended: bool): void {
  if (lease.isSuspended === isSuspended) return;
  applySuspension(lease, isSuspended);
  record(isSuspended ? Step.Suspend : Step.Resume, lease);
}

/** Hides a worker from the index. */
export function exclude(worker: Worker): void {
  worker.isExcluded = true;
  record(Step.Exclude, worker);
}

/** Takes over one reference to a name, and gives it up when the transaction ends, either way. */
export function releaseAtEnd(name: Name): void {
  record(Step.Release, name);
}

/** The resident shape that a movable lease would remember. It lasts until the transaction ends. */
export function shapeToRemember(shape: TaskShape): TaskShape {
  const resident = retainRespelled(shape);
  releaseAtEnd(resident);
  return resident;
}

export function addCheckpoint(checkpoint: Checkpoint): void {
  record(Step.Checkpoint, checkpoint);
}

function markWorkerOf(entry: usize): void {
  if (stepOf(entry) === Step.Exclude) markChanged(subjectOf<Worker>(entry));
  else if (stepOf(entry) <= Step.Resume) markChanged(subjectOf<Lease>(entry).worker);
}

/** Lists the workers that the transaction has changed, for the index. @inline */
export function reportTentativeChanges(): void {
  while (reported < journal.length) markWorkerOf(journal.at(reported++));
}

function undo(entry: usize): void {
  switch (stepOf(entry)) {
    case Step.Hold:
      destroyLease(subjectOf<Lease>(entry));
      break;
    case Step.HoldRoom:
      subjectOf<Lease>(entry).worker.tasks++;
      destroyLease(subjectOf<Lease>(entry));
      break;
    case Step.Suspend:
    case Step.Resume:
      applySuspension(subjectOf<Lease>(entry), stepOf(entry) === Step.Resume);
      break;
    case Step.Exclude:
      subjectOf<Worker>(entry).isExcluded = false;
      break;
    case Step.Release:
      subjectOf<Name>(entry).release();
      break;
    default:
      subjectOf<Checkpoint>(entry).end(subjectOf<Checkpoint>(entry), true);
  }
}

/** Undoes everything since the savepoint. It needs no memory. */
export function rollBackTo(start: Savepoint): void {
  for (; openedCount > <u32>(start >> 32); openedCount--) revokeLastLease();
  while (journal.length > <i32>start) {
    const entry = journal.pop();
    if (reported > journal.length) {
      reported = journal.length;
      markWorkerOf(entry);
    }
    undo(entry);
  }
}

function finish(entry: usize): void {
  const step = stepOf(entry);
  if (step === Step.Suspend) closeLease(subjectOf<Lease>(entry));
  else if (step === Step.Release) subjectOf<Name>(entry).release();
  else if (step === Step.Checkpoint) subjectOf<Checkpoint>(entry).end(subjectOf<Checkpoint>(entry), false);
  else assert(false, "a search has left something in the transaction");
}

/** Makes the call's changes final. It needs no memory. @inline */
export function commit(): void {
  if (journal.length > 0) finishJournal();
  openedCount = 0;
}

function finishJournal(): void {
  for (let i = 0; i < journal.length; i++) finish(journal.at(i));
  journal.length = 0;
  reported = 0;
}

function subjectsSince<T>(start: Savepoint, step: Step): Slice<T> {
  const subjects = Slice.inScratch<T>(journal.length - <i32>start);
  for (let i = <i32>start; i < journal.length; i++) {
    if (stepOf(journal.at(i)) === step) subjects.push(subjectOf<T>(journal.at(i)));
  }
  return subjects;
}

/** The leases that have been suspended since a savepoint, and still are. */
export function suspendedSince(start: Savepoint): Slice<Lease> {
  const leases = subjectsSince<Lease>(start, Step.Suspend);
  let kept = 0;
  for (let i = 0; i < leases.length; i++) {
    if (leases.at(i).isSuspended) leases.set(kept++, leases.at(i));
  }
  leases.length = kept;
  return leases;
}

export function excludedSince(start: Savepoint): Slice<Worker> {
  return subjectsSince<Worker>(start, Step.Exclude);
}
