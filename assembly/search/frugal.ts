// Whole devices use more of a quota on some workers than on others, so the policy's choice for one member can leave
// too little for the rest. A frugal search tries the workers in the order of what the member would use there.

import { mayExceedQuota } from "../ledger/quotas";
import { Waiter } from "../ledger/reservations";
import { totalTaken } from "../ledger/room";
import { rollBackTo, savepoint } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import { couldTake } from "../match/fit";
import { Demand } from "../model/demand";
import { TaskShape } from "../model/task-shape";
import { Attempt } from "./attempt";

function variesUnderQuota(demand: Demand, waiter: Waiter): bool {
  return demand.dependsOnDevices && waiter.tenant.terms.quotaOf(demand.resource) !== null;
}

export function isChargedUnevenly(shape: TaskShape, waiter: Waiter): bool {
  for (let i = 0; i < shape.demands.length; i++) {
    if (variesUnderQuota(shape.demands.at(i), waiter)) return true;
  }
  return false;
}

/** Whether a gang may fit its quota on some workers and not on others. */
export function mayNeedFrugality(attempt: Attempt): bool {
  const waiter = attempt.waiter;
  if (!waiter || !mayExceedQuota(waiter, attempt.allowance)) return false;
  for (let m = 0; m < attempt.members.length; m++) {
    if (isChargedUnevenly(attempt.members.at(m).shape, waiter)) return true;
  }
  return false;
}

/** In multiples of the least that it could take, summed over resources. Infinity if the worker does not take it. */
function chargeOnEntered(worker: Worker, shape: TaskShape, attempt: Attempt): f64 {
  if (!attempt.accepts(worker, shape)) return Infinity;
  let charge: f64 = 0;
  for (let i = 0; i < shape.demands.length; i++) {
    const demand = shape.demands.at(i);
    if (!variesUnderQuota(demand, changetype<Waiter>(attempt.waiter))) continue;
    charge += <f64>totalTaken(demand, worker.knownSupply(demand.resource)) / <f64>demand.leastTotal;
  }
  return charge;
}

/** The workers that are hidden from the index are those that have a member, and have been entered. */
function chargeOn(worker: Worker, shape: TaskShape, attempt: Attempt): f64 {
  if (!couldTake(worker, shape)) return Infinity;
  const start = savepoint();
  if (!worker.isExcluded) attempt.enter(worker);
  const charge = chargeOnEntered(worker, shape, attempt);
  rollBackTo(start);
  return charge;
}

/** Below every charge. A scan that goes by position alone keeps it. */
const NO_CHARGE: f64 = -1;

/** How far a search has got among an attempt's workers. */
@unmanaged
export class Scan {
  /** Of the last worker that it gave, if it goes by charge. */
  private charge: f64;
  /** The position after that worker's. */
  scanned: i32;

  /** At the beginning, or where another has got. One that goes by charge gives its last worker again. */
  startAt(other: Scan | null): void {
    this.charge = other ? other.charge : NO_CHARGE;
    this.scanned = other ? other.scanned - <i32>(other.charge !== NO_CHARGE) : 0;
  }

  /** By charge, and then in the order added. */
  nextCheapest(attempt: Attempt, shape: TaskShape): Worker | null {
    const workers = attempt.workersToScan;
    let cheapest = -1;
    let least = Infinity;
    // It goes round from where it was, since the next at the same charge ends the scan.
    for (let step = 0; step < workers.length && least > this.charge; step++) {
      const i = (this.scanned + step) % workers.length;
      const charge = chargeOn(workers.at(i), shape, attempt);
      const wasGiven = charge < this.charge || (charge === this.charge && i < this.scanned);
      attempt.work++;
      if (wasGiven || charge > least || (charge === least && i > cheapest)) continue;
      cheapest = i;
      least = charge;
    }
    this.charge = least;
    this.scanned = cheapest + 1;
    return cheapest < 0 ? null : workers.at(cheapest);
  }
}
