// Whether a worker's domains may take one more task of a group.

import { Key } from "../pool/label";
import { Request, SpreadRule } from "../pool/request";
import { domainOf } from "../pool/spread-groups";
import { Worker } from "../pool/worker";
import { workers } from "../pool/workers";
import { passesSelectorAndTaints } from "./fit";

/** Whether the worker's domain counts when skew is measured. */
function isEligible(worker: Worker, request: Request): bool {
  return !worker.draining && passesSelectorAndTaints(worker, request);
}

function fewestOnAWorker(rule: SpreadRule, request: Request): i32 {
  let fewest = i32.MAX_VALUE;
  // Ties go to the oldest workers, so an empty one is soonest found among the newest.
  for (let i = workers.length - 1; i >= 0 && fewest > 0; i--) {
    const count = rule.countIn(changetype<usize>(workers.at(i)));
    if (count < fewest && isEligible(workers.at(i), request)) fewest = count;
  }
  return fewest;
}

function fewestWithALabel(rule: SpreadRule, key: Key, request: Request): i32 {
  let fewest = i32.MAX_VALUE;
  let label = key.firstHeld;
  while (label && fewest > 0) {
    const count = rule.countIn(changetype<usize>(label));
    for (let i = 0; i < label.holders.length && count < fewest; i++) {
      if (isEligible(changetype<Worker>(label.holders.at(i)), request)) fewest = count;
    }
    label = label.nextHeld;
  }
  return fewest;
}

function prepareRule(rule: SpreadRule, request: Request): void {
  const isLimited = min(rule.maxSkew, rule.maxPerDomain) < i32.MAX_VALUE;
  const key = rule.key;
  rule.axis = isLimited ? rule.group.axisFor(key) : null;
  rule.mostInDomain = rule.maxPerDomain;
  if (rule.group.isEmpty || rule.maxSkew >= rule.maxPerDomain) return;
  const fewest = key ? fewestWithALabel(rule, key, request) : fewestOnAWorker(rule, request);
  rule.mostInDomain = <i32>min(<i64>fewest + rule.maxSkew, <i64>rule.maxPerDomain);
}

/** Call before `brokenRule`, and again whenever a task of its groups has come or gone. */
export function prepareSpread(request: Request): void {
  for (let i = 0; i < request.spreads.length; i++) request.spreads.at(i).group.trimAxes();
  for (let i = 0; i < request.spreads.length; i++) prepareRule(request.spreads.at(i), request);
}

/** Counts the workers that `brokenRule` has turned down for a full domain. It may wrap. */
export let spreadRefusals = 0;

/** The first rule that keeps the task off the worker. */
export function brokenRule(worker: Worker, request: Request): SpreadRule | null {
  for (let i = 0; i < request.spreads.length; i++) {
    const rule = request.spreads.at(i);
    const domain = domainOf(worker, rule.key);
    if (!domain) return rule;
    if (rule.mostInDomain === i32.MAX_VALUE || rule.countIn(domain) < rule.mostInDomain) continue;
    spreadRefusals++;
    return rule;
  }
  return null;
}

/** Whether the worker is in a domain of every rule. */
export function hasDomains(worker: Worker, request: Request): bool {
  for (let i = 0; i < request.spreads.length; i++) {
    if (!domainOf(worker, request.spreads.at(i).key)) return false;
  }
  return true;
}
