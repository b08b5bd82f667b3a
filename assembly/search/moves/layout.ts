// Where a plan has each movable task end up. The ledger is changed to match, so the index and the tests of fit see it.
//
// A search keeps millions of changes, which the transaction's journal would have to remember. So the layout has a journal
// of its own, which it empties after each step, and one checkpoint that sends every task home.

import { Allocation, allocateOn, Portion } from "../../ledger/allocation";
import { markChanged } from "../../ledger/changed-workers";
import { Lease, newestLease } from "../../ledger/lease";
import { leaseCount } from "../../ledger/leases";
import { createLease, destroyLease, occupy, vacate } from "../../ledger/occupancy";
import { addCheckpoint, Checkpoint } from "../../ledger/transaction";
import { Worker } from "../../ledger/worker";
import { workers, workersInOrder } from "../../ledger/workers";
import { Task, TaskShape } from "../../model/task-shape";
import { Goal, MAX_RESOURCES } from "../../protocol";
import { List } from "../../support/list";
import { Random } from "../../support/random";
import { zeroedRecord } from "../../support/scratch";
import { Slice } from "../../support/slice";
import { Span } from "../../support/span";
import { nextDeviceChoice } from "../device-choices";
import { countPlace } from "./pool-use";

/** With no more tasks than this, a search can afford to put its whole plan in order at every step. */
const FEW_MOVERS = 24;

/** A task that may move, or a newcomer that room is to be made for. */
@unmanaged
export class Mover {
  /** How hard it is to place: its size, and more while it keeps finding no room. */
  weight: f64;
  shape: TaskShape;
  /** Null for a newcomer. */
  lease: Lease | null;
  /** Its own lease, or one that stands for it elsewhere, whose number says when it was made. Null if it is nowhere. */
  place: Lease | null;
  /** Its neighbours among the residents of a host. */
  previous: Mover | null;
  next: Mover | null;

  get isAtHome(): bool {
    return this.place === this.lease;
  }

  /** Whether it costs a move. */
  get isAway(): bool {
    return this.lease !== null && !this.isAtHome;
  }

  get heldLease(): Lease {
    return changetype<Lease>(assert(this.lease));
  }

  get knownPlace(): Lease {
    return changetype<Lease>(assert(this.place));
  }
}

@unmanaged
export class Host {
  worker: Worker;
  /** The first of the movers that the layout has here. */
  firstResident: Mover | null;
  /** The movers that are held here are this run of the layout's. */
  nativesStart: i32;
  nativesEnd: i32;

  get nativeCount(): i32 {
    return this.nativesEnd - this.nativesStart;
  }

  /** A closed host takes no tasks, and wants its own gone. */
  setClosed(isClosed: bool): void {
    this.worker.isExcluded = isClosed;
    this.noteChanged();
  }

  noteChanged(): void {
    markChanged(this.worker);
  }

  add(mover: Mover): void {
    const next = this.firstResident;
    mover.previous = null;
    mover.next = next;
    if (next) next.previous = mover;
    this.firstResident = mover;
    this.noteChanged();
  }

  remove(mover: Mover): void {
    const previous = mover.previous;
    const next = mover.next;
    if (next) next.previous = previous;
    if (previous) previous.next = next;
    else this.firstResident = next;
    this.noteChanged();
  }
}

@unmanaged
export class Layout extends Checkpoint {
  goal: Goal;
  /** About how many tasks and workers have been looked at, one by one. */
  work: i64;
  moves: i32;
  maxMoves: i32;
  /** By their workers' positions. */
  hosts: Slice<Host>;
  /** The newcomers, and then each host's natives. */
  movers: Slice<Mover>;
  newcomerCount: i32;
  random: Random;
  /** Working space for a list of movers. */
  pending: Slice<Mover>;
  /** Pairs of a mover and the place that it had. */
  private journal: List<usize>;
  private allocation: Allocation;
  private placesMade: u64;

  /** It lasts until the transaction is rolled back. */
  static of(newcomers: Span<Task>, goal: Goal, maxMoves: i32): Layout {
    const layout = zeroedRecord<Layout>();
    const most = newcomers.length + leaseCount();
    layout.end = (checkpoint: Checkpoint): void => changetype<Layout>(checkpoint).dissolve();
    layout.goal = goal;
    layout.maxMoves = maxMoves;
    layout.hosts = Slice.inScratch<Host>(workersInOrder().length);
    layout.movers = Slice.inScratch<Mover>(most);
    layout.pending = Slice.inScratch<Mover>(most);
    layout.newcomerCount = newcomers.length;
    layout.random = Random.seeded(1);
    layout.journal = zeroedRecord<List<usize>>();
    layout.allocation = Span.inScratch<Portion>(MAX_RESOURCES);
    for (let i = 0; i < newcomers.length; i++) layout.addMover(newcomers.at(i).shape, null);
    for (let i = 0; i < workers.length; i++) layout.addHost(workers.at(i));
    addCheckpoint(layout);
    return layout;
  }

