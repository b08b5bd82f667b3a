// Keeping each node's lane in its parent true to what is under it.

import { IndexEntry, Worker } from "../../ledger/worker";
import { highestCode, NO_CODE } from "./codes";
import { columnAt, columnCount, readingCode } from "./columns";
import { CLOSED, firstLane, laneBit, Node, precedes } from "./node";

/** Writes the worker measured last into its lane, and tells the nodes above. @inline */
export function advertise(worker: Worker, baseScore: i64): void {
  let node = changetype<Node>(worker.parent);
  node.setRank(worker.lane, baseScore, worker.order);
  raise(node, worker.lane);
  while (node.parent) {
    const lane = node.lane;
    node = changetype<Node>(node.parent);
    if (precedes(baseScore, worker.order, node.baseScore(lane), node.order(lane)))
      node.setRank(lane, baseScore, worker.order);
    raise(node, lane);
  }
}

/** @inline */
function raise(node: Node, lane: i32): void {
  node.hasCeilings = false;
  for (let column = 0; column < columnCount; column++)
    node.setCode(column, lane, max(readingCode(column), node.code(column, lane)));
}

/** Tells the nodes above that the worker of this order has left a leaf. @inline */
export function retract(leaf: Node, order: u32): void {
  let node = leaf;
  for (let parent = node.above; parent; parent = node.above) {
    const wasLeast = parent.order(node.lane) === order;
    if (wasLeast) copyLeast(node, parent);
    if (!copyCodes(node, parent) && !wasLeast) return;
    node = parent;
  }
}

/** @inline */
function copyCodes(node: Node, parent: Node): i32 {
  let changed = 0;
  for (let column = 0; column < columnCount; column++) {
    const code = highestCode(node.codes(column));
    changed |= code ^ parent.code(column, node.lane);
    parent.setCode(column, node.lane, code);
  }
  return changed;
}

function copyLeast(node: Node, parent: Node): void {
  if (!node.occupied) {
    parent.setRank(node.lane, CLOSED, 0);
    return;
  }
  const least = node.leastOf(node.occupied);
  parent.setRank(node.lane, node.baseScore(least), node.order(least));
}

/** Writes a node's whole lane in its parent, for the first `rowCount` rows. */
export function summarise(node: Node, rowCount: i32): void {
  const parent = changetype<Node>(node.parent);
  copyCodes(node, parent);
  copyLeast(node, parent);
  for (let row = 0; row < rowCount; row++) {
    const others = parent.row(row) & ~laneBit(node.lane);
    parent.setRow(row, node.row(row) ? others | laneBit(node.lane) : others);
  }
}

/** Works out a node's ceilings from what is under it. */
export function findCeilings(node: Node): void {
  for (let column = 0; column < columnCount; column++) node.setCeiling(column, highestReading(node, column));
  node.hasCeilings = true;
}

function highestReading(node: Node, index: i32): i64 {
  const code = highestCode(node.codes(index));
  let highest: i64 = 0;
  for (let rest = node.occupied; rest && code !== NO_CODE; rest &= rest - 1) {
    if (node.code(index, firstLane(rest)) === code) highest = max(highest, readingAt(node, firstLane(rest), index));
  }
  return highest;
}

function readingAt(node: Node, lane: i32, index: i32): i64 {
  if (node.height > 0) {
    const child = node.child<Node>(lane);
    if (!child.hasCeilings) findCeilings(child);
    return child.ceiling(index);
  }
  const resource = columnAt(index).resource;
  const supply = resource ? node.child<Worker>(lane).supplyOf(resource) : null;
  return supply ? columnAt(index).read(supply) : 0;
}

/** Puts a worker's lane in some rows. */
export function joinRows(worker: Worker, rows: u64): void {
  for (let rest = rows; rest; rest &= rest - 1) {
    const row = <i32>ctz(rest);
    for (let entry: IndexEntry = worker; entry.parent; entry = changetype<IndexEntry>(entry.parent)) {
      const node = changetype<Node>(entry.parent);
      const before = node.row(row);
      node.setRow(row, before | laneBit(entry.lane));
      if (before) break;
    }
  }
}

export function leaveRows(worker: Worker, rows: u64): void {
  for (let rest = rows; rest; rest &= rest - 1) {
    const row = <i32>ctz(rest);
    for (let entry: IndexEntry = worker; entry.parent; entry = changetype<IndexEntry>(entry.parent)) {
      const node = changetype<Node>(entry.parent);
      node.setRow(row, node.row(row) & ~laneBit(entry.lane));
      if (node.row(row)) break;
    }
  }
}
