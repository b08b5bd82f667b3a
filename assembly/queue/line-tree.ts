// A desk's lines, as the leaves of a crit-bit tree over the Z-order of their marks. Lines that need much the same
// sit together, so a node's lowest marks rule out whole regions, and its earliest turns lead to the first line of
// the rest. The shape of the tree depends on the marks alone: it is never rebalanced or rebuilt.

import { allocate, free } from "../support/heap";
import { Line, State } from "./line";
import { Filter, gauges, limits, MARKS, MARKS_BYTES, Marks } from "./marks";

/** The sets of lines that a search can ask for. */
export enum Among {
  /** Those that may fit any worker. */
  Open = 0,
  /** Those that need new room. */
  Blocked = 1,
  Claiming = 2,
  ClaimingGangs = 3,
}

/** A rank names one bit of a key: first the marks' highest bits, then their next, and last the line's address. */
const RANKS_PER_BIT = 8;
const FIRST_ADDRESS_RANK = 64 * RANKS_PER_BIT;
const LEAF = i32.MAX_VALUE;

const TURNS_BYTES: usize = 32;
export const NODE_BYTES = offsetof<Node>() + TURNS_BYTES + MARKS_BYTES;

/** After its fields come the earliest turn below it in each set, and the lowest marks. */
@unmanaged
class Node {
  /** In a leaf, its line. */
  low: Node;
  high: Node;
  parent: Node | null;
  /** The first bit in which the keys below it differ. */
  rank: i32;

  private get turns(): usize {
    return changetype<usize>(this) + offsetof<Node>();
  }

  get marks(): Marks {
    return changetype<Marks>(this.turns + TURNS_BYTES);
  }

  turn(among: Among): f64 {
    return load<f64>(this.turns + <usize>among * sizeof<f64>());
  }

  setTurn(among: Among, isAmong: bool, turn: f64): void {
    store<f64>(this.turns + <usize>among * sizeof<f64>(), isAmong ? turn : Infinity);
  }

  /** Works out so many bytes of its turns and marks again. Returns whether they changed. */
  summarise(bytes: usize): bool {
    let changes = f64x2.splat(0);
    for (let at: usize = 0; at < bytes; at += sizeof<v128>()) {
      const lowest = f64x2.pmin(v128.load(this.low.turns + at), v128.load(this.high.turns + at));
      changes = v128.or(changes, v128.xor(lowest, v128.load(this.turns + at)));
      v128.store(this.turns + at, lowest);
    }
    return v128.any_true(changes);
  }

  /** For a leaf. */
  bitAt(rank: i32): bool {
    if (rank >= FIRST_ADDRESS_RANK) return <i32>(changetype<u32>(this.low) << (rank - FIRST_ADDRESS_RANK)) < 0;
    return reinterpret<i64>(this.marks.at(rank % RANKS_PER_BIT)) << (rank / RANKS_PER_BIT) < 0;
  }

  childToward(leaf: Node): Node {
    return leaf.bitAt(this.rank) ? this.high : this.low;
  }
}

function firstDifference(leaf: Node, other: Node): i32 {
  let rank = FIRST_ADDRESS_RANK + <i32>clz(changetype<u32>(leaf.low) ^ changetype<u32>(other.low));
  for (let i = 0; i < MARKS; i++) {
    const difference = reinterpret<u64>(leaf.marks.at(i)) ^ reinterpret<u64>(other.marks.at(i));
    if (difference) rank = min(rank, <i32>clz(difference) * RANKS_PER_BIT + i);
  }
  return rank;
}

function summariseAbove(node: Node, bytes: usize): void {
  let parent = node.parent;
  while (parent && parent.summarise(bytes)) parent = parent.parent;
}

