// A tenant queue's shape queues, as the leaves of a crit-bit tree over the Z-order of their demand vectors. Those that
// need much the same sit together, so a node's lowest vector rules out whole regions, and its earliest arrivals lead to
// the first of the rest. The tree's form depends on the vectors alone: it is never rebalanced or rebuilt.

import { allocate, free } from "../support/heap";
import { DemandVector, DIMENSIONS, dimensions, RoomFilter, VECTOR_BYTES } from "./demand-vector";
import { Readiness, ShapeQueue } from "./shape-queue";

/** The sets of shape queues that a search can ask for. */
export enum Among {
  /** Those that may fit any worker. */
  Open = 0,
  /** Those that need a freed worker. */
  Blocked = 1,
  /** Those that are not backing off, and the gangs among them. */
  Reserving = 2,
  ReservingGangs = 3,
}

/** A rank names one bit of a key: first the amounts' highest bits, then their next, and last the queue's address. */
const RANKS_PER_BIT = 8;
const FIRST_ADDRESS_RANK = 64 * RANKS_PER_BIT;
export const LEAF = i32.MAX_VALUE;

const ARRIVALS_BYTES: usize = 32;
export const TREE_NODE_BYTES = offsetof<TreeNode>() + ARRIVALS_BYTES + VECTOR_BYTES;

/** After its fields come the earliest arrival below it in each set, and the lowest vector. */
@unmanaged
export class TreeNode {
  /** In a leaf, its queue. */
  low: TreeNode;
  high: TreeNode;
  parent: TreeNode | null;
  /** The first bit in which the keys below it differ. */
  rank: i32;

  private get arrivals(): usize {
    return changetype<usize>(this) + offsetof<TreeNode>();
  }

  get vector(): DemandVector {
    return changetype<DemandVector>(this.arrivals + ARRIVALS_BYTES);
  }

  arrival(among: Among): f64 {
    return load<f64>(this.arrivals + <usize>among * sizeof<f64>());
  }

  setArrival(among: Among, isAmong: bool, arrival: f64): void {
    store<f64>(this.arrivals + <usize>among * sizeof<f64>(), isAmong ? arrival : Infinity);
  }

  /** Works out so many bytes of its arrivals and vector again. Returns whether they changed. */
  summarise(bytes: usize): bool {
    let changes = f64x2.splat(0);
    for (let at: usize = 0; at < bytes; at += sizeof<v128>()) {
      const lowest = f64x2.pmin(v128.load(this.low.arrivals + at), v128.load(this.high.arrivals + at));
      changes = v128.or(changes, v128.xor(lowest, v128.load(this.arrivals + at)));
      v128.store(this.arrivals + at, lowest);
    }
    return v128.any_true(changes);
  }

  /** For a leaf. */
  bitAt(rank: i32): bool {
    if (rank >= FIRST_ADDRESS_RANK) return <i32>(changetype<u32>(this.low) << (rank - FIRST_ADDRESS_RANK)) < 0;
    return reinterpret<i64>(this.vector.at(rank % RANKS_PER_BIT)) << (rank / RANKS_PER_BIT) < 0;
  }

  childToward(leaf: TreeNode): TreeNode {
    return leaf.bitAt(this.rank) ? this.high : this.low;
  }
}

function firstDifference(leaf: TreeNode, other: TreeNode): i32 {
  let rank = FIRST_ADDRESS_RANK + <i32>clz(changetype<u32>(leaf.low) ^ changetype<u32>(other.low));
  for (let i = 0; i < DIMENSIONS; i++) {
    const difference = reinterpret<u64>(leaf.vector.at(i)) ^ reinterpret<u64>(other.vector.at(i));
    if (difference) rank = min(rank, <i32>clz(difference) * RANKS_PER_BIT + i);
  }
  return rank;
}

function summariseAbove(node: TreeNode, bytes: usize): void {
  let parent = node.parent;
  while (parent && parent.summarise(bytes)) parent = parent.parent;
}

/** Copies what the tree knows of a shape queue into its leaf. */
function updateInTree(queue: ShapeQueue): void {
  const leaf = changetype<TreeNode>(queue.leaf);
  const readiness = queue.readiness;
  leaf.setArrival(Among.Open, readiness !== Readiness.Blocked && readiness !== Readiness.Parked, queue.arrival);
  leaf.setArrival(Among.Blocked, readiness === Readiness.Blocked, queue.arrival);
  leaf.setArrival(Among.Reserving, !queue.isBackingOff, queue.arrival);
  leaf.setArrival(Among.ReservingGangs, !queue.isBackingOff && queue.shapes.length > 1, queue.arrival);
  summariseAbove(leaf, ARRIVALS_BYTES);
}

export function setReadiness(queue: ShapeQueue, readiness: Readiness): void {
  queue.readiness = readiness;
  updateInTree(queue);
}

