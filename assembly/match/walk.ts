// Three ways through the index. Each leaves out only what cannot fit or cannot clear the bar, so all find
// exactly what a scan of every worker would.

import { Worker } from "../ledger/worker";
import { eachClause } from "../model/selector";
import { Decision } from "./decision";
import { amountsFrom, lanesAbove } from "./index/codes";
import { firstLane, HIGHEST_OPEN_CODE, LANES, LaneSet, laneBit, Node, precedes } from "./index/node";
import { lanesSelected, prefilter, reaches } from "./index/prefilter";
import { findRows } from "./index/rows";
import { findCeilings } from "./index/summaries";
import { countWalks, isBeingWalked, root } from "./index/tree";
import { POINTS } from "./points";
import { Bounds, policy } from "./policy";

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

// The walk is the hottest code in the core, so it keeps its state here and not in arguments. It is never re-entered.

let decision = changetype<Decision>(0);
let bounds: Bounds | null = null;
/** Counts the workers asked in vain, and the nodes that their ceilings ruled out. It may wrap. */
let misses = 0;

/** @inline */
function isOutOfReach(node: Node): bool {
  if (!node.hasCeilings) return false;
  if (reaches(node, decision.shape)) return false;
  misses++;
  return true;
}

/** Where codes let too much through, the next search has exact ceilings to go by. @inline */
function learnFromMisses(node: Node, missesBefore: i32): void {
  if (misses - missesBefore >= MISSES_PER_LEVEL * (node.height + 1)) findCeilings(node);
}

/** @inline */
function visitWorker(leaf: Node, lane: i32): void {
  if (!decision.consider(leaf.child<Worker>(lane), leaf.baseScore(lane))) misses++;
}

/** Takes a leaf's workers lowest score first, so the first that fits is usually the last. */
function visitLeaf(leaf: Node, candidates: LaneSet): void {
  const asked = decision;
  const missesBefore = misses;
  let lanes = candidates;
  do {
    const lane = leaf.leastOf(lanes);
    const score = leaf.baseScore(lane);
    if (!asked.clearsBar(score, leaf.order(lane))) break;
    if (!asked.consider(leaf.child<Worker>(lane), score)) misses++;
    else if (!asked.clearsBar(score, leaf.order(lane))) break;
    lanes &= ~laneBit(lane);
  } while (lanes);
  learnFromMisses(leaf, missesBefore);
}

/** For scores that are base scores alone. It goes from left to right, which is from little room to much. */
function walkByBaseScore(node: Node): void {
  if (isOutOfReach(node)) return;
  const asked = decision;
  let lanes = prefilter(node, asked.shape, asked.barCode);
  if (!lanes) return;
  if (node.height === 0) {
    visitLeaf(node, lanes);
    return;
  }
  const missesBefore = misses;
  do {
    const lane = firstLane(lanes);
    const barBefore = asked.barCode;
    lanes &= lanes - 1;
    if (!asked.clearsBar(node.baseScore(lane), node.order(lane))) continue;
    walkByBaseScore(node.child<Node>(lane));
    if (asked.barCode !== barBefore) lanes &= ~lanesAbove(node.rankCodes, asked.barCode);
  } while (lanes);
  learnFromMisses(node, missesBefore);
}

/** For task scores that have no bounds. */
function walkEveryFit(node: Node): void {
  for (let lanes = prefilter(node, decision.shape, decision.barCode); lanes; lanes &= lanes - 1) {
    const lane = firstLane(lanes);
    if (!decision.clearsBar(node.baseScore(lane), node.order(lane))) continue;
    if (node.height > 0) walkEveryFit(node.child<Node>(lane));
    else decision.consider(node.child<Worker>(lane), node.baseScore(lane));
  }
}

function boundOf(node: Node, lane: i32): Bound {
  return changetype<Bound>(laneBounds + <usize>(node.height * LANES + lane) * offsetof<Bound>());
}

