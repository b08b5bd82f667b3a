// Tries tasks on a type's worker, in the transaction, with the test of fit that `place` uses.
// Every worker of a plan has been through here, with its tasks in their listed order.

import { allocateOn, Portion } from "../ledger/allocation";
import { hold } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import { fits } from "../match/spread";
import { permanent } from "../support/heap";
import { rewindScratch, scratchMark } from "../support/scratch";
import { Span } from "../support/span";
import { Problem, TaskClass, WorkerType } from "./problem";

export function takesExactly(problem: Problem, type: WorkerType, taskClass: TaskClass): bool {
  problem.spend(2);
  return fits(type.worker, taskClass.shape);
}

/** For a task that the type's worker takes. */
export function holdOnType(problem: Problem, type: WorkerType, taskClass: TaskClass): void {
  const mark = scratchMark();
  const demands = taskClass.shape.demands;
  const allocation = Span.inScratch<Portion>(demands.length);
  problem.spend(8 + 4 * demands.length);
  allocateOn(allocation, type.worker, demands);
  hold(type.worker, allocation, taskClass.shape);
  rewindScratch(mark);
}

/** Counts a task in its spread groups for the rest of the plan, on a worker from `standInFor`. */
export function holdInGroups(standIn: Worker, taskClass: TaskClass): void {
  hold(standIn, Span.empty<Portion>(), taskClass.shape);
}

/** A worker of its own that has a type's labels. It is in no list, and has only its domains to offer. */
export function standInFor(type: WorkerType): Worker {
  const standIn = permanent<Worker>();
  memory.copy(changetype<usize>(standIn), changetype<usize>(type.worker), offsetof<Worker>());
  return standIn;
}