export function setBackingOff(queue: ShapeQueue, isBackingOff: bool): void {
  queue.isBackingOff = isBackingOff;
  updateInTree(queue);
}

export function setFirstArrival(queue: ShapeQueue, arrival: f64): void {
  queue.arrival = arrival;
  updateInTree(queue);
}

/** A search of a tree. A caller extends it with what its test needs. Its limits come first in memory. */
@unmanaged
export class TreeQuery {
  private limitsFirst: v128;
  private limitsSecond: v128;
  private limitsThird: v128;
  /** It looks only at what arrived before this. */
  before: f64;
  among: Among;
  filter: RoomFilter | null;
  accepts: (query: TreeQuery, queue: ShapeQueue) => bool;
  found: ShapeQueue | null;

  /** What it asks of every shape queue, whatever its filter. */
  get limits(): DemandVector {
    return changetype<DemandVector>(this);
  }

  /** @inline */
  mayFindUnder(node: TreeNode): bool {
    const filter = this.filter;
    if (node.arrival(this.among) >= this.before) return false;
    return (!filter || filter.passes(node.vector)) && node.vector.isWithin(this.limits);
  }
}

function searchFrom(start: TreeNode, query: TreeQuery): void {
  let node = start;
  while (query.mayFindUnder(node)) {
    if (node.rank === LEAF) {
      const queue = changetype<ShapeQueue>(node.low);
      if (!query.accepts(query, queue)) return;
      query.found = queue;
      query.before = queue.arrival;
      return;
    }
    const lowIsEarlier = node.low.arrival(query.among) < node.high.arrival(query.among);
    searchFrom(select(node.low, node.high, lowIsEarlier), query);
    node = select(node.high, node.low, lowIsEarlier);
  }
}

function visitUnder(node: TreeNode, visit: (queue: ShapeQueue) => void): void {
  if (node.rank === LEAF) {
    visit(changetype<ShapeQueue>(node.low));
    return;
  }
  visitUnder(node.low, visit);
  visitUnder(node.high, visit);
}

/** All zeros is an empty one. */
@unmanaged
export class ShapeTree {
  root: TreeNode | null;

  get isEmpty(): bool {
    return !this.root;
  }

  /** It takes two blocks of `TREE_NODE_BYTES` at most, and `remove` gives as many back. */
  add(queue: ShapeQueue): void {
    const leaf = changetype<TreeNode>(allocate(TREE_NODE_BYTES));
    leaf.low = changetype<TreeNode>(queue);
    leaf.parent = null;
    leaf.rank = LEAF;
    leaf.vector.setToNeeds(queue.shapes);
    queue.leaf = changetype<usize>(leaf);
    queue.dimensionCount = <u8>dimensions.length;
    updateInTree(queue);
    if (this.root) this.graft(leaf);
    else this.root = leaf;
  }

  remove(queue: ShapeQueue): void {
    const leaf = changetype<TreeNode>(queue.leaf);
    const fork = leaf.parent;
    if (fork) this.replace(fork, fork.low === leaf ? fork.high : fork.low);
    else this.root = null;
    free(changetype<usize>(fork), TREE_NODE_BYTES);
    free(queue.leaf, TREE_NODE_BYTES);
  }

  /** @inline */
  hasAny(among: Among, before: f64): bool {
    const root = this.root;
    return root !== null && root.arrival(among) < before;
  }

  /** The earliest of a set, before an arrival, that the query's limits, filter and test all pass. */
  earliest(query: TreeQuery, among: Among, before: f64): ShapeQueue | null {
    query.among = among;
    query.before = before;
    query.found = null;
    searchFrom(changetype<TreeNode>(assert(this.root)), query);
    return query.found;
  }

  each(visit: (queue: ShapeQueue) => void): void {
    const root = this.root;
    if (root) visitUnder(root, visit);
  }

  private graft(leaf: TreeNode): void {
    let sibling = changetype<TreeNode>(this.root);
    while (sibling.rank !== LEAF) sibling = sibling.childToward(leaf);
    const rank = firstDifference(leaf, sibling);
    while (sibling.parent && changetype<TreeNode>(sibling.parent).rank > rank)
      sibling = changetype<TreeNode>(sibling.parent);

    const fork = changetype<TreeNode>(allocate(TREE_NODE_BYTES));
    fork.rank = rank;
    fork.low = leaf.bitAt(rank) ? sibling : leaf;
    fork.high = leaf.bitAt(rank) ? leaf : sibling;
    fork.summarise(ARRIVALS_BYTES + VECTOR_BYTES);
    this.replace(sibling, fork);
    sibling.parent = fork;
    leaf.parent = fork;
  }

  private replace(old: TreeNode, node: TreeNode): void {
    const parent = old.parent;
    node.parent = parent;
    if (!parent) this.root = node;
    else if (parent.low === old) parent.low = node;
    else parent.high = node;
    summariseAbove(node, ARRIVALS_BYTES + VECTOR_BYTES);
  }
}
