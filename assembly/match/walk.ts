// Two ways through the index. Each leaves out only what cannot fit or cannot clear the bar, so both find
// exactly what a scan of every worker would.

import { Request } from "../pool/request";
import { Worker } from "../pool/worker";
import { consider } from "./consider";
import { firstLane, LANES, Lanes, laneBit, Node, precedes } from "./index/node";
import { sieve } from "./index/sieve";
import { tighten } from "./index/summaries";
import { POINTS } from "./policies/points";
import { Surcharge } from "./policy";
import { clearsBar } from "./shortlist";

/** Making a leaf's ceilings exact costs about as much as asking this many workers in vain. */
const MISSES_BEFORE_TIGHTENING = 12;
/** Deeper than a tree of the most workers can be. */
const MAX_HEIGHT = 16;
/** Takes an f32 estimate safely below the exact value. */
const ESTIMATE_TO_POINTS = POINTS * 0.9999;

const estimates = memory.data(LANES * sizeof<f32>(), 16);
/** For the node being walked at each height, the least score under each lane. */
const laneBounds = memory.data(MAX_HEIGHT * LANES * sizeof<i64>(), 16);

/** Returns whether the leaf's ceilings are now due to be tightened. */
function visitWorker(leaf: Node, lane: i32, request: Request): bool {
  if (consider(leaf.child<Worker>(lane), leaf.standing(lane), request)) return false;
  leaf.misses++;
  return <i32>leaf.misses >= MISSES_BEFORE_TIGHTENING;
}

/**
 * For scores that are standings alone. The lowest standing goes first, and the rest from left to right,
 * which is from little room to much. Returns whether it lowered the node's ceilings.
 */
export function walkByStanding(node: Node, request: Request): bool {
  let lanes = sieve(node);
  if (!lanes) return false;
  let loose = false;
  let lane = node.leastOf(lanes);
  if (!clearsBar(node.standing(lane), node.order(lane))) return false;
  do {
    if (clearsBar(node.standing(lane), node.order(lane))) {
      if (node.height > 0 ? walkByStanding(node.child<Node>(lane), request) : visitWorker(node, lane, request))
        loose = true;
    }
    lanes &= ~laneBit(lane);
    lane = firstLane(lanes);
  } while (lanes);
  if (loose) tighten(node);
  return loose;
}

function boundOf(node: Node, lane: i32): usize {
  return laneBounds + <usize>(node.height * LANES + lane) * sizeof<i64>();
}

/** Works out each lane's bound, and returns the lanes that clear the bar. */
function boundLanes(node: Node, lanes: Lanes, surcharge: Surcharge): Lanes {
  const least = surcharge.atLeast(node);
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

/** For scores that depend on the task: always the lane with the lowest bound next. Returns as `walkByStanding` does. */
export function walkByBound(node: Node, request: Request, surcharge: Surcharge): bool {
  let lanes = sieve(node);
  if (lanes) lanes = boundLanes(node, lanes, surcharge);
  let loose = false;
  while (lanes) {
    const lane = lowestBound(node, lanes);
    if (!clearsBar(load<i64>(boundOf(node, lane)), node.order(lane))) break;
    if (node.height > 0 ? walkByBound(node.child<Node>(lane), request, surcharge) : visitWorker(node, lane, request))
      loose = true;
    lanes &= ~laneBit(lane);
  }
  if (loose) tighten(node);
  return loose;
}
