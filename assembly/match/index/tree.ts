// The shape of the index: a 32-way B+-tree over the workers, by sort key.
//
// The order only makes searches quick; their answers rest on the summaries alone. So a worker may stay in the
// wrong leaf when there is no memory for a split, and a release never fails.

import { IndexEntry, Worker } from "../../ledger/worker";
import { free, trySpare } from "../../support/heap";
import { onRefusal } from "../../support/host";
import { sort } from "../../support/sort";
import { columnCount } from "./columns";
import { firstLane, LANES, laneBit, Node } from "./node";
import { summarise } from "./summaries";

/** A node with fewer lanes than this joins a neighbour, if together they have no more than MERGED_LANES. */
const SPARSE_LANES = 10;
const MERGED_LANES = 26;

export let root: Node = changetype<Node>(0);
/** Rows past these are empty in every node. */
let rowCount = 0;

/** Nodes allocated ahead of a split, linked through `parent`. */
let spares: Node | null = null;
let spareCount = 0;
let nodeBytes: usize = 0;

const splitKeys = memory.data(LANES * sizeof<u64>(), 8);

/** Only the debug build keeps count. */
let walks = 0;

onRefusal((): void => {
  walks = 0;
});

export function countWalks(change: i32): void {
  if (!ASC_NO_ASSERT) walks += change;
}

export function isBeingWalked(): bool {
  return walks > 0;
}

export function addRow(): i32 {
  return rowCount++;
}

/** Whether one more worker can be inserted anywhere. */
export function tryAddSpareNodes(): bool {
  const needed = root ? root.height + 2 : 1;
  while (spareCount < <i32>needed) {
    const node = changetype<Node | null>(trySpare(nodeBytes));
    if (!node) return false;
    node.parent = changetype<usize>(spares);
    spares = node;
    spareCount++;
  }
  return true;
}

function takeNode(height: i32): Node {
  const node = changetype<Node>(assert(spares));
  spares = node.above;
  spareCount--;
  node.clear(height);
  return node;
}

/** At most how many bytes a tree takes that is built by inserting so many workers. */
export function bytesToBuild(workers: i32, columns: i32): u64 {
  // Nodes are at least half full, and the heap rounds their size up by at most an eighth.
  const nodes = <u64>(workers / (LANES / 2 - 1) + 16);
  return nodes * (Node.bytes(columns) + Node.bytes(columns) / 8 + 64);
}

/** Starts again with no workers and today's columns. The caller has checked for `bytesToBuild`. */
export function resetTree(): void {
  if (root) freeSubtree(root);
  while (spareCount > 0) {
    const node = changetype<Node>(spares);
    spares = node.above;
    spareCount--;
    free(changetype<usize>(node), nodeBytes);
  }
  root = changetype<Node>(0);
  nodeBytes = Node.bytes(columnCount);
  tryAddSpareNodes();
  root = takeNode(0);
}

function freeSubtree(node: Node): void {
  for (let lane = 0; node.height > 0 && lane < node.count; lane++) freeSubtree(node.child<Node>(lane));
  free(changetype<usize>(node), nodeBytes);
}

/** A leaf with a free lane where the key belongs, or null if that needs memory that there is not. @inline */
export function leafWithRoom(key: u64): Node | null {
  let node = root;
  while (node.height > 0) node = node.childFor(key);
  return node.count < LANES ? node : splitForKey(node, key);
}

function splitForKey(leaf: Node, key: u64): Node | null {
  if (!tryAddSpareNodes()) return null;
  const right = split(leaf);
  return key < right.key ? leaf : right;
}

function moveLane(from: Node, fromLane: i32, to: Node, toLane: i32): void {
  for (let column = 0; column < columnCount; column++) to.setCode(column, toLane, from.code(column, fromLane));
  to.setRank(toLane, from.baseScore(fromLane), from.order(fromLane));
  for (let row = 0; row < rowCount; row++) {
    if (!(from.row(row) & laneBit(fromLane))) continue;
    from.setRow(row, from.row(row) & ~laneBit(fromLane));
    to.setRow(row, to.row(row) | laneBit(toLane));
  }
  to.attach(toLane, from.child<IndexEntry>(fromLane));
  from.detach(fromLane);
}

function medianKey(leaf: Node): u64 {
  for (let lane = 0; lane < LANES; lane++)
    store<u64>(splitKeys + <usize>lane * sizeof<u64>(), leaf.child<Worker>(lane).key);
  sort<u64>(splitKeys, LANES, (a: u64, b: u64): bool => a < b);
  return load<u64>(splitKeys + (LANES / 2) * sizeof<u64>());
}

/** Moves the upper half of a full node to a new one on its right. */
function split(node: Node): Node {
  if (!node.parent) addRoot();
  if (changetype<Node>(node.parent).count === LANES) split(changetype<Node>(node.parent));
  const right = takeNode(node.height);
  right.key = node.height > 0 ? node.child<Node>(LANES / 2).key : medianKey(node);
  right.keyLimit = node.keyLimit;
  node.keyLimit = right.key;
  for (let lane = 0; lane < LANES; lane++) {
    const isUpper = node.height > 0 ? lane >= LANES / 2 : node.child<Worker>(lane).key >= right.key;
    if (isUpper) moveLane(node, lane, right, right.count);
  }
  const parent = changetype<Node>(node.parent);
  for (let lane = parent.count; lane > node.lane + 1; lane--) moveLane(parent, lane - 1, parent, lane);
  parent.attach(node.lane + 1, right);
  summarise(node, rowCount);
  summarise(right, rowCount);
  return right;
}

function addRoot(): void {
  const child = root;
  root = takeNode(child.height + 1);
  root.attach(0, child);
  summarise(child, rowCount);
}

/** Called when a node has lost a lane. @inline */
export function mergeIfSparse(node: Node): void {
  if (node.count < SPARSE_LANES) mergeSparse(node);
}

function mergeSparse(node: Node): void {
  const parent = node.above;
  if (!parent) {
    if (node.height > 0 && node.count === 1) dropRoot();
  } else if (node.lane > 0 && canMerge(parent, node.lane - 1)) {
    merge(parent, node.lane - 1);
  } else if (node.lane + 1 < parent.count && canMerge(parent, node.lane)) {
    merge(parent, node.lane);
  }
}

function canMerge(parent: Node, leftLane: i32): bool {
  const left = parent.child<Node>(leftLane).count;
  const right = parent.child<Node>(leftLane + 1).count;
  return left + right <= (min(left, right) <= 1 ? LANES - 1 : MERGED_LANES);
}

function merge(parent: Node, leftLane: i32): void {
  const left = parent.child<Node>(leftLane);
  const right = parent.child<Node>(leftLane + 1);
  for (let rest = right.occupied; rest; rest &= rest - 1)
    moveLane(right, firstLane(rest), left, firstLane(~left.occupied));
  left.keyLimit = right.keyLimit;
  left.hasCeilings = false;
  summarise(left, rowCount);
  summarise(right, rowCount);
  const count = parent.count;
  parent.detach(right.lane);
  for (let lane = right.lane + 1; lane < count; lane++) moveLane(parent, lane, parent, lane - 1);
  free(changetype<usize>(right), nodeBytes);
  if (parent.count < SPARSE_LANES) mergeSparse(parent);
}

function dropRoot(): void {
  const child = root.child<Node>(0);
  free(changetype<usize>(root), nodeBytes);
  child.parent = 0;
  root = child;
}
