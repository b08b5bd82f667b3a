// What each task stands to lose by an eviction, and what it needs to wait again. Only a queue that preempts keeps these.

import { countName } from "../model/resident-shapes";
import { TaskShape } from "../model/task-shape";
import { Topology } from "../model/topology";
import { allocateZeroed, free, permanent } from "../support/heap";
import { Treap, TreapNode } from "../support/treap";
import { Lease, TaskId } from "./lease";
import { Tenant } from "./tenants";

/** The `rank` of a task that has been told to go. Counting on its room costs nothing more. */
export const EVICTED: f64 = -Infinity;

/** A submission's place in the queue, which it keeps when it is evicted or its priority changes. */
@unmanaged
export class Ticket {
  /** Its position in the order submitted. */
  arrival: f64;
  /** Within a priority and a tenant, the lowest goes first. No two are equal. */
  key: f64;
  submittedAt: f64;

  copy(other: Ticket): void {
    this.arrival = other.arrival;
    this.key = other.key;
    this.submittedAt = other.submittedAt;
  }
}

@unmanaged
export class Stake extends TreapNode {
  /** Null once it has been evicted and released. */
  lease: Lease | null;
  /** Its priority, or EVICTED. */
  rank: f64;
  /** That of its lease. */
  number: u64;
  /** The search for victims that has last counted its gang's tasks, and left that in `gangSize`. */
  countedBy: u32;
  /** If the queue started it: its bare shape, which is retained, and how it was submitted. */
  shape: TaskShape | null;
  private ticketArrival: f64;
  private ticketKey: f64;
  private ticketTime: f64;
  strategy: u8;
  preempts: bool;
  waitsAgain: bool;
  /** It is retained. */
  topology: Topology | null;

  /** The rest is taken from its lease when that goes, if it is to wait again. The names are retained. */
  tenant: Tenant;
  id: TaskId;
  gangSize: i32;
  gangStart: u64;
  priority: f64;
  duration: f64;

  get ticket(): Ticket {
    return changetype<Ticket>(changetype<usize>(this) + offsetof<Stake>("ticketArrival"));
  }

  get isEvicted(): bool {
    return this.rank === EVICTED;
  }

  /** The less valuable goes first: the lower priority, then the younger. */
  precedes(other: Stake): bool {
    return this.rank !== other.rank ? this.rank < other.rank : this.number > other.number;
  }
}

/** Of the tasks that are held. */
export const stakes = permanent<Treap<Stake>>();
/** Of those that have been evicted and released, until the queue has taken them back. */
export const returningStakes = permanent<Treap<Stake>>();

/** Rises whenever an evicted task is released. */
export let returnsVersion: u64 = 0;

export let keepsStakes = false;

export function startKeepingStakes(): void {
  keepsStakes = true;
}

export function stakeOf(lease: Lease): Stake {
  return changetype<Stake>(assert(lease.details.stake));
}

export function rankOf(lease: Lease): f64 {
  return lease.details.isEvicted ? EVICTED : lease.priority;
}

export function isEvicted(lease: Lease): bool {
  return lease.details.isEvicted;
}

export function hasRankBelow(rank: f64): bool {
  const lowest = stakes.first;
  return lowest !== null && lowest.rank < rank;
}

/** The first of a rank or above. */
export function firstStakeFrom(rank: f64): Stake | null {
  let found: Stake | null = null;
  let stake = changetype<Stake | null>(stakes.root);
  while (stake) {
    if (stake.rank >= rank) found = stake;
    stake = changetype<Stake | null>(stake.rank >= rank ? stake.left : stake.right);
  }
  return found;
}

export function createStake(number: u64, rank: f64): Stake {
  const stake = changetype<Stake>(allocateZeroed(offsetof<Stake>()));
  stake.number = number;
  stake.rank = rank;
  return stake;
}

export function addStake(lease: Lease): void {
  const stake = createStake(lease.number, lease.priority);
  stake.lease = lease;
  stakes.insert(stake);
  lease.details.stake = changetype<usize>(stake);
}

export function setRank(stake: Stake, rank: f64): void {
  stakes.remove(stake);
  stake.rank = rank;
  changetype<Lease>(stake.lease).details.isEvicted = rank === EVICTED;
  stakes.insert(stake);
}

function freeStake(stake: Stake): void {
  const shape = stake.shape;
  if (shape) shape.release();
  countName(stake.topology, -1);
  free(changetype<usize>(stake), offsetof<Stake>());
}

/** For a lease that is ending. It needs no memory. */
export function removeStake(stake: Stake): void {
  const lease = changetype<Lease>(stake.lease);
  const details = lease.details;
  stakes.remove(stake);
  if (stake.isEvicted) returnsVersion++;
  if (!stake.isEvicted || !stake.waitsAgain) {
    freeStake(stake);
    return;
  }
  stake.lease = null;
  stake.id = changetype<TaskId>(assert(lease.id));
  stake.tenant = details.tenant;
  stake.priority = details.priority;
  stake.duration = details.duration;
  stake.gangStart = details.gangStart;
  stake.gangSize = details.gangSize;
  addReturning(stake);
}

export function addReturning(stake: Stake): void {
  stake.id.retain();
  stake.tenant.retain();
  returningStakes.insert(stake);
  returnsVersion++;
}

export function removeReturning(stake: Stake): void {
  returningStakes.remove(stake);
  stake.id.release();
  stake.tenant.release();
  freeStake(stake);
}
