// A task that names something rare needs no search: only the few workers that have it can fit.

import { Clause, matchingTerm, Selector, Term } from "../pool/clause";
import { HeldName } from "../pool/names";
import { Request } from "../pool/request";
import { Worker } from "../pool/worker";
import { ClauseKind } from "../protocol";
import { consider } from "./consider";
import { FEW_WORKERS, isCommon, standingOf } from "./index/upkeep";

/** A list of values is short enough to go through while it has about this many holders for each. */
const HOLDERS_PER_VALUE = 4;

export function ask(worker: Worker, request: Request): void {
  if (worker.isOffered) consider(worker, standingOf(worker), request);
}

function holderAt(name: HeldName, position: i32): Worker {
  return changetype<Worker>(name.holders.at(position));
}

/** A clause of the term that few workers pass. */
function narrowClause(term: Term): Clause | null {
  for (let c = 0; c < term.clauses.length; c++) {
    const clause = term.clauses.at(c);
    if (clause.kind !== ClauseKind.OneOf) continue;
    let holders = 0;
    for (let i = 0; i < clause.labelCount; i++) holders += clause.labelAt(i).holders.length;
    if (holders <= FEW_WORKERS + clause.labelCount * HOLDERS_PER_VALUE) return clause;
  }
  return null;
}

function askSelected(selector: Selector, request: Request): bool {
  for (let t = 0; t < selector.length; t++) {
    if (!narrowClause(selector.at(t))) return false;
  }
  for (let t = 0; t < selector.length; t++) {
    const clause = changetype<Clause>(narrowClause(selector.at(t)));
    for (let i = 0; i < clause.labelCount; i++) askLabelled(clause.labelAt(i), selector, t, request);
  }
  return true;
}

function askLabelled(label: HeldName, selector: Selector, term: i32, request: Request): void {
  for (let i = 0; i < label.holders.length; i++) {
    const worker = holderAt(label, i);
    // A worker that passes several terms is asked under the first.
    if (matchingTerm(selector, worker) === term) ask(worker, request);
  }
}

/** Asks every worker that might fit, if they are known to be few. Returns whether it did. */
export function askHolders(request: Request): bool {
  const pin = request.pin;
  if (pin) {
    const worker = pin.worker;
    if (worker) ask(worker, request);
    return true;
  }
  for (let d = 0; d < request.demands.length; d++) {
    const resource = request.demands.at(d).resource;
    if (isCommon(resource)) continue;
    for (let i = 0; i < resource.holders.length; i++) ask(holderAt(resource, i), request);
    return true;
  }
  const selector = request.selector;
  return selector !== null && askSelected(selector, request);
}

/** Asks the workers of each preference that few meet, so that the walk can leave its weight out of account. */
export function askPreferred(request: Request): void {
  for (let i = 0; i < request.preferences.length; i++) {
    const preference = request.preferences.at(i);
    preference.isExhausted = askSelected(preference.selector, request);
  }
}
