// Holding room for tasks that have been passed too often.
//
// Nothing searches for the best place to wait. When a task is about to start on a worker that an impatient one
// could use, the impatient one claims that worker first. So an infeasible task never claims anything.

import { couldTake } from "../match/fit";
import { brokenRule, prepareSpread } from "../match/spread";
import { mayClaim, setGround } from "../pack/ground";
import { fitsWhenEntered, planAcrossWorkers } from "../pack/group";
import { Members } from "../pack/members";
import { addClaim, claimOn, dropClaims } from "../pool/claim";
import { leaseCount } from "../pool/ledger";
import { Worker } from "../pool/worker";
import { Strategy } from "../protocol";
import { Desk, deskOf, desks, refresh } from "./desks";
import { Line } from "./line";
import { roomOn } from "./marks";
import { exceedsQuota } from "./quota";
import { rules } from "./rules";

/** Each claim idles a worker and slows searches, so a desk's later tasks wait until one of these has started. */
const MAX_RESTING_PER_DESK = 256;

/** The lines that have claimed room or tried to, longest ago first. */
let firstResting: Line | null = null;
let lastResting: Line | null = null;
let restingWithQuota = 0;
let starts: f64 = 0;

function rest(line: Line): void {
  const last = lastResting;
  line.isResting = true;
  line.restingSince = starts;
  line.previousResting = last;
  line.nextResting = null;
  if (last) last.nextResting = line;
  else firstResting = line;
  lastResting = line;
  deskOf(line).resting++;
  restingWithQuota += <i32>line.tenant.hasQuota;
  refresh(line);
}

function wake(line: Line): void {
  if (!line.isResting) return;
  const previous = line.previousResting;
  const next = line.nextResting;
  if (previous) previous.nextResting = next;
  else firstResting = next;
  if (next) next.previousResting = previous;
  else lastResting = previous;
  line.isResting = false;
  deskOf(line).resting--;
  restingWithQuota -= <i32>line.tenant.hasQuota;
}

/** Gives up a line's room. `used` is a worker on which it has just taken that room, or null. The caller refreshes it. */
export function withdraw(line: Line, used: Worker | null): void {
  dropClaims(line, used);
  wake(line);
}

export function dropClaimOn(worker: Worker): void {
  const claim = claimOn(worker);
  if (!claim) return;
  const line = changetype<Line>(claim.claimant);
  withdraw(line, null);
  refresh(line);
}

/**
 * A claimed worker may hold a task that never ends. So once as many tasks have started as are running,
 * a line that still waits may claim another.
 */
export function noteStart(): void {
  starts++;
  const oldest = firstResting;
  if (!oldest || starts - oldest.restingSince < max(rules.patience, <f64>leaseCount())) return;
  wake(oldest);
  refresh(oldest);
}

/** A task that would exceed its quota holds nothing. */
export function dropClaimsOverQuota(): void {
  let line = restingWithQuota > 0 ? firstResting : null;
  while (line) {
    const next = line.nextResting;
    if (exceedsQuota(line)) {
      withdraw(line, null);
      refresh(line);
    }
    line = next;
  }
}

/** What `wantsWorker` is asked about. */
let contested = changetype<Worker>(0);
let starter = changetype<Line>(0);

function wantsWorker(line: Line): bool {
  if (line === starter || !mayClaim(line, contested) || exceedsQuota(line)) return false;
  for (let i = 0; i < line.requests.length; i++) {
    const request = line.requests.at(i);
    if (!couldTake(contested, request)) continue;
    prepareSpread(request);
    if (!brokenRule(contested, request)) return true;
  }
  return false;
}

/** A desk's tasks below this turn may claim room from under the starter. */
function claimingBelow(desk: Desk): f64 {
  const own = deskOf(starter);
  if (desk.resting >= MAX_RESTING_PER_DESK) return 0;
  if (desk.priority > own.priority || starter.turn >= own.impatientBelow) return desk.impatientBelow;
  // Among tasks that are all impatient, the usual order holds.
  const share = desk.tenant.dominantShare;
  const ownShare = own.tenant.dominantShare;
  return share === ownShare ? min(desk.impatientBelow, starter.turn) : share < ownShare ? desk.impatientBelow : 0;
}

/** The highest priority, then the earliest turn. */
function firstClaimant(): Line | null {
  const capacity = roomOn(contested, true);
  let first: Line | null = null;
  for (let i = 0; i < desks.length && desks.at(i).priority >= (first ? first.priority : starter.priority); i++) {
    const below = min(claimingBelow(desks.at(i)), first ? first.turn : Infinity);
    const line = below > 0 ? desks.at(i).lines.earliest(capacity, 0, below, true, wantsWorker) : null;
    if (line) first = line;
  }
  return first;
}

/** Where a gang would go if nothing ran, starting from the contested worker. */
function planClaim(line: Line, members: Members): bool {
  if (members.length === 1) {
    members.at(0).worker = contested;
    return true;
  }
  setGround(line, Infinity, contested);
  members.arrange();
  return line.strategy === Strategy.StrictPack
    ? fitsWhenEntered(contested, members)
    : planAcrossWorkers(members, line.strategy);
}

function claimRoom(line: Line): void {
  const members = Members.of(line.requests);
  if (planClaim(line, members)) {
    for (let i = 0; i < members.length; i++) dropClaimOn(changetype<Worker>(members.at(i).worker));
    const claim = addClaim(line);
    for (let i = 0; i < members.length; i++)
      claim.setWorker(members.at(i).index, changetype<Worker>(members.at(i).worker));
  }
  rest(line);
}

/** Lets an impatient line claim a worker that another is about to start on. Returns whether one tried. */
export function contest(line: Line, plan: Members): bool {
  starter = line;
  for (let i = 0; i < plan.length; i++) {
    contested = changetype<Worker>(plan.at(i).worker);
    const claimant: Line | null = i > 0 && plan.at(i - 1).worker === contested ? null : firstClaimant();
    if (!claimant) continue;
    claimRoom(claimant);
    return true;
  }
  return false;
}
