// The front-runner is the worker with the lowest base score of those that the prefilter lets through. Every worker that
// fits is let through, so if the front-runner fits, as it nearly always does, it wins, and no other has been looked at.

import { Worker } from "../ledger/worker";
import { TaskShape } from "../model/task-shape";
import { lanesAbove } from "./index/codes";
import { CLOSED, firstLane, HIGHEST_OPEN_CODE, Lane, laneBit, Node } from "./index/node";
import { prefilter } from "./index/prefilter";
import { hotLeaf, root } from "./index/tree";
import { roomLeft } from "./points";
import { policy } from "./policy";

/** A copy of the best worker's lane so far. */
@unmanaged
class Leader extends Lane {
  rankCode: i32;
}

/** This is the hottest walk in the core, so it keeps its state here. It calls nothing that could start another. */
const leader = changetype<Leader>(memory.data(offsetof<Leader>(), 16));

/** @inline */
function visitLeaf(leaf: Node, shape: TaskShape): void {
  const lanes = prefilter(leaf, shape, leader.rankCode);
  if (!lanes) return;
  const index = leaf.leastOf(lanes);
  const least = leaf.laneAt(index);
  if (!least.precedes(leader)) return;
  leader.baseScore = least.baseScore;
  leader.order = least.order;
  leader.entry = least.entry;
  leader.rankCode = leaf.rankCode(index);
}

/** For the room left, which rises from left to right. */
function visitInOrder(node: Node, shape: TaskShape): void {
  let lanes = prefilter(node, shape, leader.rankCode);
  while (lanes) {
    const lane = node.laneAt(firstLane(lanes));
    lanes &= lanes - 1;
    if (!lane.precedes(leader)) continue;
    const before = leader.rankCode;
    if (node.height > 1) visitInOrder(changetype<Node>(lane.entry), shape);
    else visitLeaf(changetype<Node>(lane.entry), shape);
    if (leader.rankCode !== before) lanes &= ~lanesAbove(node.rankCodes, leader.rankCode);
  }
}

/** For any other base score. */
function visitLeastFirst(node: Node, shape: TaskShape): void {
  let lanes = prefilter(node, shape, leader.rankCode);
  while (lanes) {
    const index = node.leastOf(lanes);
    const lane = node.laneAt(index);
    if (!lane.precedes(leader)) return;
    if (node.height > 1) visitLeastFirst(changetype<Node>(lane.entry), shape);
    else visitLeaf(changetype<Node>(lane.entry), shape);
    lanes = lane.precedes(leader) ? lanes & ~laneBit(index) : 0;
  }
}

function visitLoneLeaf(leaf: Node, shape: TaskShape): void {
  visitLeaf(leaf, shape);
}

/** @inline */
function visitTree(node: Node, shape: TaskShape): void {
  if (node.height === 0) visitLoneLeaf(node, shape);
  else if (policy.baseScore === roomLeft) visitInOrder(node, shape);
  else visitLeastFirst(node, shape);
}

/** @inline */
export function frontRunner(shape: TaskShape): Worker | null {
  leader.baseScore = CLOSED;
  leader.rankCode = HIGHEST_OPEN_CODE;
  leader.order = 0;
  leader.entry = null;
  visitLeaf(hotLeaf, shape);
  if (root.occupied) visitTree(root, shape);
  return changetype<Worker | null>(leader.entry);
}
