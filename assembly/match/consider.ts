// The exact check of each worker that a search cannot rule out.

import { matchingTerm } from "../pool/clause";
import { Request } from "../pool/request";
import { Worker } from "../pool/worker";
import { firstShortage, hasRoomAndIsAllowed, isAllowed } from "./fit";
import { scoreOf } from "./policy";
import { clearsBar, clearsWeighedBar, shortlist } from "./shortlist";
import { brokenRule } from "./spread";

/** A further test, of the caller's own, for workers that fit. It may not search or reindex. */
export type Gate = (worker: Worker, request: Request) => bool;

let gate: Gate | null = null;
/** Whether the task has no preferences or spread rules, and there is no gate. */
let isPlain = true;
/** Workers that were asked and then turned down for their labels or taints. */
export let wastedOnRules = 0;

export function forgetWaste(): void {
  wastedOnRules = 0;
}

/** @inline */
export function startConsidering(request: Request, withGate: Gate | null): void {
  gate = withGate;
  isPlain = !withGate && (request.preferences.length | request.spreads.length) === 0;
}

/** The whole test, after `prepareSpread`. */
export function fits(worker: Worker, request: Request): bool {
  return hasRoomAndIsAllowed(worker, request) && !brokenRule(worker, request);
}

/** For a worker that takes tasks. Returns false if it had too little room, or cost too much. @inline */
export function consider(worker: Worker, standing: i64, request: Request): bool {
  if (!isAllowed(worker, request)) {
    wastedOnRules++;
    return true;
  }
  if (firstShortage(worker, request.demands)) return false;
  const score = scoreOf(worker, request, standing);
  if (!isPlain) return considerFurther(worker, score, request);
  if (!clearsBar(score, worker.order)) return false;
  shortlist(worker, 0, score);
  return true;
}

/** The sum of the preferences that the worker meets, or -1 if one of them has had it considered already. */
function weightOf(worker: Worker, request: Request): f64 {
  let weight: f64 = 0;
  for (let i = 0; i < request.preferences.length; i++) {
    const preference = request.preferences.at(i);
    if (matchingTerm(preference.selector, worker) < 0) continue;
    if (preference.isExhausted) return -1;
    weight += preference.weight;
  }
  return weight;
}

function considerFurther(worker: Worker, score: i64, request: Request): bool {
  const weight = weightOf(worker, request);
  const further = gate;
  if (!clearsWeighedBar(weight, score, worker.order)) {
    if (request.preferences.length > 0) wastedOnRules++;
    return false;
  }
  if (!brokenRule(worker, request) && (!further || further(worker, request))) shortlist(worker, weight, score);
  return true;
}
