// Whether one worker takes one task. This is the only test of fit: the index just narrows down whom to ask.

import { matchingTerm } from "../pool/clause";
import { Demand } from "../pool/demand";
import { Request } from "../pool/request";
import { Worker } from "../pool/worker";
import { Span } from "../support/span";

/** The rules that no release can change. @inline */
export function isAllowed(worker: Worker, request: Request): bool {
  const selector = request.selector;
  const tolerations = request.tolerations;
  if (request.isPinned && request.worker !== worker) return false;
  if (selector && matchingTerm(selector, worker) < 0) return false;
  return !tolerations || tolerations.passes(worker);
}

/** @inline */
export function hasRoom(worker: Worker, demands: Span<Demand>): bool {
  for (let i = 0; i < demands.length; i++) {
    const demand = demands.at(i);
    const stock = worker.stockOf(demand.resource);
    if (!stock || !demand.fits(stock)) return false;
  }
  return true;
}

export function fits(worker: Worker, request: Request): bool {
  return worker.isOpen && hasRoom(worker, request.demands) && isAllowed(worker, request);
}
