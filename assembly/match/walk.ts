// Three ways through the index. Each leaves out only what cannot fit or cannot clear the bar, so all find
// exactly what a scan of every worker would.

import { Worker } from "../ledger/worker";
import { eachClause } from "../model/selector";
import { Decision } from "./decision";
import { highestAmong, lanesAbove, lowestAmong } from "./index/codes";
import { Column } from "./index/columns";
import { ladderColumn, ladderIn } from "./index/ladder-upkeep";
import { firstLane, HIGHEST_OPEN_CODE, LaneSet, laneBit, Node } from "./index/node";
import { prefilter, reaches } from "./index/prefilter";
import { findRows } from "./index/rows";
import { findCeilings } from "./index/summaries";
import { countWalks, hotLeaf, isBeingWalked, root } from "./index/tree";
import { LaneBounds } from "./lane-bounds";
import { Bounds } from "./policy";

/** Finding a leaf's ceilings costs about as much as this many misses. */
const MISSES_PER_LEVEL = 12;

// A walk is hot, so it keeps its state here and not in arguments. It is never re-entered.

let decision = changetype<Decision>(0);
let bounds: Bounds | null = null;
/** The column of the label that the task minimizes, if it has one. */
let valueColumn: Column | null = null;
/** Counts the workers asked in vain, and the nodes that their ceilings ruled out. It may wrap. */
let misses = 0;
/** Counts the lanes whose bounds did not rule them out. It may wrap too. */
let visits = 0;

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

/** @inline */
function visitIfPromising(node: Node, known: LaneBounds, lane: i32, weight: f64, value: f64): void {
  if (!decision.clearsWeighedBar(weight, value, known.score(node, lane), node.order(lane))) return;
  visits++;
  if (node.height > 0) walkByBound(node.child<Node>(lane));
  else if (!decision.consider(node.child<Worker>(lane), node.baseScore(lane))) misses++;
}

/** For lanes that could all earn the same weight and have the same value: the lowest bounds first. */
function visitByScore(node: Node, known: LaneBounds, candidates: LaneSet, weight: f64, value: f64): void {
  let lanes = candidates;
  while (true) {
    lanes &= ~lanesAbove(known.codes, decision.barCodeAt(weight, value));
    if (!lanes) return;
    let close = lanes & (lanes - 1) ? lowestAmong(known.codes, lanes) : lanes;
    let lane = node.leastOfFew(close);
    lanes &= ~close;
    while (close) {
      visitIfPromising(node, known, lane, weight, value);
      close &= ~laneBit(lane);
      lane = firstLane(close);
    }
  }
}

/** For lanes that could all earn the same weight: the lowest rungs first. */
function visitByValue(node: Node, known: LaneBounds, candidates: LaneSet, weight: f64): void {
  const column = valueColumn;
  if (!column) {
    visitByScore(node, known, candidates, weight, decision.shape.minimized ? -Infinity : Infinity);
    return;
  }
  let lanes = candidates;
  while (lanes) {
    const lowest = highestAmong(node.codes(column.index), lanes);
    const value = ladderIn(column).lowestAt(node.code(column.index, firstLane(lowest)));
    if (!decision.clearsWeighedBar(weight, value, 0, 0)) return;
    visitByScore(node, known, lowest, weight, value);
    lanes &= ~lowest;
  }
}

function visitByWeight(node: Node, known: LaneBounds, candidates: LaneSet): void {
  known.findWeights(node, candidates, decision.shape.preferences, decision.exhausted);
  let lanes = candidates;
  while (lanes) {
    const heaviest = known.heaviestOf(lanes);
    const weight = known.weight(firstLane(heaviest));
    if (weight < decision.barWeight) return;
    visitByValue(node, known, heaviest, weight);
    lanes &= ~heaviest;
  }
}

/** For rankings that depend on the task: always the lane with the best bound next. */
function walkByBound(node: Node): void {
  if (isOutOfReach(node)) return;
  const shape = decision.shape;
  const missesBefore = misses;
  // A preferred or cheaper worker wins whatever its score.
  const scoreDecides = !shape.isChoosy;
  const lanes = prefilter(node, shape, scoreDecides ? decision.barCode : HIGHEST_OPEN_CODE);
  const visitsBefore = visits;
  if (lanes) {
    const known = LaneBounds.of(node, lanes, bounds);
    if (scoreDecides) visitByScore(node, known, lanes, 0, Infinity);
    else if (shape.preferences.length === 0) visitByValue(node, known, lanes, 0);
    else visitByWeight(node, known, lanes);
  }
  if (visits === visitsBefore && node.hasCeilings) misses++;
  learnFromMisses(node, missesBefore);
}

function walkFrom(node: Node): void {
  if (bounds || decision.shape.isChoosy) walkByBound(node);
  else if (decision.scorer) walkEveryFit(node);
  else walkByBaseScore(node);
}

/** Considers every worker that could join the decision's shortlist. @inline */
export function walkIndex(asked: Decision, taskBounds: Bounds | null): void {
  const preferences = asked.shape.preferences;
  assert(!isBeingWalked(), "a gate has searched");
  decision = asked;
  bounds = taskBounds;
  valueColumn = asked.shape.minimized ? ladderColumn(asked.shape.minimized) : null;
  for (let i = 0; i < preferences.length; i++) {
    if (!asked.exhausted.at(i)) eachClause(preferences.at(i).selector, findRows);
  }

  countWalks(1);
  walkFrom(hotLeaf);
  if (root.occupied) walkFrom(root);
  countWalks(-1);
}
