// One node of the index: 32 lanes, each for a worker (in a leaf) or for a child node.
//
// A worker's lane has its codes, its base score and its order, and a bit in each of its rows. A child's lane
// sums up everything under it: the highest codes, the lowest (base score, order), and every row with a member.

import { IndexEntry } from "../../ledger/worker";
import { prefetch, prefetchLines } from "../../support/prefetch";
import { CODES_PER_OCTAVE, COLUMNS_PER_GROUP, codeOf, FourCodes, lowestAmong, NO_CODE, NO_CODES } from "./codes";
import { groupCount, READINGS_BYTES, Readings } from "./columns";

export const LANES = 32;
export const MAX_ROWS = 64;
/** A set of lanes, one bit each. */
export type LaneSet = u32;

/** The base score of a worker that takes no tasks. No search goes that high. */
export const CLOSED: i64 = i64.MAX_VALUE;
/** Every other base score is far enough below CLOSED to have this code or a lower one. */
export const HIGHEST_OPEN_CODE = NO_CODE + 63 * CODES_PER_OCTAVE - 1;

/** What a search reads of the one lane that it has chosen, which is then in one cache line. */
@unmanaged
export class Lane {
  baseScore: i64;
  order: u32;
  entry: IndexEntry | null;

  /** @inline */
  precedes(other: Lane): bool {
    return precedes(this.baseScore, this.order, other.baseScore, other.order);
  }
}

/** The header runs on past the fields, for the highest codes of every group of columns. */
const LANE_RECORDS: usize = 128;
const ROWS: usize = LANE_RECORDS + LANES * offsetof<Lane>();
const KEYS: usize = ROWS + MAX_ROWS * sizeof<LaneSet>();
const RANK_CODES: usize = KEYS + LANES * sizeof<u64>();
/** Each column's codes, then each column's ceiling. */
const CODES: usize = RANK_CODES + LANES * sizeof<i16>();
const CODE_BYTES: usize = LANES * sizeof<i16>();

export function firstLane(lanes: LaneSet): i32 {
  return <i32>ctz(lanes);
}

/** The start of a run of eight lanes that has the set's first. @inline */
export function firstOfEight(lanes: LaneSet): i32 {
  return min(firstLane(lanes), LANES - 8);
}

/** The set without that run. @inline */
export function afterFirstEight(lanes: LaneSet): LaneSet {
  return lanes & ~((<u32>0xff) << firstOfEight(lanes));
}

export function laneBit(lane: i32): LaneSet {
  return (<u32>1) << lane;
}

/** Whether one (score, order) wins over another. @inline */
export function precedes(score: i64, order: u32, otherScore: i64, otherOrder: u32): bool {
  return score - <i64>(order < otherOrder) < otherScore;
}

@unmanaged
export class Node extends IndexEntry {
  /** The lowest key that belongs in it, and the lowest that belongs further right. */
  key: u64;
  keyLimit: u64;
  /** The lowest (base score, order) under it, as its lane in its parent has them. */
  leastScore: i64;
  leastOrder: u32;
  /** A leaf's lanes are in no order. An inner node's are the first few, by key. */
  occupied: LaneSet;
  /** 0 for a leaf. */
  height: u16;
  /** Set when a search has wasted time here, and cleared when a worker arrives anywhere below. */
  hasCeilings: bool;
  private padding: u8;

  static bytes(groups: i32): usize {
    if (offsetof<Node>() + READINGS_BYTES > LANE_RECORDS) ERROR("a node's parts overlap");
    return CODES + <usize>(groups * COLUMNS_PER_GROUP) * (CODE_BYTES + sizeof<i64>());
  }

  /** Its highest codes, as its lane in its parent has them. A change that leaves them alone need not touch the parent. */
  get highest(): Readings {
    return changetype<Readings>(changetype<usize>(this) + offsetof<Node>());
  }

  get above(): Node | null {
    return changetype<Node | null>(this.parent);
  }

  get count(): i32 {
    return <i32>popcnt(this.occupied);
  }

  clear(height: i32): void {
    memory.fill(changetype<usize>(this), 0, KEYS);
    memory.fill(changetype<usize>(this) + KEYS, 0xff, RANK_CODES - KEYS);
    for (let group = 0; group < groupCount; group++) {
      for (let lane = 0; lane < LANES; lane++) this.setCodes(group, lane, NO_CODES);
    }
    this.height = <u16>height;
    this.keyLimit = u64.MAX_VALUE;
  }

  /** If `hasCeilings`, no reading under this node is higher. Codes cannot tell an amount from one a byte larger; this can. */
  ceiling(column: i32): i64 {
    return load<i64>(this.codes(groupCount * COLUMNS_PER_GROUP) + <usize>column * sizeof<i64>());
  }

  setCeiling(column: i32, amount: i64): void {
    store<i64>(this.codes(groupCount * COLUMNS_PER_GROUP) + <usize>column * sizeof<i64>(), amount);
  }

  /** The address of a column's 32 codes. @inline */
  codes(column: i32): usize {
    return changetype<usize>(this) + CODES + <usize>column * CODE_BYTES;
  }

  code(column: i32, lane: i32): i32 {
    return load<i16>(this.codes(column) + <usize>lane * sizeof<i16>());
  }

