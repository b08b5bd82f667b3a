// One whole decision.

import { Request } from "../pool/request";
import { Worker } from "../pool/worker";
import { workers } from "../pool/workers";
import { List } from "../support/list";
import { ask, askHolders, askPreferred } from "./ask-holders";
import { forgetWaste, Gate, startConsidering, wastedOnRules } from "./consider";
import { refineSieve, setSieve } from "./index/sieve";
import { root } from "./index/tree";
import { FEW_WORKERS, settle } from "./index/upkeep";
import { Bounds, policy, prepareToScore } from "./policy";
import { chosenWorker, startShortlist } from "./shortlist";
import { prepareSpread } from "./spread";
import { walkByBound, walkByStanding, walkEveryFit } from "./walk";

/** @inline */
function startSearch(request: Request, length: i32, gate: Gate | null): void {
  settle();
  startShortlist(length);
  startConsidering(request, gate);
  prepareToScore(request);
  if (request.spreads.length > 0) prepareSpread(request);
  for (let i = 0; i < request.preferences.length; i++) request.preferences.at(i).isExhausted = false;
}

/** Fills the shortlist with the best `length` workers that fit, and pass the gate if there is one. */
export function search(request: Request, length: i32, gate: Gate | null): void {
  const preferences = request.preferences;
  startSearch(request, length, gate);
  if (askHolders(request)) return;
  if (preferences.length > 0) askPreferred(request);

  const surcharge = policy.surcharge;
  const bounds: Bounds | null = surcharge ? surcharge.bounds : null;
  setSieve(request);
  if (bounds) bounds.prepare(request);
  if (bounds || preferences.length > 0) walkByBound(root, request, bounds);
  else if (surcharge) walkEveryFit(root, request);
  else walkByStanding(root, request);

  // A new row costs a visit to every worker, so one is made only when the lack of it has cost as much.
  if (wastedOnRules > workers.length + FEW_WORKERS) {
    refineSieve(request);
    forgetWaste();
  }
}

export function chooseWorker(request: Request, gate: Gate | null): Worker | null {
  search(request, 1, gate);
  return chosenWorker();
}

/** For a caller that knows that no other worker will do. */
export function chooseAmong(listed: List<Worker>, request: Request, gate: Gate | null): Worker | null {
  startSearch(request, 1, gate);
  for (let i = 0; i < listed.length; i++) ask(listed.at(i), request);
  return chosenWorker();
}
