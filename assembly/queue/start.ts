// Starting a task or a gang that has a plan.

import { Lease } from "../ledger/lease";
import { commit } from "../ledger/transaction";
import { carryOut } from "../search/group";
import { Slice } from "../support/slice";
import { dequeue } from "./backlog";
import { ageByOneStart } from "./clock";
import { Start } from "./dispatch";
import { setStarting } from "./handover";
import { markEvicted, rememberSubmission } from "./requeue";
import { rules } from "./rules";
import { countOwnPasses } from "./strict";
import { noteTurn } from "./turns";

/** Carries out a plan, commits, and returns the new leases. */
export function carryOutStart(start: Start): Slice<Lease> {
  const line = start.line;
  const submission = line.first;
  setStarting(true);
  const leases = carryOut(start.attempt, submission.ids);
  setStarting(false);
  if (rules.preempts) rememberSubmission(submission, leases, rules.requeues);
  markEvicted(start.attempt.victims);
  commit();

  start.passing.count();
  if (rules.isStrict) countOwnPasses(line);
  noteTurn(line.tenant);
  ageByOneStart();
  dequeue(submission);
  return leases;
}
