// Starting what can start, one line at a time.

import { fitAsAssigned, planEviction, victims } from "../pack/evict";
import { setGround } from "../pack/ground";
import { planGroup, planOne } from "../pack/group";
import { Members } from "../pack/members";
import { Claim } from "../pool/claim";
import { forgetRoomier, roomier } from "../pool/watch";
import { workers } from "../pool/workers";
import { resetScratch } from "../support/scratch";
import { contest, dropClaimsOverQuota, noteStart, withdraw } from "./claims";
import { deskOf, desks, refresh } from "./desks";
import { Line, State } from "./line";
import { FEW_ROOMIER, isKnownBlocked, mayEvict, nextLine } from "./next-line";
import { exceedsQuota, planExceedsQuota } from "./quota";
import { rules } from "./rules";

/** Where the line that `planNextStart` returned is to go, once `victims` are evicted. */
export let plan = changetype<Members>(0);

/** The search for a large gang is bounded, and must not miss the room that was held for it. */
function fitsClaim(claim: Claim | null): bool {
  if (!claim || plan.length === 1) return false;
  for (let i = 0; i < plan.length; i++) plan.at(i).worker = claim.workerFor(plan.at(i).index);
  return fitAsAssigned(plan);
}

function findPlan(line: Line): bool {
  plan = Members.of(line.requests);
  victims.length = 0;
  setGround(line, -Infinity, null);
  const looksAtFew = plan.length === 1 && roomier.length <= FEW_ROOMIER && isKnownBlocked(line);
  if (looksAtFew ? planOne(plan.at(0), roomier) : planGroup(plan, line.strategy)) return true;
  if (fitsClaim(line.firstClaim)) return true;
  if (!mayEvict(line.priority)) return false;
  setGround(line, line.priority, null);
  return planEviction(plan, line.strategy, isKnownBlocked(line) ? roomier : workers);
}

function setBack(line: Line, state: State): void {
  line.state = state;
  line.blockedIn = line.isRestless ? line.circumstances : 0;
  if (state === State.OverQuota) withdraw(line, null);
  refresh(line);
  deskOf(line).resumeFrom(line.turn + 1);
}

/** The next line to start, or null when none can. */
export function planNextStart(): Line | null {
  dropClaimsOverQuota();
  for (let line = nextLine(); line; line = nextLine()) {
    resetScratch();
    if (exceedsQuota(line)) setBack(line, State.OverQuota);
    else if (!findPlan(line) || planExceedsQuota(line, plan)) setBack(line, State.Blocked);
    else if (!contest(line, plan)) return line;
  }
  while (roomier.length > 0) forgetRoomier(roomier.at(roomier.length - 1));
  return null;
}

/** After this, `countPasses` needs no memory. */
export function makeRoomForPasses(line: Line): void {
  for (let i = 0; i < desks.length && desks.at(i).priority >= line.priority; i++) {
    if (desks.at(i).passes.length < rules.patience) desks.at(i).passes.makeRoom(1);
  }
}

/** Call before the line's start changes any share. `nextTurn` is later than every task's. */
export function countPasses(line: Line, nextTurn: f64): void {
  for (let i = 0; i < desks.length && desks.at(i).priority >= line.priority && rules.patience < Infinity; i++) {
    const desk = desks.at(i);
    const isPeer = desk.priority === line.priority && desk.tenant !== line.tenant;
    const lead = isPeer ? line.tenant.dominantShare - desk.tenant.dominantShare : desk.priority - line.priority;
    if (lead >= 0) desk.notePassed(lead > 0 ? nextTurn : line.turn, rules.patience);
  }
}

export function afterStart(line: Line): void {
  withdraw(line, plan.length === 1 ? plan.at(0).worker : null);
  noteStart();
}
