// Whether one worker takes one task. With `ledger/room.ts` and `spread.ts`, these are the only tests of fit:
// the index just narrows down whom to ask.

import { firstBeyondCapacity, firstShortage } from "../ledger/room";
import { domainOf, listedGroup } from "../ledger/spread-groups";
import { Worker } from "../ledger/worker";
import { Label } from "../model/label";
import { Clause, Selector, Term } from "../model/selector";
import { TaskShape } from "../model/task-shape";
import { ClauseKind } from "../protocol";

export function firstUntolerated(worker: Worker, tolerations: Clause): Label | null {
  for (let position = <i32>worker.labelCount; position < <i32>worker.labelAndTaintCount; position++) {
    const taint = worker.labelAt(position).label;
    if (!tolerations.tolerates(taint)) return taint;
  }
  return null;
}

export function passesClause(worker: Worker, clause: Clause): bool {
  if (clause.kind === ClauseKind.Tolerates) return firstUntolerated(worker, clause) === null;
  if (clause.kind === ClauseKind.HasVacancy) return hasVacancy(worker, clause);
  return clause.accepts(worker.labelOf(clause.key));
}

function hasVacancy(worker: Worker, clause: Clause): bool {
  const domain = domainOf(worker, clause.key);
  return domain !== 0 && <f64>listedGroup(clause).countIn(clause.key, domain) < clause.bound;
}

export function firstFailedClause(worker: Worker, term: Term): Clause | null {
  const clauses = term.clauses;
  for (let i = 0; i < clauses.length; i++) {
    if (!clauses.at(i).accepts(worker.labelOf(clauses.at(i).key))) return clauses.at(i);
  }
  return null;
}

/** The position of the first term that the worker passes, or -1. */
export function matchingTerm(selector: Selector, worker: Worker): i32 {
  for (let i = 0; i < selector.length; i++) {
    if (!firstFailedClause(worker, selector.at(i))) return i;
  }
  return -1;
}

/** @inline */
export function passesWorkerId(worker: Worker, shape: TaskShape): bool {
  const id = shape.workerId;
  return !id || id.worker === changetype<usize>(worker);
}

/** @inline */
export function passesSelectorAndTaints(worker: Worker, shape: TaskShape): bool {
  const selector = shape.selector;
  if (selector && matchingTerm(selector, worker) < 0) return false;
  return !worker.isTainted || firstUntolerated(worker, shape.tolerations) === null;
}

/** The rules that no release can change. @inline */
export function isAllowed(worker: Worker, shape: TaskShape): bool {
  return passesWorkerId(worker, shape) && passesSelectorAndTaints(worker, shape);
}

/** Everything but spread rules. */
export function hasRoomAndIsAllowed(worker: Worker, shape: TaskShape): bool {
  return worker.isOpen && !firstShortage(worker, shape.demands) && isAllowed(worker, shape);
}

/** Whether the worker would take the task if it held nothing. Spread rules aside. */
export function couldTake(worker: Worker, shape: TaskShape): bool {
  return worker.maxTasks > 0 && !firstBeyondCapacity(worker, shape.demands) && isAllowed(worker, shape);
}
