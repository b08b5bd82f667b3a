// The terms on which the present search may use workers. `placeGroup` takes them as they are; the queue has more rules.

import { fits } from "../match/consider";
import { hasRoomAndIsAllowed } from "../match/fit";
import { brokenRule, prepareSpread } from "../match/spread";
import { Claim, Claimant, claimOn } from "../pool/claim";
import { Demand } from "../pool/demand";
import { Grant, grantRegardless, Portion } from "../pool/grant";
import { newestLease } from "../pool/lease";
import { Request } from "../pool/request";
import { Stock } from "../pool/stock";
import { Worker } from "../pool/worker";
import { permanent } from "../support/heap";
import { rewindScratch, scratchMark } from "../support/scratch";
import { Span } from "../support/span";
import { lacksOnlyDevices } from "./device-choices";
import { setSuspended, take, trialMark, undoTo } from "./trial";

@unmanaged
class Ground {
  /** Leases of a lower priority than this count as gone. */
  evictsBelow: f64;
  /** Whose tasks these are, if they wait in the queue. They heed others' claims and their own quota. */
  claimant: Claimant | null;
  /** Set when the search is for workers to claim. This one is tried first. */
  claimFrom: Worker | null;

  get evicts(): bool {
    return this.evictsBelow > -Infinity;
  }
}

export const ground = permanent<Ground>();

export function setGround(claimant: Claimant | null, evictsBelow: f64, claimFrom: Worker | null): void {
  ground.claimant = claimant;
  ground.evictsBelow = evictsBelow;
  ground.claimFrom = claimFrom;
}

/**
 * A claim gives way to a higher priority. It gives way to an older gang too, which needs
 * all its workers at once and could otherwise wait for ever.
 */
export function mayClaim(claimant: Claimant, worker: Worker): bool {
  const claim = claimOn(worker);
  if (worker.draining || !claim) return !worker.draining;
  const holder = claim.claimant;
  if (holder === claimant) return true;
  if (holder.priority !== claimant.priority) return holder.priority < claimant.priority;
  return claimant.requests.length > 1 && claimant.turn < holder.turn;
}

/** The emptiest device may have a share that never ends, so a claim that has waited in vain holds them all. */
function widenToAllDevices(worker: Worker, grant: Grant): void {
  for (let i = 0; i < grant.length; i++) {
    const portion = grant.at(i);
    const devices = worker.heldStock(portion.resource).devices;
    if (!devices) continue;
    portion.amount = (portion.amount / <i64>popcnt(portion.devices)) * devices.count;
    portion.devices = devices.all;
  }
}

export function takeClaimedRoom(worker: Worker, claim: Claim): void {
  const requests = claim.claimant.requests;
  for (let i = 0; i < requests.length; i++) {
    if (claim.workerFor(i) !== worker) continue;
    const demands = requests.at(i).demands;
    const grant = grantRegardless(worker, demands, Span.empty<Portion>(), false);
    if (claim.claimant.rests > 0 && lacksOnlyDevices(worker, requests.at(i))) widenToAllDevices(worker, grant);
    take(worker, grant, null);
  }
}

export function suspendBelow(worker: Worker, priority: f64): void {
  let lease = newestLease(worker);
  while (lease) {
    if (lease.priority < priority && !lease.isSuspended) setSuspended(lease, true);
    lease = lease.older;
  }
}

function obstructingClaim(worker: Worker): Claim | null {
  const claim = claimOn(worker);
  const claimant = ground.claimant;
  if (!claim || !claimant || ground.claimFrom) return null;
  return claim.claimant !== claimant && claim.claimant.priority >= claimant.priority ? claim : null;
}

export function heedClaim(worker: Worker): void {
  const claim = obstructingClaim(worker);
  if (claim) takeClaimedRoom(worker, claim);
}

/** Makes a worker, on trial, what it is on this ground. */
export function enter(worker: Worker): void {
  if (ground.evicts) suspendBelow(worker, ground.evictsBelow);
  heedClaim(worker);
}

/** Counts the workers that `isWithinQuota` has turned down. It may wrap. */
export let quotaRefusals = 0;

/** Whole devices count for more on some workers than on others. The worker must have every resource. */
export function isWithinQuota(worker: Worker, request: Request): bool {
  for (let i = 0; i < request.demands.length && request.tenant.hasQuota; i++) {
    const demand = request.demands.at(i);
    if (demand.totalOn(worker.heldStock(demand.resource)) <= request.tenant.allowance(demand.resource)) continue;
    quotaRefusals++;
    return false;
  }
  return true;
}

/** Whether a worker that has been entered takes a task. */
export function admits(worker: Worker, request: Request): bool {
  const claimant = ground.claimant;
  if (!hasRoomAndIsAllowed(worker, request)) return false;
  if (request.spreads.length > 0) prepareSpread(request);
  if (brokenRule(worker, request)) return false;
  return !claimant || (isWithinQuota(worker, request) && (!ground.claimFrom || mayClaim(claimant, worker)));
}

/** Whether a demand that is waiting for room has claimed all that there is for another. */
function leavesNothing(stock: Stock, waiting: Demand, other: Demand): bool {
  const devices = stock.devices;
  if (waiting.fits(stock)) return false;
  return !devices || other.shareOf(devices) === devices.size || waiting.countOn(devices) === devices.count;
}

/** A quick test, since a search may meet hundreds of claimed workers. */
function isPlainlyClaimed(worker: Worker, claim: Claim, request: Request): bool {
  const demands = claim.claimant.requests.at(0).demands;
  for (let i = 0; i < demands.length && claim.workerFor(0) === worker; i++) {
    const waiting = demands.at(i);
    for (let j = 0; j < request.demands.length; j++) {
      const other = request.demands.at(j);
      if (other.resource === waiting.resource && leavesNothing(worker.heldStock(other.resource), waiting, other))
        return true;
    }
  }
  return false;
}

/** The gate for a search of the index: the worker fits as it is, but is the room claimed? */
export function passesGround(worker: Worker, request: Request): bool {
  const claim = obstructingClaim(worker);
  if (!claim) return !ground.claimant || isWithinQuota(worker, request);
  if (isPlainlyClaimed(worker, claim, request)) return false;
  const mark = trialMark();
  const scratch = scratchMark();
  takeClaimedRoom(worker, claim);
  const passes = fits(worker, request) && isWithinQuota(worker, request);
  undoTo(mark);
  rewindScratch(scratch);
  return passes;
}