/** Call when a line's turn, state or rest has changed. */
export function refresh(line: Line): void {
  const leaf = changetype<Node>(line.leaf);
  const state = line.state;
  leaf.setTurn(Among.Open, state !== State.Blocked && state !== State.Parked, line.turn);
  leaf.setTurn(Among.Blocked, state === State.Blocked, line.turn);
  leaf.setTurn(Among.Claiming, !line.isResting, line.turn);
  leaf.setTurn(Among.ClaimingGangs, !line.isResting && line.requests.length > 1, line.turn);
  summariseAbove(leaf, TURNS_BYTES);
}

/** The present search. */
let sought = Among.Open;
let filter: Filter | null = null;
let belowTurn: f64 = 0;
let accepts: (line: Line) => bool = (_line: Line): bool => false;
let found: Line | null = null;

function searchFrom(start: Node): void {
  const passing = filter;
  let node = start;
  while (node.turn(sought) < belowTurn && (!passing || passing.passes(node.marks)) && node.marks.isWithin(limits)) {
    if (node.rank === LEAF) {
      const line = changetype<Line>(node.low);
      if (!accepts(line)) return;
      found = line;
      belowTurn = line.turn;
      return;
    }
    const lowIsEarlier = node.low.turn(sought) < node.high.turn(sought);
    searchFrom(select(node.low, node.high, lowIsEarlier));
    node = select(node.high, node.low, lowIsEarlier);
  }
}

/** All zeros is an empty one. */
@unmanaged
export class LineTree {
  private root: Node | null;

  get isEmpty(): bool {
    return !this.root;
  }

  /** It takes two blocks of `NODE_BYTES` at most, and `remove` gives as many back. */
  add(line: Line): void {
    const leaf = changetype<Node>(allocate(NODE_BYTES));
    leaf.low = changetype<Node>(line);
    leaf.parent = null;
    leaf.rank = LEAF;
    leaf.marks.setToNeeds(line.requests);
    line.leaf = changetype<usize>(leaf);
    line.gaugeCount = <u8>gauges.length;
    refresh(line);
    if (this.root) this.graft(leaf);
    else this.root = leaf;
  }

  remove(line: Line): void {
    const leaf = changetype<Node>(line.leaf);
    const fork = leaf.parent;
    if (fork) this.replace(fork, fork.low === leaf ? fork.high : fork.low);
    else this.root = null;
    free(changetype<usize>(fork), NODE_BYTES);
    free(line.leaf, NODE_BYTES);
  }

  /** @inline */
  hasAny(among: Among, below: f64): bool {
    const root = this.root;
    return root !== null && root.turn(among) < below;
  }

  /** The earliest line below a turn that is within `limits`, passes any filter and is accepted. The tree must have some. */
  earliest(among: Among, below: f64, passing: Filter | null, accept: (line: Line) => bool): Line | null {
    sought = among;
    belowTurn = below;
    filter = passing;
    accepts = accept;
    found = null;
    searchFrom(changetype<Node>(this.root));
    return found;
  }

  private graft(leaf: Node): void {
    let sibling = changetype<Node>(this.root);
    while (sibling.rank !== LEAF) sibling = sibling.childToward(leaf);
    const rank = firstDifference(leaf, sibling);
    while (sibling.parent && changetype<Node>(sibling.parent).rank > rank) sibling = changetype<Node>(sibling.parent);

    const fork = changetype<Node>(allocate(NODE_BYTES));
    fork.rank = rank;
    fork.low = leaf.bitAt(rank) ? sibling : leaf;
    fork.high = leaf.bitAt(rank) ? leaf : sibling;
    fork.summarise(TURNS_BYTES + MARKS_BYTES);
    this.replace(sibling, fork);
    sibling.parent = fork;
    leaf.parent = fork;
  }

  private replace(old: Node, node: Node): void {
    const parent = old.parent;
    node.parent = parent;
    if (!parent) this.root = node;
    else if (parent.low === old) parent.low = node;
    else parent.high = node;
    summariseAbove(node, TURNS_BYTES + MARKS_BYTES);
  }
}