  /** A lane's codes in a group of columns. @inline */
  codesOf(group: i32, lane: i32): FourCodes {
    const address = this.item<i16>(lane) + <usize>(group * COLUMNS_PER_GROUP) * CODE_BYTES;
    const low = <u64>load<u16>(address, CODES) | ((<u64>load<u16>(address, CODES + CODE_BYTES)) << 16);
    const high =
      <u64>load<u16>(address, CODES + 2 * CODE_BYTES) | ((<u64>load<u16>(address, CODES + 3 * CODE_BYTES)) << 16);
    return low | (high << 32);
  }

  /** @inline */
  setCodes(group: i32, lane: i32, codes: FourCodes): void {
    const address = this.item<i16>(lane) + <usize>(group * COLUMNS_PER_GROUP) * CODE_BYTES;
    store<u16>(address, codes, CODES);
    store<u16>(address, codes >> 16, CODES + CODE_BYTES);
    store<u16>(address, codes >> 32, CODES + 2 * CODE_BYTES);
    store<u16>(address, codes >> 48, CODES + 3 * CODE_BYTES);
  }

  laneAt(lane: i32): Lane {
    return changetype<Lane>(changetype<usize>(this) + <usize>lane * offsetof<Lane>() + LANE_RECORDS);
  }

  baseScore(lane: i32): i64 {
    return this.laneAt(lane).baseScore;
  }

  order(lane: i32): u32 {
    return this.laneAt(lane).order;
  }

  /** @inline */
  rankCode(lane: i32): i32 {
    return load<i16>(this.item<i16>(lane), RANK_CODES);
  }

  /** The address of the 32 base scores' codes. */
  get rankCodes(): usize {
    return changetype<usize>(this) + RANK_CODES;
  }

  /** @inline */
  setRank(lane: i32, baseScore: i64, order: u32): void {
    store<i16>(this.item<i16>(lane), codeOf(baseScore), RANK_CODES);
    this.laneAt(lane).baseScore = baseScore;
    this.laneAt(lane).order = order;
  }

  /** The lane with the lowest (base score, order) in a set that is not empty. @inline */
  leastOf(lanes: LaneSet): i32 {
    return this.leastOfFew(lowestAmong(this.rankCodes, lanes));
  }

  /** The same for a set that most often has one lane. @inline */
  leastOfFew(lanes: LaneSet): i32 {
    return lanes & (lanes - 1) ? this.breakTie(lanes) : firstLane(lanes);
  }

  private breakTie(lanes: LaneSet): i32 {
    let least = firstLane(lanes);
    let baseScore = this.baseScore(least);
    let order = this.order(least);
    for (let rest = lanes & (lanes - 1); rest; rest &= rest - 1) {
      const lane = firstLane(rest);
      const wins = precedes(this.baseScore(lane), this.order(lane), baseScore, order);
      least = select(lane, least, wins);
      baseScore = select(this.baseScore(lane), baseScore, wins);
      order = select(this.order(lane), order, wins);
    }
    return least;
  }

  /** A child's lowest key, or the one that a worker had when it came to this leaf. */
  keyOf(lane: i32): u64 {
    return load<u64>(this.item<u64>(lane), KEYS);
  }

  child<T>(lane: i32): T {
    return changetype<T>(this.laneAt(lane).entry);
  }

  /** @inline */
  attach(lane: i32, entry: IndexEntry, key: u64): void {
    this.laneAt(lane).entry = entry;
    store<u64>(this.item<u64>(lane), key, KEYS);
    this.occupied |= laneBit(lane);
    entry.parent = changetype<usize>(this);
    entry.lane = lane;
  }

  /** What moving a worker out of it will read. @inline */
  prefetch(): void {
    prefetch(changetype<usize>(this));
    prefetchLines(this.rankCodes, 1 + COLUMNS_PER_GROUP);
  }

  /** Empties a lane, but for its rows. */
  detach(lane: i32): void {
    for (let group = 0; group < groupCount; group++) this.setCodes(group, lane, NO_CODES);
    store<u64>(this.item<u64>(lane), u64.MAX_VALUE, KEYS);
    this.occupied &= ~laneBit(lane);
  }

  /** The child that a key belongs under. @inline */
  childFor(key: u64): Node {
    // The first three keys are in cache lines of their own, which then load together. The rest are in one of those.
    const quarter = 8 * (this.passes(8, key) + this.passes(16, key) + this.passes(24, key));
    const eighth = quarter + 4 * this.passes(quarter + 4, key);
    const pair = eighth + 2 * this.passes(eighth + 2, key);
    return this.child<Node>(pair + this.passes(pair + 1, key));
  }

  /** Whether a lane starts at or below the key. @inline */
  private passes(lane: i32, key: u64): i32 {
    return <i32>(this.keyOf(lane) <= key);
  }

  row(row: i32): LaneSet {
    return load<LaneSet>(this.item<LaneSet>(row), ROWS);
  }

  setRow(row: i32, lanes: LaneSet): void {
    store<LaneSet>(this.item<LaneSet>(row), lanes, ROWS);
  }

  private item<T>(index: i32): usize {
    return changetype<usize>(this) + <usize>index * sizeof<T>();
  }
}
