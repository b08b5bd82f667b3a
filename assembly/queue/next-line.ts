// Which line is next in the order, of those that may be able to start.

import { couldTake, hasRoomAndIsAllowed } from "../match/fit";
import { suspendBelow, takeClaimedRoom } from "../pack/ground";
import { undoTo } from "../pack/trial";
import { claimOn } from "../pool/claim";
import { lowestPriority } from "../pool/ledger";
import { openings, roomier } from "../pool/watch";
import { Worker } from "../pool/worker";
import { desks, endOfPriority, refresh } from "./desks";
import { Line, State } from "./line";
import { allowanceOf, allRoom, lowestMarks, roomOn } from "./marks";
import { exceedsQuota } from "./quota";
import { rules } from "./rules";

/** With more workers than this to look at, a search of the index is quicker than asking each. */
export const FEW_ROOMIER = 16;

/** The most room on any of many workers. It is refreshed only as often as pays. */
let looseRoom = i16x8.splat(0);
let looseOpenings: u32 = 0;
let looseUsesLeft = 0;

export function mayEvict(priority: f64): bool {
  return rules.preempts && priority > lowestPriority;
}

/** It is an exception to the filter, which leaves out claimed room. */
function alertClaimant(line: Line): void {
  if (line.state !== State.Blocked) return;
  line.state = State.Awaited;
  refresh(line);
}

function roomFor(worker: Worker, priority: f64): v128 {
  const claim = claimOn(worker);
  if (mayEvict(priority)) suspendBelow(worker, priority);
  if (claim && claim.claimant.priority >= priority) takeClaimedRoom(worker, claim);
  const room = worker.isOpen ? roomOn(worker, false) : lowestMarks();
  undoTo(0);
  if (claim) alertClaimant(changetype<Line>(claim.claimant));
  return room;
}

function roomOnMany(): v128 {
  if (looseOpenings === openings && looseUsesLeft-- > 0) return looseRoom;
  looseRoom = lowestMarks();
  for (let i = 0; i < roomier.length; i++) looseRoom = i16x8.max_s(looseRoom, roomOn(roomier.at(i), false));
  looseOpenings = openings;
  looseUsesLeft = roomier.length / 4;
  return looseRoom;
}

/** The most that a blocked line of this priority can have gained. */
function newRoom(priority: f64): v128 {
  if (roomier.length > FEW_ROOMIER) return mayEvict(priority) ? allRoom() : roomOnMany();
  let room = lowestMarks();
  for (let i = 0; i < roomier.length; i++) room = i16x8.max_s(room, roomFor(roomier.at(i), priority));
  return room;
}

function mayUseNewRoom(line: Line): bool {
  if (roomier.length > FEW_ROOMIER) return true;
  const evicts = mayEvict(line.priority);
  for (let w = 0; w < roomier.length; w++) {
    for (let i = 0; i < line.requests.length; i++) {
      const request = line.requests.at(i);
      if (evicts ? couldTake(roomier.at(w), request) : hasRoomAndIsAllowed(roomier.at(w), request)) return true;
    }
  }
  return false;
}

/** Whether nothing is known against it but what the workers that have gained room may change. */
export function isKnownBlocked(line: Line): bool {
  if (line.state === State.Untried || line.state === State.OverQuota) return false;
  return !line.isRestless || line.blockedIn === line.circumstances;
}

/** True, too, of a line whose state is out of date. */
function isWorthTrying(line: Line): bool {
  if (exceedsQuota(line)) return line.state !== State.OverQuota;
  return line.state === State.Awaited || !isKnownBlocked(line) || mayUseNewRoom(line);
}

/** Among the desks of one priority: the lowest share, then the earliest turn. */
function firstAmong(start: i32, end: i32): Line | null {
  const room = newRoom(desks.at(start).priority);
  let first: Line | null = null;
  let firstShare = Infinity;
  for (let i = start; i < end; i++) {
    const desk = desks.at(i);
    const share = end - start > 1 ? desk.tenant.dominantShare : 0;
    if (desk.lines.size === 0 || share > firstShare) continue;
    const below = first && share === firstShare ? first.turn : Infinity;
    const line = desk.lines.earliest(
      i16x8.max_s(room, allowanceOf(desk.tenant)),
      desk.firstOpenTurn,
      below,
      false,
      isWorthTrying,
    );
    desk.resumeFrom(line ? line.turn : max(below, desk.firstOpenTurn));
    if (!line) continue;
    first = line;
    firstShare = share;
  }
  return first;
}

export function nextLine(): Line | null {
  for (let start = 0; start < desks.length; ) {
    const end = endOfPriority(start);
    const line = firstAmong(start, end);
    if (line) return line;
    start = end;
  }
  return null;
}
