// The shape of the index: a 32-way B+-tree over the workers, by sort key.
//
// The order only makes searches quick; their answers rest on the summaries alone. So a worker may stay in the
// wrong leaf when there is no memory for a split, and a release never fails.

import { IndexEntry } from "../../ledger/worker";
import { workers } from "../../ledger/workers";
import { free, trySpare } from "../../support/heap";
import { onRefusal } from "../../support/host";
import { COLUMNS_PER_GROUP } from "./codes";
import { groupCount } from "./columns";
import { firstLane, LANES, LaneSet, laneBit, Node } from "./node";
import { summarise } from "./summaries";

/** A node with fewer lanes than this joins a neighbour, if together they have no more than MERGED_LANES. */
const SPARSE_LANES = 10;
const MERGED_LANES = 26;
/** Leaves merge once there is one for every 16 workers. In a pool up to this size, which takes little memory, for every 8. */
const SMALL_POOL = 2048;
const MOST_NODES_AT_ONCE = 64;
/** A split leaves at least this many lanes on each side. */
const FEWEST_AFTER_SPLIT = 8;

export let root: Node = changetype<Node>(0);
/**
 * A leaf outside the tree, for the workers that changed last. They often change again, and then need not move.
 * New workers fill it first.
 */
export let hotLeaf: Node = changetype<Node>(0);
/** Rows past these are empty in every node. */
let rowCount = 0;
let leafCount = 0;

/** Nodes allocated ahead of a split, linked through `parent`. */
let spares: Node | null = null;
let spareCount = 0;
let nodeBytes: usize = 0;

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
  if (spareCount >= <i32>needed) return true;
  // Nodes that are taken together lie together, so a search touches fewer pages of memory.
  const wanted = <i32>needed + min(leafCount / 4, MOST_NODES_AT_ONCE);
  while (spareCount < wanted) {
    const node = changetype<Node | null>(trySpare(nodeBytes));
    if (!node) return spareCount >= <i32>needed;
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
  leafCount += <i32>(height === 0);
  return node;
}

/** At most how many bytes a tree takes that is built by inserting so many workers. */
export function bytesToBuild(workers: i32, columns: i32): u64 {
  const nodes = <u64>(workers / (FEWEST_AFTER_SPLIT - 1) + 16);
  const bytes = Node.bytes(columns / COLUMNS_PER_GROUP + 1);
  // The heap rounds a size up by at most an eighth.
  return nodes * (bytes + bytes / 8 + 64);
}

/** Starts again with no workers and the present columns. There must be `bytesToBuild` to spare. */
export function resetTree(): void {
  if (root) freeSubtree(root);
  free(changetype<usize>(hotLeaf), nodeBytes);
  while (spareCount > 0) {
    const node = changetype<Node>(spares);
    spares = node.above;
    spareCount--;
    free(changetype<usize>(node), nodeBytes);
  }
  root = changetype<Node>(0);
  leafCount = 0;
  nodeBytes = Node.bytes(groupCount);
  tryAddSpareNodes();
  hotLeaf = takeNode(0);
  tryAddSpareNodes();
  root = takeNode(0);
}

function freeSubtree(node: Node): void {
  for (let lane = 0; node.height > 0 && lane < node.count; lane++) freeSubtree(node.child<Node>(lane));
  free(changetype<usize>(node), nodeBytes);
}

/** The leaf where a key belongs. A worker is about to arrive there, so the ceilings on the way are dropped. @inline */
export function leafFor(key: u64): Node {
  let node = root;
  for (let height = node.height; height > 0; height--) {
    node.hasCeilings = false;
    node = node.childFor(key);
  }
  node.hasCeilings = false;
  return node;
}

/** That leaf, or if it is full, the part of it where the key belongs. Null if a split needs memory that there is not. @inline */
export function withRoom(leaf: Node, key: u64): Node | null {
  return ~leaf.occupied ? leaf : splitForKey(leaf, key);
}

function splitForKey(leaf: Node, key: u64): Node | null {
  if (!tryAddSpareNodes()) return null;
  const right = split(leaf);
  return key < right.key ? leaf : right;
}

function moveLane(from: Node, fromLane: i32, to: Node, toLane: i32): void {
  for (let group = 0; group < groupCount; group++) to.setCodes(group, toLane, from.codesOf(group, fromLane));
  to.setRank(toLane, from.baseScore(fromLane), from.order(fromLane));
  for (let row = 0; row < rowCount; row++) {
    if (!(from.row(row) & laneBit(fromLane))) continue;
    from.setRow(row, from.row(row) & ~laneBit(fromLane));
    to.setRow(row, to.row(row) | laneBit(toLane));
  }
  to.attach(toLane, from.child<IndexEntry>(fromLane), from.keyOf(fromLane));
  from.detach(fromLane);
}

/**
 * The roundest key that leaves enough lanes on each side. A node is then one box of the Z-order, and not parts of two,
 * whose maxima would together let through tasks that fit neither.
 */
