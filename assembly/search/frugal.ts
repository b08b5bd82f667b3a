// Whole devices use more of a quota on some workers than on others, so the policy's choice for one member can leave
// too little for the rest. Here each member takes the worker where it uses least.

import { Waiter } from "../ledger/reservations";
import { totalTaken } from "../ledger/room";
import { rollBackTo, savepoint } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import { couldTake } from "../match/fit";
import { Demand } from "../model/demand";
import { TaskShape } from "../model/task-shape";
import { Strategy } from "../protocol";
import { Attempt } from "./attempt";
import { chooseWorker } from "./backtrack";
import { SMALL_GROUP } from "./members";

function isChargedUnevenly(demand: Demand, waiter: Waiter): bool {
  return demand.dependsOnDevices && waiter.tenant.terms.quotaOf(demand.resource) !== null;
}

/** Whether a small gang may have missed a placement for its quota alone. */
export function mayNeedFrugality(attempt: Attempt): bool {
  const waiter = attempt.waiter;
  if (!waiter || !attempt.hasMetLimit || attempt.members.length > SMALL_GROUP) return false;
  for (let m = 0; m < attempt.members.length; m++) {
    const demands = attempt.members.at(m).shape.demands;
    for (let i = 0; i < demands.length; i++) {
      if (isChargedUnevenly(demands.at(i), waiter)) return true;
    }
  }
  return false;
}

/** In multiples of the least that it could take, summed over resources. Infinity if the worker does not take it. */
function chargeOn(worker: Worker, shape: TaskShape, attempt: Attempt): f64 {
  if (!attempt.accepts(worker, shape)) return Infinity;
  let charge: f64 = 0;
  for (let i = 0; i < shape.demands.length; i++) {
    const demand = shape.demands.at(i);
    if (!isChargedUnevenly(demand, changetype<Waiter>(attempt.waiter))) continue;
    charge += <f64>totalTaken(demand, worker.knownSupply(demand.resource)) / <f64>demand.leastTotal;
  }
  return charge;
}

/** The workers that are hidden from the index are those that have a member, and have been entered. */
function cheapestWorker(attempt: Attempt, shape: TaskShape, strategy: Strategy): Worker | null {
  const workers = attempt.workersToScan;
  let cheapest: Worker | null = null;
  let least = Infinity;
  attempt.work += workers.length;
  for (let i = 0; i < workers.length; i++) {
    const worker = workers.at(i);
    if (!couldTake(worker, shape) || (worker.isExcluded && strategy === Strategy.StrictSpread)) continue;
    const start = savepoint();
    if (!worker.isExcluded) attempt.enter(worker);
    const charge = chargeOn(worker, shape, attempt);
    rollBackTo(start);
    if (charge < least) cheapest = worker;
    least = min(least, charge);
  }
  return cheapest;
}

export function planFrugally(attempt: Attempt, strategy: Strategy): bool {
  const members = attempt.members;
  const start = savepoint();
  let position = 0;
  for (; position < members.length; position++) {
    const member = members.at(position);
    const worker = cheapestWorker(attempt, member.shape, strategy);
    if (!worker) break;
    if (!worker.isExcluded) chooseWorker(attempt, worker);
    member.assign(worker);
    member.holdPlace();
  }
  rollBackTo(start);
  return position === members.length;
}
