// Placing tasks all or none. The functions that plan return whether the attempt has succeeded.

import { Lease, TaskId } from "../ledger/lease";
import { checkRoomForLeases } from "../ledger/leases";
import { openLease, rollBackTo, savepoint } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import { Gate } from "../match/decision";
import { couldTake, hasRoomAndIsAllowed } from "../match/fit";
import { updateScales } from "../match/index/upkeep";
import { checkpointLearning, learnFrom } from "../match/learning";
import { bestWorker, bestWorkerAmong } from "../match/search";
import { hasDomains } from "../match/spread";
import { Key, Label } from "../model/label";
import { SpreadRule, TaskShape } from "../model/task-shape";
import { keyOfTier, Topology, tierCount } from "../model/topology";
import { Strategy } from "../protocol";
import { List } from "../support/list";
import { Slice } from "../support/slice";
import { Span } from "../support/span";
import { Attempt, fitsBesideClaims } from "./attempt";
import { backtrack, chooseWorker } from "./backtrack";
import { confine, domainsFor, Order, takeDomain, workersOf } from "./domains";
import { Run } from "./one-worker";
import { suspendAll } from "./suspend";

export function withoutSpreadRules(shape: TaskShape): TaskShape {
  if (shape.spreads.length === 0) return shape;
  const unspread = shape.copyWith(shape.demands);
  unspread.spreads = Span.empty<SpreadRule>();
  return unspread;
}

/** The index passes over full domains without asking the attempt, which so cannot tell what it has met. */
function hasRoomButForSpread(shape: TaskShape): bool {
  return shape.spreads.length > 0 && bestWorker(withoutSpreadRules(shape), null) !== null;
}

/** The same for a lone waiter, on the workers that are in its domains, and beside the room that is held. It spends the attempt. */
export function hasUnheldRoomButForSpread(attempt: Attempt): bool {
  attempt.admits = (gate: Gate, worker: Worker, _unspread: TaskShape): bool => {
    const asked = changetype<Attempt>(gate);
    const shape = asked.members.at(0).shape;
    return hasDomains(worker, shape) && fitsBesideClaims(asked, worker, shape);
  };
  return bestWorker(withoutSpreadRules(attempt.members.at(0).shape), attempt) !== null;
}

function bestAmong(listed: List<Worker>, shape: TaskShape, attempt: Attempt): Worker | null {
  if (listed.length !== 1) return bestWorkerAmong(listed, shape, attempt);
  // One worker needs no score, so the index need not catch up.
  const worker = listed.at(0);
  updateScales();
  return hasRoomAndIsAllowed(worker, shape) && attempt.admits(attempt, worker, shape) ? worker : null;
}

/** For a lone task: the best of the listed workers, or of all. */
export function planOne(attempt: Attempt, among: List<Worker> | null): bool {
  const member = attempt.members.at(0);
  const worker = among ? bestAmong(among, member.shape, attempt) : bestWorker(member.shape, attempt);
  if (!worker) {
    if (attempt.waiter && !among && hasRoomButForSpread(member.shape)) attempt.hasMetLimit = true;
    return false;
  }
  const start = savepoint();
  attempt.heedClaims(worker);
  member.assign(worker);
  if (worker.claims) rollBackTo(start);
  return true;
}

function planOnOneWorker(attempt: Attempt): bool {
  const run = Run.ofAll(attempt);
  const host = run.bestHost();
  return host !== null && run.fitsWorker(host);
}

function planAcrossWorkers(attempt: Attempt): bool {
  assert(attempt.members.isArranged);
  // The search would find this out again for each way to place the first members.
  if (attempt.isBarredByQuota) {
    attempt.hasMetLimit = true;
    return false;
  }
  if (attempt.clear) attempt.members.arrangeForClearing(attempt.workersToScan);
  if (attempt.strategy === Strategy.Spread && backtrack(attempt, Strategy.StrictSpread)) return true;
  return backtrack(attempt, attempt.strategy);
}

function planAsConfined(attempt: Attempt): bool {
  const members = attempt.members;
  const strategy = attempt.strategy;
  if (members.length <= 1) return members.length === 0 || planOne(attempt, null);
  // The searches pass over full domains without a word, so any rule may be what stands in the way.
  if (members.hasSpreadRules) attempt.hasMetLimit = true;
  if (!members.arrange(attempt.domain ? attempt : null)) return false;
  const packs = strategy === Strategy.Pack || strategy === Strategy.StrictPack;
  if (packs && planOnOneWorker(attempt)) return true;
  return strategy !== Strategy.StrictPack && planAcrossWorkers(attempt);
}

