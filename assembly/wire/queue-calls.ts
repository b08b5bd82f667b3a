import { makeRoomForFreedWorkers, startListingFreedWorkers } from "../ledger/freed-workers";
import { Lease, TaskId } from "../ledger/lease";
import { countPoolUsage, eachLease, tellQueue } from "../ledger/leases";
import { findId } from "../ledger/task-ids";
import { Tenant } from "../ledger/tenants";
import { commit } from "../ledger/transaction";
import { chargeTenant } from "../ledger/usage";
import { workers } from "../ledger/workers";
import { Resource } from "../model/resource";
import { Strategy } from "../protocol";
import { dequeue, eachShapeQueue, submitTasks, waitingCount } from "../queue/backlog";
import { DIMENSIONS, dimensions } from "../queue/demand-vector";
import { planNextStart } from "../queue/dispatch";
import { MAX_PATIENCE, rules } from "../queue/rules";
import { ShapeQueue, Submission } from "../queue/shape-queue";
import { startFirst } from "../queue/start";
import { listWaitingTask } from "../support/host";
import { beginCall } from "./call";
import { readInt, readNumber, readRecord, readText, rewindInbox } from "./inbox";
import { makeRoomInOutbox, namedPlacementWords, write, writeNamedPlacement } from "./outbox";
import { readTasks } from "./read-task";

function openAccountsOf(lease: Lease): void {
  for (let holding = lease.first; holding !== lease.end; holding = holding.next) {
    lease.tenant.openAccount(holding.resource);
  }
}

/** The first pass opens every account, so that the second, which is the real one, needs no memory. */
function readTenants(isReal: bool): void {
  rewindInbox();
  for (let tenants = readInt(); tenants > 0; tenants--) {
    const tenant = readRecord<Tenant>();
    const weight = readNumber();
    if (isReal) tenant.configure(weight);
    for (let quotas = readInt(); quotas > 0; quotas--) {
      const account = tenant.openAccount(readRecord<Resource>());
      const quota = readNumber();
      if (isReal) tenant.setQuota(account, quota);
      rules.hasQuotas = true;
    }
  }
}

/** In: COUNT { tenant, weight, COUNT { resource, quota }... }... */
export function attachQueue(patience: f64, preempts: bool, requeues: bool): void {
  beginCall();
  makeRoomForFreedWorkers(workers.length);
  dimensions.makeRoom(DIMENSIONS);
  readTenants(false);
  eachLease(openAccountsOf);

  readTenants(true);
  countPoolUsage();
  eachLease((lease: Lease): void => {
    chargeTenant(lease, 1);
    tellQueue(lease);
  });
  rules.patience = patience > MAX_PATIENCE ? Infinity : patience;
  rules.preempts = preempts;
  rules.requeues = preempts && requeues;
  startListingFreedWorkers();
}

export function countWaiting(): i32 {
  return waitingCount;
}

/** In: the tasks of a gang, or one task. The submission lasts until it starts or is cancelled. */
export function submit(count: i32, strategy: Strategy): Submission {
  beginCall();
  const submission = submitTasks(readTasks(count), strategy);
  commit();
  return submission;
}

/** In: an id. Returns the submission that it waits in, or 0. */
export function submissionOfId(): usize {
  rewindInbox();
  const id = findId(readText());
  return id ? id.submission : 0;
}

/** It leaves the inbox and the outbox as they are. */
export function cancel(submission: Submission): void {
  dequeue(submission);
}

function listTasksOf(queue: ShapeQueue): void {
  let submission = queue.first;
  while (submission) {
    const ids = submission.ids;
    for (let i = 0; i < ids.length; i++) listWaitingTask(changetype<TaskId>(ids.at(i)).text, submission.arrival);
    submission = submission.next;
  }
}

/** Calls `listWaitingTask` for each, with a gang's tasks in their order. They must all have ids. */
export function listWaiting(): void {
  eachShapeQueue(listTasksOf);
}

function makeRoomForStart(submission: Submission): void {
  const shapes = submission.queue.shapes;
  let words = 1;
  for (let i = 0; i < shapes.length; i++) {
    words += namedPlacementWords(shapes.at(i).demands.length, submission.ids.at(i));
  }
  makeRoomInOutbox(words);
}

/**
 * Starts the next submission that can start, and returns it, or 0.
 * Out, if there is one: COUNT { named placement evicted }... COUNT { named placement started }...
 */
export function startNext(): usize {
  beginCall();
  const attempt = planNextStart();
  if (!attempt) return 0;
  const queue = changetype<ShapeQueue>(attempt.waiter);
  const submission = changetype<Submission>(queue.first);
  makeRoomInOutbox(1);
  write(attempt.victims.length);
  for (let i = 0; i < attempt.victims.length; i++) writeNamedPlacement(attempt.victims.at(i));
  makeRoomForStart(submission);

  const leases = startFirst(queue, attempt);
  write(leases.length);
  for (let i = 0; i < leases.length; i++) writeNamedPlacement(leases.at(i));
  return changetype<usize>(submission);
}
