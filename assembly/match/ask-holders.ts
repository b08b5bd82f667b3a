// A task that names something rare needs no search: only the few workers that have it can fit.

import { holderAt, Worker } from "../ledger/worker";
import { HeldName } from "../model/names";
import { Resource } from "../model/resource";
import { Clause, Selector, Term } from "../model/selector";
import { TaskShape } from "../model/task-shape";
import { ClauseKind } from "../protocol";
import { Decision } from "./decision";
import { matchingTerm } from "./fit";
import { FEW_WORKERS, isCommon } from "./index/upkeep";

/** A list of values is short enough to go through while it has about this many holders for each. */
const HOLDERS_PER_VALUE = 4;

/** A clause of the term that few workers pass. */
function rareClause(term: Term): Clause | null {
  for (let c = 0; c < term.clauses.length; c++) {
    const clause = term.clauses.at(c);
    if (clause.kind !== ClauseKind.OneOf) continue;
    let holders = 0;
    for (let i = 0; i < clause.labelCount; i++) holders += clause.labelAt(i).holders.length;
    if (holders <= FEW_WORKERS + clause.labelCount * HOLDERS_PER_VALUE) return clause;
  }
  return null;
}

/** Whether few workers pass it. */
export function selectsFew(selector: Selector): bool {
  for (let t = 0; t < selector.length; t++) {
    if (!rareClause(selector.at(t))) return false;
  }
  return true;
}

function askSelected(selector: Selector, decision: Decision): void {
  for (let t = 0; t < selector.length; t++) {
    const clause = changetype<Clause>(rareClause(selector.at(t)));
    for (let i = 0; i < clause.labelCount; i++) askLabelled(clause.labelAt(i), selector, t, decision);
  }
}

function askLabelled(label: HeldName, selector: Selector, term: i32, decision: Decision): void {
  for (let i = 0; i < label.holders.length; i++) {
    const worker = holderAt(label, i);
    // A worker that passes several terms is asked under the first.
    if (matchingTerm(selector, worker) === term) decision.ask(worker);
  }
}

function rareResource(shape: TaskShape): Resource | null {
  for (let i = 0; i < shape.demands.length; i++) {
    if (!isCommon(shape.demands.at(i).resource)) return shape.demands.at(i).resource;
  }
  return null;
}

/** Whether the workers that might fit are known to be few. */
export function namesSomethingRare(shape: TaskShape): bool {
  const selector = shape.selector;
  return shape.workerId !== null || rareResource(shape) !== null || (selector !== null && selectsFew(selector));
}

/** The one worker that has an id or a resource that the task names, if there is such a one. */
export function soleHolder(shape: TaskShape): Worker | null {
  const id = shape.workerId;
  if (id) return changetype<Worker | null>(id.worker);
  const resource = rareResource(shape);
  return resource && resource.holders.length === 1 ? holderAt(resource, 0) : null;
}

/** Asks the few workers that have what the task names. */
export function askHolders(decision: Decision): void {
  const id = decision.shape.workerId;
  if (id) {
    if (id.worker) decision.ask(changetype<Worker>(id.worker));
    return;
  }
  const resource = rareResource(decision.shape);
  if (!resource) askSelected(changetype<Selector>(decision.shape.selector), decision);
  else for (let i = 0; i < resource.holders.length; i++) decision.ask(holderAt(resource, i));
}

/** Asks the workers of each preference that few meet, so that the walk can leave its weight out of account. */
export function askPreferred(decision: Decision): void {
  const preferences = decision.shape.preferences;
  for (let i = 0; i < preferences.length; i++) {
    if (!selectsFew(preferences.at(i).selector)) continue;
    askSelected(preferences.at(i).selector, decision);
    decision.exhausted.set(i, true);
  }
}
