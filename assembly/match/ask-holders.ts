// A task that names something rare needs no search: only the few workers that have it can fit.

import { holderAt, Worker } from "../ledger/worker";
import { HeldName } from "../model/names";
import { Clause, Selector, Term } from "../model/selector";
import { ClauseKind } from "../protocol";
import { Decision } from "./decision";
import { matchingTerm } from "./fit";
import { FEW_WORKERS, isCommon } from "./index/upkeep";

/** A list of values is short enough to go through while it has about this many holders for each. */
const HOLDERS_PER_VALUE = 4;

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

function askSelected(selector: Selector, decision: Decision): bool {
  for (let t = 0; t < selector.length; t++) {
    if (!narrowClause(selector.at(t))) return false;
  }
  for (let t = 0; t < selector.length; t++) {
    const clause = changetype<Clause>(narrowClause(selector.at(t)));
    for (let i = 0; i < clause.labelCount; i++) askLabelled(clause.labelAt(i), selector, t, decision);
  }
  return true;
}

function askLabelled(label: HeldName, selector: Selector, term: i32, decision: Decision): void {
  for (let i = 0; i < label.holders.length; i++) {
    const worker = holderAt(label, i);
    // A worker that passes several terms is asked under the first.
    if (matchingTerm(selector, worker) === term) decision.ask(worker);
  }
}

/** Asks every worker that might fit, if they are known to be few. Returns whether it did. @inline */
export function askHolders(decision: Decision): bool {
  const shape = decision.shape;
  const id = shape.workerId;
  if (id) {
    if (id.worker) decision.ask(changetype<Worker>(id.worker));
    return true;
  }
  for (let d = 0; d < shape.demands.length; d++) {
    const resource = shape.demands.at(d).resource;
    if (isCommon(resource)) continue;
    for (let i = 0; i < resource.holders.length; i++) decision.ask(holderAt(resource, i));
    return true;
  }
  const selector = shape.selector;
  return selector !== null && askSelected(selector, decision);
}

/** Asks the workers of each preference that few meet, so that the walk can leave its weight out of account. */
export function askPreferred(decision: Decision): void {
  const preferences = decision.shape.preferences;
  for (let i = 0; i < preferences.length; i++) {
    decision.exhausted.set(i, askSelected(preferences.at(i).selector, decision));
  }
}
