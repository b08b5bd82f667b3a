// Whether a worker's domains may take one more task of a group.

import { domainOf, groupOf, spreadVersion } from "../ledger/spread-groups";
import { Worker } from "../ledger/worker";
import { SpreadRule, TaskShape } from "../model/task-shape";
import { rewindScratch, scratchMark } from "../support/scratch";
import { hasRoomAndIsAllowed } from "./fit";
import { findLowestCounts, LowestCounts } from "./lowest-counts";

export const NO_LIMIT = i32.MAX_VALUE;

export function limitsSkew(rule: SpreadRule): bool {
  return rule.maxSkew < rule.maxPerDomain;
}

/** The most tasks that a domain may hold while the emptiest holds `fewest`. */
function limitAbove(fewest: i32, rule: SpreadRule): i32 {
  return <i32>min(<i64>fewest + rule.maxSkew, <i64>rule.maxPerDomain);
}

function findLimit(rule: SpreadRule, shape: TaskShape): i32 {
  if (groupOf(rule).isEmpty || !limitsSkew(rule)) return rule.maxPerDomain;
  const mark = scratchMark();
  const lowest = LowestCounts.ofNone();
  findLowestCounts(lowest, rule, shape);
  const limit = limitAbove(lowest.first, rule);
  rewindScratch(mark);
  return limit;
}

/**
 * For a task that is to follow `fellows` others of its group onto one worker: a count that the worker's domain must
 * be below now.
 */
export function limitBehind(fellows: i32, rule: SpreadRule, shape: TaskShape): i32 {
  if (!limitsSkew(rule)) return rule.maxPerDomain - fellows;
  const lowest = LowestCounts.ofNone();
  findLowestCounts(lowest, rule, shape);
  // In the emptiest domain, the fellows raise the lowest count as far as the next.
  const emptiestHasRoom = lowest.first < limitAbove(lowest.second, rule) - fellows;
  return max(limitAbove(lowest.first, rule) - fellows, emptiestHasRoom ? lowest.first + 1 : 0);
}

/** The most tasks that a domain may hold once this one is placed. @inline */
export function limitOf(rule: SpreadRule, shape: TaskShape): i32 {
  if (rule.limitVersion !== spreadVersion) rule.limit = findLimit(rule, shape);
  rule.limitVersion = spreadVersion;
  return rule.limit;
}

/** The first rule that keeps the task off the worker. */
export function brokenRule(worker: Worker, shape: TaskShape): SpreadRule | null {
  for (let i = 0; i < shape.spreads.length; i++) {
    const rule = shape.spreads.at(i);
    const domain = domainOf(worker, rule.key);
    if (!domain) return rule;
    const limit = limitOf(rule, shape);
    if (limit !== NO_LIMIT && groupOf(rule).countIn(rule.key, domain) >= limit) return rule;
  }
  return null;
}

/** Whether the worker is in a domain of every rule. */
export function hasDomains(worker: Worker, shape: TaskShape): bool {
  for (let i = 0; i < shape.spreads.length; i++) {
    if (!domainOf(worker, shape.spreads.at(i).key)) return false;
  }
  return true;
}

/** The whole test of fit. */
export function fits(worker: Worker, shape: TaskShape): bool {
  return hasRoomAndIsAllowed(worker, shape) && !brokenRule(worker, shape);
}
