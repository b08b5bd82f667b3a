// Calls that set the queue up, change its terms and ask how it stands.

import { leaseCount, leaseNumbered } from "../ledger/leases";
import { Account, lastChangedTenant, Tenant } from "../ledger/tenants";
import { setDefaultTerms, Terms } from "../ledger/terms";
import { Resource } from "../model/resource";
import { ZERO_TOTAL } from "../model/total";
import { attach, prepareToAttach } from "../queue/attach";
import { waitingCount } from "../queue/backlog";
import { changeLeasePriority, changeTerms, changeWaitingPriority } from "../queue/changes";
import { endPeek, peekAtClock, readClock, readingAt } from "../queue/clock";
import { Submission } from "../queue/line";
import { rules } from "../queue/rules";
import { Status } from "../queue/status";
import { keepBack } from "../support/heap";
import { beginCall } from "./call";
import { readInt, readNumber, readRecord } from "./inbox";
import { makeRoomInOutbox, write, writeNamedPlacement, writeRecord } from "./outbox";
import { beginQueueCall, DISPATCH_RESERVE } from "./queue-calls";

/** terms: weight, COUNT { resource, quota }... */
function readTerms(): Terms {
  const weight = readNumber();
  const count = readInt();
  const terms = Terms.create(weight, count);
  for (let i = 0; i < count; i++) terms.addQuota(readRecord<Resource>(), readNumber());
  return terms;
}

/** In, of so many words: patience, preempts, hands over, favours short, requeues, default terms, COUNT { tenant, terms }... */
export function attachQueue(reading: f64, words: i32): void {
  beginCall();
  // Terms take less than four times the memory of their words, however the heap rounds them.
  const leases = prepareToAttach(<u64>words * 4 * sizeof<f64>());
  rules.patience = readNumber();
  rules.preempts = readInt() === 1;
  rules.handsOver = readInt() === 1;
  rules.favoursShort = readInt() === 1;
  rules.requeues = readInt() === 1;
  setDefaultTerms(readTerms());
  for (let left = readInt(); left > 0; left--) readRecord<Tenant>().setTerms(readTerms());
  readClock(reading);
  attach(leases);
  keepBack(DISPATCH_RESERVE);
}

/** For a call that may start a task with a duration. It leaves the inbox and the outbox as they are. */
export function tellTime(reading: f64): void {
  readClock(reading);
}

/** In: tenant, terms. */
export function setTenant(): void {
  beginQueueCall(NaN);
  changeTerms(readRecord<Tenant>(), readTerms());
}

export function setWaitingPriority(submission: Submission, priority: f64): void {
  beginQueueCall(NaN);
  changeWaitingPriority(submission, priority);
}

/** Returns whether it is held. */
export function setHeldPriority(number: f64, priority: f64): bool {
  beginQueueCall(NaN);
  const lease = leaseNumbered(number);
  if (lease) changeLeasePriority(lease, priority);
  return lease !== null;
}

/** Out: position, waited, WaitReason, expected start or NaN, tenant, resource or 0, then 0 or 1 { named placement awaited }. */
export function describeWait(reading: f64, submission: Submission): void {
  beginQueueCall(NaN);
  peekAtClock(reading);
  const status = Status.of(submission);
  const awaited = status.awaited;
  write(status.position);
  write(status.waited);
  write(status.reason);
  write(readingAt(status.expectedStart));
  endPeek();
  writeRecord(submission.line.tenant);
  writeRecord(status.resource);
  write(<f64>(awaited !== null));
  if (awaited) writeNamedPlacement(awaited);
}

function writeTenant(tenant: Tenant): void {
  makeRoomInOutbox(5);
  writeRecord(tenant);
  write(tenant.waitingCount);
  write(tenant.leaseCount);
  write(tenant.dominantShare(1));
  let account: Account | null = tenant.firstAccount;
  while (account) {
    makeRoomInOutbox(3);
    if (account.leaseCount > 0) {
      writeRecord(account.resource);
      write(account.used.numberAbove(ZERO_TOTAL, account.resource.unit));
    }
    account = account.nextAccount;
  }
  write(0);
}

/** Out: waiting, running, { tenant, waiting, running, share, { resource, used }... 0 }... 0 */
export function describeQueue(): void {
  beginQueueCall(NaN);
  write(waitingCount);
  write(leaseCount());
  let tenant = lastChangedTenant;
  while (tenant) {
    if (tenant.waitingCount + tenant.leaseCount > 0 || tenant.ownTerms) writeTenant(tenant);
    tenant = tenant.changedBefore;
  }
  makeRoomInOutbox(1);
  write(0);
}
