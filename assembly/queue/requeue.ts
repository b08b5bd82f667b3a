// Evicted tasks that the queue started wait again once they have been released, in their old position, as they were submitted.

import { Lease, TaskId } from "../ledger/lease";
import { findLease } from "../ledger/leases";
import { EVICTED, removeReturning, returningStakes, returnsVersion, Stake, setRank, stakeOf } from "../ledger/stakes";
import { noteRankChanged } from "../ledger/tenure";
import { countName } from "../model/resident-shapes";
import { TaskShape } from "../model/task-shape";
import { Strategy } from "../protocol";
import { rewindScratch, scratchMark } from "../support/scratch";
import { Slice } from "../support/slice";
import { enqueue } from "./backlog";
import { Request, Submission } from "./line";

/** The `returnsVersion` when all that could wait again did. */
let settledAt: u64 = 0;

/** Makes a started submission's leases remember what they were. With `waitsAgain`, they will after an eviction. */
export function rememberSubmission(submission: Submission, leases: Slice<Lease>, waitsAgain: bool): void {
  const line = submission.line;
  for (let i = 0; i < leases.length; i++) {
    const stake = stakeOf(leases.at(i));
    line.shapes.at(i).retain();
    stake.shape = line.shapes.at(i);
    stake.ticket.copy(submission.ticket);
    stake.strategy = <u8>line.request.strategy;
    stake.topology = line.request.topology;
    countName(stake.topology, 1);
    stake.preempts = line.preempts;
    stake.waitsAgain = waitsAgain;
  }
}

export function markEvicted(victims: Slice<Lease>): void {
  for (let i = 0; i < victims.length; i++) {
    setRank(stakeOf(victims.at(i)), EVICTED);
    noteRankChanged(victims.at(i));
  }
}

/** It and the others of its gang, which follow it from the youngest. Members that had finished are not among them. */
function gangFrom(youngest: Stake): Slice<Stake> {
  const gang = Slice.inScratch<Stake>(max(youngest.gangSize, 1));
  let stake: Stake | null = youngest;
  do {
    gang.push(changetype<Stake>(stake));
    stake = changetype<Stake>(stake).next<Stake>();
  } while (stake && youngest.gangSize > 0 && stake.number >= youngest.gangStart);
  return gang;
}

function isGangStillHeld(stake: Stake): bool {
  for (let i = 0; i < stake.gangSize; i++) {
    if (findLease(stake.gangStart + i)) return true;
  }
  return false;
}

function waitAgain(gang: Slice<Stake>): void {
  const first = gang.at(0);
  const tenant = changetype<usize>(first.tenant);
  const request = Request.of(gang.length, first.priority, tenant, <Strategy>first.strategy, first.preempts);
  const ids = Slice.inScratch<TaskId | null>(gang.length);
  for (let i = 0; i < gang.length; i++) {
    const stake = gang.at(gang.length - 1 - i);
    request.setTask(i, changetype<TaskShape>(stake.shape), stake.duration);
    ids.push(stake.id);
  }
  request.topology = first.topology;
  enqueue(request, first.ticket, ids);
  for (let i = 0; i < gang.length; i++) removeReturning(gang.at(i));
}

function takeBackAll(): void {
  const mark = scratchMark();
  let stake = returningStakes.first;
  while (stake) {
    const gang = gangFrom(stake);
    stake = gang.at(gang.length - 1).next<Stake>();
    if (!isGangStillHeld(gang.at(0))) waitAgain(gang);
    rewindScratch(mark);
  }
  settledAt = returnsVersion;
}

/** A release may not need memory, so this is left to the queue's next call. A gang waits until all of it has gone. @inline */
export function takeBackEvicted(): void {
  if (settledAt !== returnsVersion) takeBackAll();
}
