// Whether a worker's domains may take one more task of a group.

import { domainOf, groupOf, SpreadGroup, spreadVersion } from "../ledger/spread-groups";
import { holderAt, Worker } from "../ledger/worker";
import { workers } from "../ledger/workers";
import { Key } from "../model/label";
import { SpreadRule, TaskShape } from "../model/task-shape";
import { hasRoomAndIsAllowed, passesSelectorAndTaints } from "./fit";

const NO_LIMIT = i32.MAX_VALUE;

/** Whether the worker's domain counts when skew is measured. */
function isEligible(worker: Worker, shape: TaskShape): bool {
  return !worker.draining && passesSelectorAndTaints(worker, shape);
}

function fewestOnAWorker(group: SpreadGroup, shape: TaskShape): i32 {
  let fewest = i32.MAX_VALUE;
  // Ties go to the oldest workers, so an empty one is soonest found among the newest.
  for (let i = workers.length - 1; i >= 0 && fewest > 0; i--) {
    const count = group.countIn(null, changetype<usize>(workers.at(i)));
    if (count < fewest && isEligible(workers.at(i), shape)) fewest = count;
  }
  return fewest;
}

function fewestWithALabel(group: SpreadGroup, key: Key, shape: TaskShape): i32 {
  let fewest = i32.MAX_VALUE;
  let label = key.firstHeld;
  while (label && fewest > 0) {
    const count = group.countIn(key, changetype<usize>(label));
    for (let i = 0; i < label.holders.length && count < fewest; i++) {
      if (isEligible(holderAt(label, i), shape)) fewest = count;
    }
    label = label.nextHeld;
  }
  return fewest;
}

function findLimit(rule: SpreadRule, shape: TaskShape): i32 {
  const group = groupOf(rule);
  const key = rule.key;
  if (group.isEmpty || rule.maxSkew >= rule.maxPerDomain) return rule.maxPerDomain;
  const fewest = key ? fewestWithALabel(group, key, shape) : fewestOnAWorker(group, shape);
  return <i32>min(<i64>fewest + rule.maxSkew, <i64>rule.maxPerDomain);
}

/** The most tasks that a domain may hold once this one is placed. */
function limitOf(rule: SpreadRule, shape: TaskShape): i32 {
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
