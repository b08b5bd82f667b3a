// Two ways through the index. Each leaves out only what cannot fit or cannot clear the bar, so both find
// exactly what a scan of every worker would.

import { Request } from "../pool/request";
import { Worker } from "../pool/worker";
import { consider } from "./consider";
import { firstLane, LANES, Lanes, laneBit, Node, precedes } from "./index/node";
import { reaches, sieve } from "./index/sieve";
import { findCeilings } from "./index/summaries";
import { POINTS } from "./policies/points";
import { Surcharge } from "./policy";
import { barCode, clearsBar } from "./shortlist";

/** Finding a leaf's ceilings costs about as much as this many misses. */
const MISSES_PER_LEVEL = 12;
/** Deeper than a tree of the most workers can be. */
const MAX_HEIGHT = 16;
/** Takes an f32 estimate safely below the exact value. */
const ESTIMATE_TO_POINTS = POINTS * 0.9999;

const estimates = memory.data(LANES * sizeof<f32>(), 16);
/** For the node being walked at each height, the least score under each lane. */
const laneBounds = memory.data(MAX_HEIGHT * LANES * sizeof<i64>(), 16);

/** Counts the workers asked in vain, and the nodes that their ceilings ruled out. It may wrap. */
let misses = 0;

/** @inline */
function isOutOfReach(node: Node): bool {
  if (!node.hasCeilings || reaches(node)) return false;
  misses++;
  return true;
}

/** Where codes let too much through, the next search has exact ceilings to go by. @inline */
function learnFromMisses(node: Node, missesBefore: i32): void {
  if (misses - missesBefore >= MISSES_PER_LEVEL * (node.height + 1)) findCeilings(node);
}

/** @inline */
function visitWorker(leaf: Node, lane: i32, request: Request): void {
  if (!consider(leaf.child<Worker>(lane), leaf.standing(lane), request)) misses++;
}

/** @inline */
function visitLeaf(leaf: Node, request: Request): void {
  const missesBefore = misses;
  let lanes = sieve(leaf, barCode);
  while (lanes) {
    const lane = leaf.leastOf(lanes);
    if (!clearsBar(leaf.standing(lane), leaf.order(lane))) break;
    visitWorker(leaf, lane, request);
    if (!clearsBar(leaf.standing(lane), leaf.order(lane))) break;
    lanes &= ~laneBit(lane);
  }
  learnFromMisses(leaf, missesBefore);
}

/** For scores that are standings alone. It goes from left to right, which is from little room to much. */
export function walkByStanding(node: Node, request: Request): void {
  if (isOutOfReach(node)) return;
  if (node.height === 0) {
    visitLeaf(node, request);
    return;
  }
  const missesBefore = misses;
  for (let lanes = sieve(node, barCode); lanes; lanes &= lanes - 1) {
    const lane = firstLane(lanes);
    if (clearsBar(node.standing(lane), node.order(lane))) walkByStanding(node.child<Node>(lane), request);
  }
  learnFromMisses(node, missesBefore);
}

function boundOf(node: Node, lane: i32): usize {
  return laneBounds + <usize>(node.height * LANES + lane) * sizeof<i64>();
}

/** Works out each lane's bound, and returns the lanes that clear the bar. */
function boundLanes(node: Node, lanes: Lanes, surcharge: Surcharge): Lanes {
  const least = node.hasCeilings ? surcharge.atLeast(node) : 0;
  surcharge.estimateLanes(node, estimates);
  let open: Lanes = 0;
  for (let rest = lanes; rest; rest &= rest - 1) {
    const lane = firstLane(rest);
    const estimate = <i64>(<f64>load<f32>(estimates + <usize>lane * sizeof<f32>()) * ESTIMATE_TO_POINTS);
    const standing = node.standing(lane);
    const bound = max(standing, standing + max(estimate, least));
    store<i64>(boundOf(node, lane), bound);
    open |= (<u32>clearsBar(bound, node.order(lane))) << lane;
  }
  return open;
}

function lowestBound(node: Node, lanes: Lanes): i32 {
  let lowest = 0;
  let lowestBound = i64.MAX_VALUE;
  let lowestOrder: u32 = 0;
  for (let rest = lanes; rest; rest &= rest - 1) {
    const lane = firstLane(rest);
    const bound = load<i64>(boundOf(node, lane));
    const wins = precedes(bound, node.order(lane), lowestBound, lowestOrder);
    lowest = select(lane, lowest, wins);
    lowestBound = select(bound, lowestBound, wins);
    lowestOrder = select(node.order(lane), lowestOrder, wins);
  }
  return lowest;
}

/** For scores that depend on the task: always the lane with the lowest bound next. */
export function walkByBound(node: Node, request: Request, surcharge: Surcharge): void {
  if (isOutOfReach(node)) return;
  const missesBefore = misses;
  let lanes = sieve(node, barCode);
  if (lanes) lanes = boundLanes(node, lanes, surcharge);
  if (!lanes && node.hasCeilings) misses++;
  while (lanes) {
    const lane = lowestBound(node, lanes);
    if (!clearsBar(load<i64>(boundOf(node, lane)), node.order(lane))) break;
    if (node.height > 0) walkByBound(node.child<Node>(lane), request, surcharge);
    else visitWorker(node, lane, request);
    lanes &= ~laneBit(lane);
  }
  learnFromMisses(node, missesBefore);
}
