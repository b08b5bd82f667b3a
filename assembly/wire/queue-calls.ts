// Calls that add tasks to the queue and start them. Those that are given the clock's reading take that first.

import { hasQueue } from "../ledger/freed-workers";
import { Lease, TaskId } from "../ledger/lease";
import { findId } from "../ledger/task-ids";
import { commit } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import { Dispatched, Strategy } from "../protocol";
import { dequeue, submitTasks, waitingCount } from "../queue/backlog";
import { endPeek, readClock } from "../queue/clock";
import { endEvictionRun, planNextStart, Start } from "../queue/dispatch";
import { eachLine } from "../queue/each";
import { beginHandover, setStarting } from "../queue/handover";
import { Line, Submission } from "../queue/line";
import { planStartOn } from "../queue/pull";
import { takeBackEvicted } from "../queue/requeue";
import { rules } from "../queue/rules";
import { carryOutStart } from "../queue/start";
import { timeAlarms } from "../queue/vigil";
import { keepBack } from "../support/heap";
import { listWaitingTask, onRefusal } from "../support/host";
import { Slice } from "../support/slice";
import { beginCallInline } from "./call";
import { readText } from "./inbox";
import { makeRoomInOutbox, namedPlacementWords, write, writeNamedPlacement, writeRecord } from "./outbox";
import { readShape, readTasks } from "./read-task";

/** Other calls leave this much for a dispatch, so that an engine whose memory is full can still start what waits. */
export const DISPATCH_RESERVE: u64 = 256 * 1024;

export function beginQueueCall(reading: f64): void {
  beginCallInline();
  readClock(reading);
  takeBackEvicted();
}

export function countWaiting(): i32 {
  return waitingCount;
}

/** In: the tasks of a gang, or one task, then any topology. The submission lasts until it starts or is cancelled. */
export function submit(reading: f64, count: i32, strategy: Strategy, hasTopology: bool): Submission {
  beginQueueCall(reading);
  const submission = submitTasks(readTasks(count), strategy, hasTopology ? readShape() : null);
  commit();
  return submission;
}

/** In: an id. Returns the submission that it waits in, or 0. */
export function submissionOfId(): usize {
  beginQueueCall(NaN);
  const id = findId(readText());
  return id ? id.submission : 0;
}

/** It leaves the inbox and the outbox as they are. */
export function cancel(submission: Submission): void {
  dequeue(submission);
}

function listTasksOf(line: Line): void {
  let submission = line.submissions.first;
  while (submission) {
    const ids = submission.ids;
    for (let i = 0; i < ids.length; i++) listWaitingTask(changetype<TaskId>(ids.at(i)).text, submission.ticket.arrival);
    submission = submission.next<Submission>();
  }
}

/** Calls `listWaitingTask` for each, with a gang's tasks in their order. They must all have ids. */
export function listWaiting(): void {
  beginQueueCall(NaN);
  eachLine(listTasksOf);
}

/** Whether a dispatch may start something later, with no other change than the time. */
export function awaitsTime(): bool {
  return timeAlarms.first !== null;
}

function makeRoomForStart(submission: Submission): void {
  const shapes = submission.line.shapes;
  let words = 1;
  for (let i = 0; i < shapes.length; i++) {
    words += namedPlacementWords(shapes.at(i).demands.length, submission.ids.at(i));
  }
  makeRoomInOutbox(words);
}

function writeNamedPlacements(leases: Slice<Lease>): void {
  makeRoomInOutbox(1);
  write(leases.length);
  for (let i = 0; i < leases.length; i++) writeNamedPlacement(leases.at(i));
}

function answerWith(start: Start | null, sparedFrom: f64): Dispatched {
  if (!start) return Dispatched.Nothing;
  const victims = start.attempt.victims;
  if (victims.length > 0 && <f64>victims.at(victims.length - 1).number >= sparedFrom) return Dispatched.PutOff;
  writeRecord(start.line.first);
  writeNamedPlacements(victims);
  if (start.makesRoom && rules.handsOver) {
    beginHandover(start.line, start.attempt);
    return Dispatched.Handover;
  }
  makeRoomForStart(start.line.first);
  writeNamedPlacements(carryOutStart(start));
  return Dispatched.Started;
}

/**
 * Starts the next submission that can start, unless it would evict a lease numbered `sparedFrom` or more.
 * Out: the submission, COUNT { named placement evicted }..., and if it has started, COUNT { named placement }...
 */
export function startNext(reading: f64, sparedFrom: f64): Dispatched {
  keepBack(0);
  beginQueueCall(reading);
  const dispatched = answerWith(planNextStart(), sparedFrom);
  keepBack(DISPATCH_RESERVE);
  return dispatched;
}

/** The same for the first single task that may start on a worker. */
export function startOn(reading: f64, worker: Worker): Dispatched {
  keepBack(0);
  beginQueueCall(reading);
  const dispatched = answerWith(planStartOn(worker), Infinity);
  keepBack(DISPATCH_RESERVE);
  return dispatched;
}

onRefusal((): void => {
  keepBack(hasQueue ? DISPATCH_RESERVE : 0);
  endEvictionRun();
  endPeek();
  setStarting(false);
});
