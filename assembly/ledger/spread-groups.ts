// Where the tasks of each spread group are. The list of members is the record; the counts for each domain are
// a cache of it, made when a rule first needs them. Without memory for the cache, the members are counted each time.

import { Name } from "../model/names";
import { Clause } from "../model/selector";
import { SpreadRule } from "../model/task-shape";
import { free, trySpare } from "../support/heap";
import { Tally } from "../support/tally";
import { Limit } from "./limit";
import { Worker } from "./worker";

/** A group that is asked about by more keys than this starts its counts again. */
const MAX_KEYS = 32;

/** Rises whenever a task joins or leaves any group, if only in the transaction, and whenever the workers change. */
export let spreadVersion: u64 = 1;

/** Told when a group that `isWatched` has gained (1) or lost (-1) a task on a worker. It must not need memory. */
type GroupWatcher = (group: SpreadGroup, worker: Worker, change: i32) => void;
/** Told when a worker has entered (1) or is about to leave (-1) its domains. It must not need memory. */
type DomainWatcher = (worker: Worker, change: i32) => void;

let groupWatcher: GroupWatcher | null = null;
let domainWatcher: DomainWatcher | null = null;

export function watchSpread(ofGroups: GroupWatcher, ofDomains: DomainWatcher): void {
  groupWatcher = ofGroups;
  domainWatcher = ofDomains;
}

/** A worker enters its domains (1) when it is added, and leaves them (-1) when it is removed. An update does both. */
export function countInDomains(worker: Worker, change: i32): void {
  const watcher = domainWatcher;
  spreadVersion++;
  if (watcher) watcher(worker, change);
}

/** One task's place in one group. */
@unmanaged
export class Membership {
  group: SpreadGroup;
  worker: Worker;
  previous: Membership | null;
  next: Membership | null;
  /** Its task's lease, once it is real and the engine has a queue, and the group's `starts` by then. */
  lease: usize;
  ordinal: u32;
}

/** The address of a worker's label with this key, or 0. With no key, each worker is a domain. */
export function domainOf(worker: Worker, key: Name | null): usize {
  return key ? changetype<usize>(worker.labelOf(key)) : changetype<usize>(worker);
}

/** A group's counts by the domains of one key. */
@unmanaged
class DomainCounts extends Tally {
  key: Name | null;
  next: DomainCounts | null;
  /** False until they are first counted, and once they have lacked memory. */
  areValid: bool;

  /** @inline */
  add(worker: Worker, change: i32): void {
    const domain = domainOf(worker, this.key);
    if (domain && this.areValid) this.areValid = this.tryAdd(domain, change);
  }
}

@unmanaged
export class SpreadGroup extends Limit {
  firstMember: Membership | null;
  private firstCounts: DomainCounts | null;
  private keyCount: i32;
  /** Whether anything else has been made from its counts, and must follow them. */
  isWatched: bool;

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
    if (this.isEmpty) this.dropCounts();
  }

  /** How many of its members are in one domain of a key. */
  countIn(key: Name | null, domain: usize): i32 {
    if (this.isEmpty) return 0;
    const counts = this.countsBy(key);
    return counts ? counts.countOf(domain) : this.countMembersIn(key, domain);
  }

  /** For the debug build. Taking every member out of true counts leaves nothing. */
  countsAreTrue(): bool {
    let areTrue = true;
    let counts = this.firstCounts;
    while (counts) {
      this.addMembers(counts, -1);
      areTrue = areTrue && (!counts.areValid || counts.size === 0);
      this.addMembers(counts, 1);
      counts = counts.next;
    }
    return areTrue;
  }

  /** Counts that are up to date, or null if memory is short. @inline */
  private countsBy(key: Name | null): DomainCounts | null {
    let found = this.firstCounts;
    while (found && found.key !== key) found = found.next;
    const counts: DomainCounts | null = found ? found : this.addKey(key);
    if (!counts) return null;
    if (!counts.areValid) this.recount(counts);
    return counts.areValid ? counts : null;
  }

  private countMembersIn(key: Name | null, domain: usize): i32 {
    let count = 0;
    let member = this.firstMember;
    while (member) {
      count += <i32>(domainOf(member.worker, key) === domain);
      member = member.next;
    }
    return count;
  }

  private tally(worker: Worker, change: i32): void {
    spreadVersion++;
    let counts = this.firstCounts;
    while (counts) {
      counts.add(worker, change);
      counts = counts.next;
    }
    const watcher = groupWatcher;
    if (this.isWatched && watcher) watcher(this, worker, change);
  }

  private addKey(key: Name | null): DomainCounts | null {
    if (this.keyCount === MAX_KEYS) this.dropCounts();
    const counts = changetype<DomainCounts | null>(trySpare(offsetof<DomainCounts>()));
    if (!counts) return null;
    memory.fill(changetype<usize>(counts), 0, offsetof<DomainCounts>());
    counts.key = key;
    counts.next = this.firstCounts;
    this.firstCounts = counts;
    this.keyCount++;
    if (key) key.retain();
    return counts;
  }

  private recount(counts: DomainCounts): void {
    counts.clear();
    counts.areValid = true;
    this.addMembers(counts, 1);
  }

  private addMembers(counts: DomainCounts, change: i32): void {
    let member = this.firstMember;
    while (member && counts.areValid) {
      counts.add(member.worker, change);
      member = member.next;
    }
  }

  private dropCounts(): void {
    for (let counts = this.firstCounts; counts; counts = this.firstCounts) {
      const key = counts.key;
      this.firstCounts = counts.next;
      counts.clear();
      free(changetype<usize>(counts), offsetof<DomainCounts>());
      if (key) key.release();
    }
    this.keyCount = 0;
  }
}

export function groupOf(rule: SpreadRule): SpreadGroup {
  return changetype<SpreadGroup>(rule.group);
}

/** The group of a `HasVacancy` clause. */
export function listedGroup(clause: Clause): SpreadGroup {
  return changetype<SpreadGroup>(clause.labelAt(0));
}
