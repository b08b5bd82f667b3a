// Starting what can start, one line at a time.

import { policy } from "../match/policy";
import { spreadRefusals } from "../match/spread";
import { fitAsAssigned, planEviction, victims } from "../pack/evict";
import { quotaRefusals, setGround } from "../pack/ground";
import { planGroup, planOne } from "../pack/group";
import { Members } from "../pack/members";
import { clearRoomier, openings, roomier } from "../pool/watch";
import { workers } from "../pool/workers";
import { resetScratch } from "../support/scratch";
import { contest, dropClaimsOverQuota, noteStart, withdraw } from "./claims";
import { deskOf, desks } from "./desks";
import { Line, State } from "./line";
import { refresh } from "./line-tree";
import { addGauges, gauges } from "./marks";
import { FEW_ROOMIER, noteRoomTaken, noteTryInVain } from "./new-room";
import { firstAt, nextLine, park, reopenOverQuota, unparkAll } from "./next-line";
import { exceedsQuota, planExceedsQuota } from "./quota";
import { mayEvict, rules } from "./rules";

/** So many searches for the next line cost about as much as trying one line at every desk. */
const FAILURES_PER_SWEEP = 64;

/** Where the line that `planNextStart` returned is to go, once `victims` are evicted. */
export let plan = changetype<Members>(0);

/** The search for a large gang is bounded, and must not miss the room that was held for it. */
function fitsAClaim(line: Line): bool {
  let claim = line.firstClaim;
  while (claim && plan.length > 1) {
    for (let i = 0; i < plan.length; i++) plan.at(i).worker = claim.workerFor(plan.at(i).index);
    if (fitAsAssigned(plan)) return true;
    claim = claim.next;
  }
  return false;
}

function findPlan(line: Line, isKnownBlocked: bool): bool {
  plan = Members.of(line.requests);
  victims.length = 0;
  setGround(line, -Infinity, null);
  const looksAtFew = plan.length === 1 && roomier.length <= FEW_ROOMIER && isKnownBlocked;
  if (looksAtFew ? planOne(plan.at(0), roomier) : planGroup(plan, line.strategy)) return true;
  if (fitsAClaim(line)) return true;
  if (!mayEvict(line.priority)) return false;
  setGround(line, line.priority, null);
  return planEviction(plan, line.strategy, isKnownBlocked ? roomier : workers);
}

function setBack(line: Line, state: State): void {
  line.state = state;
  if (state === State.Parked) park(line);
  addGauges(line.requests.at(0));
  if (<i32>line.gaugeCount === gauges.length) {
    refresh(line);
    return;
  }
  deskOf(line).lines.remove(line);
  deskOf(line).lines.add(line);
}

/** Returns whether the line has a plan. If not, it is set back. */
function tryLine(line: Line): bool {
  resetScratch();
  if (exceedsQuota(line)) {
    setBack(line, State.OverQuota);
    return false;
  }
  const isKnownBlocked = line.isKnownBlocked;
  const refusalsBefore = spreadRefusals + quotaRefusals;
  const hasRoom = findPlan(line, isKnownBlocked);
  if (hasRoom && !planExceedsQuota(line, plan)) return true;
  const staysRestless = isKnownBlocked && line.state === State.Restless;
  const isRestless = hasRoom || staysRestless || spreadRefusals + quotaRefusals !== refusalsBefore;
  line.triedIn = line.circumstances;
  line.triedAt = openings;
  noteTryInVain();
  setBack(line, isRestless ? State.Restless : roomier.length > 0 ? State.Parked : State.Blocked);
  return false;
}

/** Sets lines back until each desk's first can start. They may fail in any order, which saves comparing the desks for each. */
function sweepDesks(): void {
  for (let i = 0; i < desks.length; ) {
    const line = firstAt(desks.at(i), Infinity);
    if (!line || tryLine(line)) i++;
  }
}

/** The next line to start, or null when none can. */
export function planNextStart(): Line | null {
  dropClaimsOverQuota();
  noteRoomTaken();
  let failures = 0;
  for (let line = nextLine(); line; line = nextLine()) {
    if (!tryLine(line)) {
      if (++failures % FAILURES_PER_SWEEP === 0) sweepDesks();
      continue;
    }
    if (!contest(line, plan)) return line;
    noteRoomTaken();
  }
  reopenOverQuota();
  clearRoomier();
  unparkAll();
  return null;
}

/** Call before the line's start changes any share. `nextTurn` is later than every task's. */
export function countPasses(line: Line, nextTurn: f64): void {
  for (let i = 0; i < desks.length && desks.at(i).priority >= line.priority && rules.patience < Infinity; i++) {
    const desk = desks.at(i);
    if (desk.lastTurn < desk.impatientBelow) continue;
    const lead = desk.leadOver(deskOf(line));
    if (lead >= 0) desk.notePassed(lead > 0 ? nextTurn : line.turn, rules.patience);
  }
}

/** The bindings then give the line its next turn, or close it. */
export function afterStart(line: Line): void {
  const tookWhatWasHeld = plan.length === 1 && !policy.chooseDevices;
  withdraw(line, tookWhatWasHeld ? plan.at(0).worker : null);
  noteStart();
  if (line.state !== State.Awaited) return;
  line.state = line.isKnownBlocked ? State.Blocked : State.Untried;
  deskOf(line).spentAt = openings - 1;
}
