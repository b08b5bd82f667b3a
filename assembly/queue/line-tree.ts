// A tenant queue's lines, as the leaves of a crit-bit tree. A leaf's bits are its anchor's, its audience's, and then the
// Z-order of its vector. So lines that need much the same sit together, a node's lowest vector rules out whole regions,
// and its lowest keys lead to the first of the rest. The tree is never rebalanced or rebuilt.

import { allocateAligned, free } from "../support/heap";
import { Audience } from "./audience";
import { Line, Readiness } from "./line";
import { Sieve } from "./sieve";
import { ANY_ROOM, fitsAny, LANES, Rooms, Vector } from "./vector";

/** The sets of lines that a search can ask for. */
export enum Among {
  Untried = 0,
  Blocked = 1,
  OverQuota = 2,
  /** Those that do not stand aside, and those of them that are not known to be over their quota. */
  Standing = 3,
  Contending = 4,
  Holding = 5,
}

/** A rank names one of a leaf's bits. Its address comes last. */
const FIRST_AUDIENCE_RANK = 32;
const FIRST_VECTOR_RANK = 64;
const FIRST_ADDRESS_RANK = FIRST_VECTOR_RANK + 32 * LANES;
const LEAF = i32.MAX_VALUE;

/** Of a fork or a leaf. */
export const NODE_BYTES: usize = 128;

/** Its vector is the lowest below it. A search for a blocked line reads only its first cache line. */
@unmanaged
export class TreeNode extends Vector {
  /** A leaf has neither. */
  zero: TreeNode;
  one: TreeNode;
  /** That of some leaf below it. */
  audience: Audience;
  /** The first bit in which the leaves below it differ. */
  rank: i32;
  /** The lowest key below it in each set, two to a field. */
  keys0: v128;
  keys1: v128;
  keys2: v128;
  parent: TreeNode | null;

  get isLeaf(): bool {
    return this.rank === LEAF;
  }

  /** @inline */
  key(among: Among): f64 {
    return load<f64>(changetype<usize>(this) + <usize>among * sizeof<f64>(), offsetof<TreeNode>("keys0"));
  }
}

@unmanaged
export class Fork extends TreeNode {
  /** Returns whether they have changed. @inline */
  summariseKeys(): bool {
    const keys0 = f64x2.pmin(this.zero.keys0, this.one.keys0);
    const keys1 = f64x2.pmin(this.zero.keys1, this.one.keys1);
    const keys2 = f64x2.pmin(this.zero.keys2, this.one.keys2);
    const changes = v128.or(
      v128.or(v128.xor(keys0, this.keys0), v128.xor(keys1, this.keys1)),
      v128.xor(keys2, this.keys2),
    );
    this.keys0 = keys0;
    this.keys1 = keys1;
    this.keys2 = keys2;
    return v128.any_true(changes);
  }

  /** Returns whether anything has changed. */
  summarise(): bool {
    const low = f32x4.pmin(this.zero.low, this.one.low);
    const high = f32x4.pmin(this.zero.high, this.one.high);
    const isSame = !v128.any_true(v128.or(v128.xor(low, this.low), v128.xor(high, this.high)));
    const hasSameAudience = this.audience === this.zero.audience;
    this.low = low;
    this.high = high;
    this.audience = this.zero.audience;
    return this.summariseKeys() || !isSame || !hasSameAudience;
  }
}

/** A line has one for each kind of task in it. */
@unmanaged
export class Leaf extends TreeNode {
  line: Line;
  nextOfLine: Leaf | null;
  /** The position of its first such task in the line's request. */
  member: i32;
  classBit: u16;
  /** Which of its tenant queue's summaries count it. */
  wantsRoom: bool;
  wantsQuota: bool;

  bitAt(rank: i32): bool {
    if (rank < FIRST_AUDIENCE_RANK) return <i32>(this.audience.anchor << rank) < 0;
    if (rank < FIRST_VECTOR_RANK) return changetype<i32>(this.audience) << rank < 0;
    if (rank >= FIRST_ADDRESS_RANK) return changetype<i32>(this) << rank < 0;
    return reinterpret<i32>(this.at(rank % LANES)) << ((rank - FIRST_VECTOR_RANK) / LANES) < 0;
  }

  firstDifference(other: Leaf): i32 {
    const audiences = changetype<u32>(this.audience) ^ changetype<u32>(other.audience);
    if (this.audience.anchor !== other.audience.anchor) return <i32>clz(this.audience.anchor ^ other.audience.anchor);
    if (audiences) return FIRST_AUDIENCE_RANK + <i32>clz(audiences);
    let rank = FIRST_ADDRESS_RANK + <i32>clz(changetype<u32>(this) ^ changetype<u32>(other));
    for (let lane = 0; lane < LANES; lane++) {
      const difference = reinterpret<u32>(this.at(lane)) ^ reinterpret<u32>(other.at(lane));
      if (difference) rank = min(rank, FIRST_VECTOR_RANK + <i32>clz(difference) * LANES + lane);
    }
    return rank;
  }

  /** What its line's state makes its key in a set. */
  keyAmong(among: Among): f64 {
    return this.isAmong(among) ? this.line.key : Infinity;
  }

  /** Copies what the tree knows of its line. */
  update(): void {
    this.keys0 = f64x2(this.keyAmong(Among.Untried), this.keyAmong(Among.Blocked));
    this.keys1 = f64x2(this.keyAmong(Among.OverQuota), this.keyAmong(Among.Standing));
    this.keys2 = f64x2(this.keyAmong(Among.Contending), this.keyAmong(Among.Holding));
    let fork = changetype<Fork | null>(this.parent);
    while (fork && fork.summariseKeys()) fork = changetype<Fork | null>(fork.parent);
  }

