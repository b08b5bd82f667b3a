// Keeping each node's lane in its parent true to what is under it.

import { IndexEntry, Worker } from "../../ledger/worker";
import { COLUMNS_PER_GROUP, FourCodes, higherCodes, highestCode, highestCodes, NO_CODE, NO_CODES } from "./codes";
import { columnAt, columnCount, groupCount } from "./columns";
import { CLOSED, firstLane, laneBit, Node, precedes } from "./node";

/** @inline */
function setHighest(node: Node, parent: Node, group: i32, codes: FourCodes): void {
  node.highest.setGroup(group, codes);
  parent.setCodes(group, node.lane, codes);
}

/** @inline */
function setLeast(node: Node, parent: Node, score: i64, order: u32): void {
  node.leastScore = score;
  node.leastOrder = order;
  parent.setRank(node.lane, score, order);
}

// Each of the next four starts at a leaf, and goes up for as far as that changes anything.

/** Gives a lane its codes in one group of columns. @inline */
export function addCodes(leaf: Node, lane: i32, group: i32, codes: FourCodes): void {
  let node = leaf;
  leaf.setCodes(group, lane, codes);
  for (let parent = node.above; parent; parent = node.above) {
    const before = node.highest.group(group);
    const raised = higherCodes(codes, before);
    if (raised === before) break;
    setHighest(node, parent, group, raised);
    node = parent;
  }
}

/** @inline */
export function removeCodes(leaf: Node, lane: i32, group: i32): void {
  let node = leaf;
  leaf.setCodes(group, lane, NO_CODES);
  for (let parent = node.above; parent; parent = node.above) {
    const lowered = highestCodes(node.codes(group * COLUMNS_PER_GROUP));
    if (lowered === node.highest.group(group)) break;
    setHighest(node, parent, group, lowered);
    node = parent;
  }
}

/** @inline */
export function addRank(leaf: Node, lane: i32, score: i64, order: u32): void {
  let node = leaf;
  leaf.setRank(lane, score, order);
  for (let parent = node.above; parent; parent = node.above) {
    if (!precedes(score, order, node.leastScore, node.leastOrder)) break;
    setLeast(node, parent, score, order);
    node = parent;
  }
}

/** For the worker of this order, whose lane is no longer occupied. */
export function removeRank(leaf: Node, order: u32): void {
  let node = leaf;
  for (let parent = node.above; parent; parent = node.above) {
    if (node.leastOrder !== order) break;
    findLeast(node, parent);
    node = parent;
  }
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
  for (let group = 0; group < groupCount; group++) {
    setHighest(node, parent, group, highestCodes(node.codes(group * COLUMNS_PER_GROUP)));
  }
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
  return columnAt(index).read(node.child<Worker>(lane));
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
