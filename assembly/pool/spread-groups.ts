// Where the tasks of each spread group are. The list of members is the record; the counts for each domain are
// a cache of it, made when a rule first needs them. Without memory for the cache, the members are counted each time.

import { free, trySpare } from "../support/heap";
import { addPair, findPair, firstPair, Pair, removePair } from "../support/pairs";
import { Name } from "./names";
import { Worker } from "./worker";

/** A group that is asked about by more keys than this starts its counts again. */
const MAX_AXES = 32;

/** Rises when a worker that holds tasks is given other labels, which makes every count stale. */
let labelling: u64 = 1;

export function noteRelabelled(): void {
  labelling++;
}

/** One task's place in one group. */
@unmanaged
export class Membership {
  group: SpreadGroup;
  worker: Worker;
  previous: Membership | null;
  next: Membership | null;
}

@unmanaged
class Tally extends Pair {
  count: i32;
}

/** The address of a worker's label with this key, or 0. With no key, each worker is a domain. */
export function domainOf(worker: Worker, key: Name | null): usize {
  return key ? changetype<usize>(worker.labelOf(key)) : changetype<usize>(worker);
}

/** A group's counts by one key. Its address is that of its first field, which owns the tallies. */
@unmanaged
export class Axis {
  private firstTally: usize;
  key: Name | null;
  next: Axis | null;
  /** The counts are true only while this is the present `labelling`. */
  labelling: u64;

  countIn(domain: usize): i32 {
    const tally = findPair<Tally>(changetype<usize>(this), domain);
    return tally ? tally.count : 0;
  }

  /** Without memory for a new domain, the counts go stale. */
  add(worker: Worker, change: i32): void {
    const domain = domainOf(worker, this.key);
    if (!domain || this.labelling !== labelling) return;
    let tally = findPair<Tally>(changetype<usize>(this), domain);
    const block: usize = tally ? 0 : trySpare(offsetof<Tally>());
    if (block) tally = addPair<Tally>(block, changetype<usize>(this), domain);
    if (!tally) {
      this.labelling = 0;
      return;
    }
    tally.count += change;
    if (tally.count === 0) removePair<Tally>(tally);
  }

  clear(): void {
    const owner = changetype<usize>(this);
    for (let tally = firstPair<Tally>(owner); tally; tally = firstPair<Tally>(owner)) removePair<Tally>(tally);
    this.labelling = labelling;
  }
}

@unmanaged
export class SpreadGroup extends Name {
  /** Changes whenever a member comes or goes. */
  version: u32;
  private firstMember: Membership | null;
  private firstAxis: Axis | null;
  private axisCount: i32;

  get isEmpty(): bool {
    return !this.firstMember;
  }

  join(member: Membership): void {
    const next = this.firstMember;
    member.previous = null;
    member.next = next;
    if (next) next.previous = member;
    this.firstMember = member;
    this.tally(member.worker, 1);
  }

  leave(member: Membership): void {
    const previous = member.previous;
    const next = member.next;
    if (next) next.previous = previous;
    if (previous) previous.next = next;
    else this.firstMember = next;
    this.tally(member.worker, -1);
    if (this.isEmpty) this.dropAxes();
  }

  /** Call before a task's rules are given their axes. */
  trimAxes(): void {
    if (this.axisCount > MAX_AXES) this.dropAxes();
  }

  /** Up-to-date counts, or null if the group is empty or memory is short. They last until a member comes or goes. */
  axisFor(key: Name | null): Axis | null {
    if (this.isEmpty) return null;
    let found = this.firstAxis;
    while (found && found.key !== key) found = found.next;
    const axis: Axis | null = found ? found : this.addAxis(key);
    if (!axis) return null;
    if (axis.labelling !== labelling) this.recount(axis);
    return axis.labelling === labelling ? axis : null;
  }

  /** What an axis would say. */
  countIn(key: Name | null, domain: usize): i32 {
    let count = 0;
    let member = this.firstMember;
    while (member) {
      count += <i32>(domainOf(member.worker, key) === domain);
      member = member.next;
    }
    return count;
  }

  private tally(worker: Worker, change: i32): void {
    let axis = this.firstAxis;
    while (axis) {
      axis.add(worker, change);
      axis = axis.next;
    }
  }

  private addAxis(key: Name | null): Axis | null {
    const axis = changetype<Axis | null>(trySpare(offsetof<Axis>()));
    if (!axis) return null;
    memory.fill(changetype<usize>(axis), 0, offsetof<Axis>());
    axis.key = key;
    axis.next = this.firstAxis;
    this.firstAxis = axis;
    this.axisCount++;
    if (key) key.retain();
    return axis;
  }

  private recount(axis: Axis): void {
    axis.clear();
    let member = this.firstMember;
    while (member) {
      axis.add(member.worker, 1);
      member = member.next;
    }
  }

  private dropAxes(): void {
    for (let axis = this.firstAxis; axis; axis = this.firstAxis) {
      const key = axis.key;
      this.firstAxis = axis.next;
      axis.clear();
      free(changetype<usize>(axis), offsetof<Axis>());
      if (key) key.release();
    }
    this.axisCount = 0;
  }
}
