// Starting a task or a gang that has a plan.

import { freedVersion } from "../ledger/freed-workers";
import { Lease } from "../ledger/lease";
import { commit } from "../ledger/transaction";
import { policy } from "../match/policy";
import { Attempt } from "../search/attempt";
import { carryOut } from "../search/group";
import { Members } from "../search/members";
import { Slice } from "../support/slice";
import { Span } from "../support/span";
import { giveUpRoom, noteStart } from "./back-off";
import { dequeue, nextArrival } from "./backlog";
import { prepareRequeue, rememberSubmission, requeue } from "./requeue";
import { rules } from "./rules";
import { Readiness, ShapeQueue, Submission } from "./shape-queue";
import { setReadiness } from "./shape-tree";
import { TenantQueue, tenantQueueOf, tenantQueues } from "./tenant-queue";

/** A start passes the tasks of a tenant queue that arrived before some point. */
@unmanaged
class Pass {
  before: f64;
  tenantQueue: TenantQueue;
  private padding: u32;
}

/** Whom a start would pass, by the shares as they are before it. */
function findPasses(starter: ShapeQueue): Span<Pass> {
  const count = rules.patience < Infinity ? tenantQueues.length : 0;
  const passes = Span.inScratch<Pass>(count);
  for (let i = 0; i < count && tenantQueues.at(i).priority >= starter.priority; i++) {
    const tenantQueue = tenantQueues.at(i);
    if (tenantQueue.lastArrival < tenantQueue.impatientBefore) continue;
    const lead = tenantQueue.leadOver(tenantQueueOf(starter));
    if (lead < 0) continue;
    const pass = passes.append();
    pass.tenantQueue = tenantQueue;
    pass.before = lead > 0 ? nextArrival : starter.arrival;
  }
  return passes;
}

function noteStarted(queue: ShapeQueue, members: Members): void {
  const tookWhatWasReserved = members.length === 1 && !policy.chooseDevices;
  giveUpRoom(queue, tookWhatWasReserved ? members.at(0).worker : null);
  noteStart();
  if (queue.readiness !== Readiness.Notified) return;
  setReadiness(queue, queue.isKnownBlocked ? Readiness.Blocked : Readiness.Untried);
  tenantQueueOf(queue).exhaustedAt = freedVersion - 1;
}

/** Carries out the plan of a shape queue's first submission, commits, and returns its leases. */
export function startFirst(queue: ShapeQueue, attempt: Attempt): Slice<Lease> {
  const submission = changetype<Submission>(queue.first);
  const passes = findPasses(queue);
  const leases = carryOut(attempt, submission.ids, rules.requeues);
  if (rules.requeues) rememberSubmission(submission, leases);
  const returning = prepareRequeue(attempt.victims);
  commit();

  for (let i = 0; i < passes.length; i++) passes.at(i).tenantQueue.notePassed(passes.at(i).before, rules.patience);
  noteStarted(queue, attempt.members);
  dequeue(submission);
  requeue(returning);
  return leases;
}
