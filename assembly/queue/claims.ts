// Holding room for tasks that have been passed too often.
//
// Nothing searches for the best place to wait. When a task is about to start on a worker that an impatient one
// could use, the impatient one claims that worker first. So an infeasible task never claims anything.

import { couldTake } from "../match/fit";
import { brokenRule, prepareSpread } from "../match/spread";
import { isWithinQuota, mayClaim, setGround } from "../pack/ground";
import { fitsWhenEntered, planAcrossWorkers } from "../pack/group";
import { Members } from "../pack/members";
import { addClaim, Claimant, claimants, claimOn, dropClaims } from "../pool/claim";
import { leaseCount } from "../pool/ledger";
import { takeQuotaAlarm } from "../pool/tenants";
import { Worker } from "../pool/worker";
import { Strategy } from "../protocol";
import { Desk, deskOf, desks } from "./desks";
import { Line } from "./line";
import { Among, refresh } from "./line-tree";
import { limits } from "./marks";
import { exceedsQuota, planExceedsQuota, watchQuota } from "./quota";
import { rules } from "./rules";

/** Each claim idles a worker and slows searches, so a desk's later tasks wait until one of these has started. */
const MAX_CLAIMANTS_PER_DESK = 256;
const MAX_DOUBLINGS = 30;

/** The lines that have claimed room or tried to, longest ago first. */
let firstResting: Line | null = null;
let lastResting: Line | null = null;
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
  if (line.firstClaim) deskOf(line).claimants++;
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
  if (line.firstClaim) deskOf(line).claimants--;
}

/** Gives up a line's room. `used` is a worker on which it has just taken that room, or null. The caller refreshes it. */
export function withdraw(line: Line, used: Worker | null): void {
  wake(line);
  dropClaims(line, used);
  line.rests = 0;
}

function giveUp(line: Line): void {
  withdraw(line, null);
  refresh(line);
}

export function dropClaimOn(worker: Worker): void {
  const claim = claimOn(worker);
  if (claim) giveUp(changetype<Line>(claim.claimant));
}

/**
 * A claimed worker may hold a task that never ends. So after a round, in which as many tasks start as are running,
 * a line that still waits may claim more. Each rest is twice as long, so that it idles few workers if they all do.
 */
export function noteStart(): void {
  starts++;
  const oldest = firstResting;
  if (!oldest || starts - oldest.restingSince < max(rules.patience, <f64>leaseCount())) return;
  wake(oldest);
  if (--oldest.roundsLeft > 0) {
    rest(oldest);
    return;
  }
  oldest.rests = min(oldest.rests + 1, MAX_DOUBLINGS);
  refresh(oldest);
}

/** A task that would exceed its quota holds nothing. */
export function dropClaimsOverQuota(): void {
  if (!takeQuotaAlarm()) return;
  for (let i = claimants.length - 1; i >= 0; i--) {
    const line = changetype<Line>(claimants.at(i));
    if (exceedsQuota(line)) giveUp(line);
    else watchQuota(line);
  }
}

/** What `wantsWorker` is asked about. */
let contested = changetype<Worker>(0);
let starter = changetype<Line>(0);

function wantsWorker(line: Line): bool {
  const claim = claimOn(contested);
  if (line === starter || (claim && claim.claimant === line)) return false;
  if (!mayClaim(line, contested) || exceedsQuota(line)) return false;
  for (let i = 0; i < line.requests.length; i++) {
    const request = line.requests.at(i);
    if (!couldTake(contested, request) || !isWithinQuota(contested, request)) continue;
    prepareSpread(request);
    if (!brokenRule(contested, request)) return true;
  }
  return false;
}

/** A desk's tasks below this turn may claim room from under the starter. */
function claimingBelow(desk: Desk): f64 {
  const lead = desk.leadOver(deskOf(starter));
  if (lead === 0) return min(desk.impatientBelow, starter.turn);
  return lead > 0 || desk.isOwedRoom ? desk.impatientBelow : 0;
}

function firstClaimantAt(desk: Desk, before: f64): Line | null {
  const claim = claimOn(contested);
  const holder: Claimant | null = claim && claim.claimant.priority >= desk.priority ? claim.claimant : null;
  const among = holder ? Among.ClaimingGangs : Among.Claiming;
  if (desk.claimants >= MAX_CLAIMANTS_PER_DESK || (holder && holder.priority > desk.priority)) return null;
  if (!desk.lines.hasAny(among, min(before, desk.impatientBelow))) return null;
  const below = min(min(before, claimingBelow(desk)), holder ? holder.turn : Infinity);
  if (!desk.lines.hasAny(among, below)) return null;
  limits.setToRoom(contested, true);
  limits.limitToQuota(desk.tenant);
  return desk.lines.earliest(among, below, null, wantsWorker);
}

/** The highest priority, then the earliest turn. */
function firstClaimant(): Line | null {
  let first: Line | null = null;
  for (let i = 0; i < desks.length && desks.at(i).priority >= (first ? first.priority : starter.priority); i++) {
    const line = firstClaimantAt(desks.at(i), first ? first.turn : Infinity);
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
  const isPlanned =
    line.strategy === Strategy.StrictPack
      ? fitsWhenEntered(contested, members)
      : planAcrossWorkers(members, line.strategy);
  return isPlanned && !planExceedsQuota(line, members);
}

function claimRoom(line: Line): void {
  const members = Members.of(line.requests);
  if (planClaim(line, members)) {
    const claim = addClaim(line);
    for (let i = 0; i < members.length; i++) {
      const worker = changetype<Worker>(members.at(i).worker);
      const rival = claimOn(worker);
      if (rival && rival.claimant !== line) dropClaimOn(worker);
      claim.setWorker(members.at(i).index, worker);
    }
    watchQuota(line);
    deskOf(line).isOwedRoom = false;
  }
  line.roundsLeft = 1 << line.rests;
  rest(line);
  refresh(line);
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
