// A desk's lines, as the leaves of an 8-way tree in one array. Each node sums up the lines below it, so a
// search for the earliest line that passes a filter skips most of them.

import { allocate, free } from "../support/heap";
import { Line, State } from "./line";
import { marksOf } from "./marks";

const FAN = 8;

@unmanaged
class Summary {
  /** The lowest of each. */
  marks: v128;
  firstTurn: f64;
  /** Of the lines that may claim room. */
  firstClaimingTurn: f64;
  lastTurn: f64;
  /** In a leaf. */
  line: Line | null;
  private padding: u32;

  clear(): void {
    this.marks = i16x8.splat(i16.MAX_VALUE);
    this.firstTurn = Infinity;
    this.firstClaimingTurn = Infinity;
    this.lastTurn = -Infinity;
    this.line = null;
  }
}

/** The present search. */
let filter = i16x8.splat(0);
let fromTurn: f64 = 0;
let belowTurn: f64 = 0;
let turnOffset: usize = 0;
let accepts: (line: Line) => bool = (_line: Line): bool => false;
let found: Line | null = null;

/** All zeros is an empty one. */
@unmanaged
export class LineTree {
  size: i32;
  private nodes: usize;
  private firstLeaf: i32;
  private capacity: i32;
  /** Leaves are used in order, which keeps lines that came together together. */
  private used: i32;

  get lastTurn(): f64 {
    return this.node(0).lastTurn;
  }

  /** After this, `add` needs no memory. */
  makeRoom(): void {
    if (this.used < this.capacity) return;
    const oldNodes = this.nodes;
    const oldBytes = this.bytes;
    const oldLeaves = changetype<usize>(this.node(this.firstLeaf));
    const oldUsed = this.used;
    this.allocateFor(this.size * 2);
    for (let leaf = 0; leaf < oldUsed; leaf++) {
      const line = changetype<Summary>(oldLeaves + <usize>leaf * offsetof<Summary>()).line;
      if (line) this.add(line);
    }
    free(oldNodes, oldBytes);
  }

  add(line: Line): void {
    line.leaf = this.firstLeaf + this.used++;
    this.size++;
    this.update(line);
  }

  /** Call when a line's turn, state or rest has changed. */
  update(line: Line): void {
    const leaf = this.node(line.leaf);
    leaf.line = line;
    leaf.marks = marksOf(line);
    leaf.firstTurn = line.turn;
    leaf.lastTurn = line.turn;
    leaf.firstClaimingTurn = line.isResting || line.state === State.OverQuota ? Infinity : line.turn;
    this.summariseAbove(line.leaf);
  }

  remove(line: Line): void {
    this.node(line.leaf).clear();
    this.size--;
    this.summariseAbove(line.leaf);
  }

  dispose(): void {
    free(this.nodes, this.bytes);
  }

  /** The earliest line from one turn and below another that passes the filter and is accepted. */
  earliest(passing: v128, from: f64, below: f64, isClaiming: bool, accept: (line: Line) => bool): Line | null {
    filter = passing;
    fromTurn = from;
    belowTurn = below;
    turnOffset = isClaiming ? offsetof<Summary>("firstClaimingTurn") : offsetof<Summary>("firstTurn");
    accepts = accept;
    found = null;
    if (mayHold(this.node(0))) this.searchBelow(0);
    return found;
  }

  private searchBelow(parent: i32): void {
    for (let child = parent * FAN + 1; child <= parent * FAN + FAN; child++) {
      const node = this.node(child);
      if (!mayHold(node)) continue;
      const line = node.line;
      if (!line) {
        this.searchBelow(child);
      } else if (accepts(line)) {
        found = line;
        belowTurn = line.turn;
      }
    }
  }

  private get bytes(): usize {
    return <usize>(this.firstLeaf + this.capacity) * offsetof<Summary>();
  }

  private node(index: i32): Summary {
    return changetype<Summary>(this.nodes + <usize>index * offsetof<Summary>());
  }

  private allocateFor(lines: i32): void {
    const capacity = (lines / FAN + 1) * FAN;
    let firstLeaf = 1;
    while (firstLeaf * (FAN - 1) + 1 < capacity) firstLeaf = firstLeaf * FAN + 1;
    this.nodes = allocate(<usize>(firstLeaf + capacity) * offsetof<Summary>());
    this.firstLeaf = firstLeaf;
    this.capacity = capacity;
    this.used = 0;
    this.size = 0;
    for (let index = 0; index < firstLeaf + capacity; index++) this.node(index).clear();
  }

  private summariseAbove(leaf: i32): void {
    for (let index = leaf; index > 0; ) {
      index = (index - 1) >> 3;
      this.summarise(index);
    }
  }

  private summarise(parent: i32): void {
    let marks = i16x8.splat(i16.MAX_VALUE);
    let firstTurns = f64x2.splat(Infinity);
    let lastTurn = f64x2.splat(-Infinity);
    for (let child = parent * FAN + 1; child <= parent * FAN + FAN; child++) {
      const address = changetype<usize>(this.node(child));
      marks = i16x8.min_s(marks, this.node(child).marks);
      firstTurns = f64x2.pmin(firstTurns, v128.load(address, offsetof<Summary>("firstTurn")));
      lastTurn = f64x2.pmax(lastTurn, v128.load64_zero(address, offsetof<Summary>("lastTurn")));
    }
    this.node(parent).marks = marks;
    v128.store(changetype<usize>(this.node(parent)), firstTurns, offsetof<Summary>("firstTurn"));
    this.node(parent).lastTurn = f64x2.extract_lane(lastTurn, 0);
  }
}

/** @inline */
function mayHold(node: Summary): bool {
  const isEarlyEnough = load<f64>(changetype<usize>(node) + turnOffset) < belowTurn;
  return <bool>(
    (<i32>isEarlyEnough & <i32>(node.lastTurn >= fromTurn) & <i32>!v128.any_true(i16x8.gt_s(node.marks, filter)))
  );
}