function roundestKey(leaf: Node): u64 {
  let range = leaf.occupied;
  let below = 0;
  // Each step halves a range of the keys at the highest bit in which they differ, and keeps the half with the middle.
  while (true) {
    const bit = highestDifference(leaf, range);
    const upper = range & lanesWithBit(leaf, bit);
    const left = below + <i32>popcnt(range & ~upper);
    if (left >= FEWEST_AFTER_SPLIT && left <= LANES - FEWEST_AFTER_SPLIT)
      return leaf.keyOf(firstLane(upper)) & ~(bit - 1);
    if (left < FEWEST_AFTER_SPLIT) below = left;
    range = left < FEWEST_AFTER_SPLIT ? upper : range & ~upper;
  }
}

/** The highest bit in which some lanes' keys differ. No two are the same. */
function highestDifference(leaf: Node, lanes: LaneSet): u64 {
  const first = leaf.keyOf(firstLane(lanes));
  let differences: u64 = 0;
  for (let rest = lanes; rest; rest &= rest - 1) differences |= leaf.keyOf(firstLane(rest)) ^ first;
  return (<u64>1) << (63 - clz(differences));
}

function lanesWithBit(leaf: Node, bit: u64): LaneSet {
  let lanes: LaneSet = 0;
  for (let lane = 0; lane < LANES; lane++) lanes |= (<u32>((leaf.keyOf(lane) & bit) !== 0)) << lane;
  return lanes;
}

/** An inner node can be cut only where one of its children starts. */
function roundestLane(node: Node): i32 {
  let best = LANES / 2;
  for (let lane = FEWEST_AFTER_SPLIT; lane <= LANES - FEWEST_AFTER_SPLIT; lane++) {
    if (roundness(node.keyOf(lane)) > roundness(node.keyOf(best))) best = lane;
  }
  return best;
}

/** Moves the upper part of a full node to a new one on its right. */
function split(node: Node): Node {
  if (!node.parent) addRoot();
  if (changetype<Node>(node.parent).count === LANES) split(changetype<Node>(node.parent));
  const right = takeNode(node.height);
  const cut = node.height > 0 ? roundestLane(node) : 0;
  right.key = node.height > 0 ? node.keyOf(cut) : roundestKey(node);
  right.keyLimit = node.keyLimit;
  node.keyLimit = right.key;
  for (let lane = 0; lane < LANES; lane++) {
    const isUpper = node.height > 0 ? lane >= cut : node.keyOf(lane) >= right.key;
    if (isUpper) moveLane(node, lane, right, right.count);
  }
  const parent = changetype<Node>(node.parent);
  for (let lane = parent.count; lane > node.lane + 1; lane--) moveLane(parent, lane - 1, parent, lane);
  parent.attach(node.lane + 1, right, right.key);
  summarise(node, rowCount);
  summarise(right, rowCount);
  return right;
}

function addRoot(): void {
  const child = root;
  root = takeNode(child.height + 1);
  root.attach(0, child, child.key);
  summarise(child, rowCount);
}

/**
 * For a leaf that has lost a worker. Workers tend to come back to where others have left, so a leaf that is not empty
 * merges only to save memory.
 * @inline
 */
export function mergeIfSparse(leaf: Node): void {
  if (!leaf.occupied) mergeSparse(leaf);
  else if (leafCount > leavesToSpare() && leaf.count < SPARSE_LANES) mergeSparse(leaf);
}

/** @inline */
function leavesToSpare(): i32 {
  return (workers.length + min(workers.length, SMALL_POOL)) >> 4;
}

function mergeSparse(node: Node): void {
  const parent = node.above;
  if (!parent) {
    if (node.height > 0 && node.count === 1) dropRoot();
  } else if (node.lane > 0 && shouldMerge(parent, node.lane - 1)) {
    merge(parent, node.lane - 1);
  } else if (node.lane + 1 < parent.count && shouldMerge(parent, node.lane)) {
    merge(parent, node.lane);
  }
}

function roundness(key: u64): u64 {
  return key === u64.MAX_VALUE ? 64 : ctz(key);
}

/** Unless one is all but empty, they must be the two halves of one box: the edge between them is their least round. */
function shouldMerge(parent: Node, leftLane: i32): bool {
  const left = parent.child<Node>(leftLane);
  const right = parent.child<Node>(leftLane + 1);
  if (min(left.count, right.count) <= 1) return left.count + right.count < LANES;
  const areHalves = roundness(right.key) <= min(roundness(left.key), roundness(right.keyLimit));
  return areHalves && left.count + right.count <= MERGED_LANES;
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
  leafCount -= <i32>(right.height === 0);
  free(changetype<usize>(right), nodeBytes);
  if (parent.count < SPARSE_LANES) mergeSparse(parent);
}

function dropRoot(): void {
  const child = root.child<Node>(0);
  free(changetype<usize>(root), nodeBytes);
  child.parent = 0;
  root = child;
}
