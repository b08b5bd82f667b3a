// Which drone a job gets. The job is the first `count` amounts in the inbox.

import { Drone } from "./drone";
import { GROUP, headAt, LaneGroupSet, laneCount, lanesWithAtLeast } from "./heads";
import { amountAt } from "./inbox";

/** The first head that costs no more than this wins, even if a later one is cheaper. */
const CHEAP_ENOUGH = 1.0;
/** Below this, doubles hold whole numbers with bits to spare. */
const WELL_IN_RANGE: f64 = 1e15;

/** Python's `//`, by which 1 // 0.1 is 9. A remainder is slow, and matters only if the quotient may have rounded up. */
function floorDivide(level: f64, request: f64): f64 {
  const quotient = level / request;
  const whole = floor(quotient);
  const areWhole = floor(level) === level && floor(request) === request && level < WELL_IN_RANGE;
  if (areWhole || (whole !== quotient && quotient < WELL_IN_RANGE)) return whole;
  return nearest((level - (level % request)) / request);
}

function fits(head: Drone, count: i32): bool {
  for (let i = 0; i < count; i++) {
    if (head.freeOf(amountAt(i).name, i) < amountAt(i).value) return false;
  }
  return true;
}

function isListed(name: i32, likelyPosition: i32, count: i32): bool {
  if (likelyPosition < count && amountAt(likelyPosition).name === name) return true;
  for (let i = 0; i < count; i++) {
    if (amountAt(i).name === name) return true;
  }
  return false;
}

/** The terms are added in LAPIS's order, since that decides how they round. */
function costOf(head: Drone, count: i32): f64 {
  let cost: f64 = 0;
  for (let i = 0; i < count; i++) {
    const request = amountAt(i);
    if (request.value > 0) cost += 1 / floorDivide(head.freeOf(request.name, i), request.value);
  }
  for (let i = 0; i < head.levelCount; i++) {
    if (!isListed(head.levelAt(i).name, i, count)) cost += head.levelAt(i).free;
  }
  return cost / <f64>(count + head.levelCount);
}

/** @inline */
function lanesThatMayFit(group: i32, count: i32): LaneGroupSet {
  let lanes = (1 << GROUP) - 1;
  for (let i = 0; i < count; i++) lanes &= lanesWithAtLeast(group, amountAt(i).name, amountAt(i).value);
  return lanes;
}

export function cheapestHead(count: i32): Drone | null {
  let cheapest: Drone | null = null;
  let least: f64 = Infinity;
  for (let group = 0; group < laneCount; group += GROUP) {
    for (let lanes = lanesThatMayFit(group, count); lanes; lanes &= lanes - 1) {
      const head = headAt(group + ctz(lanes));
      if (!head || !fits(head, count)) continue;
      const cost = costOf(head, count);
      if (cost <= CHEAP_ENOUGH) return head;
      if (cheapest && !(cost < least)) continue;
      cheapest = head;
      least = cost;
    }
  }
  return cheapest;
}
