// The head of each cluster, in cluster order, with a few figures about each that SIMD can scan.
//
// LAPIS looks at every head to choose a drone, and again to cluster one. Here those figures first rule out the
// heads that cannot matter, four at a time. They only ever let too many through, so no answer depends on them.

import { allocate, free } from "../support/heap";
import { Drone, Level } from "./drone";

/** One bit for each lane of a group. */
export type LaneGroupSet = i32;
export const GROUP = 4;

/** Names share these. A column holds the highest level among its names. */
const COLUMNS = 8;
const LANE_BYTES: usize = sizeof<f64>() + sizeof<usize>() + COLUMNS * sizeof<f32>();
/** Levels count for no more than this in a total, so that it stays finite. */
const LARGEST_TERM = 1e30;

/** One block: `capacity` totals, then as many heads, then each column. */
let block: usize = 0;
let capacity = 0;
let headCount = 0;
/** Lanes in use. A deleted cluster leaves a vacant lane until the gaps are closed. */
export let laneCount = 0;

function totalAddress(lane: i32): usize {
  return block + <usize>lane * sizeof<f64>();
}

function headAddress(lane: i32): usize {
  return totalAddress(capacity) + <usize>lane * sizeof<usize>();
}

/** @inline */
function cellAddress(name: i32, lane: i32): usize {
  return headAddress(capacity) + <usize>((name & (COLUMNS - 1)) * capacity + lane) * sizeof<f32>();
}

/** Null for a vacant lane, or one past the last. @inline */
export function headAt(lane: i32): Drone | null {
  return lane < laneCount ? load<Drone | null>(headAddress(lane)) : null;
}

export function headAfter(lane: i32): Drone | null {
  for (let next = lane + 1; next < laneCount; next++) {
    if (headAt(next)) return headAt(next);
  }
  return null;
}

/** A level's part in a total. Two levels are at least as far apart as their terms. */
export function termOf(level: f64): f64 {
  return max(min(level, LARGEST_TERM), -LARGEST_TERM);
}

function fillColumns(lane: i32, value: f32): void {
  for (let column = 0; column < COLUMNS; column++) store<f32>(cellAddress(column, lane), value);
}

function raiseColumn(lane: i32, level: Level): void {
  const cell = cellAddress(level.name, lane);
  store<f32>(cell, max(load<f32>(cell), <f32>level.free));
}

/** A head leaves its lane before its levels are next read, so the figures are written just this once. */
export function putHead(head: Drone, lane: i32): void {
  let total: f64 = 0;
  fillColumns(lane, 0);
  for (let i = 0; i < head.levelCount; i++) {
    total += termOf(head.levelAt(i).free);
    raiseColumn(lane, head.levelAt(i));
  }
  store<f64>(totalAddress(lane), total);
  store<Drone>(headAddress(lane), head);
  head.lane = lane;
}

export function appendHead(head: Drone): void {
  if (laneCount > mostLanes(headCount)) closeGaps(headAddress(0));
  assert(laneCount < capacity);
  headCount++;
  putHead(head, laneCount++);
}

export function vacate(lane: i32): void {
  fillColumns(lane, -1);
  store<f64>(totalAddress(lane), Infinity);
  store<Drone | null>(headAddress(lane), null);
  headCount--;
}

/** Gaps slow every scan, and closing them costs a visit to every head. This many lanes is the balance. */
function mostLanes(heads: i32): i32 {
  return heads + (heads >> 2) + GROUP;
}

/** Puts the heads listed at `source` in the first lanes. */
function closeGaps(source: usize): void {
  let seated = 0;
  for (let lane = 0; lane < laneCount; lane++) {
    const head = load<Drone | null>(source + <usize>lane * sizeof<usize>());
    if (head) putHead(head, seated++);
  }
  laneCount = seated;
}

/** After this, each of so many drones can head a cluster without any more memory. */
export function makeRoomForHeads(drones: i32): void {
  if (mostLanes(drones) < capacity) return;
  const oldBlock = block;
  const oldBytes = <usize>capacity * LANE_BYTES;
  const oldHeads = headAddress(0);
  const wanted = max(capacity * 2, 4 * GROUP);
  block = allocate(<usize>wanted * LANE_BYTES);
  capacity = wanted;
  closeGaps(oldHeads);
  free(oldBlock, oldBytes);
}

/** The lanes of a group whose heads may have this much of a name. Rounding both sides to f32 keeps their order. @inline */
export function lanesWithAtLeast(group: i32, name: i32, amount: f64): LaneGroupSet {
  return i32x4.bitmask(f32x4.ge(v128.load(cellAddress(name, group)), f32x4.splat(<f32>amount)));
}

/** The lanes of a group whose heads' totals are within `margin` of this one. @inline */
export function lanesNear(group: i32, total: f64, margin: f64): LaneGroupSet {
  return pairNear(totalAddress(group), total, margin) | (pairNear(totalAddress(group + 2), total, margin) << 2);
}

/** @inline */
function pairNear(address: usize, total: f64, margin: f64): LaneGroupSet {
  const gaps = f64x2.abs(f64x2.sub(v128.load(address), f64x2.splat(total)));
  return i64x2.bitmask(f64x2.le(gaps, f64x2.splat(margin)));
}
