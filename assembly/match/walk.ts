// Three ways through the index. Each leaves out only what cannot fit or cannot clear the bar, so all find
// exactly what a scan of every worker would.

import { Request } from "../pool/request";
import { Worker } from "../pool/worker";
import { consider } from "./consider";
import { amountsFrom } from "./index/codes";
import { firstLane, HIGHEST_OPEN_CODE, LANES, Lanes, laneBit, Node, precedes } from "./index/node";
import { lanesSelected, reaches, sieve } from "./index/sieve";
import { findCeilings } from "./index/summaries";
import { POINTS } from "./policies/points";
import { Bounds } from "./policy";
import { barCode, barScore, clearsBar, clearsWeighedBar } from "./shortlist";

/** Finding a leaf's ceilings costs about as much as this many misses. */
const MISSES_PER_LEVEL = 12;
/** Deeper than a tree of the most workers can be. */
const MAX_HEIGHT = 16;
/** Takes an f32 estimate safely below the exact value. */
const ESTIMATE_TO_POINTS = POINTS * 0.9999;

/** Covers the rounding of a few f32 operations. */
const BAR_SLACK: f32 = 1.00001;

const estimates = memory.data(LANES * sizeof<f32>(), 16);
/** The best that any worker under a lane can be. */
@unmanaged
class Bound {
  weight: f64;
  score: i64;
}

/** For the node being walked at each height. */
const laneBounds = memory.data(MAX_HEIGHT * LANES * offsetof<Bound>(), 16);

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

/** For surcharges that have no bounds. */
export function walkEveryFit(node: Node, request: Request): void {
  for (let lanes = sieve(node, barCode); lanes; lanes &= lanes - 1) {
    const lane = firstLane(lanes);
    if (!clearsBar(node.standing(lane), node.order(lane))) continue;
    if (node.height > 0) walkEveryFit(node.child<Node>(lane), request);
    else consider(node.child<Worker>(lane), node.standing(lane), request);
  }
}

function boundOf(node: Node, lane: i32): Bound {
  return changetype<Bound>(laneBounds + <usize>(node.height * LANES + lane) * offsetof<Bound>());
}

/** The lanes whose estimated score is not plainly above the bar. */
function lanesNearBar(node: Node): Lanes {
  const bar = f32x4.splat(<f32>barScore * BAR_SLACK + 2);
  let near: Lanes = 0;
  for (let lane: usize = 0; lane < <usize>LANES; lane += 4) {
    const surcharge = f32x4.mul(v128.load(estimates + lane * sizeof<f32>()), f32x4.splat(<f32>ESTIMATE_TO_POINTS));
    const score = f32x4.add(amountsFrom(node.rankCodes + lane * sizeof<i16>()), surcharge);
    near |= i32x4.bitmask(f32x4.le(score, bar)) << (<u32>lane);
  }
  return near;
}

function boundScores(node: Node, lanes: Lanes, bounds: Bounds | null): void {
  const least = bounds && node.hasCeilings ? bounds.atLeast(node) : 0;
  for (let rest = lanes; rest; rest &= rest - 1) {
    const lane = firstLane(rest);
    const estimate = <i64>(<f64>load<f32>(estimates + <usize>lane * sizeof<f32>()) * ESTIMATE_TO_POINTS);
    boundOf(node, lane).weight = 0;
    boundOf(node, lane).score = node.standing(lane) + max(estimate, least);
  }
}

function boundWeights(node: Node, lanes: Lanes, request: Request): void {
  for (let i = 0; i < request.preferences.length; i++) {
    const preference = request.preferences.at(i);
    const meeting = preference.isExhausted ? 0 : lanes & lanesSelected(node, preference.selector);
    for (let rest = meeting; rest; rest &= rest - 1) boundOf(node, firstLane(rest)).weight += preference.weight;
  }
}

/** @inline */
function mayClearBar(node: Node, lane: i32): bool {
  return clearsWeighedBar(boundOf(node, lane).weight, boundOf(node, lane).score, node.order(lane));
}

function promisingLanes(node: Node, request: Request, bounds: Bounds | null): Lanes {
  // A preferred worker wins whatever its score.
  const scoreDecides = request.preferences.length === 0;
  let lanes = sieve(node, scoreDecides ? barCode : HIGHEST_OPEN_CODE);
  if (lanes && bounds) {
    bounds.estimateLanes(node, estimates);
    if (scoreDecides) lanes &= lanesNearBar(node);
  }
  if (!lanes) return 0;
  boundScores(node, lanes, bounds);
  boundWeights(node, lanes, request);
  let promising: Lanes = 0;
  for (let rest = lanes; rest; rest &= rest - 1)
    promising |= (<u32>mayClearBar(node, firstLane(rest))) << firstLane(rest);
  return promising;
}

function mostPromising(node: Node, lanes: Lanes): i32 {
  let best = firstLane(lanes);
  for (let rest = lanes & (lanes - 1); rest; rest &= rest - 1) {
    const lane = firstLane(rest);
    const bound = boundOf(node, lane);
    const other = boundOf(node, best);
    const scoresLower = precedes(bound.score, node.order(lane), other.score, node.order(best));
    best = select(lane, best, bound.weight === other.weight ? scoresLower : bound.weight > other.weight);
  }
  return best;
}

/** For rankings that depend on the task: always the lane with the best bound next. */
export function walkByBound(node: Node, request: Request, bounds: Bounds | null): void {
  if (isOutOfReach(node)) return;
  const missesBefore = misses;
  let lanes = promisingLanes(node, request, bounds);
  if (!lanes && node.hasCeilings) misses++;
  while (lanes) {
    const lane = mostPromising(node, lanes);
    if (!mayClearBar(node, lane)) break;
    if (node.height > 0) walkByBound(node.child<Node>(lane), request, bounds);
    else visitWorker(node, lane, request);
    lanes &= ~laneBit(lane);
  }
  learnFromMisses(node, missesBefore);
}
