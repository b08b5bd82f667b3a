// Placing tasks all or none. The functions that plan return whether the attempt has succeeded.

import { Lease, TaskId } from "../ledger/lease";
import { checkRoomForLeases } from "../ledger/leases";
import { openLease, rollBackTo, savepoint, setSuspended } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import { checkpointLearning, learnFrom } from "../match/learning";
import { bestWorker, bestWorkerAmong } from "../match/search";
import { TaskShape } from "../model/task-shape";
import { Strategy } from "../protocol";
import { List } from "../support/list";
import { Slice } from "../support/slice";
import { Attempt, Obstacle } from "./attempt";
import { backtrack } from "./backtrack";
import { Run } from "./one-worker";

/** The index passes over full domains without asking the attempt, which so cannot tell what it has met. */
function hasRoomButForSpread(shape: TaskShape): bool {
  if (shape.spreads.length === 0) return false;
  const unspread = TaskShape.of(shape.demands);
  unspread.selector = shape.selector;
  unspread.tolerations = shape.tolerations;
  unspread.workerId = shape.workerId;
  return bestWorker(unspread, null) !== null;
}

/** For a lone task: the best of the listed workers, or of all. */
export function planOne(attempt: Attempt, among: List<Worker> | null): bool {
  const member = attempt.members.at(0);
  const worker = among ? bestWorkerAmong(among, member.shape, attempt) : bestWorker(member.shape, attempt);
  if (!worker) {
    if (attempt.waiter && !among && hasRoomButForSpread(member.shape)) attempt.obstacle = Obstacle.SpreadLimit;
    return false;
  }
  const start = savepoint();
  attempt.enter(worker);
  member.assign(worker);
  rollBackTo(start);
  return true;
}

function planOnOneWorker(attempt: Attempt): bool {
  const run = Run.ofAll(attempt);
  const host = run.bestHost();
  return host !== null && run.fitsWorker(host);
}

export function planAcrossWorkers(attempt: Attempt): bool {
  assert(attempt.members.isArranged);
  const none = Slice.empty<Worker>();
  if (attempt.strategy === Strategy.Spread && backtrack(attempt, Strategy.StrictSpread, none)) return true;
  return backtrack(attempt, attempt.strategy, none);
}

/** In the room that is free. It leaves the members arranged. */
export function planGroup(attempt: Attempt): bool {
  const members = attempt.members;
  const strategy = attempt.strategy;
  if (members.length <= 1) return members.length === 0 || planOne(attempt, null);
  // The searches pass over full domains without a word, so any rule may be what stands in the way.
  if (members.hasSpreadRules) attempt.obstacle = Obstacle.SpreadLimit;
  if (!members.arrange()) return false;
  const packs = strategy === Strategy.Pack || strategy === Strategy.StrictPack;
  if (packs && planOnOneWorker(attempt)) return true;
  return strategy !== Strategy.StrictPack && planAcrossWorkers(attempt);
}

/** On the workers that the members are assigned already. */
export function planAsAssigned(attempt: Attempt): bool {
  const members = attempt.members;
  const start = savepoint();
  let position = 0;
  for (; position < members.length; position++) {
    const member = members.at(position);
    const worker = changetype<Worker>(member.worker);
    if (!attempt.accepts(worker, member.shape)) break;
    member.assign(worker);
    member.holdPlace();
  }
  rollBackTo(start);
  return position === members.length;
}

/**
 * Carries out an attempt's plan, in the transaction: evicts its victims, and opens a lease for each member. The ids and
 * the leases are in the caller's order, which numbers a gang's leases in a run.
 */
export function carryOut(attempt: Attempt, ids: Slice<TaskId | null>, wantsDetails: bool): Slice<Lease> {
  const members = attempt.members;
  const isGang = members.length > 1;
  const leases = Slice.inScratch<Lease>(members.length);
  checkRoomForLeases(members.length);
  // Evicting may be refused at the very end, for want of memory to make the victims wait again.
  if (isGang || attempt.victims.length > 0) checkpointLearning();
  for (let i = 0; i < attempt.victims.length; i++) setSuspended(attempt.victims.at(i), true);
  for (let i = 0; i < members.length; i++) {
    const member = members.records.at(i);
    const worker = changetype<Worker>(member.worker);
    const lease = openLease(worker, member.allocation, member.shape, ids.at(i), isGang || wantsDetails);
    if (isGang) lease.details.joinGang(lease.number - i, members.length, members.priority);
    leases.push(lease);
    learnFrom(member.shape);
  }
  return leases;
}
