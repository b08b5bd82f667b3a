// Evicted tasks that the queue started wait again in their old position, as they were submitted.

import { Lease, TaskId } from "../ledger/lease";
import { TaskShape } from "../model/task-shape";
import { Strategy } from "../protocol";
import { endGuarantee } from "../support/heap";
import { Slice } from "../support/slice";
import { enqueue, guaranteeEnqueuing, Newcomer } from "./backlog";
import { Submission } from "./shape-queue";

/** Makes a started submission's leases remember what it takes to wait again. They must have details. */
export function rememberSubmission(submission: Submission, leases: Slice<Lease>): void {
  const queue = submission.queue;
  for (let i = 0; i < leases.length; i++) {
    const details = leases.at(i).details;
    queue.shapes.at(i).retain();
    details.shape = queue.shapes.at(i);
    details.arrival = submission.arrival;
    details.strategy = <u16>queue.strategy;
  }
}

/** A gang's victims are side by side. Its members that had finished do not wait again. */
function gangEnd(victims: Slice<Lease>, start: i32): i32 {
  let end = start + 1;
  while (end < victims.length && victims.at(end).details.isInGangOf(victims.at(start).details)) end++;
  return end;
}

function newcomerOf(victims: Slice<Lease>, start: i32, end: i32): Newcomer {
  const first = victims.at(start).details;
  const newcomer = Newcomer.of(end - start, <Strategy>first.strategy, first.arrival);
  for (let i = start; i < end; i++) newcomer.add(changetype<TaskShape>(victims.at(i).details.shape), victims.at(i).id);
  return newcomer;
}

function countReferences(newcomer: Newcomer, change: i32): void {
  for (let i = 0; i < newcomer.ids.length; i++) {
    newcomer.shapes.at(i).count(change);
    changetype<TaskId>(newcomer.ids.at(i)).count(change);
  }
}

/**
 * Takes from the victims what they need to wait again, which outlasts their leases, and guarantees the memory.
 */
export function prepareRequeue(victims: Slice<Lease>): Slice<Newcomer> {
  const returning = Slice.inScratch<Newcomer>(victims.length);
  let bytes: u64 = 0;
  for (let start = 0; start < victims.length; start = gangEnd(victims, start)) {
    if (!victims.at(start).details.shape) continue;
    const newcomer = newcomerOf(victims, start, gangEnd(victims, start));
    returning.push(newcomer);
    bytes += newcomer.mostBytes;
  }
  if (returning.length > 0) guaranteeEnqueuing(returning.length, bytes);
  for (let i = 0; i < returning.length; i++) countReferences(returning.at(i), 1);
  return returning;
}

export function requeue(returning: Slice<Newcomer>): void {
  for (let i = returning.length - 1; i >= 0; i--) {
    enqueue(returning.at(i), returning.at(i).findQueue());
    countReferences(returning.at(i), -1);
  }
  endGuarantee();
}
