// Keeping each node's lane in its parent true to what is under it.

import { Entry, Worker } from "../../pool/worker";
import { highestCode } from "./codes";
import { columnAt, columnCount, reading, readingCode } from "./columns";
import { CLOSED, firstLane, laneBit, Node, precedes } from "./node";

/** Writes the worker measured last into its lane, and tells the nodes above. */
export function advertise(worker: Worker, standing: i64): void {
  let node = changetype<Node>(worker.parent);
  node.setRank(worker.lane, standing, worker.order);
  raise(node, worker.lane);
  while (node.parent) {
    const lane = node.lane;
    node = changetype<Node>(node.parent);
    if (precedes(standing, worker.order, node.standing(lane), node.order(lane)))
      node.setRank(lane, standing, worker.order);
    raise(node, lane);
  }
}

function raise(node: Node, lane: i32): void {
  for (let column = 0; column < columnCount; column++) {
    node.setCode(column, lane, max(readingCode(column), node.code(column, lane)));
    node.setCeiling(column, max(reading(column), node.ceiling(column)));
  }
}

/** Tells the nodes above that the worker of this order has left a leaf. */
export function retract(leaf: Node, order: u32): void {
  let node = leaf;
  for (let parent = node.above; parent; parent = node.above) {
    const wasLeast = parent.order(node.lane) === order;
    if (wasLeast) copyLeast(node, parent);
    if (!copyCodes(node, parent) && !wasLeast) return;
    node = parent;
  }
}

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
  parent.setRank(node.lane, node.standing(least), node.order(least));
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

export function raiseCeilingsTo(node: Node, other: Node): void {
  for (let column = 0; column < columnCount; column++) {
    node.setCeiling(column, max(node.ceiling(column), other.ceiling(column)));
  }
}

/** Lowers a node's ceilings to those of its children, or to the readings of its workers. */
export function tighten(node: Node): void {
  for (let column = 0; column < columnCount; column++) node.setCeiling(column, exactCeiling(node, column));
  node.misses = 0;
}

function exactCeiling(node: Node, index: i32): i64 {
  const column = columnAt(index);
  const resource = column.resource;
  const highest = highestCode(node.codes(index));
  let ceiling: i64 = 0;
  for (let rest = node.occupied; rest && resource; rest &= rest - 1) {
    const lane = firstLane(rest);
    if (node.code(index, lane) !== highest) continue;
    if (node.height > 0) {
      ceiling = max(ceiling, node.child<Node>(lane).ceiling(index));
    } else if (node.standing(lane) !== CLOSED) {
      const stock = node.child<Worker>(lane).stockOf(resource);
      if (stock) ceiling = max(ceiling, column.read(stock));
    }
  }
  return ceiling;
}

/** Puts a worker's lane in some rows. */
export function joinRows(worker: Worker, rows: u64): void {
  for (let rest = rows; rest; rest &= rest - 1) {
    const row = <i32>ctz(rest);
    for (let entry: Entry = worker; entry.parent; entry = changetype<Entry>(entry.parent)) {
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
    for (let entry: Entry = worker; entry.parent; entry = changetype<Entry>(entry.parent)) {
      const node = changetype<Node>(entry.parent);
      node.setRow(row, node.row(row) & ~laneBit(entry.lane));
      if (node.row(row)) break;
    }
  }
}