/** The lanes whose estimated score is not plainly above the bar. */
function lanesNearBar(node: Node): LaneSet {
  const bar = f32x4.splat(<f32>decision.barScore * BAR_SLACK + 2);
  let near: LaneSet = 0;
  for (let lane: usize = 0; lane < <usize>LANES; lane += 4) {
    const taskScore = f32x4.mul(v128.load(estimates + lane * sizeof<f32>()), f32x4.splat(<f32>ESTIMATE_TO_POINTS));
    const score = f32x4.add(amountsFrom(node.rankCodes + lane * sizeof<i16>()), taskScore);
    near |= i32x4.bitmask(f32x4.le(score, bar)) << (<u32>lane);
  }
  return near;
}

function boundScores(node: Node, lanes: LaneSet): void {
  const known = bounds;
  const least = known && node.hasCeilings ? known.atLeast(known, node) : 0;
  for (let rest = lanes; rest; rest &= rest - 1) {
    const lane = firstLane(rest);
    const estimate = <i64>(<f64>load<f32>(estimates + <usize>lane * sizeof<f32>()) * ESTIMATE_TO_POINTS);
    boundOf(node, lane).weight = 0;
    boundOf(node, lane).score = node.baseScore(lane) + max(estimate, least);
  }
}

function boundWeights(node: Node, lanes: LaneSet): void {
  for (let i = 0; i < decision.shape.preferences.length; i++) {
    const preference = decision.shape.preferences.at(i);
    const meeting = decision.exhausted.at(i) ? 0 : lanes & lanesSelected(node, preference.selector);
    for (let rest = meeting; rest; rest &= rest - 1) boundOf(node, firstLane(rest)).weight += preference.weight;
  }
}

/** @inline */
function mayClearBar(node: Node, lane: i32): bool {
  return decision.clearsWeighedBar(boundOf(node, lane).weight, boundOf(node, lane).score, node.order(lane));
}

function promisingLanes(node: Node): LaneSet {
  // A preferred worker wins whatever its score.
  const scoreDecides = decision.shape.preferences.length === 0;
  let lanes = prefilter(node, decision.shape, scoreDecides ? decision.barCode : HIGHEST_OPEN_CODE);
  const known = bounds;
  if (lanes && known) {
    known.estimateLanes(known, node, estimates);
    if (scoreDecides) lanes &= lanesNearBar(node);
  }
  if (!lanes) return 0;
  boundScores(node, lanes);
  boundWeights(node, lanes);
  let promising: LaneSet = 0;
  for (let rest = lanes; rest; rest &= rest - 1)
    promising |= (<u32>mayClearBar(node, firstLane(rest))) << firstLane(rest);
  return promising;
}

function mostPromising(node: Node, lanes: LaneSet): i32 {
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
function walkByBound(node: Node): void {
  if (isOutOfReach(node)) return;
  const missesBefore = misses;
  let lanes = promisingLanes(node);
  if (!lanes && node.hasCeilings) misses++;
  while (lanes) {
    const lane = mostPromising(node, lanes);
    if (!mayClearBar(node, lane)) break;
    if (node.height > 0) walkByBound(node.child<Node>(lane));
    else visitWorker(node, lane);
    lanes &= ~laneBit(lane);
  }
  learnFromMisses(node, missesBefore);
}

/** Considers every worker that could join the decision's shortlist. @inline */
export function walkIndex(asked: Decision): void {
  const preferences = asked.shape.preferences;
  const boundsFor = policy.boundsFor;
  assert(!isBeingWalked(), "a gate has searched");
  decision = asked;
  bounds = boundsFor ? boundsFor(asked.shape) : null;
  for (let i = 0; i < preferences.length; i++) {
    if (!asked.exhausted.at(i)) eachClause(preferences.at(i).selector, findRows);
  }

  countWalks(1);
  if (changetype<usize>(bounds) | preferences.length) walkByBound(root);
  else if (asked.scorer) walkEveryFit(root);
  else walkByBaseScore(root);
  countWalks(-1);
}