/** A domain of `near` may reach into several of `within`, as when each zone has a rack 1. */
function planInDomain(attempt: Attempt): bool {
  const domain = changetype<Label>(attempt.domain);
  const within = attempt.within;
  if (!within || within === domain.scope) return planAsConfined(attempt);
  const outers = domainsFor(attempt, within, workersOf(domain), Order.Roomiest);
  while (outers.length > 0) {
    attempt.outerDomain = takeDomain(outers);
    if (planAsConfined(attempt)) return true;
  }
  return false;
}

function planInSomeDomain(attempt: Attempt, key: Key, order: Order, plan: (attempt: Attempt) => bool): bool {
  const domains = domainsFor(attempt, key, attempt.freed, order);
  let fits = false;
  while (!fits && confine(attempt, takeDomain(domains))) fits = plan(attempt);
  confine(attempt, null);
  return fits;
}

function planByTiers(attempt: Attempt, topology: Topology): bool {
  if (attempt.members.hasSpreadRules) attempt.hasMetLimit = true;
  for (let tier = 0; tier < tierCount(topology); tier++) {
    const key = keyOfTier(topology, tier);
    if (key ? planInSomeDomain(attempt, key, Order.Tightest, planInDomain) : planAsConfined(attempt)) return true;
  }
  // What follows may not depend on which domains were tried.
  attempt.members.arrange();
  return false;
}

/** In the room that is free. It leaves the members arranged. */
export function planGroup(attempt: Attempt): bool {
  const topology = attempt.topology;
  return topology && !attempt.domain ? planByTiers(attempt, topology) : planAsConfined(attempt);
}

function planOnFirstHost(attempt: Attempt): bool {
  const run = Run.ofAll(attempt);
  const seed = attempt.seed;
  const workers = attempt.workersToScan;
  if (seed && run.fitsWorker(seed)) return true;
  for (let i = 0; i < workers.length; i++) {
    attempt.work++;
    if (couldTake(workers.at(i), attempt.members.at(0).shape) && run.fitsWorker(workers.at(i))) return true;
  }
  return false;
}

/** In any room that the attempt's `clear` would make. */
export function planByClearing(attempt: Attempt): bool {
  if (!attempt.members.isArranged) attempt.members.arrange();
  if (attempt.needsOneWorker) return planOnFirstHost(attempt);
  const within = attempt.within;
  if (within && !attempt.domain) return planInSomeDomain(attempt, within, Order.Roomiest, planAcrossWorkers);
  return planAcrossWorkers(attempt);
}

/** On the workers that the members are assigned already. */
export function planAsAssigned(attempt: Attempt): bool {
  const members = attempt.members;
  const start = savepoint();
  let position = 0;
  for (; position < members.length; position++) {
    const member = members.at(position);
    const worker = changetype<Worker>(member.worker);
    if (!worker.isExcluded) chooseWorker(attempt, worker);
    if (!attempt.accepts(worker, member.shape)) break;
    member.assign(worker);
    member.holdPlace();
  }
  rollBackTo(start);
  return position === members.length;
}

/** The same, and members that share one worker try every choice of devices. */
export function fitsAsAssigned(attempt: Attempt): bool {
  if (!attempt.needsOneWorker) return planAsAssigned(attempt);
  return Run.ofAll(attempt).fitsWorker(changetype<Worker>(attempt.members.at(0).worker));
}

/**
 * Carries out an attempt's plan, in the transaction: evicts its victims, and opens a lease for each member. The ids and
 * the leases are in the caller's order, which numbers a gang's leases in a run.
 */
export function carryOut(attempt: Attempt, ids: Slice<TaskId | null>): Slice<Lease> {
  const members = attempt.members;
  const isGang = members.length > 1;
  const leases = Slice.inScratch<Lease>(members.length);
  checkRoomForLeases(members.length);
  if (isGang) checkpointLearning();
  suspendAll(attempt.victims);
  for (let i = 0; i < members.length; i++) {
    const member = members.records.at(i);
    const worker = changetype<Worker>(member.worker);
    const lease = openLease(worker, member.allocation, member.shape, ids.at(i), isGang);
    if (isGang) lease.details.joinGang(lease.number - i, members.length, members.priority);
    leases.push(lease);
    learnFrom(member.shape);
  }
  return leases;
}
