// Keeping each node's lane in its parent true to what is under it.

import { IndexEntry, Worker } from "../../ledger/worker";
import { COLUMNS_PER_GROUP, FourCodes, higherCodes, highestCode, highestCodes, NO_CODE } from "./codes";
import { columnAt, columnCount, groupCount, Readings } from "./columns";
import { CLOSED, firstLane, laneBit, Node, precedes } from "./node";

/** @inline */
function setHighest(node: Node, parent: Node, group: i32, codes: FourCodes): bool {
  const hasChanged = codes !== node.highest.group(group);
  node.highest.setGroup(group, codes);
  parent.setCodes(group, node.lane, codes);
  return hasChanged;
}

/** @inline */
function setLeast(node: Node, parent: Node, score: i64, order: u32): void {
  node.leastScore = score;
  node.leastOrder = order;
  parent.setRank(node.lane, score, order);
}

/** @inline */
function raiseGroup(node: Node, parent: Node, group: i32, readings: Readings): bool {
  return setHighest(node, parent, group, higherCodes(readings.group(group), node.highest.group(group)));
}

/** Tells the nodes above a leaf of a worker that has entered it, for as far up as that changes anything. @inline */
export function announce(leaf: Node, readings: Readings, score: i64, order: u32): void {
  let node = leaf;
  for (let parent = node.above; parent; parent = node.above) {
    let hasRisen = raiseGroup(node, parent, 0, readings);
    for (let group = 1; group < groupCount; group++) hasRisen = raiseGroup(node, parent, group, readings) || hasRisen;
    if (precedes(score, order, node.leastScore, node.leastOrder)) setLeast(node, parent, score, order);
    else if (!hasRisen) return;
    node = parent;
  }
}

/** The same for the worker of this order, which has left it. @inline */
export function retract(leaf: Node, order: u32): void {
  let node = leaf;
  for (let parent = node.above; parent; parent = node.above) {
    const hasFallen = findHighest(node, parent);
    if (node.leastOrder === order) findLeast(node, parent);
    else if (!hasFallen) return;
    node = parent;
  }
}

/** Returns whether they changed. @inline */
function findHighest(node: Node, parent: Node): bool {
  let hasChanged = false;
  let group = 0;
  do {
    hasChanged = setHighest(node, parent, group, highestCodes(node.codes(group * COLUMNS_PER_GROUP))) || hasChanged;
  } while (++group < groupCount);
  return hasChanged;
}

/** @inline */
function findLeast(node: Node, parent: Node): void {
  if (!node.occupied) {
    setLeast(node, parent, CLOSED, 0);
    return;
  }
  const least = node.leastOf(node.occupied);
  setLeast(node, parent, node.baseScore(least), node.order(least));
}

/** Writes a node's whole lane in its parent, for the first `rowCount` rows. */
export function summarise(node: Node, rowCount: i32): void {
  const parent = changetype<Node>(node.parent);
  findHighest(node, parent);
  findLeast(node, parent);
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
