// Changes to the ledger that are only tried out. Each is written down, so that it can be undone.
// None outlasts its call: a refusal undoes them all.

import { reindex } from "../match/index/upkeep";
import { Grant } from "../pool/grant";
import { Lease } from "../pool/lease";
import { findLease } from "../pool/ledger";
import { Terms } from "../pool/terms";
import { Worker } from "../pool/worker";
import { permanent } from "../support/heap";
import { onRefusal } from "../support/host";
import { List } from "../support/list";

enum Step {
  Take = 0,
  Suspend = 1,
  Resume = 2,
  SetAside = 3,
  Reindex = 4,
}

const STEP_WORDS = 4;
/** For each step: its kind, a worker or a lease, and for Take a grant and terms. */
const journal = permanent<List<usize>>();
/** While a worker is set aside the index may be rebuilt, and so may have seen a suspension. */
let indexIsInvolved = false;

onRefusal((): void => undoTo(0));

function record(step: Step, subject: usize, grant: usize, terms: usize): void {
  journal.makeRoom(STEP_WORDS);
  journal.push(terms);
  journal.push(grant);
  journal.push(subject);
  journal.push(step);
}

/** For `undoTo`. */
export function trialMark(): i32 {
  return journal.length;
}

export function undoTo(mark: i32): void {
  while (journal.length > mark) {
    const step = <Step>journal.pop();
    const subject = journal.pop();
    const grant = journal.pop();
    const terms = changetype<Terms | null>(journal.pop());
    if (step === Step.Take) applyGrant(changetype<Worker>(subject), changetype<Grant>(grant), -1);
    else if (step === Step.SetAside) applySetAside(changetype<Worker>(subject), false);
    else if (step === Step.Reindex) reindex(changetype<Worker>(subject));
    else undoSuspension(changetype<Lease>(subject), step === Step.Resume);
    if (terms) terms.leaveGroups();
  }
  if (mark === 0) indexIsInvolved = false;
}

function applyGrant(worker: Worker, grant: Grant, sign: i32): void {
  for (let i = 0; i < grant.length; i++) {
    const portion = grant.at(i);
    worker.heldStock(portion.resource).adjust(portion.amount, portion.devices, -sign);
  }
  worker.tasks += sign;
}

/** As if a task held the grant. The grant, and any terms, must stay as they are until this is undone. */
export function take(worker: Worker, grant: Grant, terms: Terms | null): void {
  record(Step.Take, changetype<usize>(worker), changetype<usize>(grant), changetype<usize>(terms));
  applyGrant(worker, grant, 1);
  if (terms) terms.joinGroups();
}

/** For a caller that reindexes a worker after its next step: undoing that step will reindex it again. */
export function reindexOnUndo(worker: Worker): void {
  record(Step.Reindex, changetype<usize>(worker), 0, 0);
}

function applySetAside(worker: Worker, isSetAside: bool): void {
  worker.isSetAside = isSetAside;
  reindex(worker);
}

/** Hides a worker from the index, which then need not follow the changes tried on it. */
export function setAside(worker: Worker): void {
  record(Step.SetAside, changetype<usize>(worker), 0, 0);
  indexIsInvolved = true;
  applySetAside(worker, true);
}

function applySuspension(lease: Lease, isSuspended: bool): void {
  const sign = isSuspended ? 1 : -1;
  const terms = lease.terms;
  for (let holding = lease.first; holding !== lease.end; holding = holding.next) {
    lease.worker.heldStock(holding.resource).adjust(holding.amount, holding.devices, sign);
  }
  lease.worker.tasks -= sign;
  lease.isSuspended = isSuspended;
  if (terms && isSuspended) terms.leaveGroups();
  if (terms && !isSuspended) terms.joinGroups();
}

function undoSuspension(lease: Lease, isSuspended: bool): void {
  applySuspension(lease, isSuspended);
  if (indexIsInvolved) reindex(lease.worker);
}

function setOneSuspended(lease: Lease, isSuspended: bool): void {
  if (lease.isSuspended === isSuspended) return;
  record(isSuspended ? Step.Suspend : Step.Resume, changetype<usize>(lease), 0, 0);
  applySuspension(lease, isSuspended);
}

/** As if a lease, with the rest of its gang, were evicted, or after all were not. */
export function setSuspended(lease: Lease, isSuspended: bool): void {
  const terms = lease.terms;
  setOneSuspended(lease, isSuspended);
  for (let i = 0; terms && i < terms.gangSize; i++) {
    const member = findLease(terms.gangStart + i);
    if (member) setOneSuspended(member, isSuspended);
  }
}

/** Adds to a list the leases that the trial has left suspended. */
export function listSuspended(leases: List<Lease>): void {
  for (let at = 0; at < journal.length; at += STEP_WORDS) {
    const lease = changetype<Lease>(journal.at(at + 2));
    if (journal.at(at + 3) === <usize>Step.Suspend && lease.isSuspended) leases.push(lease);
  }
}