  /** @inline */
  private isAmong(among: Among): bool {
    const line = this.line;
    const readiness = <Readiness>line.readiness;
    if (among === Among.Untried) return readiness === Readiness.Untried;
    if (among === Among.Blocked)
      return readiness === Readiness.Blocked && (!line.bottleneck || line.bottleneck === changetype<usize>(this));
    if (among === Among.OverQuota) return readiness === Readiness.OverQuota;
    if (among === Among.Holding) return line.reservation !== null;
    return !line.standsAside && (among === Among.Standing || readiness !== Readiness.OverQuota);
  }
}

export function firstLeafOf(line: Line): Leaf | null {
  return changetype<Leaf | null>(line.firstLeaf);
}

/** A search of a tree. A caller extends it with what its test needs. */
@unmanaged
export class TreeQuery {
  /** It looks only at keys below this. */
  before: f64;
  among: Among;
  sieve: Sieve | null;
  /** It may change the readiness of the line. */
  accepts: (query: TreeQuery, line: Line) => bool;
  found: Line | null;
}

/** Under a node whose lines are of one audience, and which passes. */
function searchAudience(start: TreeNode, query: TreeQuery, rooms: Rooms): void {
  const among = query.among;
  let node = start;
  while (!node.isLeaf) {
    const isZeroFirst = node.zero.key(among) < node.one.key(among);
    const first = select(node.zero, node.one, isZeroFirst);
    node = select(node.one, node.zero, isZeroFirst);
    if (fitsAny(first, rooms)) searchAudience(first, query, rooms);
    if (node.key(among) >= query.before || !fitsAny(node, rooms)) return;
  }
  const line = changetype<Leaf>(node).line;
  if (!query.accepts(query, line)) return;
  query.found = line;
  query.before = line.key;
}

function searchFrom(node: TreeNode, query: TreeQuery): void {
  const sieve = query.sieve;
  if (node.key(query.among) >= query.before) return;
  if (!sieve || node.rank >= FIRST_VECTOR_RANK) {
    const rooms = sieve ? sieve.roomsFor(node.audience) : ANY_ROOM;
    if (fitsAny(node, rooms)) searchAudience(node, query, rooms);
  } else if (sieve.passesAnchors(node.audience.anchor, min(node.rank, FIRST_AUDIENCE_RANK))) {
    const isZeroFirst = node.zero.key(query.among) < node.one.key(query.among);
    searchFrom(select(node.zero, node.one, isZeroFirst), query);
    searchFrom(select(node.one, node.zero, isZeroFirst), query);
  }
}

function visitUnder(node: TreeNode, query: TreeQuery): void {
  if (!node.isLeaf) {
    visitUnder(node.zero, query);
    visitUnder(node.one, query);
  } else if (changetype<Leaf>(node).member === 0) {
    query.accepts(query, changetype<Leaf>(node).line);
  }
}

/** All zeros is an empty one. */
@unmanaged
export class LineTree {
  root: TreeNode | null;

  /** It takes the memory of one `Fork`, which `remove` gives back. */
  add(leaf: Leaf): void {
    if (offsetof<Leaf>() > NODE_BYTES || offsetof<Fork>() > NODE_BYTES) ERROR("a node has outgrown its block");
    leaf.parent = null;
    leaf.rank = LEAF;
    leaf.update();
    if (this.root) this.graft(leaf);
    else this.root = leaf;
  }

  remove(leaf: Leaf): void {
    const fork = changetype<Fork | null>(leaf.parent);
    if (fork) this.replace(fork, fork.zero === leaf ? fork.one : fork.zero);
    else this.root = null;
    free(changetype<usize>(fork), NODE_BYTES);
  }

  /** @inline */
  hasAny(among: Among, before: f64 = Infinity): bool {
    const root = this.root;
    return root !== null && root.key(among) < before;
  }

  lowestKey(among: Among): f64 {
    return changetype<TreeNode>(assert(this.root)).key(among);
  }

  /** The first of a set, before a key, that passes a sieve and the query's test. */
  findFirst(query: TreeQuery, among: Among, sieve: Sieve | null, before: f64): Line | null {
    query.among = among;
    query.sieve = sieve;
    query.before = before;
    query.found = null;
    searchFrom(changetype<TreeNode>(assert(this.root)), query);
    return query.found;
  }

  /** Gives each line to the query's test, in no order. */
  each(query: TreeQuery): void {
    visitUnder(changetype<TreeNode>(assert(this.root)), query);
  }

  private graft(leaf: Leaf): void {
    let sibling = changetype<TreeNode>(this.root);
    while (!sibling.isLeaf) sibling = leaf.bitAt(sibling.rank) ? sibling.one : sibling.zero;
    const rank = leaf.firstDifference(changetype<Leaf>(sibling));
    while (sibling.parent && changetype<TreeNode>(sibling.parent).rank > rank)
      sibling = changetype<TreeNode>(sibling.parent);

    const fork = changetype<Fork>(allocateAligned(NODE_BYTES));
    fork.rank = rank;
    fork.zero = leaf.bitAt(rank) ? sibling : leaf;
    fork.one = leaf.bitAt(rank) ? leaf : sibling;
    fork.summarise();
    this.replace(sibling, fork);
    sibling.parent = fork;
    leaf.parent = fork;
  }

  private replace(old: TreeNode, node: TreeNode): void {
    let fork = changetype<Fork | null>(old.parent);
    node.parent = fork;
    if (!fork) this.root = node;
    else if (fork.zero === old) fork.zero = node;
    else fork.one = node;
    while (fork && fork.summarise()) fork = changetype<Fork | null>(fork.parent);
  }
}
