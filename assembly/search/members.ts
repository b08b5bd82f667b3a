// The tasks of a group, in the order in which a search places them, each with its place so far.

import { Allocation, allocateOn, Portion } from "../ledger/allocation";
import { hold } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import { Gate } from "../match/decision";
import { couldTake } from "../match/fit";
import { updateScales } from "../match/index/upkeep";
import { allocateByPolicy } from "../match/policy";
import { bestWorkers } from "../match/search";
import { TaskShape } from "../model/task-shape";
import { List } from "../support/list";
import { rewindScratch, scratchMark, scratchRecord } from "../support/scratch";
import { Slice } from "../support/slice";
import { sort } from "../support/sort";
import { Span } from "../support/span";

/** Up to this many tasks, a search is exhaustive. */
export const SMALL_GROUP = 8;
/** A task that fits this many workers is not scarce of them, however large its group. */
const PLENTY = 32;

@unmanaged
export class Member {
  /** Its demands as shares of their scales, summed. */
  size: f64;
  shape: TaskShape;
  /** Its position in the caller's list, and that of the first of the run of tasks like it. */
  index: i32;
  kind: i32;
  /** How many workers fit it, up to as many as matter. `optimize` puts a rank here instead. The lowest sorts first. */
  options: i32;

  worker: Worker | null;
  allocation: Allocation;

  /** Chooses devices as `place` would. */
  assign(worker: Worker): void {
    this.worker = worker;
    allocateByPolicy(this.allocation, worker, this.shape);
  }

  /** Chooses the fullest devices whatever the policy, which is where `nextDeviceChoice` starts from. */
  assignFullest(worker: Worker): void {
    this.worker = worker;
    allocateOn(this.allocation, worker, this.shape.demands);
  }

  /** Takes the place that it is assigned, in the transaction. */
  holdPlace(): void {
    hold(changetype<Worker>(this.worker), this.allocation, this.shape);
  }

  init(shape: TaskShape, index: i32): void {
    this.shape = shape;
    this.index = index;
    this.kind = index;
    this.worker = null;
    this.allocation = Span.inScratch<Portion>(shape.demands.length);
  }
}

@unmanaged
export class Members {
  /** A gang is evicted only whole, so all its leases have its highest priority. */
  priority: f64;
  length: i32;
  /** In the caller's order. */
  records: Span<Member>;
  private order: Slice<Member>;
  hasSpreadRules: bool;
  isArranged: bool;

  static of(shapes: Slice<TaskShape>): Members {
    const members = scratchRecord<Members>();
    members.length = shapes.length;
    members.priority = -Infinity;
    members.hasSpreadRules = false;
    members.isArranged = shapes.length < 2;
    members.records = Span.inScratch<Member>(shapes.length);
    members.order = Slice.inScratch<Member>(shapes.length);
    for (let i = 0; i < shapes.length; i++) {
      const member = members.records.append();
      members.priority = max(members.priority, shapes.at(i).priority);
      members.hasSpreadRules = members.hasSpreadRules || shapes.at(i).spreads.length > 0;
      member.init(shapes.at(i), i);
      members.order.push(member);
    }
    return members;
  }

  at(position: i32): Member {
    return this.order.at(position);
  }

  /**
   * Puts the hardest first: those with the fewest workers to choose from, then the largest.
   * Returns whether each fits somewhere now, of the workers that pass the gate if there is one.
   */
  arrange(gate: Gate | null = null): bool {
    let eachFits = true;
    updateScales();
    for (let i = 0; i < this.length; i++) {
      const member = this.records.at(i);
      const twin = this.twinBefore(member);
      member.kind = twin ? twin.kind : i;
      member.size = sizeOf(member.shape);
      member.options = twin ? twin.options : countOptions(member.shape, min(this.length, PLENTY), gate);
      eachFits = eachFits && member.options > 0;
    }
    this.sort();
    this.isArranged = true;
    return eachFits;
  }

  /** Sorts a small group again, by the workers that could take each if they held nothing. They must be arranged. */
  arrangeForClearing(workers: List<Worker>): void {
    if (this.length > SMALL_GROUP || this.at(0).kind === this.at(this.length - 1).kind) return;
    for (let i = 0; i < this.length; i++) {
      const member = this.records.at(i);
      const isFirstOfKind = member.kind === i;
      member.options = isFirstOfKind
        ? countPossibleHosts(member.shape, workers, this.length)
        : this.records.at(member.kind).options;
    }
    this.sort();
  }

  /** The worker of each, in the caller's order. */
  listWorkers(): Slice<Worker> {
    const workers = Slice.inScratch<Worker>(this.length);
    for (let i = 0; i < this.length; i++) workers.push(changetype<Worker>(this.records.at(i).worker));
    return workers;
  }

  setWorkers(workers: Slice<Worker>): void {
    for (let i = 0; i < this.length; i++) this.records.at(i).worker = workers.at(i);
  }

  /** By their options, then their size. */
  sort(): void {
    sort<Member>(this.order.data, this.length, goesFirst);
  }

  private twinBefore(member: Member): Member | null {
    for (let i = member.index - 1; i >= max(member.index - SMALL_GROUP, 0); i--) {
      if (this.records.at(i).shape.isLike(member.shape)) return this.records.at(i);
    }
    return null;
  }
}

export function sizeOf(shape: TaskShape): f64 {
  let size: f64 = 0;
  for (let i = 0; i < shape.demands.length; i++) {
    const demand = shape.demands.at(i);
    size += <f64>demand.leastTotal / demand.resource.scaleAmount;
  }
  return size;
}

function countOptions(shape: TaskShape, most: i32, gate: Gate | null): i32 {
  const mark = scratchMark();
  const count = bestWorkers(shape, max(most, 2), gate).length;
  rewindScratch(mark);
  // A task that only its fellows' spread counts keep out may yet get in.
  return shape.spreads.length > 0 ? max(count, 1) : count;
}

function goesFirst(a: Member, b: Member): bool {
  if (a.options !== b.options) return a.options < b.options;
  if (a.size !== b.size) return a.size > b.size;
  return a.kind !== b.kind ? a.kind < b.kind : a.index < b.index;
}

function countPossibleHosts(shape: TaskShape, workers: List<Worker>, most: i32): i32 {
  let count = 0;
  for (let i = 0; i < workers.length && count < most; i++) count += <i32>couldTake(workers.at(i), shape);
  return count;
}