  get isSmall(): bool {
    return this.movers.length <= FEW_MOVERS;
  }

  /** For `undoTo`. */
  get mark(): i32 {
    return this.journal.length;
  }

  /** The mover that was changed at a mark. */
  moverAt(mark: i32): Mover {
    return changetype<Mover>(this.journal.at(mark));
  }

  hostOf(worker: Worker): Host {
    return this.hosts.at(worker.index);
  }

  /** Counts the work of a pass over a host's natives, which reads little of each. */
  noteGlanceAt(host: Host): void {
    this.work += host.nativeCount >> 3;
  }

  /** Leaves a mover nowhere. */
  lift(mover: Mover): void {
    // A pair is never left half written.
    this.journal.makeRoom(2);
    this.journal.push(changetype<usize>(mover));
    this.journal.push(changetype<usize>(mover.place));
    this.setPlace(mover, null);
  }

  sendHome(mover: Mover): void {
    this.lift(mover);
    this.setPlace(mover, mover.lease);
  }

  /** For a worker that has the room. A small search tries other devices than the fullest, now and then. */
  put(mover: Mover, worker: Worker): void {
    const allocation = this.allocation;
    this.lift(mover);
    allocateOn(allocation, worker, mover.shape.demands);
    while (this.isSmall && this.random.below(4) === 0) nextDeviceChoice(worker, mover.shape, allocation);
    const place = createLease(worker, allocation, mover.shape, false);
    place.number = ++this.placesMade;
    vacate(place);
    this.setPlace(mover, place);
  }

  undoTo(mark: i32): void {
    while (this.journal.length > mark) {
      const before = changetype<Lease | null>(this.journal.pop());
      this.replace(changetype<Mover>(this.journal.pop()), before);
    }
  }

  /** The changes so far can no longer be undone. */
  keep(): void {
    while (this.journal.length > 0) {
      const before = changetype<Lease | null>(this.journal.pop());
      discard(changetype<Mover>(this.journal.pop()), before);
    }
  }

  private addMover(shape: TaskShape, lease: Lease | null): Mover {
    const mover = zeroedRecord<Mover>();
    mover.shape = shape;
    mover.lease = lease;
    mover.place = lease;
    this.movers.push(mover);
    return mover;
  }

  private addHost(worker: Worker): void {
    const host = zeroedRecord<Host>();
    host.worker = worker;
    host.nativesStart = this.movers.length;
    let lease = newestLease(worker);
    while (lease) {
      const details = lease.details;
      const shape = details.shape;
      if (shape && details.gangSize === 0 && !details.isEvicted) host.add(this.addMover(shape, lease));
      lease = lease.older;
    }
    host.nativesEnd = this.movers.length;
    this.hosts.push(host);
  }

  private setPlace(mover: Mover, place: Lease | null): void {
    const before = mover.place;
    this.moves -= <i32>mover.isAway;
    mover.place = place;
    this.moves += <i32>mover.isAway;
    if (this.goal === Goal.Balance) {
      countPlace(before, -1);
      countPlace(place, 1);
    }
    if (before) {
      vacate(before);
      this.hostOf(before.worker).remove(mover);
    }
    if (!place) return;
    occupy(place);
    this.hostOf(place.worker).add(mover);
  }

  private replace(mover: Mover, place: Lease | null): void {
    const before = mover.place;
    this.setPlace(mover, place);
    discard(mover, before);
  }

  /** Puts the ledger back as it was. It needs no memory. */
  private dissolve(): void {
    this.keep();
    this.journal.dispose();
    for (let i = 0; i < this.movers.length; i++) {
      const mover = this.movers.at(i);
      if (!mover.isAtHome) this.replace(mover, mover.lease);
    }
    for (let i = 0; i < this.hosts.length; i++) {
      if (this.hosts.at(i).worker.isExcluded) this.hosts.at(i).setClosed(false);
    }
  }
}

/** Frees a place that the mover has left, unless it is its own lease. */
function discard(mover: Mover, place: Lease | null): void {
  if (!place || place === mover.lease) return;
  occupy(place);
  destroyLease(place);
}
