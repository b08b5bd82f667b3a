// Whether one worker takes one task. These are the only tests of fit: the index just narrows down whom to ask.

import { matchingTerm } from "../pool/clause";
import { Demand } from "../pool/demand";
import { Request } from "../pool/request";
import { Worker } from "../pool/worker";
import { Span } from "../support/span";

/** @inline */
export function passesPin(worker: Worker, request: Request): bool {
  const pin = request.pin;
  return !pin || pin.worker === worker;
}

/** @inline */
export function passesSelectorAndTaints(worker: Worker, request: Request): bool {
  const selector = request.selector;
  if (selector && matchingTerm(selector, worker) < 0) return false;
  return !worker.isTainted || request.tolerations.passes(worker);
}

/** The rules that no release can change. @inline */
export function isAllowed(worker: Worker, request: Request): bool {
  return passesPin(worker, request) && passesSelectorAndTaints(worker, request);
}

/** The first demand that there is no room for now. @inline */
export function firstShortage(worker: Worker, demands: Span<Demand>): Demand | null {
  for (let i = 0; i < demands.length; i++) {
    const demand = demands.at(i);
    const stock = worker.stockOf(demand.resource);
    if (!stock || !demand.fits(stock)) return demand;
  }
  return null;
}

/** The first demand that would not fit even if the worker held nothing. */
export function firstBeyondCapacity(worker: Worker, demands: Span<Demand>): Demand | null {
  for (let i = 0; i < demands.length; i++) {
    const demand = demands.at(i);
    const stock = worker.stockOf(demand.resource);
    if (!stock || !demand.fitsCapacity(stock)) return demand;
  }
  return null;
}

/** Everything but spread rules. */
export function hasRoomAndIsAllowed(worker: Worker, request: Request): bool {
  return worker.isOpen && !firstShortage(worker, request.demands) && isAllowed(worker, request);
}

/** Whether the worker would take the task if it held nothing. Spread rules aside. */
export function couldTake(worker: Worker, request: Request): bool {
  return worker.maxTasks > 0 && !firstBeyondCapacity(worker, request.demands) && isAllowed(worker, request);
}
