// Where the tasks of each spread group are. The list of members is the record; the counts for each domain are
// a cache of it, made when a rule first needs them. Without memory for the cache, the members are counted each time.

import { Name } from "../model/names";
import { SpreadRule } from "../model/task-shape";
import { free, trySpare } from "../support/heap";
import { addPair, findPair, firstPair, Pair, removePair } from "../support/pairs";
import { Worker } from "./worker";

/** A group that is asked about by more keys than this starts its counts again. */
const MAX_KEYS = 32;

/** Rises when a worker that holds tasks is given other labels, which makes every count stale. */
let labelVersion: u64 = 1;
/** Rises whenever a task joins or leaves any group, if only in the transaction, and whenever the workers change. */
export let spreadVersion: u64 = 1;

export function noteRelabelled(): void {
  labelVersion++;
}

export function noteDomainsChanged(): void {
  spreadVersion++;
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
class DomainCount extends Pair {
  count: i32;
}

/** The address of a worker's label with this key, or 0. With no key, each worker is a domain. */
export function domainOf(worker: Worker, key: Name | null): usize {
  return key ? changetype<usize>(worker.labelOf(key)) : changetype<usize>(worker);
}

/** A group's counts by one key. Its address is that of its first field, which owns the counts. */
@unmanaged
class DomainCounts {
  private firstCount: usize;
  key: Name | null;
  next: DomainCounts | null;
  /** The counts are true only while this is the present `labelVersion`. */
  private version: u64;

  get areValid(): bool {
    return this.version === labelVersion;
  }

  countIn(domain: usize): i32 {
    const found = findPair<DomainCount>(changetype<usize>(this), domain);
    return found ? found.count : 0;
  }

  /** Without memory for a new domain, the counts go stale. */
  add(worker: Worker, change: i32): void {
    const domain = domainOf(worker, this.key);
    if (!domain || !this.areValid) return;
    let found = findPair<DomainCount>(changetype<usize>(this), domain);
    const block: usize = found ? 0 : trySpare(offsetof<DomainCount>());
    if (block) found = addPair<DomainCount>(block, changetype<usize>(this), domain);
    if (!found) {
      this.version = 0;
      return;
    }
    found.count += change;
    if (found.count === 0) removePair<DomainCount>(found);
  }

  clear(): void {
    const owner = changetype<usize>(this);
    while (this.firstCount) removePair<DomainCount>(changetype<DomainCount>(firstPair<DomainCount>(owner)));
    this.version = labelVersion;
  }
}

@unmanaged
export class SpreadGroup extends Name {
  /** Changes whenever a member comes or goes for good, once the engine has a queue. */
  version: u32;
  private firstMember: Membership | null;
  private firstCounts: DomainCounts | null;
  private keyCount: i32;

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
    return counts ? counts.countIn(domain) : this.countMembersIn(key, domain);
  }

  /** Counts that are up to date, or null if memory is short. */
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
    let member = this.firstMember;
    while (member && counts.areValid) {
      counts.add(member.worker, 1);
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
