// Tasks joining the queue and leaving it.

import { TaskId } from "../ledger/lease";
import { Ticket } from "../ledger/stakes";
import { takeId } from "../ledger/task-ids";
import { Tenant, tenantOf } from "../ledger/tenants";
import { releaseAtEnd } from "../ledger/transaction";
import { retainBareShape, retainShape } from "../model/resident-shapes";
import { Task } from "../model/task-shape";
import { Topology } from "../model/topology";
import { Strategy } from "../protocol";
import { allocate, endGuarantee, free } from "../support/heap";
import { scratchRecord } from "../support/scratch";
import { Slice } from "../support/slice";
import { Span } from "../support/span";
import { countTicket, fillTicket } from "./clock";
import { stopHolding } from "./holding";
import { Line, Readiness, Request, Submission } from "./line";
import { Among } from "./line-tree";
import { closeLine, findLine, LinePlan } from "./open-line";
import { setReadiness } from "./readiness";
import { refreshLine, setSince, tenantQueueOf } from "./tenant-queue";
import { noteReturn } from "./turns";
import { closeVigil, pace } from "./vigil";

export let waitingCount = 0;

/** Room is held for one submission, and its passes are its own, so the next in its line inherits neither. */
function endVigil(line: Line): void {
  stopHolding(line);
  if (line.vigil) closeVigil(line);
}

function join(submission: Submission, line: Line): void {
  const queue = tenantQueueOf(line);
  const ticket = submission.ticket;
  submission.line = line;
  line.submissions.insert(submission);
  queue.submissionCount++;
  if (ticket.arrival < queue.since) setSince(queue, ticket.arrival);
  if (ticket.key >= line.key) return;
  endVigil(line);
  // It may use the room that is held for the lines that it comes before.
  const passesHolder = queue.tree.hasAny(Among.Holding, line.key);
  line.key = ticket.key;
  if (passesHolder) setReadiness(line, Readiness.Untried);
  else refreshLine(line);
}

/** It leaves an empty line open. */
function leave(submission: Submission): void {
  const line = submission.line;
  const wasFirst = line.first === submission;
  line.submissions.remove(submission);
  tenantQueueOf(line).submissionCount--;
  if (!wasFirst) return;
  endVigil(line);
  if (!line.submissions.first) return;
  line.key = line.first.ticket.key;
  refreshLine(line);
  line.first.prefetchFollower();
}

function countWaiting(tenant: Tenant, change: i32): void {
  if (tenant.waitingCount === 0) noteReturn(tenant);
  tenant.waitingCount += change;
  waitingCount += change;
}

/** The request's line. If that is new, so many more bytes are guaranteed too, and the caller ends the guarantee. */
export function lineFor(request: Request, ticket: Ticket, moreBytes: u64): Line {
  const found = findLine(request);
  return found ? found : LinePlan.of(request).open(ticket, moreBytes);
}

/** It changes nothing if it is refused. */
export function enqueue(request: Request, ticket: Ticket, ids: Slice<TaskId | null>): Submission {
  const bytes = Submission.bytes(ids.length);
  const line = lineFor(request, ticket, <u64>bytes * 2);
  const submission = changetype<Submission>(allocate(bytes));
  endGuarantee();
  submission.ticket.copy(ticket);
  submission.ids.length = 0;
  for (let i = 0; i < ids.length; i++) {
    const id = ids.at(i);
    submission.ids.push(id);
    if (!id) continue;
    id.retain();
    id.submission = changetype<usize>(submission);
  }
  countWaiting(line.tenant, ids.length);
  join(submission, line);
  return submission;
}

/** Adds a task, or a gang of one priority and one tenant. A gang evicts only if all its tasks may. */
export function submitTasks(tasks: Span<Task>, strategy: Strategy, topology: Topology | null): Submission {
  const first = tasks.at(0).shape;
  const request = Request.of(tasks.length, first.priority, changetype<usize>(tenantOf(first)), strategy, true);
  const ids = Slice.inScratch<TaskId | null>(tasks.length);
  for (let i = 0; i < tasks.length; i++) {
    const shape = tasks.at(i).shape;
    const bare = retainBareShape(shape);
    releaseAtEnd(bare);
    request.setTask(i, bare, shape.duration);
    request.preempts &= <u16>shape.preempts;
    ids.push(takeId(tasks.at(i).id));
  }
  if (topology) {
    const resident = retainShape(topology);
    releaseAtEnd(resident);
    request.topology = resident;
  }
  const ticket = scratchRecord<Ticket>();
  fillTicket(ticket, request.longestDuration);
  const submission = enqueue(request, ticket, ids);
  countTicket(ticket, request.longestDuration);
  pace.ticks++;
  return submission;
}

/** To another line of the same tenant. It needs no memory. */
export function moveTo(submission: Submission, line: Line): void {
  const old = submission.line;
  if (line === old) return;
  leave(submission);
  join(submission, line);
  if (!old.submissions.first) closeLine(old);
}

/** For one that has started or is cancelled. It needs no memory. */
export function dequeue(submission: Submission): void {
  const line = submission.line;
  const ids = submission.ids;
  countWaiting(line.tenant, -ids.length);
  leave(submission);
  if (!line.submissions.first) closeLine(line);
  for (let i = 0; i < ids.length; i++) {
    const id = ids.at(i);
    if (!id) continue;
    id.submission = 0;
    id.release();
  }
  free(changetype<usize>(submission), Submission.bytes(ids.length));
}
