import { Request } from "../pool/request";
import { Worker } from "../pool/worker";
import { hasRoom, isAllowed } from "./fit";
import { scoreOf } from "./policy";
import { clearsBar, shortlist } from "./shortlist";

/** Workers that were asked and then turned down for their labels or taints. */
export let wastedOnRules = 0;

export function forgetWaste(): void {
  wastedOnRules = 0;
}

/** The exact check, for a worker that takes tasks. Returns false if it had too little room, or cost too much. @inline */
export function consider(worker: Worker, standing: i64, request: Request): bool {
  if (!isAllowed(worker, request)) {
    wastedOnRules++;
    return true;
  }
  if (!hasRoom(worker, request.demands)) return false;
  const score = scoreOf(worker, request, standing);
  if (!clearsBar(score, worker.order)) return false;
  shortlist(worker, score);
  return true;
}
