// Which line is next in the order, of those that may be able to start.

import { openings, roomier } from "../pool/watch";
import { Desk, desks } from "./desks";
import { Line, State } from "./line";
import { Among, refresh } from "./line-tree";
import { limits } from "./marks";
import { alerts, mayUseNewRoom, newRoom, surveyFor } from "./new-room";
import { exceedsQuota } from "./quota";
import { rules } from "./rules";

let firstParked: Line | null = null;
let parkedAt: u32 = 0;

/** For a line that is Parked. */
export function park(line: Line): void {
  if (!firstParked) parkedAt = openings;
  line.nextParked = firstParked;
  firstParked = line;
}

export function unparkAll(): void {
  for (let line = firstParked; line; line = firstParked) {
    firstParked = line.nextParked;
    line.state = State.Blocked;
    refresh(line);
  }
}

/** True, too, of a line whose state is out of date. */
function isWorthTrying(line: Line): bool {
  if (exceedsQuota(line)) return line.state !== State.OverQuota;
  if (line.state !== State.Restless || !line.isKnownBlocked) return true;
  return line.triedAt !== openings && mayUseNewRoom(line);
}

function mayStartInNewRoom(line: Line): bool {
  return !exceedsQuota(line) && mayUseNewRoom(line);
}

function limitTo(desk: Desk): void {
  limits.fill(Infinity);
  if (desk.tenant.hasQuota) limits.limitToQuota(desk.tenant);
}

function firstBlocked(desk: Desk, below: f64): Line | null {
  if (roomier.length === 0 || desk.spentAt === openings || !desk.lines.hasAny(Among.Blocked, below)) return null;
  surveyFor(desk.priority);
  limitTo(desk);
  const line = desk.lines.earliest(Among.Blocked, below, newRoom, mayStartInNewRoom);
  if (!line && below === Infinity) desk.spentAt = openings;
  return line;
}

function firstOpen(desk: Desk, below: f64): Line | null {
  if (!desk.lines.hasAny(Among.Open, below)) return null;
  limitTo(desk);
  return desk.lines.earliest(Among.Open, below, null, isWorthTrying);
}

/** A desk's earliest line below a turn, of those that may be able to start. */
export function firstAt(desk: Desk, below: f64): Line | null {
  // Blocked lines go first, since the survey for them may open one.
  const blocked = firstBlocked(desk, below);
  const open = firstOpen(desk, blocked ? blocked.turn : below);
  return open ? open : blocked;
}

function reopen(line: Line): bool {
  if (!mayUseNewRoom(line)) return false;
  line.state = State.OverQuota;
  refresh(line);
  return false;
}

/** When no line is next: those that only a quota kept from the room that is left can no longer count as blocked. */
export function reopenOverQuota(): void {
  for (let i = 0; i < desks.length && roomier.length > 0 && rules.hasQuotas; i++) {
    const desk = desks.at(i);
    if (!desk.tenant.hasQuota || !desk.lines.hasAny(Among.Blocked, Infinity)) continue;
    surveyFor(desk.priority);
    limits.fill(Infinity);
    desk.lines.earliest(Among.Blocked, Infinity, newRoom, reopen);
  }
}

/** The highest priority, then the lowest share, then the earliest turn. */
export function nextLine(): Line | null {
  let first: Line | null = null;
  let firstShare = Infinity;
  const alertsBefore = alerts;
  if (parkedAt !== openings) unparkAll();
  for (let i = 0; i < desks.length && (!first || desks.at(i).priority === first.priority); i++) {
    const desk = desks.at(i);
    const share = desks.length > 1 ? desk.tenant.dominantShare : 0;
    if (share > firstShare) continue;
    const below = first && share === firstShare ? first.turn : Infinity;
    const line = firstAt(desk, below);
    if (!line) continue;
    first = line;
    firstShare = share;
  }
  // A survey may have opened a line at an earlier desk. Left for the next dispatch, it would have to ask every worker.
  return first || alerts === alertsBefore ? first : nextLine();
}
