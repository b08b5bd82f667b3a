// Tries tasks on a type's worker, with the ledger and the test of fit that `place` uses.
// Every worker of a plan has been through here, with its tasks in their listed order.

import { hasRoomAndIsAllowed } from "../../match/fit";
import { brokenRule, prepareSpread } from "../../match/spread";
import { fillGrant, Portion } from "../../pool/grant";
import { newestLease } from "../../pool/lease";
import { closeLease, openLease } from "../../pool/ledger";
import { Request } from "../../pool/request";
import { Worker } from "../../pool/worker";
import { rewindScratch, scratchMark } from "../../support/scratch";
import { Span } from "../../support/span";
import { spend } from "./effort";

export function benchTakes(worker: Worker, request: Request): bool {
  spend(2);
  if (!hasRoomAndIsAllowed(worker, request)) return false;
  prepareSpread(request);
  return !brokenRule(worker, request);
}

/** For a task that the worker takes. */
export function putOnBench(worker: Worker, request: Request): void {
  const mark = scratchMark();
  spend(8 + 4 * request.demands.length);
  const grant = Span.inScratch<Portion>(request.demands.length);
  fillGrant(grant, worker, request.demands);
  openLease(worker, grant, request, false);
  rewindScratch(mark);
}

export function clearBench(worker: Worker): void {
  for (let lease = newestLease(worker); lease; lease = newestLease(worker)) closeLease(lease);
}
